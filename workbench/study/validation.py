"""A saved model scored on a new cohort, as an ordinary Plan and Result: one test set, and nothing fitted."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import ClassVar

import numpy as np

from workbench.data.sample import Sample
from workbench.data.titles import Titles
from workbench.errors import Finding, WorkbenchError, counted
from workbench.learners.classless import Classless
from workbench.learners.learner import Model
from workbench.measures.held_out import FoldFacts, HeldOut, Scheme
from workbench.study.cohort import Cohort
from workbench.study.design import Design, Fold
from workbench.study.development import Development
from workbench.study.plan import Candidate, Plan
from workbench.study.refitting import candidate_of
from workbench.study.result import Result, Run
from workbench.study.runner import versions
from workbench.study.study import VALIDATION


class Validation(Design):
    name: ClassVar[str] = VALIDATION
    title: ClassVar[str] = "Validation of a saved model"
    scheme: ClassVar[Scheme] = "test-set"

    def split(self, cohort: Cohort) -> list[Fold]:
        rows = np.arange(len(cohort.sample))
        return [Fold(1, 1, rows, rows)]

    def describe(self) -> str:
        return "The saved model was applied to every participant of the validation cohort, and nothing was refitted."


@dataclass(frozen=True)
class Saved(Candidate):
    """Whatever it is given to fit, it answers with the saved model. A validation that was reopened has none."""

    model: Model | None = field(default=None, compare=False)

    def fit(self, sample: Sample, seed: int, classless: Classless | None = None) -> Model:
        if self.model is None:
            raise WorkbenchError("This needs the model, which a saved validation does not hold. Validate it again.")
        return self.model


def validation_plan(development: Development, cohort: Cohort, model: Model | None = None) -> Plan:
    line, design = development.study.learners[0], Validation()
    saved = Saved(development.name, line, (), candidate_of(line, ()).learner, development.title, model=model)
    return Plan(cohort.study, cohort, cohort, design, tuple(design.split(cohort)), (saved,))


def validation_result(
    development: Development, plan: Plan, values: np.ndarray, findings: Sequence[Finding], titles: Titles, start: float
) -> Result:
    """`values` are the model's for the plan's cohort. A finding's remedy is for a comparison, so none is kept."""
    cohort, saved = plan.cohort, plan.candidates[0]
    if failed := np.flatnonzero(~np.isfinite(values).all(axis=1)).tolist():
        raise WorkbenchError(
            f"{plan.study.source.name} has {counted(len(failed), 'row')} with values too extreme to score; the first "
            f"is row {cohort.rows[failed[0]] + 1:,}. Correct them, or leave them out with a filter."
        )
    sample, seconds = cohort.sample, time.perf_counter() - start
    facts = FoldFacts(1, 1, "", development.rows, len(sample), (0,) * len(cohort.labels))
    patient = None if sample.groups is None else np.unique(sample.groups, return_inverse=True)[1]
    ignores = saved.learner.abilities.ignores_predictors
    run = Run(
        saved.name, saved.line, saved.learner.name, False, "", values, seconds, ({},), None, ignores, False, saved.title
    )
    return Result(
        study=plan.study,
        labels=cohort.labels,
        roles=cohort.roles,
        file_rows=len(cohort.dataset.frame),
        included_rows=len(sample),
        exclusions=cohort.exclusions,
        findings=tuple(each.offering() for each in findings),
        scheme=plan.design.scheme,
        methods=(plan.design.describe(),),
        held_out=HeldOut((facts,), cohort.rows + 1, sample.y, patient, sample.weights, sample.follow_up),
        runs=(run,),
        failures=(),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        seconds=seconds,
        versions=versions([saved.learner]),
        titles=titles,
        development=development,
    )
