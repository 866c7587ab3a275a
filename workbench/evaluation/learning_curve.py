"""How the main score grows with the number of training patients."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from workbench.data.folds import patients_by_stratum
from workbench.errors import WorkbenchError
from workbench.evaluation.estimate import ESTIMATE_COLUMNS, Estimate
from workbench.evaluation.measures import main_measure
from workbench.evaluation.refits import Progress, chosen_learners, refitted_part
from workbench.evaluation.scores import main_estimate
from workbench.evaluation.tables import learner_rows
from workbench.study.design import Fold
from workbench.study.plan import Plan
from workbench.study.result import Result
from workbench.study.runner import run_plan

SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2)
FEWEST_ROWS = 12


def learning_curve(
    result: Result,
    plan: Plan,
    learners: Sequence[str] | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Columns: learner, rows (in a training set), measure, value, low, high, reason.

    Each size is a stratified draw of patients from the first repeat's training sets, scored on its held-out rows.
    The largest is taken from the Result, and needs no refit.
    """
    names = chosen_learners(result, plan, learners)
    whole, folds = refitted_part(result, plan)
    key, sample = main_measure(result).key, plan.cohort.sample
    full = round(np.mean([len(fold.training_rows(len(sample))) for fold in folds]))
    shares = [share for share in SHARES if share * full >= FEWEST_ROWS]
    if not shares:
        raise WorkbenchError(f"A learning curve needs {2 * FEWEST_ROWS} training rows, but there are {full}.")
    # Only accuracy depends on the threshold, and choosing one by a rule would take five more fits a fold.
    study = plan.study if key == "accuracy" else plan.study.changed(threshold="0.5")
    smaller = replace(plan, study=study, candidates=tuple(each for each in plan.candidates if each.name in names))
    patient, strata = patients_by_stratum(sample)
    rows = []
    for done, share in enumerate(shares, 1):
        thinned = tuple(_thinned(plan, fold, share, patient, strata) for fold in folds)
        size = round(np.mean([len(fold.training_rows(len(sample))) for fold in thinned]))
        for name, estimate in _scores(whole, replace(smaller, folds=thinned), jobs).items():
            rows.append((name, size, key, *estimate.cells()))
        if progress:
            progress(done, len(shares))
    rows += [(name, full, key, *main_estimate(whole, whole.run(name)).cells()) for name in names]
    table = learner_rows(result, rows, ["rows", "measure", *ESTIMATE_COLUMNS])
    if table["value"].isna().all():
        raise WorkbenchError(f"There is no learning curve to draw. {table['reason'].iloc[-1]}")
    table = table.sort_values(["learner", "rows"], ignore_index=True)
    sets = "the training set" if len(folds) == 1 else f"each of {len(folds):,} training sets"
    table.attrs["note"] = f"Each size was drawn at random from {sets}, and scored on the rows held out from the same."
    table.attrs["uses_threshold"] = key == "accuracy"
    return table


def _scores(whole: Result, plan: Plan, jobs: int | None) -> dict[str, Estimate]:
    try:
        small = run_plan(plan, jobs)
    except WorkbenchError as error:  # too few rows for every learner, which larger sizes may still have
        return {candidate.name: Estimate(reason=str(error)) for candidate in plan.candidates}
    failed = {failure.name: Estimate(reason=f"Failed: {failure.reason}") for failure in small.failures}
    return {run.name: main_estimate(whole, run) for run in small.runs} | failed


def _thinned(plan: Plan, fold: Fold, share: float, patient: np.ndarray, strata: np.ndarray) -> Fold:
    """The fold with a share of each stratum's training patients, and at least two. Larger shares hold the smaller."""
    train = fold.training_rows(len(patient))
    drawn = np.random.default_rng(plan.seed(fold)).permutation(pd.unique(patient[train]))
    by_stratum = pd.Series(strata[drawn]).groupby(strata[drawn])
    kept = drawn[by_stratum.cumcount() < np.maximum(np.rint(share * by_stratum.transform("size")), 2)]
    return replace(fold, train=train[np.isin(patient[train], kept)])
