"""A model whose predictions were moved to suit another cohort."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from workbench.data.sample import Predictors
from workbench.learners.learner import Model
from workbench.measures.calibration import NEAREST_CERTAIN


@dataclass(frozen=True, eq=False)
class Recalibrated(Model, kind="recalibrated"):
    """Another model's log probabilities, or its number, times `slope` plus `intercepts`."""

    model: Model
    slope: float
    intercepts: np.ndarray

    def predict(self, predictors: Predictors) -> np.ndarray:
        values = np.asarray(self.model.predict(predictors), dtype=float)
        if len(self.intercepts) == 1:
            return self.slope * values + self.intercepts
        return moved(values, self.slope, self.intercepts)

    def chosen(self) -> Mapping[str, float | str]:
        return self.model.chosen()

    def holds_patients(self) -> bool:
        return self.model.holds_patients()


def moved(probabilities: np.ndarray, slope: float, intercepts: np.ndarray) -> np.ndarray:
    from scipy.special import softmax

    return softmax(slope * np.log(probabilities.clip(NEAREST_CERTAIN)) + intercepts, axis=1)
