"""Bringing images to one size, one number of channels and 8 bits."""

import hashlib
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from workbench.data.dataset import EACH, SMALLEST_SIDE, Imaging, Reading
from workbench.data.images import limits
from workbench.data.images.decoding import Picture, Size, decoded, from_array
from workbench.data.images.files import FileSet, UnreadableError
from workbench.errors import Question, Remedy, WorkbenchError, counted, listing
from workbench.threads import as_ready

USUAL_SIZE, LARGEST_KEPT = (32, 32), 64
FAULTS_NAMED = 5
BATCH = 32
PIXELS_FOR_THREADS = 20_000  # smaller images are read sooner by one thread
TINT = 8  # levels between a pixel's channels that compression may give a grey image
COLOURED_SHARE = 0.05
LUMA = np.array([0.299, 0.587, 0.114], np.float32)  # ITU-R BT.601
FAINT = 0.1
LEAVE_OUT = Remedy("Leave them out", reading=(("damaged_images", "leave-out"),))


@dataclass(frozen=True, eq=False)
class Scaled:
    """`values` has a row an image. Those at the positions in `faults` could not be read, and are black."""

    values: np.ndarray
    imaging: Imaging
    faults: dict[int, str] = field(default_factory=dict)
    with_pages: int = 0
    coloured: int = 0


def scaled_files(files: FileSet, paths: Sequence[str | None], reading: Reading) -> tuple[Scaled, bytes]:
    """The images, with a digest of their files' bytes. A path is None for a row that has no image."""
    digests = [b""] * len(paths)

    def picture(at: int, size: Size) -> Picture:
        if (path := paths[at]) is None:
            raise UnreadableError("not there")
        content = files.read(path)
        digests[at] = hashlib.sha256(content).digest()
        return decoded(content, size)

    with warnings.catch_warnings(action="ignore"):  # Pillow's, about tags that it passes over
        scaled = _scaled(picture, len(paths), reading, lambda at: paths[at])
    return scaled, hashlib.sha256(b"".join(digests)).digest()


def scaled_arrays(images: Sequence[np.ndarray], reading: Reading) -> Scaled:
    return _scaled(lambda at, size: from_array(images[at], size), len(images), reading, lambda _: None)


def _scaled(
    picture: Callable[[int, Size], Picture], count: int, reading: Reading, path: Callable[[int], str | None]
) -> Scaled:
    limits.check_count(count)

    def tried(at: int, size: Size) -> Picture | str:
        try:
            return picture(at, size)
        except UnreadableError as error:
            return str(error)

    first = next((each for at in range(count) if isinstance(each := tried(at, USUAL_SIZE), Picture)), None)
    own = first.original if first else USUAL_SIZE
    sizes = [own, USUAL_SIZE] if SMALLEST_SIDE <= min(own) <= max(own) <= LARGEST_KEPT else [USUAL_SIZE]
    sizes = [reading.image_sides] if reading.image_sides else sizes
    is_colour = reading.image_colour == "colour" or (first and not reading.image_colour and _tinted(first.values))
    for size in sizes:
        limits.check_values(count, *size, 3 if is_colour else 1)
        read: list[Picture | str] = []
        for each in _every(tried, count, size, own[0] * own[1] >= PIXELS_FOR_THREADS):
            if size != sizes[-1] and isinstance(each, Picture) and each.original != size:
                break
            read.append(each)
        else:
            break
    faults = {at: each for at, each in enumerate(read) if isinstance(each, str)}
    named = [f"{path(at)} ({why})" for at, why in faults.items() if path(at)]
    if first is None or (named and reading.damaged_images != "leave-out"):
        seen = f"{counted(len(named), 'image')} cannot be read: {listing(named, FAULTS_NAMED)}."
        advice = "Replace or remove them, or leave them out. To do that, use --damaged-images leave-out."
        raise Question(f"{seen} {advice}", [LEAVE_OUT]) if first else WorkbenchError(seen)
    return _alike({at: each for at, each in enumerate(read) if isinstance(each, Picture)}, faults, size, reading)


def _every(work: Callable[[int, Size], Any], count: int, size: Size, threaded: bool) -> Iterator[Any]:
    def batch(start: int) -> list[Any]:
        return [work(at, size) for at in range(start, min(start + BATCH, count))]

    return chain.from_iterable((as_ready if threaded else map)(batch, range(0, count, BATCH)))


def _alike(pictures: dict[int, Picture], faults: dict[int, str], size: Size, reading: Reading) -> Scaled:
    arrays = {at: each.values for at, each in pictures.items()}
    deep = {at: each for at, each in arrays.items() if each.dtype != np.uint8}
    window = None
    if deep:
        window = reading.image_window or (_window(list(deep.values())) if len(deep) == len(arrays) else EACH)
        ends = reading.changed(image_window=window).window_ends
        arrays |= {at: _in_8_bits(each, ends) for at, each in deep.items()}
    coloured = sum(map(_tinted, arrays.values()))
    colour = reading.image_colour or ("colour" if coloured > COLOURED_SHARE * len(arrays) else "grey")
    (width, height), channels, count = size, 3 if colour == "colour" else 1, len(pictures) + len(faults)
    limits.check_values(count, width, height, channels)
    values = np.zeros((count, height, width, channels), np.uint8)
    for at, each in arrays.items():
        plane = (each @ LUMA).round() if each.ndim == 3 and channels == 1 else each
        values[at] = plane if plane.ndim == 3 else plane[..., None]
    resized = any(each.original != size for each in pictures.values())
    imaging = Imaging(width=width, height=height, colour=colour, resized=resized, window=window)
    with_pages = sum(each.has_pages for each in pictures.values())
    return Scaled(values.reshape(count, -1), imaging, faults, with_pages, coloured)


def _tinted(values: np.ndarray) -> bool:
    if values.ndim == 2:
        return False
    red, green, blue = values.astype(np.float32).transpose(2, 0, 1)
    tint = TINT if values.dtype == np.uint8 else TINT / 255 * np.ptp(values)
    return bool(max(np.abs(red - green).max(), np.abs(blue - green).max()) > tint)


def _window(images: list[np.ndarray]) -> str:
    """One range for all keeps a bright image brighter than a dark one. If many would be faint, each has its own.

    Its ends are rounded outwards, and pass over the most extreme images.
    """
    least, most = np.array([(each.min(), each.max()) for each in images], dtype=float).T
    low, high = np.quantile(least, 0.02, method="higher"), np.quantile(most, 0.98, method="lower")
    if high <= low or np.quantile(most - low, 0.1) < FAINT * (high - low):
        return EACH
    step = 10.0 ** np.floor(np.log10((high - low) / 10))
    return f"{np.floor(low / step) * step + 0:.10g} to {np.ceil(high / step) * step:.10g}"


def _in_8_bits(values: np.ndarray, ends: tuple[float, float] | None) -> np.ndarray:
    low, high = ends or (float(values.min()), float(values.max()))
    return np.clip((values - low) * (255 / (high - low or 1)), 0, 255).round().astype(np.uint8)
