"""A Result cut down to some of its held-out rows, so that every score can be had for them."""

from dataclasses import replace

import numpy as np

from workbench.measures.blocks import folds
from workbench.measures.held_out import HeldOut
from workbench.study.result import Result


def restricted(result: Result, rows: np.ndarray) -> Result:
    """The Result for the marked held-out rows alone. Folds that are left empty are dropped."""
    whole = result.held_out
    sizes = np.bincount(folds(whole).of_row[rows], minlength=len(whole.folds))
    kept = np.flatnonzero(sizes)
    # Training sizes shrink in step with the test sizes, since the corrected t depends on their ratio.
    share = rows.sum() / sum(whole.folds[each].test_rows for each in kept)
    facts = tuple(
        replace(fold, test_rows=int(sizes[each]), train_rows=max(1, round(fold.train_rows * share)))
        for each in kept
        for fold in [whole.folds[each]]
    )
    runs = tuple(
        replace(
            run,
            values=run.values[rows],
            chosen=tuple(run.chosen[each] for each in kept),
            thresholds=None if run.thresholds is None else run.thresholds[kept],
        )
        for run in result.runs
    )
    patient, weight = (None if each is None else each[rows] for each in (whole.patient, whole.weight))
    follow_up = None if whole.follow_up is None else whole.follow_up.take(rows)
    held_out = HeldOut(facts, whole.row[rows], whole.y[rows], patient, weight, follow_up)
    # One site that was left out is an ordinary test set.
    scheme = "test-set" if len(facts) == 1 else result.scheme
    return replace(result, held_out=held_out, runs=runs, scheme=scheme)
