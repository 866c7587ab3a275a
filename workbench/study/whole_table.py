"""Steps fitted on a whole table and applied to it, as Weka's Preprocess tab does. No honest score comes from this."""

import hashlib
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from workbench.data.codebook import Beyond, Codebook
from workbench.data.dataset import Dataset
from workbench.data.matching import match
from workbench.data.sample import Predictors, Sample
from workbench.errors import Finding, counted
from workbench.steps.balance import Balance
from workbench.steps.step import Resampler, Step, fit_steps, transformed
from workbench.study.cohort import Cohort
from workbench.study.gather import gather
from workbench.study.lines import parse_design, parse_step
from workbench.study.study import Study
from workbench.weka.filters.filter import WekaFilter


def stepped_table(dataset: Dataset, study: Study) -> Dataset:
    """The rows that meet the study's filters, after its steps. Its relation names them, and the audit reads that.

    The outcome and the other columns that are no predictors stay as they were, and a made-up row has those of its
    origin. A study of the new table needs neither these steps nor these filters.
    """
    steps = [parse_step(line) for line in study.steps]
    cohort = gather(dataset, study, parse_design(study.design, study.preset).columns(), asking=False)
    rows, whole = _with_unlabelled(cohort)
    sample, findings = whole, list(dataset.findings)
    for step in steps:
        step.check(sample)
        findings += step.findings(sample)
        sample = _after(step, sample, study.seed)
    assert sample.origins is not None
    rows = rows[sample.origins]
    untouched = _untouched(whole.predictors.take(sample.origins), sample.predictors)
    as_they_were = [name for name, role in cohort.roles.items() if role != "predictor" or name in untouched]
    frame = _frame(cohort, dataset.frame[as_they_were].iloc[rows].reset_index(drop=True), sample.predictors)
    recipe = repr(
        (
            *dataset.source.digests,
            *dataset.source.reading.preparation.values(),
            cohort.study.model_dump(exclude={"source", "test", "learners"}),
        )
    )
    return replace(
        dataset,
        frame=frame,
        source=dataset.source.changed(sha256=hashlib.sha256(recipe.encode()).hexdigest()),
        weights=sample.weights,
        relation="-".join([dataset.relation or PurePath(dataset.source.name).stem, *map(_mark, steps)]),
        findings=(*findings, *_dropped(cohort, rows)),
        codebook=_codebook(dataset.codebook, set(as_they_were), rows),
    )


def _with_unlabelled(cohort: Cohort) -> tuple[np.ndarray, Sample]:
    """Positions in the frame, and those rows. Weka's filters see the ones with no outcome too."""
    sample, dataset, rows = cohort.sample, cohort.dataset, np.concatenate([cohort.rows, cohort.unlabelled])
    if len(cohort.unlabelled):
        columns = sample.predictors.columns
        values = np.vstack([sample.predictors.values, match(dataset, columns, cohort.unlabelled).predictors.values])
        y = np.append(sample.y, np.full(len(cohort.unlabelled), np.nan if sample.response.numeric else -1))
        weights = None if dataset.weights is None else dataset.weights[rows]
        order = np.argsort(rows)
        sample = replace(sample, predictors=Predictors(values, columns), y=y, weights=weights, groups=None).take(order)
        rows = rows[order]
    return rows, replace(sample, origins=np.arange(len(rows)))


def _after(step: Step, sample: Sample, seed: int) -> Sample:
    known = np.flatnonzero(np.isfinite(sample.y) if sample.response.numeric else sample.y >= 0)
    if isinstance(step, WekaFilter) or len(known) == len(sample):
        return fit_steps([step], sample, seed)[1]
    chain, stepped = fit_steps([step], sample.take(known), seed)
    if isinstance(step, Resampler):
        return stepped
    weights = sample.row_weights.copy()
    weights[known] = stepped.row_weights
    return replace(transformed(sample, chain), weights=None if stepped.weights is None else weights)


def _untouched(old: Predictors, new: Predictors) -> set[str]:
    place = {column: at for at, column in enumerate(old.columns)}
    return {
        column.name
        for column, values in zip(new.columns, new.values.T, strict=True)
        if column in place and np.array_equal(values, old.values[:, place[column]], equal_nan=True)
    }


def _frame(cohort: Cohort, kept: pd.DataFrame, predictors: Predictors) -> pd.DataFrame:
    """In the file's order or, where the steps gave other columns, with those just before the outcome at the end."""
    changed = [at for at, name in enumerate(predictors.names) if name not in kept.columns]
    new = Predictors(predictors.values[:, changed], tuple(predictors.columns[at] for at in changed)).frame()
    order = list(cohort.roles)
    if predictors.names != cohort.sample.predictors.names:
        others = [name for name, role in cohort.roles.items() if role not in ("predictor", "outcome")]
        order = list(dict.fromkeys([*others, *predictors.names, str(cohort.study.target)]))
    return pd.concat([kept, new], axis=1)[order]


def _codebook(book: Codebook, names: set[str], rows: np.ndarray) -> Codebook:
    """What is still true: that which tells of the columns that are as they were."""
    beyond = {
        name: Beyond(each.limit[rows], each.side[rows], each.inclusive[rows])
        for name, each in book.beyond.items()
        if name in names
    }
    return Codebook({name: entry for name, entry in book.entries.items() if name in names}, beyond=beyond)


def _mark(step: Step) -> str:
    if isinstance(step, WekaFilter):
        return step.mark()
    if not step.uses_outcome:
        return f"workbench.{step.name}"
    # The audit looks for Weka's package of supervised filters, and knows that weighing the classes leaks nothing.
    return f"weka.filters.supervised.workbench.{'ClassBalancer' if isinstance(step, Balance) else step.name}"


def _dropped(cohort: Cohort, rows: np.ndarray) -> list[Finding]:
    if not (count := len(np.setdiff1d(cohort.unlabelled, rows))):
        return []
    target = str(cohort.study.target)
    seen = f"{target} is missing in {counted(count, 'row')}, and a step draws rows class by class."
    return [Finding("no-outcome", "acted", seen, "Those rows are left out.", (target,))]
