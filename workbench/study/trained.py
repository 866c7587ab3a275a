"""A model that was fitted on all rows, with all that travels with it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from workbench.data.conventions import Conventions
from workbench.data.pixels import predictors_in_words
from workbench.data.ranges import Ranges
from workbench.data.sample import Column
from workbench.data.titles import Titles
from workbench.errors import Finding
from workbench.learners.learner import Model
from workbench.outcomes.outcome import Outcome
from workbench.steps.missing import Blanking
from workbench.study.development import Account, Development, Recalibration
from workbench.study.reference import Reference
from workbench.study.result import Result
from workbench.study.study import Study

FIXED = "which was fixed in advance"
MOVED = "which was chosen after seeing the held-out results"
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
    codes: dict[str, dict[str, str]] = field(default_factory=dict)  # value labels of the outcome and filtered columns
    recalibrations: tuple[Recalibration, ...] = ()
    background: np.ndarray | None = None  # invented patients, against whom reasons are found
    checksums: tuple[int, ...] = ()  # of runs of the rows that it was fitted or recalibrated to

    @property
    def reference(self) -> Reference:
        return Reference(self.columns, self.ranges, self.conventions, self.blanking)

    @property
    def outcome(self) -> Outcome:
        return self.study.outcome(self.labels, self.titles)

    @property
    def predictors_in_words(self) -> str:
        return predictors_in_words([column.name for column in self.columns], self.study.source)

    @property
    def was_moved(self) -> bool:
        return self.threshold_basis == MOVED

    def descends_from(self, development: Development) -> bool:
        """Whether it is the model that a validation describes, or was recalibrated from that one."""
        ours, theirs = ([(each.created, each.intercepts) for each in one.recalibrations] for one in (self, development))
        return (development.created, development.study) == (self.created, self.study) and ours[: len(theirs)] == theirs

    def came_from(self, result: Result) -> bool:
        """Whether a comparison has this model's learner, with its very scores."""
        measure, own = result.main_measure, self.scores.set_index("measure")["value"]
        if result.development or result.study.source.sha256 != self.study.source.sha256 or measure.key not in own:
            return False
        return any(np.isclose(result.main_estimate(run).value, own[measure.key], rtol=1e-9) for run in result.runs)
