"""Baselines that ignore the predictors."""

from dataclasses import dataclass

import numpy as np

from workbench.data.sample import Predictors
from workbench.learners.abilities import NUMBER, Abilities
from workbench.learners.learner import Learner, Model
from workbench.learners.training import Training


@dataclass(frozen=True, eq=False)
class Constant(Model, kind="constant"):
    """The same prediction for everyone."""

    values: np.ndarray

    def predict(self, predictors: Predictors) -> np.ndarray:
        return np.tile(self.values, (len(predictors), 1))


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
