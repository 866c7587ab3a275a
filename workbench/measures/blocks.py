"""The spread of a score: over folds in cross-validation, and over patients in other designs."""

from collections.abc import Callable
from dataclasses import dataclass
from math import sqrt

import numpy as np

from workbench.measures.estimate import Estimate, Spread, around
from workbench.measures.held_out import HeldOut, Predictions
from workbench.measures.patients import patients
from workbench.measures.weighing import EQUAL, Weighing
from workbench.remembered import remembered

ONLY_WILSON = "No interval: leave-one-out gives one only for a simple share of patients."


@dataclass(frozen=True, eq=False)
class Blocks:
    """The folds, or batches of patients, that the held-out rows fall into.

    `overlap` is test rows over training rows: what sharing their training rows adds to the variance of folds.
    """

    of_row: np.ndarray
    count: int
    repeats: int = 1
    overlap: float = 0
    withheld: str = ""

    def total(self, values: np.ndarray | None = None) -> np.ndarray:
        """The sum of a value a row: over all rows, and then without each block in turn."""
        return _all_then_without(np.bincount(self.of_row, values, self.count))

    def tally(self, codes: np.ndarray, classes: int, weights: np.ndarray | None = None) -> np.ndarray:
        """The same for the rows of each class, with a column a class."""
        cells = np.bincount(self.of_row * classes + codes, weights, self.count * classes)
        return _all_then_without(cells.reshape(self.count, classes))

    def means(self, values: np.ndarray, weighing: Weighing = EQUAL) -> np.ndarray:
        """NaN where a block has no row whose outcome is known."""
        sizes = np.bincount(self.of_row, weighing.weights)
        return np.bincount(self.of_row, weighing.weighted(values)) / np.where(sizes > 0, sizes, np.nan)

    def spread(self, scores: np.ndarray) -> Spread | None:
        """Nadeau and Bengio's (2003) variance, s² (1/(k r) + n_test/n_train), on k - 1 degrees of freedom."""
        count = len(scores)
        units = count // self.repeats
        if units < 2 or not np.isfinite(scores).all():
            return None
        return Spread((scores - scores.mean()) * sqrt((1 / count + self.overlap) / (count - 1)), units - 1, units)

    def estimate(self, values: np.ndarray, undefined: str = "") -> Estimate:
        """A pooled score with its interval, from its values on `total` or `tally`.

        A block's score is Tukey's jackknife pseudo-value. For a mean over rows that is the block's own mean, and
        for a ratio such as kappa it exists even where the block is too small to have a score by itself.
        """
        if not np.isfinite(values[0]):
            return Estimate(reason=undefined)
        if self.withheld:
            return Estimate(float(values[0]), reason=self.withheld)
        return around(values[0], self.spread((self.count - 1) * (values[0] - values[1:])))


def blocks(of: Predictions) -> Blocks:
    if of.scheme == "folds":
        return folds(of.held_out)
    return batches(of.held_out, ONLY_WILSON if of.classes > 1 and of.scheme == "leave-one-out" else "")


def over_samples(of: Predictions, values: Callable[[Blocks], np.ndarray], undefined: str = "") -> Estimate:
    """A pooled score that moves with the mix of classes, from its `values` on any blocks.

    Stratified folds hide how much that mix varies between samples, so the interval is at least that over patients.
    """

    def over(parts: Blocks) -> Estimate:
        return parts.estimate(values(parts), undefined)

    found = over(blocks(of))
    return found.widened_to(over(batches(of.held_out, ""))) if of.scheme == "folds" else found


def mean_over_samples(of: Predictions, of_rows: np.ndarray) -> Estimate:
    completed = of.weighing.completed(of_rows)
    return over_samples(of, lambda parts: parts.total(completed) / np.maximum(parts.total(), 1))


@remembered
def folds(held_out: HeldOut) -> Blocks:
    count = len(held_out.folds)
    overlap = len(held_out.y) / sum(fold.train_rows for fold in held_out.folds)
    # Repeats of a single split are each a new draw of test rows, as the folds of one repeat are.
    repeats = held_out.repeats if count > held_out.repeats else 1
    return Blocks(held_out.per_row(np.arange(count)), count, repeats, overlap)


@remembered
def batches(held_out: HeldOut, withheld: str) -> Blocks:
    people = patients(held_out)
    return Blocks(people.batch[people.of_row], people.batches, withheld=withheld)


def _all_then_without(sums: np.ndarray) -> np.ndarray:
    whole = sums.sum(axis=0, keepdims=True, dtype=float)
    return np.concatenate([whole, whole - sums])
