"""The rows that count for each patient, and one value from them: the first, the last, the mean and so on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from workbench.data.dataset import kind_of
from workbench.data.files.labels import categories
from workbench.data.prepare.pieces import Piece
from workbench.data.spelling import answers, label_key

MOST_ANSWERS = 12


def comparable(column: pd.Series) -> np.ndarray:
    """Numbers that are equal where the values are, with NaN for a gap. Those of numbers and dates keep their order."""
    kind = kind_of(column.dtype)
    if kind == "number":
        return column.to_numpy(float, na_value=np.nan)
    if kind == "date":
        moments = column.to_numpy("datetime64[us]")
        return np.where(np.isnat(moments), np.nan, moments.view(np.int64))
    codes = column.cat.codes.to_numpy() if kind == "category" else pd.factorize(column)[0]
    return np.where(codes < 0, np.nan, codes)


@dataclass(frozen=True, eq=False)
class Entries:
    """For each `row` of a table that counts, the `slot` that it goes to and its `time`. A row may go to several.

    `known` marks the slots for which no entry means that there was none, and not that nobody could tell.
    """

    row: np.ndarray
    slot: np.ndarray
    time: np.ndarray | None
    known: np.ndarray

    def where(self, chosen: np.ndarray) -> "Entries":
        if chosen.dtype == bool:
            if chosen.all():
                return self
            chosen = np.flatnonzero(chosen)
        return Entries(
            self.row[chosen], self.slot[chosen], None if self.time is None else self.time[chosen], self.known
        )

    def filled(self, column: Piece) -> "Entries":
        return self.where(column.values.notna().to_numpy()[self.row]) if column.values.hasnans else self

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.slot, minlength=len(self.known))

    @cached_property
    def _slots(self) -> pd.Categorical:
        return pd.Categorical.from_codes(self.slot, pd.RangeIndex(len(self.known)), validate=False)

    def each(self, values: np.ndarray, how: str) -> np.ndarray:
        """One of pandas' summaries for every slot, from a value for every entry."""
        return pd.Series(values, copy=False).groupby(self._slots, observed=False).agg(how).to_numpy(float)

    def best(self, scores: np.ndarray, how: str) -> "Entries":
        """The entries with their slot's `min` or `max`. One with no score counts only where none has one."""
        best = self.each(scores, how)[self.slot]
        return self.where((scores == best) | np.isnan(best))

    def end(self, last: bool) -> np.ndarray:
        """Each slot's first or last row in the file; -1 where it has none."""
        return np.nan_to_num(self.each(self.row, "max" if last else "min"), nan=-1).astype(np.intp)

    @cached_property
    def first(self) -> tuple[np.ndarray, "Entries"]:
        """Each slot's row, and the entries that were tied for it."""
        tied = self if self.time is None else self.best(self.time, "min")
        return tied.end(last=False), tied

    @cached_property
    def last(self) -> tuple[np.ndarray, "Entries"]:
        tied = self if self.time is None else self.best(self.time, "max")
        return tied.end(last=True), tied

    def differing(self, column: Piece, chosen: np.ndarray, gaps_differ: bool = False) -> int:
        """How many slots have an entry whose value is not that of their chosen row."""
        others = np.flatnonzero(self.row != chosen[self.slot])
        if not len(others):
            return 0
        values, slots = comparable(column.values), self.slot[others]
        own, theirs = values[self.row[others]], values[chosen[slots]]
        differ = (own < theirs) | (own > theirs) | (gaps_differ & (np.isnan(own) != np.isnan(theirs)))
        return len(pd.unique(slots[differ]))


def extreme(column: Piece, entries: Entries, how: str) -> Piece:
    """The `min` or the `max`. <5 is less than 5, and stays <5."""
    values = comparable(column.values)[entries.row]
    if column.beyond is not None:
        side = column.beyond.side[entries.row]
        values = np.where(side == 0, values, np.nextafter(values, np.where(side < 0, -np.inf, np.inf)))
    return column.at(entries.best(values, how).end(last=False))


def mean(column: Piece, entries: Entries) -> Piece:
    return Piece(pd.Series(entries.each(comparable(column.values)[entries.row], "mean")), column.entry)


def count(entries: Entries) -> pd.Series:
    return pd.Series(np.where(entries.known, entries.counts, np.nan))


def any_value(entries: Entries) -> pd.Series:
    return pd.Series(categories(np.where(entries.known, entries.counts > 0, -1), ("no", "yes")))


def any_yes(column: Piece, entries: Entries) -> Piece | None:
    """A yes if there is one, or else a no, each as the column spells it. None for a column that is no such answer."""
    codes, values = pd.factorize(column.values)
    if kind_of(column.values.dtype) == "date" or len(values) > MOST_ANSWERS:
        return None
    keys = [label_key(f"{value:g}" if kind_of(column.values.dtype) == "number" else str(value)) for value in values]
    says = answers(keys)
    if False not in says.values():
        return None
    scores = np.array([*(float(says.get(key, -1)) for key in keys), np.nan])[codes[entries.row]]
    return column.at(entries.best(scores, "max").end(last=False))
