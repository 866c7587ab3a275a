"""The baseline for classes, which ignores the predictors."""

import numpy as np

from workbench.learners.abilities import Abilities
from workbench.learners.learner import Constant, Learner, Model
from workbench.learners.training import Training


class Majority(Learner):
    """Gives everyone the classes' shares of the training rows."""

    name = "majority"
    title = "Majority class"
    abilities = Abilities(baseline=True, ignores_predictors=True, cuts_at_half=True)

    def fit(self, training: Training) -> Model:
        sample = training.sample  # after balancing, no class would be the commonest
        counts = np.bincount(sample.y, sample.weights, sample.classes)
        return Constant(counts / counts.sum())

    def describe(self) -> str:
        return "The majority baseline gave every patient each class's share of the training set as its probability."
