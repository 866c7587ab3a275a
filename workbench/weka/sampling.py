"""Weka's drawing of rows in proportion to their weights, by Walker's alias method."""

import numpy as np

from workbench.compiled import kernel
from workbench.weka.java_random import JavaRandom


class WeightedDraws:
    """Made once for some weights, it serves any number of samples."""

    def __init__(self, weights: np.ndarray) -> None:
        # cumsum adds in order, as Weka does; sum adds in pairs.
        heights = len(weights) * (weights / np.cumsum(weights)[-1])
        low = np.flatnonzero(heights < 1)
        self._aliases = np.zeros(len(weights), np.int64)
        if 0 < len(low) < len(weights):
            _level(heights, self._aliases, np.concatenate([low, np.flatnonzero(heights >= 1)[::-1]]), len(low))
        self._limits = heights + np.arange(len(weights))

    def rows(self, random: JavaRandom, count: int) -> np.ndarray:
        """So many rows, in the order drawn."""
        points = len(self._limits) * random.doubles(count)
        rows = points.astype(np.int64)
        return np.where(points < self._limits[rows], rows, self._aliases[rows])


@kernel()
def _level(heights: np.ndarray, aliases: np.ndarray, listed: np.ndarray, donor: int) -> None:
    for row in listed[:-1]:
        aliases[row] = listed[donor]
        heights[listed[donor]] += heights[row] - 1
        if heights[listed[donor]] < 1:
            donor += 1
            if donor == len(listed):
                return
