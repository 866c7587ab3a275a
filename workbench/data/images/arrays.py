"""Images that come as arrays: MNIST's IDX files, and NumPy's .npz as MedMNIST and Keras lay it out."""

import re
import zipfile
from dataclasses import dataclass
from math import prod

import numpy as np

from workbench.data.files.limits import check_bytes
from workbench.data.files.packing import ZIP_FAULTS, unpacked
from workbench.data.images import limits
from workbench.data.images.layout import SPLITS, split_of
from workbench.errors import WorkbenchError, listing

IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}
WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True, eq=False)
class Part:
    """Images by line, place and any colour, with a label or a row of labels for each."""

    split: str | None
    images: np.ndarray
    labels: np.ndarray | None


def read_npz(archive: zipfile.ZipFile) -> list[Part]:
    """Sizes are checked from the headers first, and nothing is unpickled."""
    entries = [entry for entry in archive.infolist() if entry.filename.endswith(".npy")]
    check_bytes(sum(entry.file_size for entry in entries))
    arrays = {}
    for entry in entries:
        try:
            with archive.open(entry) as file:
                is_first = np.lib.format.read_magic(file) == (1, 0)
                header = np.lib.format.read_array_header_1_0 if is_first else np.lib.format.read_array_header_2_0
                shape, _, dtype = header(file)
                if dtype.hasobject:
                    raise WorkbenchError(f"{entry.filename} holds Python objects, which are never loaded. Save arrays.")
                if prod(shape) * dtype.itemsize > entry.file_size:
                    raise EOFError
                limits.check_count(shape[0] if len(shape) > 2 else 0)
                file.seek(0)
                arrays[entry.filename.removesuffix(".npy")] = np.lib.format.read_array(file, allow_pickle=False)
        except ZIP_FAULTS:
            raise WorkbenchError(f"{entry.filename} is damaged or cut short. Copy or save the file again.") from None
    return _paired(arrays)


def read_idx(files: dict[str, bytes]) -> list[Part]:
    return _paired({name.rpartition("/")[2]: _idx_array(name, content) for name, content in files.items()})


def idx_partner(name: str) -> str:
    """The name of the file with the labels for these images, or with the images for these labels."""
    pairs = [("images", "labels"), ("idx3", "idx1")]
    for old, new in pairs if "images" in name else [pair[::-1] for pair in pairs]:
        name = name.replace(old, new)
    return name


def _idx_array(name: str, content: bytes) -> np.ndarray:
    content = unpacked(name, content)[1]
    if len(content) > 4 and content[:2] == b"\0\0" and content[2] in IDX_TYPES:
        dtype, start = np.dtype(IDX_TYPES[content[2]]), 4 + 4 * content[3]
        shape = [int.from_bytes(content[at : at + 4]) for at in range(4, start, 4)]
        if 0 < len(shape) <= 4 and prod(shape) * dtype.itemsize == len(content) - start:
            return np.frombuffer(content, dtype, offset=start).reshape(shape)
    raise WorkbenchError(f"{name} is not a whole IDX file. Copy it again.")


def _paired(arrays: dict[str, np.ndarray]) -> list[Part]:
    """An array of images goes with the array of labels that names the same split."""
    splits = {name: next(filter(None, map(split_of, WORD.findall(name))), None) for name in arrays}
    parts = []
    for split in (*SPLITS, None):
        own = {name: each for name, each in arrays.items() if splits[name] == split and each.ndim}
        images = [name for name, each in own.items() if each.ndim > 2 and each.size]
        if images[1:]:
            raise WorkbenchError(f"it has several arrays of images: {listing(images)}. Save the one that is wanted.")
        if images:
            labels = _labels(images[0], len(own[images[0]]), {name: own[name] for name in own if own[name].ndim <= 2})
            parts.append(Part(split, _as_images(images[0], own[images[0]]), labels))
    if not parts:
        raise WorkbenchError(
            f"it has no array of images, only {listing(arrays) or 'nothing'}. Images have a height and a width, "
            "and labels must come together with them."
        )
    return parts


def _labels(images: str, count: int, others: dict[str, np.ndarray]) -> np.ndarray | None:
    named = [name for name in others if re.search(r"label|class|target|(?:^|_)y(?:_|$)", name, re.IGNORECASE)]
    fitting = [name for name in named or others if len(others[name]) == count]
    if fitting[1:]:
        raise WorkbenchError(f"any of {listing(fitting)} could be the labels of {images}. Save only one of them.")
    if named and not fitting:
        raise WorkbenchError(f"{images} has {count:,} images, but {named[0]} has {len(others[named[0]]):,} labels.")
    return others[fitting[0]].reshape(count, -1) if fitting else None


def _as_images(name: str, array: np.ndarray) -> np.ndarray:
    if array.ndim == 4 and array.shape[1] in (1, 3) and array.shape[3] > 4:
        array = np.moveaxis(array, 1, 3)
    if array.ndim > 4 or (array.ndim == 4 and array.shape[3] not in (1, 3, 4)) or array.dtype.kind not in "buif":
        raise WorkbenchError(
            f"{name} is {' × '.join(map(str, array.shape))} of {array.dtype.name}, so it holds no flat grey or colour "
            "images. Of a volume, save one slice."
        )
    if array.ndim == 4:
        array = array[..., 0] if array.shape[3] == 1 else array[..., :3]
    return array
