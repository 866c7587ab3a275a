"""From a Dataset and a Study to the Cohort that is fitted."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.data.dataset import Dataset
from workbench.data.filters import parse_filter
from workbench.data.matching import coded, find_columns, match, to_predictors
from workbench.data.outcome import default_target, define_outcome, has_outcome
from workbench.data.sample import Sample
from workbench.study.cohort import Cohort, Exclusion
from workbench.study.study import Study


def gather(dataset: Dataset, study: Study, reserved: Sequence[str] = ()) -> Cohort:
    """The rows, outcome and predictors that a Study takes from a table. `reserved` columns are not predictors."""
    frame, file = dataset.frame, dataset.source.name
    taken = {*reserved, *study.ignore, study.group}
    target = study.target or default_target(dataset, taken)
    rows, unlabelled, exclusions = _included(dataset, study, target)
    outcome = define_outcome(
        frame[target],
        rows,
        file,
        task=study.task,
        positive=study.positive,
        merge=study.merge,
        cut=study.cut,
        as_declared=study.as_declared,
    )
    names = [name for name in frame.columns if name not in taken and name != target and frame[name].dtype != "str"]
    sample = Sample(
        to_predictors(frame, names, study.categories).take(rows),
        outcome.encode(frame[target], rows, file),
        len(outcome.labels),
        None if dataset.weights is None else dataset.weights[rows],
        coded(dataset.column(study.group))[0][rows] if study.group else None,
    )
    roles = dict.fromkeys(frame.columns, "ignored") | dict.fromkeys(names, "predictor") | {target: "outcome"}
    study = study.changed(target=target, task="classes" if outcome.labels else "number", positive=outcome.positive)
    return Cohort(
        study, dataset, sample, outcome.labels, rows, unlabelled, roles, exclusions, dataset.findings, outcome
    )


def gather_test(cohort: Cohort, test: Dataset) -> Cohort:
    """A second table under the cohort's filters, outcome and predictors."""
    target = find_columns(test, [str(cohort.study.target)])[0]
    rows, unlabelled, exclusions = _included(test, cohort.study, target)
    predictors = match(test, cohort.sample.predictors.columns).predictors.take(rows)
    sample = Sample(predictors, cohort.outcome.encode(test.frame[target], rows, test.source.name), len(cohort.labels))
    return replace(
        cohort,
        dataset=test,
        sample=sample,
        rows=rows,
        unlabelled=unlabelled,
        exclusions=exclusions,
        findings=test.findings,
    )


def _included(dataset: Dataset, study: Study, target: str) -> tuple[np.ndarray, np.ndarray, tuple[Exclusion, ...]]:
    kept = np.ones(len(dataset.frame), dtype=bool)
    for line in study.filters:
        condition = parse_filter(line, dataset.frame.columns)
        kept &= condition.holds(dataset.column(condition.column), dataset.source.name)
    labelled = has_outcome(dataset.column(target))
    return np.flatnonzero(kept & labelled), np.flatnonzero(kept & ~labelled), ()
