"""Training rows that have no outcome. Nothing is learned from them, but Weka's bags and J48's cuts depend on them."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.data.sample import Predictors, Sample

NO_CLASS = -1


@dataclass(frozen=True, eq=False)
class Classless:
    """`rows` picks from the `values` and `weights` that all folds share. Each stands `before` a row with a class."""

    values: np.ndarray
    weights: np.ndarray
    rows: np.ndarray
    before: np.ndarray

    def among(self, sample: Sample) -> Sample:
        values = np.insert(sample.predictors.values, self.before, self.values[self.rows], axis=0)
        return replace(
            sample.take(np.insert(np.arange(len(sample)), self.before, 0)),
            predictors=Predictors(values, sample.predictors.columns),
            y=np.insert(sample.y, self.before, NO_CLASS),
            weights=np.insert(sample.row_weights, self.before, self.weights[self.rows]),
        )
