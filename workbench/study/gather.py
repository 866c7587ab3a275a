"""From a Dataset and a Study to the Cohort that is fitted."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.data.audit.concern import Concern, counted
from workbench.data.audit.names import names_patient
from workbench.data.audit.overlap import shared_patients, shared_rows
from workbench.data.audit.patients import numbered, patient_labels
from workbench.data.audit.roles import Wishes, assign_roles
from workbench.data.audit.survey import take_survey
from workbench.data.dataset import Dataset, kind_of
from workbench.data.filters import parse_filter
from workbench.data.matching import find_columns, match, to_predictors
from workbench.data.outcome import (
    OUTCOME_NAMES,
    Outcome,
    default_target,
    define_outcome,
    has_outcome,
    outcome_candidates,
)
from workbench.data.sample import Predictors, Sample
from workbench.errors import Finding, WorkbenchError, listing
from workbench.steps.columns import named_columns
from workbench.study.cohort import Cohort, Exclusion
from workbench.study.review import check_accepted, review, settled
from workbench.study.study import Study

# Weka's learners give each label a column of its own, and 8 bytes a cell.
MOST_DECLARED_CELLS = 250_000_000
MADE_BY_A_STEP = re.compile(r"(?:PC|UMAP)\d+")


@dataclass(frozen=True, eq=False)
class Inclusion:
    """Positions in the frame: the rows that are used, and those that met the filters but have no outcome."""

    rows: np.ndarray
    unlabelled: np.ndarray
    exclusions: tuple[Exclusion, ...]


def gather(dataset: Dataset, study: Study, reserved: Sequence[str] = ()) -> Cohort:
    """The rows, outcome and predictors that a Study takes from a table. `reserved` columns are not predictors."""
    frame, file = dataset.frame, dataset.source.name
    aside = {*reserved, *study.ignore}
    target = study.target if study.target is not None else default_target(dataset, {*study.ignore, study.group or ""})
    _check_names(dataset, study, target, reserved)
    included = include(dataset, study, target)
    rows = included.rows
    outcome = define_outcome(
        frame[target],
        rows,
        file,
        task=study.task or ("classes" if target in study.categories else None),
        positive=study.positive,
        merge=study.merge,
        cut=study.cut,
        as_declared=study.as_declared,
    )
    findings = _about_outcome(dataset, study, target, outcome, included)
    study = study.changed(target=target, task="classes" if outcome.labels else "number", positive=outcome.positive)

    others = frame.drop(columns=target)
    others = others if len(rows) == len(frame) else others.iloc[rows]
    table = to_predictors(others, others.columns.tolist(), set(study.categories), declared=study.as_declared)
    y = outcome.encode(frame[target], rows, file)
    survey = take_survey(Sample(table, y, len(outcome.labels), _weights(dataset, rows)))
    text = {name for name, dtype in others.dtypes.items() if kind_of(dtype) == "text"} if study.as_declared else ()
    roles = assign_roles(survey, Wishes(study.group, aside, set(study.keep), text, study.as_declared))
    if not roles.predictors.any():
        why = " ".join(finding.seen for finding in roles.findings if finding.level == "acted")
        raise WorkbenchError(
            f"{file} has no column left to predict {target} from. {why or 'The others, if any, are set aside.'} "
            "Ignore fewer columns, or keep one that was left out."
        )
    survey = survey.pick(roles.predictors)
    survey = replace(survey, sample=replace(survey.sample, groups=roles.groups))
    predictors = survey.sample.predictors
    if study.as_declared:
        _check_width(predictors)
    findings += [*roles.findings, *review(survey, dataset, study, outcome), *dataset.findings]

    role_of = dict.fromkeys(frame.columns.tolist(), "ignored") | dict.fromkeys(survey.names, "predictor")
    role_of |= {target: "outcome"} | ({roles.patient: "patient"} if roles.patient is not None else {})
    sample = replace(survey.sample, predictors=Predictors(np.ascontiguousarray(predictors.values), predictors.columns))
    return Cohort(
        study,
        dataset,
        sample,
        outcome.labels,
        rows,
        included.unlabelled,
        role_of,
        included.exclusions,
        settled(findings, study),
        outcome,
        roles.parts,
    )


def gather_test(cohort: Cohort, test: Dataset) -> Cohort:
    """A second table under the cohort's filters, outcome and predictors. Its findings are about that table alone."""
    study, columns = cohort.study, cohort.sample.predictors.columns
    target = find_columns(test, [str(study.target)])[0]
    included = include(test, study, target, is_test=True)
    rows = included.rows
    matched = match(test, columns, rows)
    y = cohort.outcome.encode(test.frame[target], rows, test.source.name)
    sample = Sample(matched.predictors, y, len(cohort.labels))
    unseen = {columns[at].name: counted(count, "row") for at, count in enumerate(matched.unseen.sum(axis=0)) if count}
    seen = "The test file has labels that no training row has"
    findings = [
        *Concern("unseen-labels", "warning", seen, unseen, "They are treated as missing.").findings(),
        *shared_rows(cohort.sample, sample),
        *(replace(finding, seen=f"In the test file: {finding.seen}") for finding in test.findings),
    ]
    if patient := _patient_column(cohort, test):
        known = patient_labels(cohort.dataset.frame[patient[0]].iloc[cohort.rows], cohort.patient_parts)
        asked = patient_labels(test.frame[patient[1]].iloc[rows], cohort.patient_parts)
        findings += shared_patients(known, asked)
        groups = numbered(asked)
        sample = replace(sample, groups=groups if groups.max() + 1 < len(groups) else None)
    return replace(
        cohort,
        dataset=test,
        sample=sample,
        rows=rows,
        unlabelled=included.unlabelled,
        exclusions=included.exclusions,
        findings=settled(findings, study),
    )


def include(dataset: Dataset, study: Study, target: str | None, is_test: bool = False) -> Inclusion:
    """Apply the filters in turn, and then leave out the rows with no outcome."""
    file = dataset.source.name
    kept, exclusions = np.ones(len(dataset.frame), dtype=bool), []
    if not len(kept):
        raise WorkbenchError(f"{file} names its columns, but has no rows.")
    for line in study.filters:
        condition = parse_filter(line, dataset.frame.columns)
        name = find_columns(dataset, [condition.column])[0] if is_test else condition.column
        meets = condition.holds(dataset.column(name), file, check_labels=not is_test)
        exclusions.append(Exclusion(f"Did not meet the filter {line.strip()}", int((kept & ~meets).sum())))
        kept &= meets
        if not kept.any():
            earlier = " after the filters before it" if len(exclusions) > 1 else ""
            raise WorkbenchError(f"No row of {file} meets the filter '{line}'{earlier}. Loosen or remove it.")
    labelled = kept if target is None else kept & has_outcome(dataset.column(target))
    if not labelled.any():
        raise WorkbenchError(f"In {file}, the outcome {target} is missing in all {counted(kept.sum(), 'row')}.")
    unlabelled = np.flatnonzero(kept & ~labelled)
    if len(unlabelled):
        exclusions.append(Exclusion("No outcome was recorded", len(unlabelled)))
    return Inclusion(np.flatnonzero(labelled), unlabelled, tuple(exclusions))


def _check_names(dataset: Dataset, study: Study, target: str, reserved: Sequence[str]) -> None:
    in_steps = [name for line in study.steps + study.learners for name in named_columns(line)]
    in_steps = [name for name in in_steps if not MADE_BY_A_STEP.fullmatch(name)]
    group = [] if study.group is None else [study.group]
    present = set(dataset.frame.columns.tolist())
    for name in (target, *group, *reserved, *study.ignore, *study.keep, *study.categories, *in_steps):
        if name not in present:
            dataset.column(name)
    check_accepted(dataset, study)
    if target == study.group:
        raise WorkbenchError(f"{target} is the outcome, so it cannot also tell which rows are one patient's.")
    if target in in_steps:
        raise WorkbenchError(f"A step names {target}, which is the outcome. Steps change predictors; use a filter.")


def _weights(dataset: Dataset, rows: np.ndarray) -> np.ndarray | None:
    if dataset.weights is None:
        return None
    if not dataset.weights[rows].any():
        raise WorkbenchError(f"Every included row of {dataset.source.name} has the weight 0, so nothing can be fitted.")
    return dataset.weights[rows]


def _check_width(predictors: Predictors) -> None:
    widest = max(predictors.columns, key=lambda column: len(column.labels or ()))
    if len(widest.labels or ()) * len(predictors) > MOST_DECLARED_CELLS:
        raise WorkbenchError(
            f"{widest.name} has {len(widest.labels or ()):,} labels in {len(predictors):,} rows, which is too many to "
            "give each a column. Ignore it."
        )


def _about_outcome(dataset: Dataset, study: Study, target: str, outcome: Outcome, included: Inclusion) -> list[Finding]:
    findings = []
    if count := len(included.unlabelled):
        seen = f"{target} is missing in {counted(count, 'row')}."
        findings.append(Finding("no-outcome", "acted", seen, "Those rows are left out.", (target,)))
    if outcome.rest is not None:
        seen = f"{target} has more than two classes, and '{outcome.positive}' was named as positive."
        findings.append(Finding("one-against-rest", "acted", seen, f"The others count as '{outcome.rest}'.", (target,)))
    by_position = study.target is None and dataset.relation is None and target.strip().casefold() not in OUTCOME_NAMES
    if by_position and not outcome.labels:
        others = [name for name in outcome_candidates(dataset, {target}) if dataset.frame[name].nunique() == 2]
        done = f"If that is wrong, choose another. These have two classes: {listing(others)}." if others else ""
        seen = f"The outcome was taken to be {target}, a number, only because it is the last column."
        findings.append(Finding("guessed-outcome", "note", seen, done, (target,)))
    return findings


def _patient_column(cohort: Cohort, test: Dataset) -> tuple[str, str] | None:
    """The column that tells patients apart, as each table spells it, if both have one."""
    named = (name for name, role in cohort.roles.items() if role == "ignored" and names_patient(name))
    identifying = (name for name in named if 2 * cohort.dataset.frame[name].nunique() > len(cohort.rows))
    for name in (*(name for name, role in cohort.roles.items() if role == "patient"), *identifying):
        try:
            return name, find_columns(test, [name])[0]
        except WorkbenchError:
            continue  # a test file needs no identifiers
    return None
