"""Patients as plain arrays: the form in which steps and learners see them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from workbench.data.follow_up import FollowUp
from workbench.data.responses import HorizonResponse, Response, response_for
from workbench.data.survival import censoring_weights, observed_risk
from workbench.fitted import Fitted

MANY_CELLS, BLOCK_CELLS = 10_000_000, 2**18
UNNAMED = "(withheld "
MISSING, OTHER = "(missing)", "(other)"  # what tables and charts call the gaps, and the pooled rare labels


def blocks(count: int, length: int) -> list[slice]:
    """Slices of `count` columns that are small enough to stay in the processor's cache."""
    step = max(1, BLOCK_CELLS // max(length, 1))
    return [slice(start, start + step) for start in range(0, count, step)]


def narrowest(values: np.ndarray, *types: type) -> type:
    """The first of these types that changes no value of a matrix, or else float."""
    parts = [values[:, block] for block in blocks(values.shape[1], len(values))]
    with np.errstate(over="ignore", invalid="ignore"):
        fitting = (each for each in types if all(np.array_equal(p.astype(each), p, equal_nan=True) for p in parts))
        return next(fitting, float)


@dataclass(frozen=True)
class Column(Fitted, kind="column"):
    """A predictor. One with `labels` is a category, and its values are positions in them."""

    name: str
    labels: tuple[str, ...] | None = None
    date: bool = False  # its values are days since 1970
    scaled: bool = False  # it shares a scale with others, as pixels and components do, so learners leave it alone
    ranged: bool = False  # a step has set its range, which learners keep when they draw in its outliers

    def typed(self, values: np.ndarray) -> np.ndarray | pd.Categorical:
        if self.labels is not None:
            return pd.Categorical.from_codes(np.nan_to_num(values, nan=-1).astype(np.intp), self.labels)
        return (values * 86_400).round().astype("datetime64[s]") if self.date else values

    def withholding(self, secret: np.ndarray) -> Self:
        """The same column, with a number in place of each label that `secret` marks."""
        named = zip(self.labels or (), secret.tolist(), secret.cumsum().tolist(), strict=True)
        return replace(self, labels=tuple(f"{UNNAMED}{count})" if hide else label for label, hide, count in named))

    @property
    def named_labels(self) -> tuple[str, ...]:
        return tuple(label for label in self.labels or () if not label.startswith(UNNAMED))


@dataclass(frozen=True, eq=False)
class Predictors:
    """A float64 matrix with a row a patient and NaN for what is missing. Nothing writes to it."""

    values: np.ndarray
    columns: tuple[Column, ...]

    def __len__(self) -> int:
        return len(self.held)

    @property
    def held(self) -> np.ndarray:
        """The values as they lie in memory, for whoever can take 8-bit pixels as they are."""
        return self.values

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def is_category(self) -> np.ndarray:
        return np.array([column.labels is not None for column in self.columns], dtype=bool)

    def take(self, rows: np.ndarray) -> "Predictors":
        return Predictors(self.values[rows], self.columns)

    def changed_by(self, change: Callable[["Predictors"], "Predictors"]) -> "Predictors":
        """For a `change` that takes each row alone."""
        return change(self)

    def in_rows(self, narrow: bool) -> "Predictors":
        """With each row in one piece, as folds take them. To `narrow` is to hold a large table in fewer bytes."""
        held = self.held
        if narrow and held.dtype == float and held.size >= MANY_CELLS:
            held = held.astype(narrowest(held, np.int8, np.float32), order="C", copy=False)  # uint8 means pixels
        return (Predictors if held.dtype == float else CompactPredictors)(np.ascontiguousarray(held), self.columns)

    def frame(self) -> pd.DataFrame:
        """A copy in which categories and dates are what they were in the table."""
        cells = zip(self.columns, self.values.T, strict=True)
        return pd.DataFrame({column.name: column.typed(values) for column, values in cells})


class CompactPredictors(Predictors):
    """Pixels, codes or counts, in fewer bytes. Their float64 `values` are made only for the rows that need them."""

    _held: np.ndarray

    def __init__(self, values: np.ndarray, columns: tuple[Column, ...]) -> None:
        vars(self).update(_held=values, columns=columns)

    @property
    def held(self) -> np.ndarray:
        return self._held

    @cached_property
    def values(self) -> np.ndarray:  # type: ignore[override]
        return self._held.astype(float, copy=False)

    def take(self, rows: np.ndarray) -> "Predictors":
        return CompactPredictors(self._held[rows], self.columns)

    def changed_by(self, change: Callable[[Predictors], Predictors]) -> Predictors:
        """Only a block of the rows is ever float64."""
        columns = change(CompactPredictors(self._held[:1], self.columns)).columns
        changed = np.empty((len(self), len(columns)))
        for rows in blocks(*self._held.shape):
            changed[rows] = change(CompactPredictors(self._held[rows], self.columns)).values
        return Predictors(changed, columns)


@dataclass(frozen=True, eq=False)
class Sample:
    """Predictors with their outcome.

    `y` holds positions among `classes` classes, some of which may have no rows. Where `classes` is 0, it holds a
    numeric outcome. Rows with equal `groups` belong to one patient, and no split may part them. After a step has
    resampled, `origins` has the position, before any step, of the row that each was copied or made from.
    Weka seeds some schemes from a row as its file spells it, which takes the classes' `labels`, and the number of
    predictors that stand `after_outcome`.
    Where a group is a family, a site or the like, `people` tells its patients apart.
    With `follow_up`, `y` is 1 where the event was seen by the horizon. Its 0 then includes the rows that left earlier,
    so nothing may learn from `y` alone.
    """

    predictors: Predictors
    y: np.ndarray
    classes: int
    weights: np.ndarray | None = None
    groups: np.ndarray | None = None
    origins: np.ndarray | None = None
    labels: tuple[str, ...] = ()
    after_outcome: int = 0
    people: np.ndarray | None = None
    follow_up: FollowUp | None = None

    def __len__(self) -> int:
        return len(self.y)

    @property
    def response(self) -> Response:
        return response_for(self.classes) if self.follow_up is None else HorizonResponse(2, np.arange(2))

    @property
    def strata(self) -> np.ndarray:
        """What folds spread evenly, as a whole number a row."""
        return self.response.strata(self.y if self.follow_up is None else self.follow_up.state)

    @property
    def row_weights(self) -> np.ndarray:
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def known_weights(self) -> np.ndarray:
        """The weights under which `y` may be taken as it stands. They are 0 for a row that was censored early."""
        if self.follow_up is None:
            return self.row_weights
        return self.row_weights * censoring_weights(self.follow_up, self.weights)

    def share(self, label: int) -> float:
        """A class's share of the weighted rows. With follow-up, that of the event is its risk by the horizon."""
        if self.follow_up is None:
            return float(np.average(self.y == label, weights=self.weights))
        risk = observed_risk(self.follow_up, self.weights)
        return risk if label else 1 - risk

    def as_classes(self) -> "Sample":
        """With follow-up, the rows whose state at the horizon is known, weighted to stand for the others too."""
        if self.follow_up is None:
            return self
        return replace(self, weights=self.known_weights, follow_up=None).take(np.flatnonzero(self.follow_up.known))

    @property
    def patients(self) -> np.ndarray:
        return np.arange(len(self)) if self.groups is None else self.groups

    @property
    def individuals(self) -> np.ndarray:
        """A number for each row's patient, for counting them. `patients` is what no split may part."""
        return self.patients if self.people is None else self.people

    def take(self, rows: np.ndarray) -> "Sample":
        return replace(
            self,
            predictors=self.predictors.take(rows),
            y=self.y[rows],
            weights=None if self.weights is None else self.weights[rows],
            groups=None if self.groups is None else self.groups[rows],
            origins=None if self.origins is None else self.origins[rows],
            people=None if self.people is None else self.people[rows],
            follow_up=None if self.follow_up is None else self.follow_up.take(rows),
        )
