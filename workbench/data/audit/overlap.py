"""Patients and rows of a test table that are also in the training table."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from workbench.data.audit.copies import ROWS_JUDGED, beyond_chance, fingerprints
from workbench.data.audit.image_copies import image_kinds
from workbench.data.matching import coded_in_use, positions
from workbench.data.pixels import Pixels
from workbench.data.sample import Sample
from workbench.errors import Finding, Remedy, counted

ADVICE = "A model has seen them, so remove them from one of the two files."
# Twins across two tables count as copies when they are this many times as common as twins within the training table.
EXCESS = 3
# Gives the remedy that leaves out some rows of the test table, which are given as a mask.
Dropping = Callable[[np.ndarray], Remedy | None]


def shared_patients(training: pd.Series, test: pd.Series, drop: Dropping) -> list[Finding]:
    """Compares the two tables' columns of patient numbers."""
    known, (codes, given) = coded_in_use(training)[1], coded_in_use(test)
    is_known = positions(given, known) >= 0
    shared = int(is_known.sum())
    if not shared:
        return []
    name = str(training.name)
    seen = f"Judging by {name}, the training file holds {shared:,} of the {counted(len(given), 'test patient')}."
    if _counts_rows(training) and _counts_rows(test):
        done = "Each file seems to number its own rows. If these are the same patients, remove them from one file."
        return [Finding("test-patients", "note", seen, done, (name,))]
    return [Finding("test-patients", "inflates", seen, ADVICE, (name,), drop((codes >= 0) & is_known[codes]))]


def shared_rows(training: Sample, test: Sample, drop: Dropping, pixels: Pixels | None = None) -> list[Finding]:
    if pixels:
        kinds = image_kinds(np.concatenate([pixels.stack(each.predictors) for each in (training, test)]))
        copied = np.isin(kinds[len(training) :], kinds[: len(training)])
        seen = f"{copied.sum():,} of the test file's {counted(len(test), 'image')} are copies of a training image."
        return _of_twins(copied, seen, drop) if copied.any() else []
    known, asked = training.predictors.values, test.predictors.values
    prints = pd.Index(fingerprints(known))
    twins = np.flatnonzero(pd.Index(fingerprints(asked)).isin(prints))
    if not len(twins):
        return []
    reference = known[~prints.duplicated()][:ROWS_JUDGED]
    certain = beyond_chance(reference, asked[twins[:ROWS_JUDGED]], len(known)).any()
    if not certain and len(twins) < 5 + EXCESS * prints.duplicated(keep=False).mean() * len(asked):
        return []
    seen = f"{len(twins):,} of the test file's {counted(len(asked), 'row')} equal a training row in every predictor."
    return _of_twins(np.isin(np.arange(len(asked)), twins), seen, drop)


def _of_twins(twins: np.ndarray, seen: str, drop: Dropping) -> list[Finding]:
    return [Finding("test-rows", "inflates" if twins.mean() >= 0.01 else "warning", seen, ADVICE, (), drop(twins))]


def _counts_rows(column: pd.Series) -> bool:
    numeric = pd.api.types.is_numeric_dtype(column)
    return bool(numeric and column.min() <= 1 and column.is_unique and column.is_monotonic_increasing)
