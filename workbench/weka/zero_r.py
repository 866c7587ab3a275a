"""Weka's ZeroR: the same class shares for every patient."""

from dataclasses import dataclass

import numpy as np

from workbench.data.sample import Predictors, Sample
from workbench.learners.abilities import Abilities
from workbench.learners.learner import Model
from workbench.weka.learner import WekaLearner


@dataclass(frozen=True, eq=False)
class Shares(Model, kind="weka-shares"):
    shares: np.ndarray

    def predict(self, predictors: Predictors) -> np.ndarray:
        return np.tile(self.shares, (len(predictors), 1))


class ZeroR(WekaLearner):
    name = "weka-zeror"
    title = "Weka's ZeroR"
    java_class = "weka.classifiers.rules.ZeroR"
    abilities = Abilities(weights=False, baseline=True, ignores_predictors=True, cuts_at_half=True)

    def recipe(self) -> str:
        return "A baseline gave every patient the classes' shares of the training rows, with one added to each count."

    def cells(self, sample: Sample) -> int:
        return sample.classes

    def build(self, sample: Sample) -> Model:
        return Shares(smoothed_shares(np.bincount(sample.y, minlength=sample.classes)))


def smoothed_shares(counts: np.ndarray) -> np.ndarray:
    """Laplace's rule, along the last axis."""
    return (counts + 1) / (counts + 1).sum(axis=-1, keepdims=True)
