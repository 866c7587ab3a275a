"""One small tree, grown only to see where it cuts the columns."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench.compiled import INNER, kernel

MOST_LEAVES = 16
LEAST_GAIN = 10  # in log likelihood
FEWEST_ROWS = 5  # a cut beside fewer patients would say too much about their values


@dataclass(frozen=True, eq=False)
class Split:
    """`rows` reached it, and those whose `column` is above `cut` went one way."""

    column: int
    cut: float
    rows: np.ndarray


def splits_of(x: np.ndarray, y: np.ndarray, classes: int, weights: np.ndarray) -> Iterator[Split]:
    """The best split of any leaf first. `y` holds classes' positions or, with no classes, a number.

    `values` and `rows` have a line a column, in which each leaf's rows lie together, from its low values to its high.
    """
    leaves: list[tuple[float, int, int, int, int]] = []
    columns = np.ascontiguousarray(x.T)
    rows = columns.argsort(axis=1)
    values = np.take_along_axis(columns, rows, axis=1)
    sums, goes_left = np.empty((2, max(classes, 1), 2)), np.zeros(len(y), np.bool_)
    spare_values, spare_rows = np.empty_like(values[0]), np.empty_like(rows[0])

    def consider(start: int, stop: int) -> None:
        gain, column, middle = _best(values, rows, start, stop, y, classes, weights, sums)
        if gain >= LEAST_GAIN:
            heapq.heappush(leaves, (-gain, start, middle, stop, column))

    consider(0, rows.shape[1])
    for _ in range(MOST_LEAVES - 1):
        if not leaves:
            return
        _, start, middle, stop, column = heapq.heappop(leaves)
        yield Split(column, float(values[column, middle - 1 : middle + 1].mean()), rows[column, start:stop].copy())
        goes_left[rows[column, start:middle]], goes_left[rows[column, middle:stop]] = True, False
        _part(values, rows, start, stop, goes_left, spare_values, spare_rows)
        consider(start, middle)
        consider(middle, stop)


@kernel(**INNER)
def _x_log_x(x: float) -> float:
    return x * math.log(x) if x > 1e-9 else 0.0


@kernel(_nrt=False)
def _best(
    values: np.ndarray,
    rows: np.ndarray,
    start: int,
    stop: int,
    y: np.ndarray,
    classes: int,
    weights: np.ndarray,
    sums: np.ndarray,
) -> tuple[float, int, int]:
    """The gain in log likelihood of a leaf's best split, its column, and the place of the first row above it.

    `sums` is room for each class's weight, or for the outcome's sum, in the leaf and below the cut. Beside the latter
    is its term of the likelihood, or NaN once that is out of date.
    """
    whole, left, total, squares = sums[0], sums[1], 0.0, 0.0
    for k in range(len(whole)):
        whole[k, 0] = 0
    for t in range(start, stop):
        row = rows[0, t]
        total += weights[row]
        squares += weights[row] * y[row] ** 2
        whole[int(y[row]) if classes else 0, 0] += weights[row] * (1 if classes else y[row])
    unsplit = -_x_log_x(total) if classes else whole[0, 0] ** 2 / total
    for k in range(classes):
        unsplit += _x_log_x(whole[k, 0])
    best, column, middle = unsplit, 0, start
    for j in range(len(values)):
        below, line = 0.0, values[j]
        for k in range(len(left)):
            left[k, 0], left[k, 1] = 0, np.nan
        for t in range(start, stop - FEWEST_ROWS):
            row = rows[j, t]
            k = int(y[row]) if classes else 0
            below += weights[row]
            left[k, 0] += weights[row] * (1 if classes else y[row])
            left[k, 1] = np.nan
            if line[t] == line[t + 1] or t + 1 < start + FEWEST_ROWS:
                continue
            if not classes:
                fit = left[0, 0] ** 2 / below + (whole[0, 0] - left[0, 0]) ** 2 / (total - below)
            elif y[row] == y[rows[j, t + 1]] and line[t - 1] < line[t] and line[t + 1] < line[t + 2]:
                continue  # the best cut never parts two untied rows of one class (Fayyad and Irani 1992)
            else:
                fit = -_x_log_x(below) - _x_log_x(total - below)
                for k in range(classes):
                    if math.isnan(left[k, 1]):
                        left[k, 1] = _x_log_x(left[k, 0]) + _x_log_x(whole[k, 0] - left[k, 0])
                    fit += left[k, 1]
            if fit > best:
                best, column, middle = fit, j, t + 1
    if classes:
        return best - unsplit, column, middle
    least = 1e-9 * total
    return total / 2 * math.log((squares - unsplit + least) / (squares - best + least)), column, middle


@kernel(_nrt=False)
def _part(
    values: np.ndarray,
    rows: np.ndarray,
    start: int,
    stop: int,
    goes_left: np.ndarray,
    spare_values: np.ndarray,
    spare_rows: np.ndarray,
) -> None:
    """Put a leaf's left rows before its right ones in every column, each still in order."""
    for j in range(len(values)):
        left, right = start, 0
        for t in range(start, stop):
            value, row = values[j, t], rows[j, t]
            values[j, left], rows[j, left], spare_values[right], spare_rows[right] = value, row, value, row
            left, right = left + goes_left[row], right + 1 - goes_left[row]
        for t in range(right):
            values[j, left + t], rows[j, left + t] = spare_values[t], spare_rows[t]
