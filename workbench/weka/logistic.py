"""Weka's Logistic: multinomial logistic regression with a ridge. SMO -M and RBFNetwork end in it too."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from pydantic import Field

from workbench.data.sample import Column, Predictors, Sample
from workbench.fitted import Fitted
from workbench.learners.learner import Model
from workbench.learners.parts import ModelParts
from workbench.weka.coding import Coding, fit_coding, reciprocal, standard_moments, with_constant
from workbench.weka.learner import WekaLearner
from workbench.weka.numbers import java_spelled, number
from workbench.weka.quasi_newton import minimise

MOST_DISTINCT = 0.99  # Weka drops a category that has more labels in use than this share of its rows
LARGEST_PLAIN_RATIO = 1e10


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
    ridge: float | None = None

    def predict(self, predictors: Predictors) -> np.ndarray:
        return self.odds.probabilities(self.coding.inputs(predictors))

    def parts(self) -> ModelParts:
        return ModelParts(text=self._text)

    def _text(self, columns: Sequence[Column], labels: Sequence[str], outcome: str) -> str:
        source, weights = self.coding.source, self.odds.weights.T
        used = np.isin(source, source[weights.any(axis=1)])
        names = np.array(self.coding.names(columns, "="), dtype=object)[used].tolist()
        with np.errstate(over="ignore"):
            ratios = np.exp(weights[used])
        tables = {
            "Coefficients": [[_cell(value) for value in row] for row in [*weights[used], self.odds.intercepts]],
            "Odds Ratios": [[java_spelled(x) if x > LARGEST_PLAIN_RATIO else _cell(x) for x in row] for row in ratios],
        }
        names.append("Intercept")
        *slopes, intercepts = tables["Coefficients"]
        cells = (cell for row in [["Class"], labels[:-1], *slopes, *tables["Odds Ratios"]] for cell in row)
        first, width = max(map(len, names)) + 2, max(max(map(len, cells)) + 2, *map(len, intercepts))

        def line(name: str, row: Sequence[str]) -> str:
            return name.ljust(first) + "".join(cell.rjust(width) for cell in row)

        heading = [line("", ["Class"]), line("Variable", labels[:-1]), "=" * (first + width * (len(labels) - 1))]
        printed = ("\n".join([f"{title}...", *heading, *map(line, names, rows)]) for title, rows in tables.items())
        ridge = "" if self.ridge is None else f" with ridge parameter of {java_spelled(self.ridge)}"
        return f"Logistic Regression{ridge}\n" + "\n\n\n".join(printed) + "\n"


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
        coding = fit_coding(sample, "none")
        coding = replace(coding, scale=coding.scale * ~_one_label_a_row(sample.predictors)[coding.source])
        odds = self.odds(coding.inputs(sample.predictors), sample.y, sample.classes, sample.weights)
        return LogisticModel(coding, odds, self.ridge)

    def odds(self, inputs: np.ndarray, y: np.ndarray, classes: int, row_weights: np.ndarray | None) -> Odds:
        """The fit to a matrix that has no gaps."""
        mean, deviation = standard_moments(inputs, row_weights)
        scale = reciprocal(deviation)
        counts = np.bincount(y, minlength=classes) + 1
        start = np.zeros((classes - 1, inputs.shape[1] + 1))
        start[:, 0] = np.log(counts[:-1] / counts[-1])
        standard = with_constant((inputs - mean) * scale)
        counted = np.ones(len(y)) if row_weights is None else np.ascontiguousarray(row_weights, dtype=float)
        found = minimise(standard, y.astype(np.int64), counted, start, self.ridge, self.iterations)
        weights = found[:, 1:] * scale
        return Odds(weights, found[:, 0] - weights @ mean)


def _one_label_a_row(predictors: Predictors) -> np.ndarray:
    found = np.zeros(len(predictors.columns), dtype=bool)
    for at in np.flatnonzero(predictors.is_category):
        values = predictors.values[:, at]
        found[at] = len(np.unique(values[~np.isnan(values)])) > MOST_DISTINCT * len(values)
    return found


def _cell(value: float) -> str:
    return number(value, 12).strip()


def shares_of_logs(logs: np.ndarray) -> np.ndarray:
    """Each row's exponentials, scaled to sum to 1."""
    shares = np.exp(logs - logs.max(axis=1, keepdims=True))
    return shares / shares.sum(axis=1, keepdims=True)
