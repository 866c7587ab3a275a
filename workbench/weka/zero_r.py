"""Weka's ZeroR: the same class shares for every patient."""

from dataclasses import dataclass

import numpy as np

from workbench.data.sample import Predictors, Sample
from workbench.learners.abilities import Abilities
from workbench.learners.learner import Model
from workbench.learners.parts import ModelParts
from workbench.weka.learner import WekaLearner


@dataclass(frozen=True, eq=False)
class Shares(Model, kind="weka-shares"):
    shares: np.ndarray

    def predict(self, predictors: Predictors) -> np.ndarray:
        return np.tile(self.shares, (len(predictors), 1))

    def parts(self) -> ModelParts:
        commonest = int(self.shares.argmax())
        return ModelParts(text=lambda _, labels, __: f"ZeroR predicts class value: {labels[commonest]}\n")


class ZeroR(WekaLearner):
    name = "weka-zeror"
    title = "Weka's ZeroR"
    java_class = "weka.classifiers.rules.ZeroR"
    abilities = Abilities(baseline=True, ignores_predictors=True, cuts_at_half=True)

    def recipe(self) -> str:
        return "A baseline gave every patient the classes' shares of the training rows, with one added to each count."

    def cells(self, sample: Sample) -> int:
        return sample.classes

    def build(self, sample: Sample) -> Model:
        return Shares(smoothed_shares(np.bincount(sample.y, sample.weights, sample.classes)))


def smoothed_shares(counts: np.ndarray) -> np.ndarray:
    """Laplace's rule, along the last axis."""
    return (counts + 1) / (counts + 1).sum(axis=-1, keepdims=True)
