"""Whether a new cohort holds patients whom a model has seen, though the model keeps no list of them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from workbench.data.audit.overlap import shared_patients, shared_rows
from workbench.data.audit.patients import patient_labels
from workbench.data.pixels import Pixels
from workbench.data.sample import Sample
from workbench.errors import Finding, counted
from workbench.study.cohort import Cohort

RUN, MOST_RUNS, MOST_COLUMNS = 50, 64, 60
DROPPED_BITS = 16  # which leaves under one bit for each row
LEAVE_OUT = "Leave out the patients whom the model has seen, and validate again."
UNCHECKED = Finding(
    "other-patients",
    "note",
    "A model holds no list of its patients, so the workbench could not make sure that all of these are others.",
    "That takes the development table.",
)


def run_checksums(sample: Sample, identifiers: Collection[str]) -> tuple[int, ...]:
    """One for each of some runs of rows. It can be matched only by someone who has the whole run."""
    if sample.weights is not None:  # a table of counts has the same rows in any cohort
        return ()
    rows, people = _row_hashes(sample, identifiers), sample.individuals
    starts = np.arange(0, len(rows) - RUN + 1, RUN)
    starts = starts[:: max(1, -(-len(starts) // MOST_RUNS))]
    varied = [at for at in starts if min(len(np.unique(each[at : at + RUN])) for each in (rows, people)) >= RUN / 2]
    return tuple(_sums(rows)[varied].tolist())


def known_runs(checksums: Sequence[int], cohort: Cohort, identifiers: Collection[str]) -> list[Finding]:
    """Finds rows that have kept their order, as in a later extract or in two files that were pooled."""
    starts = np.flatnonzero(np.isin(_sums(_row_hashes(cohort.sample, identifiers)), checksums))
    if not len(starts):
        return []
    count = RUN + int(np.minimum(np.diff(starts), RUN).sum())
    seen = f"The model was fitted to at least {count:,} of the {counted(len(cohort.rows), 'row')} of this cohort."
    return [Finding("test-rows", "inflates", seen, LEAVE_OUT)]


def shared_with(developed: Cohort, cohort: Cohort) -> list[Finding]:
    """With the development table at hand, any order will do. Identifiers alone may be alike by chance."""
    file = developed.dataset.source.name
    findings = [
        replace(each, seen=each.seen.replace("test file", "validation cohort"), done=LEAVE_OUT)
        for each in shared_rows(developed.sample, cohort.sample, lambda _: None, developed.pixels)
    ]
    names = [name for name in (developed.linking, *developed.identifiers) if name in cohort.identifiers]
    for name in filter(None, names[:1]):
        known, asked = (
            patient_labels(each.dataset.frame[name].iloc[each.rows], developed.patient_parts)
            for each in (developed, cohort)
        )
        done = f"Unless the two files merely number their patients alike: {LEAVE_OUT[0].lower()}{LEAVE_OUT[1:]}"
        findings += [
            replace(each, level="note" if each.level == "note" else "warning", done=done)
            for each in shared_patients(known, asked, lambda _: None)
        ]
    by = f"their predictors and {names[0]}" if names else "their predictors"
    seen = f"Judging by {by}, these patients are not those of {file}, on which the model was developed."
    return findings or [replace(UNCHECKED, seen=seen, done="")]


def _row_hashes(sample: Sample, identifiers: Collection[str]) -> np.ndarray:
    """In single precision, so that a file's last decimals do not matter."""
    places = [at for at, name in enumerate(sample.predictors.names) if name not in identifiers]
    # The top of an image may be blank.
    places = (
        places[:: len(places) // MOST_COLUMNS + 1] if Pixels.named(sample.predictors.names) else places[:MOST_COLUMNS]
    )
    with np.errstate(over="ignore"):
        values = np.column_stack([sample.predictors.held[:, places], sample.y]).astype(np.float32) + 0
    frame = pd.DataFrame(np.where(np.isnan(values), np.float32(np.inf), values))
    return pd.util.hash_pandas_object(frame, index=False).to_numpy()


def _sums(rows: np.ndarray) -> np.ndarray:
    """Of the run that starts at each row. They wrap around."""
    totals = np.append(np.uint64(0), np.cumsum(rows, dtype=np.uint64))
    return ((totals[RUN:] - totals[:-RUN]) >> np.uint64(DROPPED_BITS)).astype(np.int64)
