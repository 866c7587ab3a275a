"""One image file as an upright array of a given size."""

import io
import sys
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageFile, ImageOps

from workbench.data.images import limits
from workbench.data.images.files import UnreadableError

FORMATS = ("PNG", "JPEG", "BMP", "TIFF")  # no other decoder sees a user's bytes
DEEP_GREY = ("I", "F", "I;16", "I;16L", "I;16B", "I;16N")
OTHER_BYTE = {";16B": ";16L", ";16L": ";16B", ";16N": ";16B" if sys.byteorder == "little" else ";16L"}
# JPEG can be decoded at an eighth of its size. So much room is left for the scaling that every format shares.
DRAFT_MARGIN = 8

Size = tuple[int, int]  # width and height


@dataclass(frozen=True, eq=False)
class Picture:
    """`values` are by line and place, and then by any colour. They are float32 where the file had over 8 bits."""

    values: np.ndarray
    original: Size
    has_pages: bool = False


def decoded(content: bytes, size: Size) -> Picture:
    try:
        image = Image.open(io.BytesIO(content), formats=FORMATS)
        if image.width * image.height > limits.MAX_PIXELS:
            raise Image.DecompressionBombError
        return _picture(image, content, size)
    except Image.DecompressionBombError:
        raise UnreadableError(f"over the limit of {limits.MAX_PIXELS:,} pixels") from None
    except Image.UnidentifiedImageError:
        raise UnreadableError("not a PNG, JPEG, TIFF or BMP image" if content else "empty") from None
    except MemoryError:
        raise
    except Exception:  # Pillow's decoders raise errors of many kinds
        raise UnreadableError("damaged or cut short") from None


def from_array(values: np.ndarray, size: Size) -> Picture:
    original = values.shape[1], values.shape[0]
    if values.dtype == np.uint8:
        return Picture(values if original == size else _resized(Image.fromarray(values), size), original)
    values = np.nan_to_num(values.astype(np.float32), posinf=0, neginf=0)
    if original == size:
        return Picture(values, original)
    planes = [_resized(Image.fromarray(plane), size) for plane in np.atleast_3d(values).transpose(2, 0, 1)]
    return Picture(np.dstack(planes) if planes[1:] else planes[0], original)


def _picture(image: ImageFile.ImageFile, content: bytes, size: Size) -> Picture:
    has_pages = image.format == "TIFF" and getattr(image, "is_animated", False)
    if (low := _low_bytes(image, content)) is not None:
        values = np.asarray(_upright(image))[..., :3] * np.float32(256) + np.asarray(_upright(low))[..., :3]
    elif image.mode in DEEP_GREY:
        values = np.asarray(_upright(image))
    else:
        if image.format == "JPEG":
            image.draft(None, (DRAFT_MARGIN * max(size),) * 2)
        plain = _opaque(_upright(image))
        return Picture(_resized(plain, size), plain.size, has_pages)
    picture = from_array(values, size)
    return Picture(picture.values, picture.original, has_pages)


def _low_bytes(image: ImageFile.ImageFile, content: bytes) -> Image.Image | None:
    """Of 16-bit colour, Pillow keeps the high bytes. Told that they lie the other way round, it gives the low ones."""
    if image.mode not in ("RGB", "RGBA"):
        return None
    tiles = []
    for tile in image.tile:
        layout, *rest = tile.args if isinstance(tile.args, tuple) else (tile.args,)
        if not (isinstance(layout, str) and layout.startswith("RGB") and layout[-4:] in OTHER_BYTE):
            return None
        other = layout[:-4] + OTHER_BYTE[layout[-4:]]
        tiles.append(tile._replace(args=(other, *rest) if rest else other))
    low = Image.open(io.BytesIO(content), formats=FORMATS)
    low.tile = tiles
    return low


def _upright(image: Image.Image) -> Image.Image:
    image.load()  # which turns a TIFF
    if image.format != "TIFF" and image.info.keys() & {"exif", "xmp", "Raw profile type exif"}:
        ImageOps.exif_transpose(image, in_place=True)
    return image


def _opaque(image: Image.Image) -> Image.Image:
    """Grey or RGB, as a viewer shows it on a white page."""
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
    return image if image.mode in ("L", "RGB") else image.convert("L" if image.mode == "1" else "RGB")


def _resized(image: Image.Image, size: Size) -> np.ndarray:
    """Pillow widens the filter as it shrinks, so every pixel counts."""
    return np.asarray(image if image.size == size else image.resize(size, Image.Resampling.BILINEAR, reducing_gap=8))
