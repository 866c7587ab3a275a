"""Several models that answer as one: what Vote, Bagging and AdaBoostM1 fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Literal

import numpy as np

from workbench.data.sample import Column, Predictors
from workbench.learners.learner import Model, Preprocessed
from workbench.learners.parts import ModelParts
from workbench.weka.logistic import shares_of_logs
from workbench.weka.numbers import half_up
from workbench.weka.sorting import clearly_most

Rule = Literal["AVG", "PROD", "MAJ", "MIN", "MAX"]
JOINS = {"AVG": np.add, "PROD": np.multiply, "MIN": np.minimum, "MAX": np.maximum}


@dataclass(frozen=True, eq=False)
class Committee(Model, kind="weka-committee"):
    members: tuple[Model, ...]
    rule: Rule

    def predict(self, predictors: Predictors) -> np.ndarray:
        answers = (member.predict(predictors) for member in self.members)
        if self.rule == "MAJ":
            return _majority(list(answers))
        joined = reduce(JOINS[self.rule], answers)
        return _shares(joined)

    def having_predicted(self, predictors: Predictors) -> Model:
        return _having_predicted(self, predictors)

    def holds_patients(self) -> bool:
        return any(member.holds_patients() for member in self.members)


@dataclass(frozen=True, eq=False)
class Boosted(Model, kind="weka-boosted"):
    """Each member adds its say to the class that it names."""

    members: tuple[Model, ...]
    says: np.ndarray
    classes: int
    tie_margin: float = 0.0

    def predict(self, predictors: Predictors) -> np.ndarray:
        sums, rows = np.zeros((len(predictors), self.classes)), np.arange(len(predictors))
        for member, say in zip(self.members, self.says, strict=True):
            sums[rows, clearly_most(member.predict(predictors), self.tie_margin)[0]] += say
        return shares_of_logs(sums)

    def having_predicted(self, predictors: Predictors) -> Model:
        return _having_predicted(self, predictors)

    def holds_patients(self) -> bool:
        return any(member.holds_patients() for member in self.members)

    def parts(self) -> ModelParts:
        texts = [text for member in self.members if (text := parts_within(member).text)]
        if len(texts) < len(self.members):
            return ModelParts()

        def printed(columns: Sequence[Column], labels: Sequence[str], outcome: str) -> str:
            rounds = "".join(
                f"{text(columns, labels, outcome)}\n\nWeight: {float(half_up(say, 2))}\n\n"
                for text, say in zip(texts, self.says, strict=True)
            )
            return (
                f"AdaBoostM1: Base classifiers and their weights: \n\n{rounds}"
                f"Number of performed Iterations: {len(texts)}\n"
            )

        return ModelParts(text=printed)


def parts_within(member: Model) -> ModelParts:
    """None for a member behind a filter, whose columns are not those of the model that holds it."""
    return ModelParts() if isinstance(member, Preprocessed) else member.parts()


def certain(called: np.ndarray, classes: int) -> np.ndarray:
    """Probability 1 for each row's class."""
    return 1.0 * (called[:, None] == np.arange(classes))


def _having_predicted(model: Committee | Boosted, predictors: Predictors) -> Model:
    members = tuple(member.having_predicted(predictors) for member in model.members)
    return model if members == model.members else replace(model, members=members)


def _majority(answers: list[np.ndarray]) -> np.ndarray:
    votes = np.sum([answer == answer.max(axis=1, keepdims=True) for answer in answers], axis=0)
    tied = np.sum(votes == votes.max(axis=1, keepdims=True), axis=1) > 1
    average = _shares(reduce(np.add, answers))
    return certain(np.where(tied, average.argmax(axis=1), votes.argmax(axis=1)), votes.shape[1])


def _shares(scores: np.ndarray) -> np.ndarray:
    """Where the members rule out every class between them, all are equally likely."""
    totals = np.cumsum(scores, axis=1)[:, -1:]
    return np.divide(scores, totals, out=np.full(scores.shape, 1 / scores.shape[1]), where=totals > 0)
