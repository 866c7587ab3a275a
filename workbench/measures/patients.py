"""The patient, not the row, is the unit that is counted and resampled."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from workbench.data.sample import Sample
from workbench.measures.held_out import HeldOut
from workbench.measures.weighing import EQUAL, Weighing
from workbench.remembered import remembered

MOST_BATCHES = 1000
FEWEST_SHOWN = 5


@dataclass(frozen=True, eq=False)
class Patients:
    """Each held-out row's patient, numbered from 0 and the same in every repeat."""

    of_row: np.ndarray
    count: int
    repeats: int
    repeat: np.ndarray
    fewest: int = FEWEST_SHOWN  # what rests on fewer of them is not shown
    weighing: Weighing = EQUAL

    def seen(self, own_screen: bool) -> "Patients":
        return replace(self, fewest=1) if own_screen else self

    @property
    def grouped(self) -> bool:
        """Whether any patient has several rows."""
        return self.count * self.repeats < len(self.of_row)

    @property
    def batches(self) -> int:
        return min(self.count, MOST_BATCHES)

    @cached_property
    def batch(self) -> np.ndarray:
        """Each patient's batch. Resampling random batches gives the spread that patients would, at a fixed cost."""
        return np.random.default_rng(0).permutation(self.count) % self.batches

    def total(self, values: np.ndarray) -> np.ndarray:
        """Each patient's sum of a value a row."""
        return np.bincount(self.of_row, values, self.count)

    def influence(self, values: np.ndarray) -> np.ndarray:
        """How far each patient moves the mean of a value a row."""
        return self.total(self.weighing.completed(values - self.weighing.mean(values))) / len(values)

    def among(self, rows: np.ndarray) -> int:
        """How many patients have any of the marked rows."""
        is_one_each = self.count == len(self.of_row)
        return int(np.count_nonzero(rows if is_one_each else np.bincount(self.of_row[rows])))

    def in_each(self, codes: np.ndarray, kinds: int) -> np.ndarray:
        """How many patients have a row with each code."""
        if self.count < len(self.of_row):
            codes = pd.unique(self.of_row * kinds + codes) % kinds
        return np.bincount(codes, minlength=kinds)

    def on_rarer_side(self, codes: np.ndarray, kinds: int, case: np.ndarray) -> np.ndarray:
        """For each code, the patients who have the outcome or those known to be free of it, whichever are fewer."""
        sides = case + 2 * self.weighing.known(~case)
        return self.in_each(codes * 3 + sides, 3 * kinds).reshape(kinds, 3)[:, 1:].min(axis=1)

    def share(self, hits: np.ndarray, cases: np.ndarray) -> tuple[float, float]:
        """The share of the marked cases that are hits, and the number of independent cases that it rests on.

        That is the patients in one repeat. It is fewer where some have so many rows, or so many are censored, that the
        share varies more.
        """
        weighing = self.weighing
        if weighing is EQUAL and not self.grouped:
            rows = np.count_nonzero(cases)
            return float(np.count_nonzero(hits & cases) / rows), rows / self.repeats
        whole = weighing.weighted(cases).sum()
        share = float(weighing.weighted(hits & cases).sum() / whole)
        variance = np.square(self.total(weighing.completed((hits - share) * cases))).sum() / whole**2
        if variance > 0:
            return share, float(min(self._a_repeat(cases), share * (1 - share) / variance))
        return share, self._a_repeat(weighing.known(cases))

    def _a_repeat(self, rows: np.ndarray) -> float:
        visits = self.of_row[rows] * self.repeats + self.repeat[rows] - 1
        return np.count_nonzero(np.bincount(visits)) / self.repeats


def patients_of(sample: Sample) -> Patients:
    """The patients of a table's rows, as opposed to its held-out ones."""
    of_row, distinct = pd.factorize(sample.individuals)
    return Patients(of_row, len(distinct), 1, np.ones(len(sample), dtype=int))


@remembered
def patients(held_out: HeldOut) -> Patients:
    of_row, distinct = pd.factorize(held_out.row if held_out.patient is None else held_out.patient)
    return Patients(of_row, len(distinct), held_out.repeats, held_out.repeat, weighing=held_out.weighing)


@remembered
def averaged_classes(held_out: HeldOut) -> np.ndarray:
    """The classes that count in a mean over classes: all that have rows, less those of a few stray patients."""
    sizes = patients(held_out).in_each(held_out.y, held_out.y.max() + 1)
    return np.flatnonzero(sizes >= FEWEST_SHOWN if np.count_nonzero(sizes >= FEWEST_SHOWN) > 1 else sizes)
