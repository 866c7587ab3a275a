"""A filter that would name a patient is kept as the numbers of the rows that it leaves out."""

from dataclasses import replace

import numpy as np

from workbench.data.audit.patients import patient_labels
from workbench.data.dataset import Dataset, kind_of
from workbench.data.filters import Filter, parse_filter
from workbench.study.cohort import Cohort
from workbench.study.inclusion import DroppedRows, include

NEARLY_ALL = 0.9


def without_identifiers(cohort: Cohort, test: Dataset | None = None) -> Cohort:
    """The same cohort, with a Study and a flow of rows that can be saved and published."""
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
    return replace(cohort, study=study, exclusions=include(cohort.dataset, study, study.target).exclusions)


def _names_a_patient(condition: Filter, cohort: Cohort) -> bool:
    """Whether it is on an identifier, or spells a value that is one patient's alone."""
    name, dataset = condition.column, cohort.dataset
    if not condition.values or name == cohort.study.target:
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
