"""Entropy in bits, with the sums in Weka's order: the last bit decides ties."""

import math

import numpy as np

from workbench.compiled import INNER, kernel

LN2 = math.log(2)
SMALL = 1e-6  # Weka calls two numbers equal when they are nearer than this
_OF_WHOLE = np.array([0.0, *(count * math.log(count) for count in range(1, 4096))])


@kernel(_nrt=False)
def x_log_x(x: float) -> float:
    if 0 <= x < len(_OF_WHOLE) and int(x) == x:  # most counts are whole, and the logarithm is most of a tree's work
        return _OF_WHOLE[int(x)]
    return x * math.log(x) if x > 0 else 0.0


@kernel(_nrt=False)
def entropy(counts: np.ndarray) -> float:
    terms, total = 0.0, 0.0
    for count in counts:
        terms -= x_log_x(count)
        total += count
    return 0.0 if total < SMALL else (terms + x_log_x(total)) / (total * LN2)


@kernel(_nrt=False)
def entropy_given_rows(table: np.ndarray) -> float:
    """The entropy of a table's columns that is left once its row is known."""
    terms, total = 0.0, 0.0
    for row in range(table.shape[0]):
        size = 0.0
        for column in range(table.shape[1]):
            terms += x_log_x(table[row, column])
            size += table[row, column]
        terms -= x_log_x(size)
        total += size
    return 0.0 if total < SMALL else -terms / (total * LN2)


@kernel(**INNER)
def expect(counts: np.ndarray, expected: np.ndarray) -> float:
    """Give the classes' total, and fill three lines: their shares, the inverses of those, and the counts."""
    total = 0.0
    for at in range(len(counts)):
        total += counts[at]
    for at in range(len(counts)):
        expected[0, at], expected[2, at] = counts[at] / total, counts[at]
        expected[1, at] = total / counts[at] if counts[at] > 0 else 0.0
    return total


@kernel(forceinline=True, **INNER)
def falls_short(left: np.ndarray, expected: np.ndarray, below: float, total: float, needed: float) -> bool:
    """Whether a cut with `below` on its left surely gains less than is `needed`, in nats times the total weight.

    Pearson's χ² is never under that gain, since ln x ≤ x − 1. It takes no logarithm, and rules out most cuts.
    """
    squares = 0.0
    for at in range(len(left)):
        squares += (left[at] - below * expected[0, at]) ** 2 * expected[1, at]
    return squares * total < needed * below * (total - below)
