"""Rows that lie in tight knots: repeated measurements with no patient number, or copies with a little noise added."""

import numpy as np

from workbench.data.audit.patients import linked
from workbench.data.audit.survey import Survey
from workbench.neighbours import nearest

FINE_GRAINED = 20
FEWEST_MEASUREMENTS = 4
MOST_MEASUREMENTS = 100
NEIGHBOURS = 12
BACKGROUND = 40
ROWS_ASKED = 80
# A knot ends where the distance to the next neighbour jumps by this factor, with a chance under exp(-SURPRISE).
SMALLEST_JUMP = 1.25
SURPRISE = 6
# Once knots are known to be there, less is needed to tie a row into one.
SURPRISE_TO_TIE = 4


def near_copies(survey: Survey, wanted: np.ndarray, originals: np.ndarray) -> np.ndarray | None:
    """Each row's group, where most rows, or most of the rarest class, lie in knots. Large tables are not searched."""
    measured = np.flatnonzero(wanted & survey.is_number & (survey.distinct >= FINE_GRAINED))[:MOST_MEASUREMENTS]
    if len(measured) < FEWEST_MEASUREMENTS or len(survey.probe) < len(originals):
        return None
    points = survey.ranks[measured].T.astype(float) - 0.5
    # Rows with many gaps would look alike for that reason alone.
    rows = np.flatnonzero(originals & (np.isnan(points).mean(axis=1) <= 0.25))
    if len(rows) <= BACKGROUND:
        return None
    points, everyone = np.nan_to_num(points[rows]), np.arange(len(rows))
    suspects = [everyone]
    if survey.sample.classes > 1:
        counts = np.bincount(survey.sample.y[rows])
        if counts.max() >= BACKGROUND:
            suspects.append(everyone[survey.sample.y[rows] == np.where(counts < BACKGROUND, np.inf, counts).argmin()])
    for each in suspects:
        asked = each[:: len(each) // ROWS_ASKED + 1]
        squares = _around(points, asked, BACKGROUND)[1]
        dimensions = _dimensions(squares)
        if np.mean(_reach(squares, dimensions, SURPRISE) > 0) > 0.5:
            left, right = _mutual_pairs(points, dimensions)
            knots = linked(rows[left], rows[right], len(originals))
            # Knots that run together are the shape of the data, not repeats.
            return knots if np.bincount(knots).max() <= max(2 * NEIGHBOURS, len(rows) / 50) else None
    return None


def _around(points: np.ndarray, asked: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    found, squares = nearest(points, count, points[asked], asked)
    return found, np.maximum(squares, 1e-12)


def _dimensions(squares: np.ndarray) -> float:
    """In how many dimensions the rows spread, from how the distance grows with the number of neighbours."""
    growth = np.median(np.log(squares[:, -1] / squares[:, NEIGHBOURS])) / 2
    return float(np.log(BACKGROUND / (NEIGHBOURS + 1)) / max(growth, 1e-3))


def _reach(squares: np.ndarray, dimensions: float, needed: float) -> np.ndarray:
    """The squared distance to the far side of each row's knot, or 0 where it is in none."""
    jumps = np.diff(np.log(squares[:, : NEIGHBOURS + 1]), axis=1) / 2
    # Among scattered points, the k-th jump is exponential with rate k times the dimensions (Levina and Bickel, 2004).
    surprise = np.where(jumps >= np.log(SMALLEST_JUMP), jumps * np.arange(1, NEIGHBOURS + 1) * dimensions, 0)
    return np.where(surprise.max(axis=1) >= needed, squares[np.arange(len(squares)), surprise.argmax(axis=1)], 0)


def _mutual_pairs(points: np.ndarray, dimensions: float) -> tuple[np.ndarray, np.ndarray]:
    """The pairs of rows that each lie in the other's knot."""
    count = len(points)
    found, squares = _around(points, np.arange(count), NEIGHBOURS + 1)
    left, rank = np.nonzero(squares <= _reach(squares, dimensions, SURPRISE_TO_TIE)[:, None])
    right = found[left, rank]
    mutual = np.isin(left * count + right, right * count + left)
    return left[mutual], right[mutual]
