"""Rows that are copies of each other, told apart from rows that are equal by chance."""

import numpy as np
import pandas as pd

from workbench.data.audit.patients import linked
from workbench.data.audit.survey import Survey, blocks

# A row's expected number of twins, were its columns independent, under which one twin is already too many.
NO_CHANCE = 1e-7
FEWEST_COPIES = 5
ROWS_JUDGED = 5_000
COLUMNS_JUDGED = 40

FINE_GRAINED = 20
FEWEST_MEASUREMENTS = 4
MOST_MEASUREMENTS = 100
NEIGHBOURS = 12
JUMP = 3
ROWS_ASKED = 80


def fingerprints(values: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
    """A 64-bit number for each row, equal where the rows are equal in these columns."""
    columns = np.arange(values.shape[1]) if columns is None else columns
    total = np.zeros(len(values), dtype=np.uint64)
    for block in blocks(len(columns), len(values)):
        total += _mixed(values.T[columns[block]], columns[block]).sum(axis=0)
    return total


def row_kinds(survey: Survey, wanted: np.ndarray) -> np.ndarray:
    """A number for each row, in order of appearance, shared by the rows with its outcome and its values."""
    outcome = _mixed(survey.sample.y[None].astype(float), np.array([len(wanted)]))[0]
    return pd.factorize(fingerprints(survey.sample.predictors.values, np.flatnonzero(wanted)) + outcome)[0]


def first_of_kind(kinds: np.ndarray) -> np.ndarray:
    return np.diff(np.maximum.accumulate(kinds), prepend=-1) > 0


def exact_copies(survey: Survey, wanted: np.ndarray, kinds: np.ndarray) -> np.ndarray | None:
    """Each row's group, where copies share one; or None where all equal rows can be put down to chance."""
    sizes = np.bincount(kinds)
    if len(sizes) == len(kinds):
        return None
    firsts, y = np.flatnonzero(first_of_kind(kinds)), survey.sample.y
    classes = y[firsts] if survey.sample.classes else np.zeros(len(firsts), dtype=np.intp)
    indices = np.flatnonzero(wanted)
    indices = indices[np.argsort(-survey.distinct[indices], kind="stable")[:COLUMNS_JUDGED]]
    copied = np.zeros(len(sizes), dtype=bool)
    for label in np.unique(classes[sizes > 1]):
        own = np.flatnonzero(classes == label)
        copied[own] = _copied(survey.sample.predictors.values, firsts[own], indices, sizes[own])
    if not copied.any():
        return None
    return pd.factorize(np.where(copied[kinds], kinds, len(sizes) + np.arange(len(kinds))))[0]


def expected_twins(reference: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    """How many of `count` patients like the reference would equal each row, were the columns independent."""
    chance = np.full(len(rows), float(count))
    for known, asked in zip(np.sort(reference.T[:COLUMNS_JUDGED]), rows.T, strict=False):
        equal = np.searchsorted(known, asked, "right") - np.searchsorted(known, asked, "left")
        # Values go missing together, so a shared gap is no evidence.
        chance *= np.where(np.isnan(asked), 1, np.maximum(equal, 1) / len(known))
    return chance


def near_copies(survey: Survey, wanted: np.ndarray, originals: np.ndarray) -> np.ndarray | None:
    """Each row's group, where most rows of a class lie in tight knots far from all others; or None."""
    measured = np.flatnonzero(wanted & survey.is_number & (survey.distinct >= FINE_GRAINED))[:MOST_MEASUREMENTS]
    rows = np.flatnonzero(originals)
    if len(measured) < FEWEST_MEASUREMENTS or len(survey.probe) < len(originals) or len(rows) < 3 * NEIGHBOURS:
        return None
    points = np.ascontiguousarray(survey.ranks[measured][:, rows].T) - 0.5
    # Rows with many gaps would look alike for that reason alone.
    full = np.isnan(points).mean(axis=1) <= 0.25
    rows, points = rows[full], np.nan_to_num(points[full])
    if len(rows) < 3 * NEIGHBOURS:
        return None
    y = survey.sample.y[rows] if survey.sample.classes else np.zeros(len(rows), dtype=np.intp)
    rarest = np.flatnonzero(y == np.argmin(np.where(np.bincount(y) >= 2 * NEIGHBOURS, np.bincount(y), np.inf)))
    asked = (each[:: len(each) // ROWS_ASKED + 1] for each in (np.arange(len(rows)), rarest) if len(each) >= NEIGHBOURS)
    if not any(len(np.unique(_knots(points, each)[0])) > len(each) / 2 for each in asked):
        return None
    everyone = np.arange(len(rows))
    left, right = np.hstack([_knots(points, everyone[block]) for block in blocks(len(rows), len(rows))])
    return linked(rows[left], rows[right], len(originals))


def _knots(points: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """Pairs of a row and each neighbour that lies before a jump in its distances."""
    lengths = (points**2).sum(axis=1)
    squares = lengths[asked, None] + lengths - 2 * points[asked] @ points.T
    squares[np.arange(len(asked)), asked] = np.inf
    nearest = np.sort(np.partition(squares, NEIGHBOURS, axis=1)[:, : NEIGHBOURS + 1], axis=1)
    jumps = nearest[:, 1:] > JUMP**2 * nearest[:, :-1] + 1e-12
    reach = np.where(jumps, nearest[:, :-1], -np.inf).max(axis=1)
    row, neighbour = np.nonzero(squares <= reach[:, None])
    return np.array([asked[row], neighbour])


def _copied(values: np.ndarray, rows: np.ndarray, indices: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Which of one class's different rows were copied. `sizes` says how often each occurs."""
    repeated = sizes > 1
    judged = np.arange(0, len(rows), len(rows) // ROWS_JUDGED + 1)
    reference = values[np.ix_(rows[judged], indices)]
    expected = expected_twins(reference, reference, len(rows))
    # Chance repeats the commonplace rows. Copying repeats the unusual ones just as often.
    unusual = np.argsort(expected, kind="stable")[: len(judged) // 2]
    seen = repeated[judged[unusual]].sum()
    by_chance = -np.expm1(-expected[unusual] / 2).sum()
    if seen >= max(FEWEST_COPIES + 3 * by_chance, 0.05 * len(unusual)) and (
        seen > 1.5 * _has_neighbour(values[np.ix_(rows, indices)])[judged[unusual]].sum()
    ):
        return repeated
    suspects = np.flatnonzero(repeated)[: 4 * ROWS_JUDGED]
    copied = np.zeros(len(rows), dtype=bool)
    copied[suspects] = expected_twins(reference, values[np.ix_(rows[suspects], indices)], len(rows)) < NO_CHANCE
    return copied


def _has_neighbour(values: np.ndarray) -> np.ndarray:
    """Whether another row differs in just one column. Where chance makes twins, it makes more of these."""
    total = fingerprints(values)
    found = np.zeros(len(values), dtype=bool)
    for index in range(values.shape[1]):
        found |= pd.Index(total - fingerprints(values, np.array([index]))).duplicated(keep=False)
    return found


def _mixed(columns: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Each value's bits, stirred with its column's place by the finaliser of SplitMix64 (Steele and others, 2014)."""
    bits = np.where(np.isnan(columns), np.nan, columns + 0.0).view(np.uint64)
    bits += (places[:, None].astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    return bits
