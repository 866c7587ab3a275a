"""The filters that fill gaps or rescale numbers, with no regard to the outcome."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from pydantic import Field

from workbench.compiled import kernel
from workbench.data.sample import Predictors, Sample
from workbench.errors import WorkbenchError
from workbench.steps.impute import Filled
from workbench.steps.scale import Scaled
from workbench.steps.step import Transform
from workbench.weka.coding import extremes
from workbench.weka.entropy import SMALL
from workbench.weka.filters.filter import WekaFilter, numbers_in


class ValueFilter(WekaFilter):
    lacking: ClassVar[dict[str, str]] = {"-unset-class-temporarily": "changing the outcome too"}


class ReplaceMissingValues(ValueFilter):
    title = "Weka's ReplaceMissingValues"
    java_class = "weka.filters.unsupervised.attribute.ReplaceMissingValues"

    def fit(self, sample: Sample, seed: int) -> Filled:
        values, weights = sample.predictors.values, sample.row_weights
        fill = _means(values, weights, _left_after(np.isnan(values), weights))
        for at in np.flatnonzero(sample.predictors.is_category):
            fill[at] = _mode(values[:, at], weights)
        return Filled(np.arange(len(fill)), fill)

    def recipe(self) -> str:
        return "Missing values were replaced by the training set's mean, or its commonest label for a category."


@dataclass(frozen=True, eq=False)
class Ranged(Transform, kind="weka-ranged"):
    """From `low` and `width` to the range that begins at `start`. A column of no width becomes 0."""

    columns: np.ndarray
    low: np.ndarray
    width: np.ndarray
    start: float
    length: float

    def apply(self, predictors: Predictors) -> Predictors:
        picked, varies = predictors.values[:, self.columns], self.width > 0
        moved = (picked - self.low) / np.where(varies, self.width, 1) * self.length + self.start
        moved = np.where(varies | np.isnan(picked), moved, 0)
        return self.replacing(predictors, self.columns, moved, lambda _, old: replace(old, date=False, ranged=True))


class Normalize(ValueFilter):
    title = "Weka's Normalize"
    java_class = "weka.filters.unsupervised.attribute.Normalize"
    flags: ClassVar[dict[str, str]] = {"-S": "scale", "-T": "translation"}

    scale: float = Field(1.0, ge=-1e12, le=1e12, description="The length of the new range.")
    translation: float = Field(0.0, ge=-1e12, le=1e12, description="Where the new range starts.")

    def fit(self, sample: Sample, seed: int) -> Ranged:
        indices = numbers_in(sample)
        low, high = extremes(sample.predictors.values[:, indices])
        return Ranged(indices, low, high - low, self.translation, self.scale)

    def recipe(self) -> str:
        return (
            f"Numeric predictors were rescaled so that the training set ran from {self.translation:g} to "
            f"{self.translation + self.scale:g}."
        )


class Standardize(ValueFilter):
    title = "Weka's Standardize"
    java_class = "weka.filters.unsupervised.attribute.Standardize"

    def fit(self, sample: Sample, seed: int) -> Scaled:
        indices, weights = numbers_in(sample), sample.row_weights.astype(np.float64)
        if weights.sum() <= 1 < len(weights):
            raise WorkbenchError(
                f"Standardize reads a weight as a number of rows, and all of them add up to only {weights.sum():.3g}. "
                "Multiply the weights so that their mean is about 1, or use the step standardise."
            )
        values = np.ascontiguousarray(sample.predictors.values[:, indices])
        mean = _means(values, weights, column_sums(~np.isnan(values) * weights[:, None]))
        deviation = _deviations(values, weights)
        return Scaled(indices, mean, np.where(deviation > 0, deviation, 1))

    def recipe(self) -> str:
        return "Numeric predictors were standardised by the training set's mean and standard deviation."


def column_sums(values: np.ndarray) -> np.ndarray:
    """Each column's known values, added row by row as Weka adds them. `sum` may add in pairs."""
    return np.nancumsum(values, axis=0)[-1]


def _means(values: np.ndarray, weights: np.ndarray, totals: np.ndarray) -> np.ndarray:
    return np.divide(column_sums(values * weights[:, None]), totals, out=np.zeros(len(totals)), where=totals > SMALL)


@kernel()
def _deviations(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """By West's (1979) running sums. Their last bit decides the side of a value that lies on a tree's split."""
    deviations = np.zeros(values.shape[1])
    for at in range(len(deviations)):
        total, mean, squares = 0.0, 0.0, 0.0
        for row in range(len(weights)):
            value, weight = values[row, at], weights[row]
            if weight > 0 and not np.isnan(value):
                mean, total = mean if total else value, total + weight
                step = weight * (value - mean)
                mean += step / total
                squares += step * (value - mean)
        if total > 1 and squares > 0:
            deviations[at] = math.sqrt(squares / (total - 1))
    return deviations


def _mode(column: np.ndarray, weights: np.ndarray) -> int:
    known = ~np.isnan(column)
    counts = np.bincount(column[known].astype(np.intp), weights[known], 1).astype(float)
    counts[0] = _left_after(column[:, None] != 0, weights)[0]
    return int(counts.argmax())


def _left_after(marked: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weight of each column's unmarked rows. Weka subtracts the others in turn, and that rounding settles ties."""
    taken = marked * -weights[:, None]
    taken[0] += column_sums(weights)
    return column_sums(taken)
