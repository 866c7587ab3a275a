"""Logarithms, for skewed measurements."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.data.sample import Predictors, Sample
from workbench.data.summaries import ranges, training_columns
from workbench.steps.columns import Columns, chosen_numbers, described
from workbench.steps.step import Step, Transform


@dataclass(frozen=True, eq=False)
class Logged(Transform, kind="logged"):
    """log(x) where every training value was positive, and elsewhere sign(x) log(1 + |x|).

    `floor` stands in for a new value that has no logarithm, so that it stays low and does not become missing.
    """

    columns: np.ndarray
    positive: np.ndarray
    floor: np.ndarray

    def apply(self, predictors: Predictors) -> Predictors:
        picked = predictors.values[:, self.columns]
        plain, signed = picked[:, self.positive], picked[:, ~self.positive]
        picked[:, self.positive] = np.log(np.maximum(plain, self.floor))
        picked[:, ~self.positive] = np.sign(signed) * np.log1p(np.abs(signed))
        return self.replacing(
            predictors, self.columns, picked, lambda _, old: replace(old, date=False, scaled=False, ranged=False)
        )


class Log(Step):
    name = "log"
    title = "Take logarithms"

    columns: Columns = ()

    def fit(self, sample: Sample, seed: int) -> Logged:
        indices = chosen_numbers(sample.predictors, self.columns, self.name)
        low, _ = ranges(training_columns(sample, indices)[0])
        # A power of ten, so that a saved model does not hold the lowest patient's value.
        return Logged(indices, low > 0, 10.0 ** np.floor(np.log10(low[low > 0]) - 0.3))

    def describe(self) -> str:
        return (
            f"Values of {described(self.columns)} were replaced by their natural logarithms, or by "
            "sign(x) log(1 + |x|) where the training set held a zero or negative value."
        )
