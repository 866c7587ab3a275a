"""The rows that were held out, and one learner's predictions for them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from workbench.data.follow_up import FollowUp
from workbench.measures.weighing import Weighing, is_followed, weighing_for

# How held-out rows relate to each other, which decides the intervals and tests that are valid.
Scheme = Literal["folds", "test-set", "leave-one-out"]


@dataclass(frozen=True)
class FoldFacts:
    """One fold's sizes. `train_counts` has the training rows of each class, and is empty for a numeric outcome.

    Where rows have weights, `train_weights` has each class's total. With follow-up, those allow for censoring, and
    `train_states` counts the training rows as their Outcome's `states` does.
    """

    repeat: int
    number: int
    name: str
    train_rows: int
    test_rows: int
    train_counts: tuple[int, ...]
    train_weights: tuple[float, ...] = ()
    train_states: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The scored rows, fold after fold. `row` counts the file's data rows from 1; `patient` is an anonymous number.

    `weight` is what the file gives each row. Weka's figures count it, and our measures count patients.
    With `follow_up`, `y` is 1 where the event was seen by the horizon, and its 0 includes the rows that left earlier.
    """

    folds: tuple[FoldFacts, ...]
    row: np.ndarray
    y: np.ndarray
    patient: np.ndarray | None = None
    weight: np.ndarray | None = None
    follow_up: FollowUp | None = None

    @property
    def row_weights(self) -> np.ndarray:
        return np.ones(len(self.y)) if self.weight is None else self.weight

    @cached_property
    def weighing(self) -> Weighing:
        """How its rows count in a score. Unless they are sites, the folds share one curve of censoring."""
        return weighing_for(self.follow_up, self.slices if self.folds[0].name else ())

    @cached_property
    def is_followed(self) -> np.ndarray:
        """For each fold, whether its follow-up reaches the horizon. Where not, its controls are no fair sample."""
        follow_up = self.follow_up
        return np.array([follow_up is None or is_followed(follow_up.take(rows)) for rows in self.slices])

    @property
    def repeats(self) -> int:
        return self.folds[-1].repeat

    @cached_property
    def slices(self) -> tuple[slice, ...]:
        """Where each fold's rows lie."""
        ends = np.cumsum([fold.test_rows for fold in self.folds]).tolist()
        return tuple(slice(end - fold.test_rows, end) for fold, end in zip(self.folds, ends, strict=True))

    @cached_property
    def repeat(self) -> np.ndarray:
        return self.per_row([fold.repeat for fold in self.folds])

    @cached_property
    def fold(self) -> np.ndarray:
        return self.per_row([fold.number for fold in self.folds])

    def in_class(self, label: int | None) -> np.ndarray:
        """The rows that are known to be in it."""
        return self.weighing.known(self.y == label)

    def per_row(self, of_folds: list[int] | np.ndarray) -> np.ndarray:
        return np.repeat(of_folds, [fold.test_rows for fold in self.folds])


@dataclass(frozen=True, eq=False)
class Predictions:
    """All that a measure needs. `values` has a probability a class, or one column for a number.

    `called` is each row's predicted class or number, and `threshold` the risk of `focus` from which it is called.
    With no `focus`, a measure of one class is the mean over the classes. `against_rest` pools the other classes.
    With `ranks_only`, the values and the threshold put patients in order, but are no risks.
    """

    held_out: HeldOut
    scheme: Scheme
    values: np.ndarray
    called: np.ndarray
    focus: int | None = None
    threshold: float | np.ndarray | None = None
    against_rest: bool = False
    ignores_predictors: bool = False
    ranks_only: bool = False

    @property
    def classes(self) -> int:
        return self.values.shape[1]

    @cached_property
    def case(self) -> np.ndarray:
        return self.held_out.in_class(self.focus)

    @cached_property
    def control(self) -> np.ndarray:
        """The rows that are known to be no case."""
        return self.weighing.known(~self.case)

    @property
    def weighing(self) -> Weighing:
        return self.held_out.weighing

    @cached_property
    def positive(self) -> np.ndarray:
        return self.called == self.focus

    @cached_property
    def right(self) -> np.ndarray:
        return self.case == self.positive if self.against_rest else self.held_out.y == self.called

    @cached_property
    def gives_no_risks(self) -> bool:
        """Whether its probabilities are all 0 or 1, as those of Weka's SMO are for two classes."""
        return all(np.all((rows == 0) | (rows == 1)) for rows in (self.values[:1], self.values))
