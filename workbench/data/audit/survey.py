"""One pass over a table's columns, which every rule of the audit then reads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from workbench.data.association import Association, associate, comparable, probe_rows
from workbench.data.sample import Column, Predictors, Sample, blocks, narrowest
from workbench.threads import Answer, Item, as_ready

ROWS_FOR_THREADS = 20_000


@dataclass(frozen=True, eq=False)
class Survey:
    """Each array has an entry, or a row, for each column.

    `ordered` holds a column's sorted values with the missing ones last, in single precision if that changes none.
    `ranks` holds the rows in `probe`, which are all of them unless the table is large.
    """

    sample: Sample
    ordered: np.ndarray
    present: np.ndarray
    distinct: np.ndarray
    whole: np.ndarray
    probe: np.ndarray
    ranks: np.ndarray

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.sample.predictors.columns

    @cached_property
    def names(self) -> list[str]:
        return self.sample.predictors.names

    @cached_property
    def is_category(self) -> np.ndarray:
        return self.sample.predictors.is_category

    @cached_property
    def is_number(self) -> np.ndarray:
        return ~self.is_category & ~np.array([column.date for column in self.columns], dtype=bool) & (self.present > 0)

    @cached_property
    def association(self) -> Association:
        return associate(self.ranks, self.is_category, self.sample.y[self.probe], self.sample.classes)

    def values(self, index: int) -> np.ndarray:
        return self.sample.predictors.values[:, index]

    def sorted(self, index: int) -> np.ndarray:
        return self.ordered[index, : self.present[index]].astype(float, copy=False)

    def levels(self, index: int) -> np.ndarray:
        """A column's different values, in order."""
        values = self.sorted(index)
        return values[np.diff(values, prepend=-np.inf) > 0]

    def at(self, places: np.ndarray) -> np.ndarray:
        """For each column, the value at its own place in the sorted order."""
        return self.ordered[np.arange(len(places)), np.clip(places, 0, np.maximum(self.present - 1, 0))].astype(float)

    def narrowed(self, wanted: np.ndarray) -> "Survey":
        """The survey of the columns in a mask. It takes over this one's memory, so only `sample` is of use after."""
        if wanted.all():
            return self
        ordered, ranks = (_closed_up(each, np.flatnonzero(wanted)) for each in (self.ordered, self.ranks))
        present, distinct, whole = (each[wanted] for each in (self.present, self.distinct, self.whole))
        return Survey(with_columns(self.sample, wanted), ordered, present, distinct, whole, self.probe, ranks)


def with_columns(sample: Sample, wanted: np.ndarray) -> Sample:
    columns = tuple(compress(sample.predictors.columns, wanted.tolist()))
    return replace(sample, predictors=Predictors(sample.predictors.values.T[wanted].T, columns))


def _closed_up(lines: np.ndarray, kept: np.ndarray) -> np.ndarray:
    front = lines[: len(kept)]
    for block in blocks(*front.shape):
        front[block] = lines[kept[block]]
    return front


def take_survey(sample: Sample) -> Survey:
    values = sample.predictors.values
    ordered: np.ndarray = np.array(values.T, narrowest(values, np.float32), order="C")
    present, distinct = np.zeros((2, len(ordered)), dtype=np.intp)
    whole = np.zeros(len(ordered), dtype=bool)

    def describe(block: slice) -> None:
        values = ordered[block]
        values.sort(axis=1)
        present[block] = np.count_nonzero(values == values, axis=1)
        distinct[block] = np.count_nonzero(values[:, 1:] > values[:, :-1], axis=1) + (present[block] > 0)
        whole[block] = np.count_nonzero(values == np.rint(values), axis=1) == present[block]

    for_each(describe, blocks(*ordered.shape), len(sample))
    probe = probe_rows(sample.y, sample.classes)
    return Survey(sample, ordered, present, distinct, whole, probe, comparable(sample, probe))


def for_each(work: Callable[[Item], Answer], items: Sequence[Item], rows: int) -> list[Answer]:
    """Work on some columns at a time: on every core, where the table has rows enough to repay that."""
    return list((as_ready if rows >= ROWS_FOR_THREADS else map)(work, items))
