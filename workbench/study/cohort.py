"""The patients whom a Study includes, ready for fitting."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from workbench.data.coding import OutcomeCoding
from workbench.data.dataset import Dataset
from workbench.data.matching import match
from workbench.data.pixels import Pixels
from workbench.data.sample import Predictors, Sample
from workbench.data.titles import Titles
from workbench.errors import Finding, Question
from workbench.learners.classless import Classless
from workbench.outcomes.outcome import Outcome
from workbench.study.study import Study


@dataclass(frozen=True)
class Exclusion:
    """One box of the flow of rows: why some were left out, and how many."""

    reason: str
    rows: int


@dataclass(frozen=True, eq=False)
class Cohort:
    """A Dataset as a Study sees it.

    `study` has its target, task and positive class filled in. `rows` are the included rows' positions in the frame,
    and `unlabelled` those that met the filters but have no outcome. `labels` is empty for a numeric outcome.
    `roles` has every column of the table: predictor, coding, patient or ignored. `coding` turns another table's
    outcome column into the same classes. `patient_parts` are cut from the end of the patient column's values.
    `identifiers` are the columns that tell patients apart, whatever their role, in the table's order. While there is a
    `question`, nothing may be fitted.
    """

    study: Study
    dataset: Dataset
    sample: Sample
    labels: tuple[str, ...]
    rows: np.ndarray
    unlabelled: np.ndarray
    roles: dict[str, str]
    exclusions: tuple[Exclusion, ...]
    findings: tuple[Finding, ...]
    coding: OutcomeCoding = field(default_factory=OutcomeCoding)
    patient_parts: int = 0
    identifiers: tuple[str, ...] = ()
    question: Question | None = None
    linking: str | None = None  # the column that groups the rows, by patient or by sets such as families

    @cached_property
    def outcome(self) -> Outcome:
        return self.study.outcome(self.labels, Titles.of(self.dataset))

    @cached_property
    def pixels(self) -> Pixels | None:
        """Where its predictors are images."""
        return Pixels.in_table(self.sample.predictors.names, self.dataset.source)

    @property
    def unit(self) -> str:
        return self.study.time_unit(Titles.of(self.dataset))

    @property
    def states(self) -> tuple[np.ndarray, tuple[str, ...]]:
        return self.outcome.states(self.sample.y, self.sample.follow_up)

    def with_predictors(self, predictors: Predictors) -> "Cohort":
        return replace(self, sample=replace(self.sample, predictors=predictors))


def classless_of(cohort: Cohort) -> Classless | None:
    """Under the Weka preset, the rows that lack a class, in their places in the file."""
    rows, dataset, predictors = cohort.unlabelled, cohort.dataset, cohort.sample.predictors
    # An identifier's values would be read afresh from the table, though a model is to have them withheld.
    identifies = set(cohort.identifiers) & set(predictors.names)
    if cohort.study.preset != "weka" or not len(rows) or not cohort.labels or identifies:
        return None
    values = match(dataset, predictors.columns, rows).predictors.values
    weights = np.ones(len(rows)) if dataset.weights is None else dataset.weights[rows]
    return Classless(values, weights, np.arange(len(rows)), np.searchsorted(cohort.rows, rows))
