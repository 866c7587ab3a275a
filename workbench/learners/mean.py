"""The baseline for a number, which ignores the predictors."""

import numpy as np

from workbench.learners.abilities import NUMBER, Abilities
from workbench.learners.learner import Constant, Learner, Model
from workbench.learners.training import Training


class Mean(Learner):
    """Gives everyone the mean outcome of the training rows."""

    name = "mean"
    title = "Mean outcome"
    abilities = Abilities(NUMBER, baseline=True, ignores_predictors=True)

    def fit(self, training: Training) -> Model:
        sample = training.prepared()[1]
        return Constant(np.array([np.average(sample.y, weights=sample.weights)]))

    def describe(self) -> str:
        return "The mean baseline predicted the training set's mean outcome for every patient."
