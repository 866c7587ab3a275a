"""Columns that are the pixels of small images, and pictures made from them."""

import io
import re
from dataclasses import dataclass
from math import ceil, isqrt, sqrt
from typing import Self

import numpy as np
import pandas as pd

from workbench.data.dataset import kind_of
from workbench.errors import WorkbenchError

PIXEL = re.compile(r"(?:pixel|pix|px)[ _.-]?(?:(\d{1,4})[ _.x-])?(\d{1,5})", re.IGNORECASE)
FEWEST_PIXELS = 16


@dataclass(frozen=True)
class Pixels:
    """The columns of a grey image, line after line."""

    columns: tuple[str, ...]
    width: int

    @classmethod
    def find(cls, frame: pd.DataFrame, width: int | None = None, predictors: tuple[str, ...] = ()) -> Self | None:
        """Columns named like pixel_2_3, or like pixel17 if they make a square. With a width, any predictors will do."""
        numeric = [str(name) for name, dtype in frame.dtypes.items() if kind_of(dtype) == "number"]
        places = {name: (int(m[1] or 0), int(m[2])) for name in numeric if (m := PIXEL.fullmatch(name))}
        names = sorted(places, key=places.__getitem__)
        if width is not None:
            names = names or [name for name in numeric if name in set(predictors)]
            if width < 1 or not names or len(names) % width:
                raise WorkbenchError(f"The {len(names):,} numeric columns do not make images {width} pixels wide.")
            return cls(tuple(names), width)
        if len(names) < FEWEST_PIXELS:
            return None
        lines, across = (len(set(each)) for each in zip(*places.values(), strict=True))
        if lines == 1:
            lines = across = isqrt(across)
        return cls(tuple(names), across) if lines * across == len(names) else None

    def images(self, frame: pd.DataFrame, rows: np.ndarray) -> np.ndarray:
        """The rows' images as 8-bit grey: white for the least value in the table, and black for the greatest."""
        values = frame[list(self.columns)].to_numpy(dtype=np.float32, na_value=np.nan)
        least, most = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
        ink = np.nan_to_num((values[rows] - least) / (most - least or 1))
        return (255 - 255 * ink).round().astype(np.uint8).reshape(len(rows), -1, self.width)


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
