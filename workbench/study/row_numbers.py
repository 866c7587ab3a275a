"""A filter or a step that would name a patient is kept as row numbers."""

import re
from dataclasses import replace

import numpy as np

from workbench.data.audit.patients import patient_labels
from workbench.data.dataset import Dataset, kind_of
from workbench.data.filters import Filter, parse_filter
from workbench.data.matching import coded, positions
from workbench.data.sample import Predictors
from workbench.errors import WorkbenchError
from workbench.steps.missing import Missing
from workbench.study.cohort import Cohort
from workbench.study.inclusion import DroppedRows, include, table_mark
from workbench.study.lines import split_line
from workbench.study.own_columns import having_scores, scores_of
from workbench.study.study import Study
from workbench.study.withholding import is_number, secrets
from workbench.study.written_steps import naming_steps

NEARLY_ALL = 0.9
STAND_IN = re.compile(r"row-(\d{1,9})-column-(\d{1,9})-of-table-([0-9a-f]{12})")


def without_identifiers(cohort: Cohort, test: Dataset | None = None) -> Cohort:
    """The same cohort, with a Study and a flow of rows that can be saved and published."""
    cohort = _without_labels(cohort)
    lines: list[str] = []
    for line in cohort.study.filters:
        condition = None if DroppedRows.parse(line) else parse_filter(line, cohort.dataset.frame.columns)
        if condition is None or not _names_a_patient(condition, cohort):
            lines.append(line)
            continue
        lines.append(DroppedRows.of(condition.column, cohort.dataset, condition.holds(cohort.dataset)).line())
        if test is not None:
            lines.append(DroppedRows.of(condition.column, test, condition.holds(test, is_new=True)).line())
    if tuple(lines) == cohort.study.filters:
        return cohort
    study = cohort.study.changed(filters=tuple(dict.fromkeys(lines)))
    gone = {("filters", line) for line in cohort.study.filters if line not in lines}
    findings = tuple(
        replace(each, remedy=None) if each.remedy and gone.intersection(each.remedy.without) else each
        for each in cohort.findings
    )
    included, _ = having_scores(include(cohort.dataset, study, study.target), cohort.dataset, scores_of(cohort))
    return replace(cohort, study=study, exclusions=included.exclusions, findings=findings)


def with_stand_ins(predictors: Predictors, dataset: Dataset, study: Study) -> Predictors:
    """Each label that a step gives by its cell is renamed so, and the step then finds it."""
    columns = {column.name: column for column in predictors.columns}
    for found in (found for line in study.steps + study.learners for found in STAND_IN.finditer(line)):
        row, at = int(found[1]) - 1, int(found[2]) - 1
        if found[3] != table_mark(dataset) or row >= len(dataset.frame) or at >= dataset.frame.shape[1]:
            raise WorkbenchError(
                "A step names one patient's label by its row, so that the label is not saved. "
                f"{dataset.source.name} is not the table that the row belongs to, or has changed since. Give the "
                "original file, or make a new comparison and type the step again."
            )
        cells = dataset.frame.iloc[:, at]
        if (column := columns.get(str(cells.name))) and column.labels:
            codes, labels = coded(cells)
            renamed = (found[0] if label == labels[codes[row]] else label for label in column.labels)
            columns[column.name] = replace(column, labels=tuple(renamed))
    return Predictors(predictors.values, tuple(columns.values()))


def _without_labels(cohort: Cohort) -> Cohort:
    study, steps = cohort.study, {}
    for line, step in naming_steps(study):
        if isinstance(step, Missing):
            values = tuple(each for value in step.values for each in _stand_ins(cohort, step, value) or [value])
            if values != step.values:
                steps[line] = step.changed(values=values).line()
    if not steps:
        return cohort
    learners = (" | ".join(steps.get(part, part) for part in split_line(line)) for line in study.learners)
    study = study.changed(steps=tuple(steps.get(line, line) for line in study.steps), learners=tuple(learners))
    predictors = with_stand_ins(cohort.sample.predictors, cohort.dataset, study)
    return replace(cohort.with_predictors(predictors), study=study)


def _stand_ins(cohort: Cohort, step: Missing, value: str) -> list[str]:
    """A cell that holds the value in each of the step's columns, unless it is more than one patient's in any."""
    frame, found = cohort.dataset.frame, []
    labelled = {each.name: each.labels is not None for each in cohort.sample.predictors.columns}
    for name in (name for name in step.columns or labelled if name in frame.columns):
        if not labelled.get(name, True):
            if is_number(value):
                return []
            continue
        codes, labels = coded(frame[name])
        place = positions([value], labels)[0]
        if place >= 0 and len(rows := np.flatnonzero(codes == place)):
            if not secrets(cohort, name, (value,))[0]:
                return []
            at = frame.columns.tolist().index(name)
            found.append(f"row-{rows[0] + 1}-column-{at + 1}-of-table-{table_mark(cohort.dataset)}")
    return found


def _names_a_patient(condition: Filter, cohort: Cohort) -> bool:
    """Whether it is on an identifier, or spells a value that is one patient's alone."""
    name, dataset = condition.column, cohort.dataset
    # A class that stays is named in every score, but a stray remark that is left out need not be.
    is_remark = condition.operator in ("!=", "not in") and kind_of(dataset.frame[name].dtype) != "number"
    if not condition.values or (name == cohort.study.target and not is_remark):
        return False
    if name in cohort.identifiers:
        return True
    column = dataset.frame[name]
    if condition.operator not in ("=", "!=", "in", "not in"):
        # A limit such as 18 says nothing of whoever happens to have it, unless the column numbers the patients.
        unaudited = cohort.roles[name] != "predictor" or name in cohort.study.keep
        whole = kind_of(column.dtype) == "number" and not (column % 1).any()
        return unaudited and whole and column.nunique() >= NEARLY_ALL * column.count()
    patients = np.arange(len(column))
    for other in (other for other, role in cohort.roles.items() if role == "patient"):
        patients = patient_labels(dataset.frame[other], cohort.patient_parts).factorize()[0]
    holders = (patients[replace(condition, operator="=", values=(value,)).holds(dataset)] for value in condition.values)
    return any(len(np.unique(each)) == 1 for each in holders)
