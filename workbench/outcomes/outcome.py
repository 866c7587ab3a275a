"""The contract of a kind of outcome. Whatever differs between kinds is asked of it."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from workbench.data.coding import OutcomeCoding, Recoding
from workbench.data.follow_up import FollowUp
from workbench.data.timing import Timing
from workbench.data.titles import Titles
from workbench.errors import WorkbenchError
from workbench.measures.held_out import HeldOut, Predictions, Scheme
from workbench.measures.measure import Measure
from workbench.registry import OUTCOMES

FOLLOW_UP = "follow-up"


@dataclass(frozen=True)
class Outcome:
    """What is predicted. `labels` are its classes, if it has any, and `positive` the one that has the condition."""

    kind: ClassVar[str]  # as a learner's abilities name it
    task: ClassVar[str]  # as a Study names it
    learners: ClassVar[tuple[str, ...]]  # those that run where none are named
    measures: ClassVar[tuple[Measure, ...]]
    headline: ClassVar[tuple[Measure, ...]]  # those of the comparative table
    calibration: ClassVar[tuple[Measure, ...]] = ()  # those that a model and its validation have besides
    needed: ClassVar[str]  # for a sentence, when something needs this kind
    being: ClassVar[str]  # and when a column is of it
    output: ClassVar[str]  # what a model gives, for a sentence
    value_name: ClassVar[str] = "risk"  # what heads the `leading` value in a table
    prevalence: ClassVar[str] = (
        "the positive class's share of the training data, after any weighting that the risks follow"
    )
    in_units: ClassVar[bool] = False  # a model's scores stand for the outcome itself, and not for its odds

    column: str
    labels: tuple[str, ...] = ()
    positive: str | None = None

    @classmethod
    def describes(cls, labels: tuple[str, ...], positive: str | None, timing: Timing | None) -> bool:
        """Whether an outcome with these classes, and any follow-up, is of this kind."""
        raise NotImplementedError

    @classmethod
    def of(
        cls, column: str, labels: tuple[str, ...], positive: str | None, timing: Timing | None, titles: Titles
    ) -> Self:
        return cls(column, labels, positive)

    @classmethod
    def coding(cls, column: pd.Series, rows: np.ndarray, file: str, asked: Recoding) -> OutcomeCoding:
        """How these rows, which all have a value, become `y` under the analyst's choices."""
        raise NotImplementedError

    @property
    def focus(self) -> int | None:
        """The positive class's position in `labels`."""
        return None if self.positive is None else self.labels.index(self.positive)

    @property
    def leading(self) -> int | None:
        """The one column of a model's values that sums up a prediction, if there is one."""
        return self.focus

    def class_of(self, label: str | None) -> int:
        """The position of the class that is set against the rest: the named one, or else the positive one."""
        raise WorkbenchError(f"This needs an outcome with classes, and {self.column} {self.being}.")

    def explained(self, values: np.ndarray, label: str | None) -> np.ndarray:
        """Which of each row's values to give reasons for: the named class's, the leading one, or else the likeliest."""
        output = self.leading if label is None else self.class_of(label)
        return self.decide(values, 0) if output is None else np.full(len(values), output)

    def compared(self, scheme: Scheme) -> tuple[Measure, ...]:
        """The measures whose differences are tested. The first ranks the learners."""
        raise NotImplementedError

    def sensitive(self, scheme: Scheme, coarse: bool) -> Measure:
        """The measure in which a small change to the predictions shows, where ranks and counts are too `coarse`."""
        return self.compared(scheme)[0]

    def against_guess(self, of: Predictions) -> tuple[float, float]:
        """A learner's lead over a guess, and its p value, which is NaN where there is no test."""
        raise NotImplementedError

    def by_fold(self, whole: Predictions, of_class: Predictions) -> dict[str, np.ndarray]:
        """A few scores of each fold by itself, by their keys. `of_class` may set one class against the rest."""
        raise NotImplementedError

    def decide(self, values: np.ndarray, threshold: float | np.ndarray) -> np.ndarray:
        """From a model's values to each row's class or number."""
        raise NotImplementedError

    def spelled(self, y: np.ndarray) -> pd.Categorical | np.ndarray:
        """Classes or numbers as a table shows them."""
        raise NotImplementedError

    def risks(self, values: np.ndarray) -> dict[str, np.ndarray]:
        """The columns of a table of predictions, beside the predicted class or number."""
        return {f"p_{label}": values[:, at] for at, label in enumerate(self.labels)}

    def counts(self, y: np.ndarray) -> list[int]:
        """The rows of each class."""
        return []

    def states(self, y: np.ndarray, follow_up: FollowUp | None) -> tuple[np.ndarray, tuple[str, ...]]:
        """How the rows fared, for describing them: `y` and the classes, unless follow-up leaves some in neither."""
        return y, self.labels

    def observed(self, y: np.ndarray, follow_up: FollowUp | None) -> pd.Categorical | np.ndarray:
        """The same as a table shows it."""
        states, labels = self.states(y, follow_up)
        return pd.Categorical.from_codes(states, labels) if labels else states

    def errors(self, y: np.ndarray, values: np.ndarray) -> tuple[str, np.ndarray]:
        """What a row's error is called, and each row's."""
        raise NotImplementedError

    # The wording. Each gives whole sentences, unless it says otherwise.

    @property
    def by_when(self) -> str:
        """What follows the name of a class where it has a horizon, with a space before it."""
        return ""

    def state_phrases(self, event: str) -> dict[int, str]:
        """What follows a count of rows in each of its `states`, where those are more than classes."""
        return {}

    def predicted(self, label: str | None = None) -> tuple[str, int]:
        """A title for one column of a model's values, and its position."""
        raise NotImplementedError

    def in_brief(self, value: float) -> str:
        """A few words for a value of the `leading` column."""
        return f"risk {value:.0%}"

    def prediction(self, row: pd.Series, threshold: float | None) -> str:
        """One patient's row of a table of predictions."""
        raise NotImplementedError

    def guess(self, scheme: Scheme) -> str:
        """The words for what `against_guess` sets a learner against."""
        raise NotImplementedError

    def estimation(self, held_out: HeldOut, scheme: Scheme) -> list[str]:
        """How the scores were estimated."""
        raise NotImplementedError

    def assessment(self) -> list[str]:
        """What else was assessed."""
        return []

    def intervals(self, scheme: Scheme) -> list[str]:
        """How the intervals were made. With folds, only where they depart from the corrected t."""
        raise NotImplementedError

    def tests(self, scheme: Scheme) -> str:
        """The words for the tests between learners, where there are no folds."""
        raise NotImplementedError

    def means(self, held_out: HeldOut) -> str:
        """What the scores leave out."""
        return ""


def outcome_of(
    column: str,
    labels: tuple[str, ...],
    positive: str | None,
    timing: Timing | None = None,
    titles: Titles | None = None,
) -> Outcome:
    """The outcome with these classes, as its own kind."""
    kind = next(kind for kind in OUTCOMES.classes().values() if kind.describes(labels, positive, timing))
    return kind.of(column, labels, positive, timing, titles or Titles())


def task_with(task: str, timing: object) -> str:
    """A Study's `task` is that of the outcome's column. Follow-up beside that makes another."""
    return FOLLOW_UP if timing else task


def kind_for(task: str) -> type[Outcome]:
    """The first kind with this task. Kinds that share a task share their coding and default learners."""
    return next(kind for kind in OUTCOMES.classes().values() if kind.task == task)


def lead_over_chance(measure: Measure, of: Predictions) -> tuple[float, float]:
    estimate = measure.estimate(of)
    lead = estimate.value - (measure.chance or 0)
    return lead, estimate.spread.p(lead) if estimate.spread else np.nan
