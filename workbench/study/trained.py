"""A model that was fitted on all rows, with all that travels with it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from workbench.data.conventions import Conventions
from workbench.data.ranges import Ranges
from workbench.data.sample import Column
from workbench.data.titles import Titles
from workbench.errors import Finding
from workbench.learners.learner import Model
from workbench.outcomes.outcome import Outcome, outcome_of
from workbench.steps.missing import Blanking
from workbench.study.development import Account, Recalibration
from workbench.study.reference import Reference
from workbench.study.study import Study

SCORE_COLUMNS = ["measure", "value", "low", "high"]


@dataclass(frozen=True, eq=False)
class Trained:
    """A model fitted on all rows, with what is needed to use it and to judge it. Its Study has the one learner.

    `labels` is empty for a numeric outcome, and `threshold` is None unless there are two classes.
    `scores` come from the Study's design, so they describe the recipe and not this very fit.
    """

    name: str
    study: Study
    model: Model
    columns: tuple[Column, ...]
    ranges: Ranges
    labels: tuple[str, ...]
    identifiers: tuple[str, ...]
    threshold: float | None
    threshold_basis: str
    rows: int
    scores: pd.DataFrame
    findings: tuple[Finding, ...]
    methods: tuple[str, ...]
    created: str
    versions: Mapping[str, str]
    conventions: Conventions = field(default_factory=Conventions)
    blanking: Blanking = field(default_factory=Blanking)
    titles: Titles = field(default_factory=Titles)
    account: Account | None = None  # models of format 1 have none
    recalibrations: tuple[Recalibration, ...] = ()
    background: np.ndarray | None = None  # invented patients, against whom reasons are found

    @property
    def reference(self) -> Reference:
        return Reference(self.columns, self.ranges, self.conventions, self.blanking)

    @property
    def outcome(self) -> Outcome:
        return outcome_of(self.study.target or "", self.labels, self.study.positive)
