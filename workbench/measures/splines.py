"""Restricted cubic splines, with the knots and the basis of Harrell (2015), section 2.4."""

import numpy as np

TIED = 0.05  # a lowest or highest value that so many rows have gets a knot beside it
FEW_ROWS, FROM_THE_END = 100, 5


def harrell_knots(values: np.ndarray, count: int) -> np.ndarray:
    """Knots at evenly spaced centiles of values that have no gaps. There are none if fewer than three differ."""
    ordered = np.sort(values)
    levels, rows = np.unique(ordered, return_counts=True)
    knots = levels[1:-1] if len(levels) - 2 <= count else _at_centiles(ordered, levels, rows / len(ordered), count)
    knots = np.unique(knots)
    return knots if len(knots) >= 3 else knots[:0]


def _at_centiles(ordered: np.ndarray, levels: np.ndarray, shares: np.ndarray, count: int) -> np.ndarray:
    outer = 0.1 if count == 3 else 0.025 if count > 6 else 0.05
    only_ends_tie = shares[1:-1].max() < TIED
    first = levels[1:2] if only_ends_tie and shares[0] >= TIED else levels[:0]
    last = levels[-2:-1] if only_ends_tie and shares[-1] >= TIED else levels[:0]
    rest = ordered[(ordered > first.max(initial=-np.inf)) & (ordered < last.min(initial=np.inf))]
    count -= len(first) + len(last)
    knots = np.quantile(rest, np.linspace(0.5 if count <= 2 else outer, 1 - outer, count))
    if len(np.unique(knots)) < min(count, 3):
        knots = np.quantile(rest, np.linspace(outer, 1 - outer, 2 * count))
    if count > 1 and FROM_THE_END <= len(rest) < FEW_ROWS:
        if not len(first):
            knots[0] = rest[FROM_THE_END - 1]
        if not len(last):
            knots[count - 1] = rest[-FROM_THE_END]
    return np.concatenate([first, knots, last])


def spline_terms(values: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """A column for each knot but the last two. They are in the values' own units, and straight beyond the last knot."""
    inner, before, last = knots[:-2], knots[-2], knots[-1]
    # Cubes that cancel would lose every digit of a far value, so the straight part is added apart.
    inside, beyond = np.minimum(values, last)[:, None], np.maximum(values - last, 0)[:, None]
    cubes = np.maximum(inside - inner, 0) ** 3 - np.maximum(inside - before, 0) ** 3 * (last - inner) / (last - before)
    return (cubes + 3 * (last - inner) * (before - inner) * beyond) / (last - knots[0]) ** 2
