"""Columns that are the pixels of small images."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import product
from math import isqrt
from typing import Self

import numpy as np
import pandas as pd

from workbench.data.dataset import FAULT, Dataset, Source, kind_of
from workbench.data.sample import Column, Predictors
from workbench.errors import WorkbenchError, counted

PIXEL = re.compile(r"(?:pixel|pix|px)[ _.-]?(?:(\d{1,4})[ _.x-])?(\d{1,5})(?:[ _.-]([rgb]))?", re.IGNORECASE)
COLOURS = "rgb"
FEWEST_PIXELS = 16
FEWEST_IN_A_TABLE = 64  # px1 to px25 are as likely to be codes of procedures


@dataclass(frozen=True)
class Pixels:
    """The columns of an image, line after line. In colour, a pixel's red, green and blue follow one another."""

    columns: tuple[str, ...]
    width: int
    channels: int = 1

    @classmethod
    def of_shape(cls, height: int, width: int, channels: int) -> Self:
        """The names that image files are given, counted from 1: pixel_1_1, or pixel_1_1_r in colour."""
        ends = [f"_{colour}" for colour in COLOURS] if channels > 1 else [""]
        places = product(range(1, height + 1), range(1, width + 1), ends)
        return cls(tuple(f"pixel_{line}_{at}{end}" for line, at, end in places), width, channels)

    @classmethod
    def named(cls, names: Iterable[str]) -> Self | None:
        """Those named like pixel_2_3 or pixel_2_3_r, if they fill a rectangle, or like pixel17, if a square."""
        places = _places(names)
        if len(places) < FEWEST_PIXELS:
            return None
        lines, across, colours = (set(each) for each in zip(*places.values(), strict=True))
        height, width = (len(lines), len(across)) if len(lines) > 1 else (isqrt(len(across)),) * 2
        if colours not in ({-1}, {0, 1, 2}) or height * width * len(colours) != len(places):
            return None
        return cls(tuple(places), width, len(colours))

    @classmethod
    def among(cls, columns: Iterable[Column]) -> Self | None:
        """Among the predictors that are numbers."""
        return cls.named(column.name for column in columns if column.labels is None)

    @classmethod
    def in_table(cls, names: Iterable[str], source: Source) -> Self | None:
        """Those of a table's columns that are audited and spoken of as images. The first edition knew of none."""
        found = cls.named(names) if source.edition > 1 else None
        return found if found and (source.images or len(found.columns) >= FEWEST_IN_A_TABLE) else None

    @classmethod
    def of(cls, dataset: Dataset) -> Self | None:
        found = cls.in_table(dataset.frame.columns.tolist(), dataset.source)
        dtypes = set(dataset.frame.dtypes[list(found.columns)]) if found else ()
        return found if all(kind_of(dtype) == "number" for dtype in dtypes) else None

    @classmethod
    def find(cls, frame: pd.DataFrame, width: int | None = None, predictors: tuple[str, ...] = ()) -> Self | None:
        """Among a table's numbers. With a width, any predictors will do."""
        numeric = [str(name) for name, dtype in frame.dtypes.items() if kind_of(dtype) == "number"]
        found = cls.named(numeric)
        if width is None or (found and found.width == width):
            return found
        wanted = set(predictors)
        names = list(_places(numeric)) or [name for name in numeric if name in wanted]
        if width < 1 or not names or len(names) % width:
            raise WorkbenchError(f"The {len(names):,} numeric columns do not make images {width} pixels wide.")
        return cls(tuple(names), width)

    @property
    def height(self) -> int:
        return len(self.columns) // (self.width * self.channels)

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.height, self.width, self.channels

    @property
    def words(self) -> str:
        return f"{'colour' if self.channels > 1 else 'grey'} images of {self.width} × {self.height} pixels"

    def stack(self, predictors: Predictors) -> np.ndarray:
        """The values by image, line, place and channel. They may be 8-bit, and are not to be written to."""
        values, names = predictors.held, predictors.names
        if tuple(names) != self.columns:
            values = values[:, pd.Index(names).get_indexer(list(self.columns))]
        return values.reshape(len(values), *self.shape)

    def images(self, frame: pd.DataFrame, rows: np.ndarray) -> np.ndarray:
        """The rows' images in 8 bits, to be looked at. In colour they have a last axis of three.

        Image files look as they did. In a grey table of other numbers, the least is white and the greatest black.
        """
        table, shape = frame[list(self.columns)], (len(rows), *self.shape[: 3 if self.channels > 1 else 2])
        if (table.dtypes == np.uint8).all():
            return table.iloc[rows].to_numpy().reshape(shape)
        values = table.to_numpy(dtype=np.float32, na_value=np.nan)
        least, most = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
        level = 255 * np.nan_to_num((values[rows] - least) / (most - least or 1))
        return (level if self.channels > 1 else 255 - level).round().astype(np.uint8).reshape(shape)


def beside_pixels(dataset: Dataset) -> list[str]:
    """A table's columns, less any that are an image."""
    names = dataset.frame.columns.tolist()
    return without_pixels(names, dataset.source) if Pixels.of(dataset) else names


def without_pixels(names: Collection[str], source: Source) -> list[str]:
    pixels = Pixels.in_table(names, source)
    hidden = set(pixels.columns if pixels else ())
    return [name for name in names if name not in hidden]


def predictors_in_words(names: Collection[str], source: Source, noun: str = "predictor") -> str:
    """`8 predictors`, or `grey images of 28 × 28 pixels and 2 other predictors`."""
    if (pixels := Pixels.in_table(names, source)) is None:
        return counted(len(names), noun)
    others = len(names) - len(pixels.columns)
    return pixels.words + (f" and {counted(others, f'other {noun}')}" if others else "")


def without_image(dataset: Dataset) -> np.ndarray:
    """The rows whose file could not be read. Their pixels mean nothing."""
    frame = dataset.frame
    return frame[FAULT].notna().to_numpy() if dataset.source.images and FAULT in frame else np.zeros(len(frame), bool)


def _places(names: Iterable[str]) -> dict[str, tuple[int, int, int]]:
    """The line, place and colour of each name that is a pixel's, in that order. Grey is -1."""
    matches = filter(None, map(PIXEL.fullmatch, names))
    places = {m[0]: (int(m[1] or 0), int(m[2]), COLOURS.find((m[3] or "-").lower())) for m in matches}
    return dict(sorted(places.items(), key=lambda each: each[1]))
