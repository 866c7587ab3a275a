"""Heights over a square grid: its cells, and the lines along which the height is level."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Axis:
    """A category's `labels` lie at 0, 1, 2 and so on. A date's values are years."""

    title: str
    limits: tuple[float, float]
    labels: tuple[str, ...] = ()
    date: bool = False


@dataclass(frozen=True, eq=False)
class Grid:
    """`x` and `y` are the cells' edges. Values follow `centres()`."""

    x: np.ndarray
    y: np.ndarray

    @classmethod
    def over(cls, x: tuple[float, float], y: tuple[float, float], cells: int) -> "Grid":
        return cls(np.linspace(*x, cells + 1), np.linspace(*y, cells + 1))

    def centres(self) -> np.ndarray:
        """A row a cell, with its x and y."""
        return np.stack(np.meshgrid((self.x[:-1] + self.x[1:]) / 2, (self.y[:-1] + self.y[1:]) / 2), -1).reshape(-1, 2)

    def cells(self) -> pd.DataFrame:
        (x, y), (x2, y2) = np.meshgrid(self.x[:-1], self.y[:-1]), np.meshgrid(self.x[1:], self.y[1:])
        return pd.DataFrame({"x": x.ravel(), "y": y.ravel(), "x2": x2.ravel(), "y2": y2.ravel()})

    def contour(self, heights: np.ndarray, level: float) -> pd.DataFrame:
        """Short straight pieces (x, y, x2, y2) of the line at one height, by marching squares."""
        nodes = np.column_stack([self.centres(), heights - level]).reshape(len(self.y) - 1, len(self.x) - 1, 3)
        start = np.stack([nodes[:-1, :-1], nodes[:-1, 1:], nodes[1:, 1:], nodes[1:, :-1]], axis=2)
        end = np.roll(start, -1, axis=2)
        # Going round a square crosses the level an even number of times, so the crossings pair up in order.
        crossed = (start[..., 2] > 0) != (end[..., 2] > 0)
        start, end = start[crossed], end[crossed]
        places = start + (end - start) * (start[:, 2:] / (start[:, 2:] - end[:, 2:]))
        return pd.DataFrame(places[:, :2].reshape(-1, 4), columns=["x", "y", "x2", "y2"])


def padded_range(values: np.ndarray, share: float) -> tuple[float, float]:
    """The values' range, widened by a share of itself on each side."""
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    room = (high - low) * share or max(abs(low) * share, 1.0)
    return low - room, high + room
