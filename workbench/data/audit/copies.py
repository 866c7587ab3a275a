"""Rows that are copies of each other, told apart from rows that are equal by chance."""

import numpy as np
import pandas as pd

from workbench.data.audit.survey import Survey
from workbench.data.sample import blocks

# A row's expected number of twins, were its columns independent, under which one twin is already too many.
NO_CHANCE = 1e-7
RAREST_VALUES = 6
FEWEST_COPIES = 5
ROWS_JUDGED = 5_000
COLUMNS_JUDGED = 40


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
    classes = np.zeros(len(firsts), dtype=np.intp) if survey.sample.response.numeric else y[firsts]
    indices = np.flatnonzero(wanted)
    indices = indices[np.argsort(-survey.distinct[indices], kind="stable")[:COLUMNS_JUDGED]]
    copied = np.zeros(len(sizes), dtype=bool)
    for label in np.unique(classes[sizes > 1]):
        own = np.flatnonzero(classes == label)
        copied[own] = _copied(survey.sample.predictors.values, firsts[own], indices, sizes[own])
    if not copied.any():
        return None
    return pd.factorize(np.where(copied[kinds], kinds, len(sizes) + np.arange(len(kinds))))[0]


def beyond_chance(reference: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    """Which rows no other of `count` patients like the reference would equal.

    Only a row's rarest values count. Many scales that rise together would make a likely row seem impossible.
    """
    rarest = np.sort(_shares(reference, rows), axis=0)[:RAREST_VALUES]
    return count * rarest.prod(axis=0) < NO_CHANCE


def _shares(reference: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """How common each value of these rows is in the reference, a column a row."""
    shares = []
    for known, asked in zip(np.sort(reference.T[:COLUMNS_JUDGED]), rows.T, strict=False):
        equal = np.searchsorted(known, asked, "right") - np.searchsorted(known, asked, "left")
        # Values go missing together, so a shared gap is no evidence.
        shares.append(np.where(np.isnan(asked), 1, np.maximum(equal, 1) / len(known)))
    return np.array(shares)


def _copied(values: np.ndarray, rows: np.ndarray, indices: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Which of one class's different rows were copied. `sizes` says how often each occurs."""
    repeated = sizes > 1
    judged = np.arange(0, len(rows), len(rows) // ROWS_JUDGED + 1)
    reference = values[np.ix_(rows[judged], indices)]
    expected = len(rows) * _shares(reference, reference).prod(axis=0)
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
    copied[suspects] = beyond_chance(reference, values[np.ix_(rows[suspects], indices)], len(rows))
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
