"""Which of a sample's rows a scheme or a filter learns from: those with a class or a weight, or a draw by weight."""

from dataclasses import replace

import numpy as np

from workbench.compiled import kernel
from workbench.data.sample import Sample
from workbench.weka.java_random import JavaRandom


def with_a_class(sample: Sample) -> np.ndarray:
    return np.flatnonzero(sample.y >= 0)


def labelled(sample: Sample) -> Sample:
    """Without the rows that have no class."""
    return sample if (sample.y >= 0).all() else sample.take(with_a_class(sample))


def is_weighted(sample: Sample) -> bool:
    return sample.weights is not None and bool(np.ptp(sample.weights))


def weighty(sample: Sample) -> Sample:
    """Without the rows of weight 0."""
    return sample if sample.weights is None or not sample.weights.any() else sample.take(np.flatnonzero(sample.weights))


def weighted_sample(sample: Sample, random: JavaRandom) -> Sample:
    """As many rows again, drawn by their weights, and with none of their own."""
    return replace(sample.take(WeightedDraws(sample.row_weights).rows(random, len(sample))), weights=None)


class WeightedDraws:
    """Walker's alias method. Made once for some weights, it serves any number of samples."""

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
