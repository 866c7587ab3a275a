"""Columns of a test table that cannot be what the training table measured: another unit, other codes, or nothing."""

import numpy as np

from workbench.data.audit.concern import Concern, leave_out
from workbench.data.matching import Matched
from workbench.data.sample import Predictors

FEWEST_ROWS = 5
# A like patient lies outside the range of n others with a chance of 2 / (n + 1), so small tables need more.
OUTSIDE, OUTSIDE_BY_CHANCE = 0.2, 30
FAR_OUTSIDE, FAR_BY_CHANCE = 0.05, 10


def shifted_columns(training: Predictors, test: Matched) -> Concern:
    known, asked = training.values, test.predictors.values
    rows, given = (np.count_nonzero(values == values, axis=0) for values in (known, asked))
    low, high = np.fmin.reduce(known), np.fmax.reduce(known)
    outside, far = (((asked < low - margin) | (asked > high + margin)).sum(axis=0) for margin in (0, high - low))

    def many(count: np.ndarray, share: float, by_chance: int) -> np.ndarray:
        return np.asarray(count >= np.maximum(FEWEST_ROWS, given * np.maximum(share, by_chance / np.maximum(rows, 1))))

    moved = many(outside, OUTSIDE, OUTSIDE_BY_CHANCE) | many(far, FAR_OUTSIDE, FAR_BY_CHANCE)
    moved &= np.array([column.labels is None and not column.date for column in training.columns])
    empty = (given == 0) & ~test.unseen.any(axis=0) & (2 * rows > len(known)) & (len(asked) >= FEWEST_ROWS)
    details = {
        training.columns[at].name: "empty" if empty[at] else f"{outside[at]:,} of {given[at]:,} out of its range"
        for at in np.flatnonzero(moved | empty).tolist()
    }
    seen = "In the test file, some columns are unlike those of the training file"
    return Concern("test-values", "warning", seen, details, "Check that both use the same units and codes.", leave_out)
