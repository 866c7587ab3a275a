"""Taking out of a cohort what would tell who a patient is, before a model that will travel is fitted to it."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from workbench.data.audit.concern import Concern
from workbench.data.dataset import kind_of
from workbench.data.matching import coded, positions
from workbench.data.ranges import coarsened
from workbench.data.sample import Predictors
from workbench.errors import Finding, WorkbenchError, counted, listing
from workbench.steps.missing import Blanking, Missing
from workbench.steps.step import Step
from workbench.study.cohort import Cohort
from workbench.study.plan import Candidate

WITHHELD = "(withheld)"
NO_NUMBER = "inf"  # no cell holds it


@dataclass(frozen=True, eq=False)
class Withheld:
    """`cohort` is what a model may be fitted to, and `findings` say how it differs from `whole`."""

    whole: Cohort
    cohort: Cohort
    findings: tuple[Finding, ...]

    def to_fit(self, candidate: Candidate) -> Candidate:
        """A fitted step keeps the numbers that it was given, but not the labels."""
        steps = (self._step(step, NO_NUMBER, self.whole.identifiers) for step in candidate.steps)
        return replace(candidate, steps=tuple(steps))

    def step_to_tell(self, step: Step) -> Step:
        return self._step(step, WITHHELD, self.whole.roles)

    def _step(self, step: Step, stand_in: str, among: Collection[str]) -> Step:
        if not isinstance(step, Missing):
            return step
        secret = np.zeros(len(step.values), dtype=bool)
        for column in self.whole.sample.predictors.columns:
            if column.name in among and (column.name in step.columns if step.columns else column.labels):
                secret |= secrets(self.whole, column.name, step.values)
        # A code such as 0, given for several columns, says nothing of the one patient who has it as a label.
        general = len(step.columns) != 1 and not set(step.columns) & set(self.whole.identifiers)
        hidden = {value for value in compress(step.values, secret) if not (general and is_number(value))}
        return step.changed(values=tuple(stand_in if value in hidden else value for value in step.values))


def withheld(cohort: Cohort, blanking: Blanking) -> Withheld:
    """A label that one patient has loses its name, and that changes no other patient's prediction."""
    predictors, identifiers = cohort.sample.predictors, set(cohort.identifiers)
    patients, measured = _patients(cohort), blanking.apply(predictors).values
    columns, changed = list(predictors.columns), {}
    renamed, rounded, dropped = {}, {}, {}
    for at, column in enumerate(predictors.columns):
        if column.labels is None:
            if column.name in identifiers:
                changed[at], rounded[column.name] = coarsened(measured[:, at]), ""
            continue
        codes = np.nan_to_num(predictors.values[:, at], nan=-1).astype(np.intp)
        holders = _holders(codes, patients[cohort.rows], len(column.labels))
        alone = holders == 1
        if not holders.all():  # declared, but perhaps for a patient whom a filter left out
            alone |= (holders == 0) & secrets(cohort, column.name, column.labels)
        if column.name in identifiers or (alone.sum() > 1 and holders.max() == 1):
            dropped[column.name] = ""
        elif alone.any():
            columns[at], renamed[column.name] = column.withholding(alone), counted(alone.sum(), "label")
            # A step can no longer find these labels by name.
            changed[at] = np.where(np.append(alone, False)[codes], measured[:, at], predictors.values[:, at])
    if not (changed or dropped):
        return Withheld(cohort, cohort, ())
    kept = [at for at, column in enumerate(columns) if column.name not in dropped]
    if not kept:
        raise WorkbenchError(
            f"A model may not hold what tells patients apart, and {listing(dropped)} is all that it would have. "
            "Give it other predictors."
        )
    values = predictors.values.copy()
    for at, new in changed.items():
        values[:, at] = new
    safe = Predictors(values.take(kept, axis=1), tuple(columns[at] for at in kept))
    findings = _findings(renamed, rounded, dropped)
    return Withheld(cohort, cohort.with_predictors(safe), findings)


def unnamed(predictors: Predictors, identifiers: Collection[str]) -> Predictors:
    """For charts: an identifier that was kept as a predictor has numbers in place of its labels."""
    columns = (
        each.withholding(np.ones(len(each.labels), bool)) if each.labels and each.name in identifiers else each
        for each in predictors.columns
    )
    return Predictors(predictors.values, tuple(columns))


def with_identifiers_unnamed(cohort: Cohort) -> Cohort:
    return cohort.with_predictors(unnamed(cohort.sample.predictors, cohort.identifiers))


def _findings(renamed: dict[str, str], rounded: dict[str, str], dropped: dict[str, str]) -> tuple[Finding, ...]:
    alone, kept = "Some labels belong to one patient alone", "Some predictors tell patients apart"
    scores = "Its scores are those of the comparison, which used them as they stand."
    concerns = (
        Concern("withheld", "acted", alone, renamed, "The model does not name them, and takes them as missing."),
        Concern("withheld", "warning", kept, rounded, f"The model was fitted to wide bands of them. {scores}"),
        Concern("withheld", "warning", kept, dropped, f"The model was fitted without them. {scores}"),
    )
    return tuple(finding for concern in concerns for finding in concern.findings())


def secrets(cohort: Cohort, name: str, values: tuple[str, ...]) -> np.ndarray:
    """Which values are a patient's identifier in this column, or a label that only one patient has."""
    frame, identifies = cohort.dataset.frame, name in cohort.identifiers
    if name not in frame.columns or name == cohort.study.target:
        return np.zeros(len(values), dtype=bool)
    if not (identifies or name in cohort.study.categories or kind_of(frame[name].dtype) in ("category", "text")):
        return np.zeros(len(values), dtype=bool)
    codes, labels = coded(frame[name])
    places = positions(values, labels)
    if identifies:
        return places >= 0
    patients = _patients(cohort)
    alone = _holders(codes, patients, len(labels)) == 1
    alone |= _holders(codes[cohort.rows], patients[cohort.rows], len(labels)) == 1
    return np.append(alone, False)[places]


def _patients(cohort: Cohort) -> np.ndarray:
    """A number for the patient of each row of the whole table."""
    frame = cohort.dataset.frame
    patients = np.arange(len(frame))
    for name, role in cohort.roles.items():
        if role == "patient":
            codes = coded(frame[name])[0]
            patients = np.where(codes < 0, patients, len(frame) + codes)
    if cohort.sample.groups is not None:
        renamed = np.arange(patients.max() + 1)
        renamed[patients[cohort.rows]] = len(renamed) + cohort.sample.individuals
        patients = renamed[patients]
    return patients


def _holders(codes: np.ndarray, patients: np.ndarray, labels: int) -> np.ndarray:
    """Whether each label has 0 patients, 1, or 2 or more."""
    someone = np.full(labels + 1, -1)
    someone[codes] = patients
    shared = np.bincount(codes[patients != someone[codes]] + 1, minlength=labels + 1)[1:] > 0
    return (someone[:-1] >= 0).astype(int) + shared


def is_number(text: str) -> bool:
    with suppress(ValueError):
        return bool(np.isfinite(float(text)))
    return False
