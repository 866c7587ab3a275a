"""Weka's AdaBoostM1 (Freund and Schapire, 1996): each model attends to the rows that those before it got wrong."""

import math
from dataclasses import replace
from typing import ClassVar

import numpy as np
from pydantic import Field

from workbench.data.sample import Sample
from workbench.errors import counted
from workbench.learners.learner import Model
from workbench.weka.committee import Boosted
from workbench.weka.entropy import SMALL
from workbench.weka.java_random import JavaRandom
from workbench.weka.learner import Scheme, Seed, Wrapper
from workbench.weka.sampling import weighted_sample
from workbench.weka.schemes import parse_scheme
from workbench.weka.sorting import clearly_most, sort_order

MOST_TRIES = 10


class AdaBoostM1(Wrapper):
    name = "weka-adaboost"
    title = "Weka's AdaBoostM1"
    java_class = "weka.classifiers.meta.AdaBoostM1"
    flags: ClassVar[dict[str, str]] = {
        "-Q": "resampled",
        "-P": "percentage",
        "-S": "seed",
        "-I": "rounds",
        "-W": "base",
    }
    idle_switches: ClassVar[tuple[str, ...]] = (*Wrapper.idle_switches, "-resume")

    resampled: bool = Field(False, description="Whether each model gets a weighted sample in place of weighted rows.")
    percentage: int = Field(100, ge=1, description="The percentage of the weight, heaviest rows first, that is used.")
    seed: Seed = Field(1, description="The seed of the samples, or of the seeds of the scheme inside it.")
    rounds: int = Field(10, ge=1, le=10_000, description="The most models.")
    base: Scheme = Field(
        default_factory=lambda: parse_scheme("DecisionStump"), description="The scheme that is boosted."
    )

    @property
    def _samples(self) -> bool:
        return self.resampled or not self.base.takes_weights

    def recipe(self) -> str:
        rows = "a weighted sample of the rows" if self._samples else "the reweighted rows"
        part = f" that held the heaviest {self.percentage}% of the weight" if self.percentage < 100 else ""
        return (
            f"AdaBoost.M1 joined up to {counted(self.rounds, 'model')}, each fitted to {rows}{part}, as follows. "
            f"{self.base.recipe()}"
        )

    def build(self, sample: Sample) -> Model:
        random, weights = JavaRandom(self.seed), sample.row_weights
        if self._samples:
            weights = weights / _total(weights)
        members: list[Model] = []
        says = []
        for _ in range(self.rounds):
            model, wrong, error = self._round(replace(sample, weights=weights), random)
            if not SMALL <= error <= 0.5 - SMALL:
                members = members or [model]
                break
            odds = (1 - error) / error
            members.append(model)
            says.append(math.log(odds))
            raised = np.where(wrong, weights * odds, weights)
            weights = raised * _total(weights) / _total(raised)
        if len(members) == 1:
            return members[0]
        return Boosted(tuple(members), np.array(says), sample.classes, self.base.tie_margin)

    def _round(self, sample: Sample, random: JavaRandom) -> tuple[Model, np.ndarray, float]:
        """A model, the rows that it gets wrong, and their share of the weight."""
        weights, part = sample.row_weights, self._heaviest(sample)
        for _ in range(MOST_TRIES if self._samples else 1):
            if self._samples:
                model = self.base.build(weighted_sample(part, random))
            else:
                model = self.base.seeded_by(random).build(part)
            shares = model.predict(sample.predictors)
            error = _total(weights * (shares.argmax(axis=1) != sample.y)) / _total(weights)
            if error >= SMALL:
                break
        # Weka predicts twice. By then IBk has stretched its ranges, and this time J48 passes over a near tie.
        if (later := model.having_predicted(sample.predictors)) is not model:
            shares = later.predict(sample.predictors)
        return later, clearly_most(shares, self.base.tie_margin)[0] != sample.y, error

    def _heaviest(self, sample: Sample) -> Sample:
        """The rows that hold `-P` of the weight, with any as heavy as the last."""
        if self.percentage >= 100:
            return sample
        order = sort_order(sample.row_weights)[::-1]
        weights = sample.row_weights[order]
        enough = np.cumsum(weights) > _total(sample.row_weights) * (self.percentage / 100)
        ends = np.flatnonzero(enough[:-1] & (weights[:-1] != weights[1:]))
        return sample.take(order[: ends[0] + 1] if len(ends) else order)


def _total(weights: np.ndarray) -> float:
    return float(np.cumsum(weights)[-1])  # in order, since the last bit settles ties between splits
