"""Weka's Logistic: multinomial logistic regression with a ridge. SMO -M and RBFNetwork end in it too."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from pydantic import Field

from workbench.data.sample import Predictors, Sample
from workbench.fitted import Fitted
from workbench.learners.learner import Model
from workbench.weka.coding import Coding, fit_coding, moments, reciprocal, with_constant
from workbench.weka.learner import WekaLearner
from workbench.weka.quasi_newton import minimise


@dataclass(frozen=True, eq=False)
class Odds(Fitted, kind="weka-odds"):
    """Each class's log odds against the last, linear in the inputs."""

    weights: np.ndarray
    intercepts: np.ndarray

    def probabilities(self, inputs: np.ndarray) -> np.ndarray:
        return shares_of_logs(np.column_stack([inputs @ self.weights.T + self.intercepts, np.zeros(len(inputs))]))


@dataclass(frozen=True, eq=False)
class LogisticModel(Model, kind="weka-logistic"):
    coding: Coding
    odds: Odds

    def predict(self, predictors: Predictors) -> np.ndarray:
        return self.odds.probabilities(self.coding.inputs(predictors))


class WekaLogistic(WekaLearner):
    name = "weka-logistic"
    title = "Weka's Logistic"
    java_class = "weka.classifiers.functions.Logistic"
    flags: ClassVar[dict[str, str]] = {"-R": "ridge", "-M": "iterations"}
    lacking: ClassVar[dict[str, str]] = {"-C": "conjugate gradient descent", "-S": "no standardising"}

    ridge: float = Field(1e-8, ge=0, le=1e12, description="The penalty on the squared weights.")
    iterations: int = Field(-1, ge=-1, description="The most steps of the search; -1 is until it settles.")

    def recipe(self) -> str:
        return (
            f"Multinomial logistic regression with a ridge of {self.ridge:g} was fitted to standardised predictors, "
            "after missing values had taken the training mean or mode."
        )

    def build(self, sample: Sample) -> Model:
        coding = fit_coding(sample.predictors, "none")
        return LogisticModel(coding, self.odds(coding.inputs(sample.predictors), sample.y, sample.classes))

    def odds(self, inputs: np.ndarray, y: np.ndarray, classes: int) -> Odds:
        """The fit to a matrix that has no gaps."""
        mean, deviation = moments(inputs)
        scale = reciprocal(deviation)
        counts = np.bincount(y, minlength=classes) + 1
        start = np.zeros((classes - 1, inputs.shape[1] + 1))
        start[:, 0] = np.log(counts[:-1] / counts[-1])
        standard = with_constant((inputs - mean) * scale)
        found = minimise(standard, y.astype(np.int64), start, self.ridge, self.iterations)
        weights = found[:, 1:] * scale
        return Odds(weights, found[:, 0] - weights @ mean)


def shares_of_logs(logs: np.ndarray) -> np.ndarray:
    """Each row's exponentials, scaled to sum to 1."""
    shares = np.exp(logs - logs.max(axis=1, keepdims=True))
    return shares / shares.sum(axis=1, keepdims=True)
