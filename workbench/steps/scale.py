"""Putting numbers on one scale. Learners still draw in the outliers, and then restore that scale."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.data.sample import Predictors, Sample
from workbench.data.summaries import means, ranges, training_columns
from workbench.steps.columns import Columns, chosen_numbers, described
from workbench.steps.step import Step, Transform


@dataclass(frozen=True, eq=False)
class Scaled(Transform, kind="scaled"):
    columns: np.ndarray
    centre: np.ndarray
    spread: np.ndarray
    ranged: bool = False

    def apply(self, predictors: Predictors) -> Predictors:
        scaled = (predictors.values[:, self.columns] - self.centre) / self.spread
        return self.replacing(
            predictors, self.columns, scaled, lambda _, old: replace(old, date=False, ranged=self.ranged)
        )


def _scaled(indices: np.ndarray, columns: np.ndarray, centre: np.ndarray, spread: np.ndarray) -> Scaled:
    """A constant or empty column is only shifted."""
    low, high = ranges(columns)
    return Scaled(indices, np.nan_to_num(centre), np.where((low < high) & (spread > 0), spread, 1))


class Standardise(Step):
    name = "standardise"
    title = "Standardise to mean 0 and SD 1"

    columns: Columns = ()

    def fit(self, sample: Sample, seed: int) -> Scaled:
        indices = chosen_numbers(sample.predictors, self.columns, self.name)
        columns, weights = training_columns(sample, indices)
        centre = means(columns, weights)
        return _scaled(indices, columns, centre, np.sqrt(means((columns - centre[:, None]) ** 2, weights)))

    def describe(self) -> str:
        return (
            f"Values of {described(self.columns)} were standardised by the training set's mean and standard deviation."
        )


class Normalise(Step):
    name = "normalise"
    title = "Normalise to the range 0 to 1"

    columns: Columns = ()

    def fit(self, sample: Sample, seed: int) -> Scaled:
        indices = chosen_numbers(sample.predictors, self.columns, self.name)
        columns, _ = training_columns(sample, indices)
        low, high = ranges(columns)
        return replace(_scaled(indices, columns, low, high - low), ranged=True)

    def describe(self) -> str:
        return f"Values of {described(self.columns)} were rescaled so that the training set ran from 0 to 1."
