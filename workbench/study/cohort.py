"""The patients whom a Study includes, ready for fitting."""

from dataclasses import dataclass, field

import numpy as np

from workbench.data.dataset import Dataset
from workbench.data.outcome import Outcome
from workbench.data.sample import Sample
from workbench.errors import Finding, Question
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
    `roles` has every column of the table: predictor, outcome, patient or ignored. `outcome` turns another table's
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
    outcome: Outcome = field(default_factory=Outcome)
    patient_parts: int = 0
    identifiers: tuple[str, ...] = ()
    question: Question | None = None
