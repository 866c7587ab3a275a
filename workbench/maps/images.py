"""Pictures made from small images."""

import base64
import io
from math import ceil, sqrt

import numpy as np

MOST_EXACT = 1_024  # values in an image. A larger one is sent as JPEG, since a map holds thousands


def png(image: np.ndarray) -> bytes:
    return _file(image, "PNG")


def address(image: np.ndarray, side: int, small: bool = False) -> str:
    """A data URL of the image, enlarged to about so many pixels a side. A `small` one may lose some detail."""
    kind = "jpeg" if small and image.size > MOST_EXACT else "png"
    zoom = max(side // max(image.shape[:2]), 1)
    content = _file(image.repeat(zoom, axis=0).repeat(zoom, axis=1), kind)
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _file(image: np.ndarray, kind: str) -> bytes:
    from PIL import Image

    out = io.BytesIO()
    Image.fromarray(image).save(out, kind)
    return out.getvalue()


def resized(image: np.ndarray, side: int) -> np.ndarray:
    """With so many pixels on its longer side."""
    from PIL import Image

    height, width = (max(round(each * side / max(image.shape[:2])), 1) for each in image.shape[:2])
    return np.asarray(Image.fromarray(image).resize((width, height), Image.Resampling.BOX))


def in_colour(image: np.ndarray) -> np.ndarray:
    return image if image.ndim == 3 else image[..., None].repeat(3, axis=2)


def rgb(colour: str) -> np.ndarray:
    """From a colour such as #0072B2."""
    return np.frombuffer(bytes.fromhex(colour[1:]), np.uint8)


def sprite_sheet(images: np.ndarray) -> np.ndarray:
    """The images in a square grid, line after line, with white in the cells that are left over."""
    count, height, width, *colours = images.shape
    side = ceil(sqrt(count))
    cells = np.full((side, side, *images.shape[1:]), 255, np.uint8)
    cells.reshape(-1, *images.shape[1:])[:count] = images
    return cells.swapaxes(1, 2).reshape(side * height, side * width, *colours)


def spread_out(points: np.ndarray, across: int) -> np.ndarray:
    """Positions of points whose thumbnails do not overlap, if so many fit across the map. Earlier ones come first."""
    scaled = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-300) * across
    free, kept = np.ones(len(points), dtype=bool), []
    while free.any():
        kept.append(free.argmax())
        free &= np.abs(scaled - scaled[kept[-1]]).max(axis=1) >= 1
    return np.array(kept)
