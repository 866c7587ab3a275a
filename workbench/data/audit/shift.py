"""Columns of a new table that cannot be what the training table measured: another unit, other codes, or nothing."""

import numpy as np

from workbench.data.audit.concern import Concern, leave_out
from workbench.data.matching import Matched
from workbench.data.ranges import Ranges

FEWEST_ROWS = 5
# The range of a few training rows is itself uncertain, so small tables need more.
OUTSIDE, OUTSIDE_BY_CHANCE = 0.3, 30
FAR_OUTSIDE, FAR_BY_CHANCE = 0.05, 10
NEW_CODES, FEWEST_NEW_CODES = 0.2, 2
FALSE_ALARM = 1e-2
EMPTY = "empty"


def shifts(ranges: Ranges, new: Matched) -> dict[str, str]:
    """A few words on each column that is unlike the training table's as a whole."""
    asked, columns, rows = new.predictors.values, new.predictors.columns, ranges.rows
    given, dates = np.count_nonzero(asked == asked, axis=0), np.array([column.date for column in columns])
    lowest, highest = ranges.fences(dates)
    # A few amounts near zero are worth a flag each, but do not speak against their column.
    bounds = (ranges.low, ranges.high), (np.minimum(lowest, 2 * ranges.low - ranges.high), highest)
    outside, far = (((asked < low) | (asked > high)).sum(axis=0) for low, high in bounds)
    strange = ranges.new_codes(new.predictors).sum(axis=0)

    def many(count: np.ndarray, share: float, by_chance: int) -> np.ndarray:
        return np.asarray(count >= np.maximum(FEWEST_ROWS, given * np.maximum(share, by_chance / np.maximum(rows, 1))))

    # Chernoff's bound on the chance that so many like patients lie outside the range, in any of the columns.
    expected = np.maximum(given, 1) * ranges.share_outside()
    surprise = outside * np.log(np.maximum(outside / expected, 1)) - np.maximum(outside - expected, 0)
    moved = many(outside, OUTSIDE, OUTSIDE_BY_CHANCE) & (surprise > np.log(len(columns) / FALSE_ALARM))
    moved = (moved | many(far, FAR_OUTSIDE, FAR_BY_CHANCE)) & ~new.predictors.is_category & ~dates
    recoded = (strange >= np.maximum(FEWEST_NEW_CODES, NEW_CODES * given)) & ~new.predictors.is_category
    empty = (given == 0) & ~new.unseen.any(axis=0) & (2 * rows > rows.max()) & (len(asked) >= FEWEST_ROWS)

    def detail(at: int) -> str:
        if recoded[at]:
            return f"{strange[at]:,} of {given[at]:,} with another code"
        return EMPTY if empty[at] else f"{outside[at]:,} of {given[at]:,} out of its usual range"

    return {columns[at].name: detail(at) for at in np.flatnonzero(moved | recoded | empty).tolist()}


def shift_concern(details: dict[str, str], file: str) -> Concern:
    seen = f"In {file}, some columns are unlike those of the training file"
    return Concern("test-values", "warning", seen, details, "Check that both use the same units and codes.", leave_out)
