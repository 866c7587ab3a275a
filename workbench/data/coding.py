"""How an outcome's column becomes `y`. Each kind of outcome has its own way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from workbench.data.dataset import Dataset, kind_of
from workbench.data.follow_up import FollowUp
from workbench.data.timing import Timing

FEW_VALUES = 10
MOST_CLASSES = 100


@dataclass(frozen=True)
class Recoding:
    """What the analyst asked for. A table that is taken `as_declared` keeps the classes that have no rows."""

    positive: str | None = None
    merge: Mapping[str, str] = field(default_factory=dict)
    cut: float | None = None
    as_declared: bool = False
    codes: Mapping[str, str] = field(default_factory=dict)  # what each label stands for, where it replaced a code
    timing: Timing | None = None


@dataclass(frozen=True)
class OutcomeCoding:
    """It serves the training table and a test table alike.

    `labels` is empty for a number. `renamed` gives the class of each label in the file, and `rest` the class of every
    other label where one class stands against the rest. `other` is the second of two classes, where the
    positive one was left to the labels.
    """

    labels: tuple[str, ...] = ()
    positive: str | None = None
    cut: float | None = None
    renamed: Mapping[str, str] = field(default_factory=dict)
    rest: str | None = None
    other: str | None = None
    codes: Mapping[str, str] = field(default_factory=dict)

    def codes_of(self, labels: Sequence[str]) -> list[str]:
        """What these classes stand for, if each replaced a code."""
        return [self.codes[label] for label in labels] if self.codes.keys() >= set(labels) else []

    def encode(self, column: pd.Series, rows: np.ndarray, file: str) -> np.ndarray:
        """The outcome of rows that have one: a position in `labels`, or the number."""
        raise NotImplementedError

    def observed(self, dataset: Dataset, column: pd.Series, rows: np.ndarray) -> tuple[np.ndarray, FollowUp | None]:
        """The same, with any follow-up that the table has beside its outcome's `column`."""
        return self.encode(column, rows, dataset.source.name), None

    def decisions(self) -> dict[str, object]:
        """What it settled of a Study's choices."""
        return {"positive": self.positive}


def default_task(column: pd.Series) -> str:
    """Numbers are classes where there are two of them, or a few whole ones that repeat."""
    if kind_of(column.dtype) != "number":
        return "classes"
    values = column.dropna().unique()
    few = len(values) <= min(FEW_VALUES, column.count() / 2) and all(float(value).is_integer() for value in values)
    return "classes" if few or len(values) <= 2 else "number"


def has_outcome(column: pd.Series) -> np.ndarray:
    if kind_of(column.dtype) == "number":
        return np.isfinite(column.to_numpy(float, na_value=np.nan))
    return column.notna().to_numpy()
