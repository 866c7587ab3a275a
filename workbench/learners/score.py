"""An existing score, which a column of the table holds. Nothing is fitted, unless it is to be calibrated."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from workbench.data.matching import positions
from workbench.data.responses import Response
from workbench.data.sample import Predictors, Sample
from workbench.errors import listing
from workbench.learners.abilities import FOLLOW_UP, Abilities
from workbench.learners.framing import at_horizon
from workbench.learners.learner import Learner, Model
from workbench.learners.link import platt
from workbench.learners.training import Training
from workbench.steps.step import Step

NEAREST_CERTAIN = 1e-4  # a risk that was rounded to 0 or 1 would have infinite log odds


class Score(Learner):
    """As the analyst wrote it. What is left open is settled from the table, which gives an EnteredScore."""

    name = "score"
    title = "Existing score"
    abilities = Abilities(frozenset({"two classes", "number", "event by a horizon"}), saveable=False, baseline=True)

    column: str = Field(description="The column that holds each patient's score.")
    scale: Literal["risk", "percent", "points", "outcome"] | None = Field(
        None,
        description="A risk from 0 to 1, a risk in percent, points that only rank patients, or a prediction in a "
        "numeric outcome's units. By default, numbers from 0 to 1 are risks, and any others are points.",
    )
    direction: Literal["higher", "lower"] | None = Field(
        None, description="The values that mean more risk. By default higher, unless it is plainly the other way."
    )
    order: tuple[str, ...] = Field((), description="For categories: the labels from the lowest to the highest.")
    cut: str | None = Field(None, description="For points: the value from which a patient is called positive.")
    calibrate: bool = Field(False, description="Turn it into a risk, by a regression inside each training fold.")

    @model_validator(mode="after")
    def _agrees(self) -> Self:
        if self.cut is not None and (self.calibrate or self.scale not in (None, "points")):
            raise ValueError("a cut is for points as they stand. Risks are cut at the study's threshold")
        if len(set(self.order)) < len(self.order):
            raise ValueError("order names a label twice")
        return self

    def proper_name(self) -> str:
        how = ", calibrated" if self.calibrate else "" if self.cut is None else f", cut at {self.cut}"
        return f"{self.title} ({self.column}{how})"

    def numbers(self, predictors: Predictors) -> np.ndarray:
        """Its column's values. A label counts as its place in the order, or else as the number that it spells."""
        at = predictors.names.index(self.column)
        values, labels = predictors.values[:, at], predictors.columns[at].labels
        if labels is None:
            return values
        return np.append(self.numbers_of(labels), np.nan)[np.nan_to_num(values, nan=-1).astype(np.intp)]

    def numbers_of(self, labels: tuple[str, ...]) -> np.ndarray:
        """NaN for a label that it cannot place."""
        if not self.order:
            numbers = pd.to_numeric(np.array(labels, dtype=object), errors="coerce").astype(float)
            return np.where(np.isfinite(numbers), numbers, np.nan)
        places = positions(labels, self.order)
        return np.where(places < 0, np.nan, places)


class EnteredScore(Score):
    """With its scale and direction settled. `sides` are the positions of the negative class and the positive one."""

    sides: tuple[int, ...] = ()

    @property
    def ranks_only(self) -> bool:
        return self.scale == "points" and not self.calibrate

    def fit(self, training: Training) -> Model:
        sample = training.sample
        return ScoreModel(self, sample.classes, *(self._line(sample) if self.calibrate else ()))

    def oriented(self, numbers: np.ndarray) -> np.ndarray:
        """Higher for more risk: a risk from 0 to 1, or points."""
        numbers = numbers / 100 if self.scale == "percent" else numbers
        if self.direction != "lower":
            return numbers
        return -numbers if self.scale == "points" else 1 - numbers

    def term(self, predictors: Predictors) -> np.ndarray:
        """What a calibrating regression is fitted to: the log odds of a risk, or else the score itself."""
        values = self.oriented(self.numbers(predictors))
        return _log_odds(values) if self.scale in ("risk", "percent") else values

    def cut_at(self, risk: float, sample: Sample) -> float:
        """On the scale of its model's values: the cut that was given, or the points that have this risk."""
        if self.cut is not None:
            return float(_squashed(self.oriented(self.numbers_of((self.cut,))))[0])
        slope, intercept = self._line(sample)
        return float(_squashed((_log_odds(np.array(risk)) - intercept) / slope))

    def _line(self, sample: Sample) -> tuple[float, float]:
        """The slope and intercept that calibrate it."""
        sample = at_horizon(sample)
        term, weights = self.term(sample.predictors), sample.row_weights / sample.row_weights.mean()
        centre = np.average(term, weights=weights)
        spread = np.sqrt(np.average((term - centre) ** 2, weights=weights)) or 1.0
        standard = (term - centre) / spread
        if self.sides:
            _, slope, [intercept] = platt(standard[None], 1.0 * (sample.y == self.sides[1])[None], weights)
        else:
            intercept = np.average(sample.y, weights=weights)
            slope = np.average(standard * (sample.y - intercept), weights=weights)
        return float(slope / spread), float(intercept - slope * centre / spread)

    def account(self, rows: int, response: Response, steps: Sequence[Step] = ()) -> str:
        fits = self.calibrate or (self.ranks_only and self.cut is None)
        if fits and response.name in FOLLOW_UP:
            return f"{self.describe()} That regression used the training set's weights for censoring."
        return self.describe()

    def describe(self) -> str:
        said = [f"The existing score in the column '{self.column}' was {self.taken_as()}."]
        if self.calibrate:
            of = "its log odds" if self.scale in ("risk", "percent") else "its value"
            how = f"a logistic regression on {of} (Platt scaling)" if self.sides else "a linear regression"
            return f"{said[0]} Within each training set, it was calibrated by {how}. No preprocessing was applied."
        said.append("It was used as it stands, with no preprocessing or refitting.")
        if self.ranks_only:
            said.append("It gives no risks, so its calibration, Brier score, log loss and net benefit are not given.")
            said.append(
                f"Values of {self.cut} or {self.direction} were called positive."
                if self.cut is not None
                else "Its cut was chosen within each training set by the study's rule; a threshold of risk became "
                "the value at which a logistic regression on the score reached that risk."
            )
        return " ".join(said)

    def taken_as(self) -> str:
        if not self.sides:
            return "taken as a prediction of the outcome" if self.scale == "outcome" else "taken as points"
        if self.scale != "points":
            whose = "the negative class" if self.direction == "lower" else "the outcome"
            return f"taken as the risk of {whose}{', in percent' if self.scale == 'percent' else ''}"
        if self.order:
            rising = self.order if self.direction == "higher" else self.order[::-1]
            return f"taken as categories of rising risk ({listing(rising)})"
        return f"taken as a ranking, with {self.direction} values meaning more risk"


@dataclass(frozen=True, eq=False)
class ScoreModel(Model):
    """It is never saved. Points with no `slope` come out between 0 and 1, but only to keep their order."""

    score: EnteredScore
    classes: int
    slope: float | None = None
    intercept: float = 0.0

    def predict(self, predictors: Predictors) -> np.ndarray:
        score = self.score
        if self.slope is None:
            values = score.oriented(score.numbers(predictors))
            values = _squashed(values) if score.ranks_only else values
        else:
            values = self.slope * score.term(predictors) + self.intercept
            values = np.exp(-np.logaddexp(0, -values)) if score.sides else values
        return score_table(values, score.sides, self.classes) if score.sides else values[:, None]


def score_table(risks: np.ndarray, sides: tuple[int, ...], classes: int) -> np.ndarray:
    table = np.zeros((len(risks), classes))
    table[:, list(sides)] = np.column_stack([1 - risks, risks])
    return table


def as_ranks(score: EnteredScore, values: np.ndarray, cuts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Predictions and cuts that keep the order and the calls, and from which no patient's points can be read."""
    levels, place = np.unique(values[:, score.sides[1]], return_inverse=True)
    ranks = score_table((place + 0.5) / len(levels), score.sides, values.shape[1])
    return ranks, np.searchsorted(levels, cuts) / len(levels)


def _squashed(points: np.ndarray) -> np.ndarray:
    tamed = np.arcsinh(points)
    return 0.5 + 0.5 * tamed / (1 + np.abs(tamed))


def _log_odds(risks: np.ndarray) -> np.ndarray:
    risks = risks.clip(NEAREST_CERTAIN, 1 - NEAREST_CERTAIN)
    return np.log(risks) - np.log1p(-risks)
