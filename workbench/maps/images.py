"""Pictures made from small images."""

import io
from math import ceil, sqrt

import numpy as np


def png(image: np.ndarray, zoom: int = 1) -> bytes:
    from PIL import Image

    out = io.BytesIO()
    Image.fromarray(image.repeat(zoom, axis=0).repeat(zoom, axis=1)).save(out, "PNG")
    return out.getvalue()


def sprite_sheet(images: np.ndarray) -> np.ndarray:
    """The images in a square grid, line after line, with white in the cells that are left over."""
    count, height, width = images.shape
    side = ceil(sqrt(count))
    cells = np.pad(images, ((0, side**2 - count), (0, 0), (0, 0)), constant_values=255)
    return cells.reshape(side, side, height, width).swapaxes(1, 2).reshape(side * height, side * width)


def spread_out(points: np.ndarray, across: int) -> np.ndarray:
    """Positions of points whose thumbnails do not overlap, if so many fit across the map. Earlier ones come first."""
    scaled = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-300) * across
    free, kept = np.ones(len(points), dtype=bool), []
    while free.any():
        kept.append(free.argmax())
        free &= np.abs(scaled - scaled[kept[-1]]).max(axis=1) >= 1
    return np.array(kept)
