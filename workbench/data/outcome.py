"""The outcome: whether it is a class or a number, and how its values become classes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from workbench.data.dataset import kind_of
from workbench.data.matching import as_numbers, coded, positions, recode
from workbench.data.positive import default_positive
from workbench.errors import WorkbenchError, listing, unknown
from workbench.options import spell

Task = Literal["classes", "number"]

FEW_VALUES = 10
LARGEST_OUTCOME = 1e50
MOST_CLASSES = 100


@dataclass(frozen=True)
class Outcome:
    """How a column's values become `y`, in the training table and in a test table alike.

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

    def encode(self, column: pd.Series, rows: np.ndarray, file: str) -> np.ndarray:
        """The outcome of rows that have one: a position in `labels`, or the number."""
        if not self.labels:
            numbers = as_numbers(column.iloc[rows], file)
            if (np.abs(numbers) > LARGEST_OUTCOME).any():
                raise WorkbenchError(f"In {file}, {column.name} has values too large to square. Use a larger unit.")
            return numbers
        codes, given = _classes(column, rows, self.cut, file)
        known = {**{label: label for label in self.labels}, **self.renamed}
        place = np.array([self.labels.index(name) if name in self.labels else -1 for name in known.values()])
        classes = recode(positions(given, list(known)), place)
        if self.rest is not None:
            classes[classes < 0] = self.labels.index(self.rest)
        y = classes[codes]
        if (y < 0).any():
            strange = listing(given[code] for code in np.unique(codes[y < 0]))
            raise WorkbenchError(
                f"In {file}, {column.name} has classes that no training row has: {strange}. The training classes "
                f"are {listing(self.labels)}. Spell them alike in both files, or leave those rows out with a filter."
            )
        return y


def default_task(column: pd.Series) -> Task:
    """Numbers are classes where there are two of them, or a few whole ones that repeat."""
    if kind_of(column.dtype) != "number":
        return "classes"
    values = column.dropna().unique()
    few = len(values) <= min(FEW_VALUES, column.count() / 2) and all(float(value).is_integer() for value in values)
    return "classes" if few or len(values) <= 2 else "number"


def define_outcome(
    column: pd.Series,
    rows: np.ndarray,
    file: str,
    *,
    task: Task | None = None,
    positive: str | None = None,
    merge: Mapping[str, str] | None = None,
    cut: float | None = None,
    as_declared: bool = False,
) -> Outcome:
    """The outcome that these rows, which all have a value, give under the analyst's choices."""
    name = column.name
    if kind_of(column.dtype) == "date":
        raise WorkbenchError(f"{name} holds dates, which cannot be an outcome. Choose another column.")
    if cut is not None and task == "number":
        raise WorkbenchError(f"A cut makes two classes of {name}, but the task is a number. Remove one of the two.")
    if cut is None and (task or default_task(column)) == "number":
        if positive is not None or merge:
            raise WorkbenchError(
                f"{name} is taken as a number, so it has no class to {'merge' if merge else 'call positive'}. "
                "Cut it at a value, or set the task to classes."
            )
        if np.ptp(as_numbers(column.iloc[rows], file)) == 0:
            raise WorkbenchError(
                f"{name} has the same value in all {len(rows):,} rows, so there is nothing to predict."
            )
        return Outcome()

    codes, given = _classes(column, rows, cut, file)
    renamed = dict(zip(given, given, strict=True))
    for old, new in (merge or {}).items():
        if not new.strip():
            raise WorkbenchError(f"The class '{old}' of {name} is to be merged, but its new name is empty.")
        renamed[_label(old, given, name)] = new
    counts = dict.fromkeys(renamed.values(), 0)
    for label, count in zip(given, np.bincount(codes, minlength=len(given)).tolist(), strict=True):
        counts[renamed[label]] += count
    used = tuple(label for label, count in counts.items() if count)
    _check_classes(used, name, len(rows), cut, against_rest=positive is not None)
    outcome = Outcome(tuple(counts) if as_declared else used, None, cut, renamed)
    if positive is None:
        if len(used) > 2:
            return outcome
        upper = renamed[given[1]] if cut is not None else None
        positive = upper or default_positive(used, [counts[label] for label in used])
        return replace(outcome, positive=positive, other=used[1 - used.index(positive)])
    positive = _label(positive if positive in used else renamed.get(positive, positive), used, name)
    if len(used) == 2:
        return replace(outcome, positive=positive)
    rest = f"not {positive}"
    return Outcome((rest, positive), positive, cut, renamed, rest)


def has_outcome(column: pd.Series) -> np.ndarray:
    if kind_of(column.dtype) == "number":
        return np.isfinite(column.to_numpy(float, na_value=np.nan))
    return column.notna().to_numpy()


def _classes(column: pd.Series, rows: np.ndarray, cut: float | None, file: str) -> tuple[np.ndarray, tuple[str, ...]]:
    if cut is None:
        codes, labels = coded(column)
        return codes[rows], labels
    upper = as_numbers(column.iloc[rows], file) >= cut
    return upper.astype(np.intp), (f"under {spell(cut)}", f"{spell(cut)} or more")


def _label(typed: str, labels: tuple[str, ...], name: str) -> str:
    place = positions([typed], labels)[0]
    if place < 0:
        raise unknown(f"class of {name} called", typed, labels)
    return labels[place]


def _check_classes(used: tuple[str, ...], name: str, rows: int, cut: float | None, against_rest: bool) -> None:
    if len(used) < 2:
        advice = "Choose another outcome, or check the filters and merged classes." if cut is None else "Move the cut."
        raise WorkbenchError(
            f"The outcome {name} has only one class: all {rows:,} rows are '{used[0]}'. "
            f"At least two are needed. {advice}"
        )
    if len(used) > MOST_CLASSES and not against_rest:
        raise WorkbenchError(
            f"The outcome {name} has {len(used):,} different values, and the most classes allowed is {MOST_CLASSES}. "
            "Choose another outcome, merge classes, or take it as a number."
        )
