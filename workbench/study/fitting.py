"""Fitting learners on one fold. This is the unit of work, on a thread or on another machine."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from workbench.compiling import Stopwatch
from workbench.data.sample import Predictors, Sample
from workbench.errors import WorkbenchError, explain
from workbench.learners.training import Training
from workbench.steps.select import Ranking, Selected
from workbench.steps.step import Step
from workbench.study.design import Fold
from workbench.study.plan import Candidate
from workbench.study.result import Failure
from workbench.study.selections import rankings_in
from workbench.study.separation import separating
from workbench.study.threshold import Rule, choose_threshold


@dataclass(frozen=True, eq=False)
class Work:
    """What every task needs. It has no identifiers and no ignored columns, since it may travel to a cluster."""

    sample: Sample
    scored: Predictors
    positive: int | None
    rule: Rule


@dataclass(frozen=True, eq=False)
class Task:
    fold: Fold
    seed: int
    candidates: tuple[Candidate, ...]


@dataclass(frozen=True, eq=False)
class FoldFit:
    name: str
    values: np.ndarray
    seconds: float
    chosen: Mapping[str, float | str]
    threshold: float | None
    rankings: tuple[Ranking, ...] = ()
    parameters: int | None = None
    separating: tuple[str, ...] | None = None


def fit_task(work: Work, task: Task) -> list[FoldFit | Failure]:
    """Fit each candidate on the fold's training rows, and predict its test rows. One that fails stops no other."""
    sample = work.sample.take(task.fold.training_rows(len(work.sample)))
    held_out = work.scored.take(task.fold.test)
    trainings: dict[tuple[tuple[str, ...], tuple[Step, ...]], tuple[Selected, Training]] = {}
    fits: list[FoldFit | Failure] = []
    for candidate in task.candidates:
        if (key := (candidate.columns, candidate.steps)) not in trainings:
            trainings[key] = candidate.training(sample, task.seed, task.fold.classless)
        picking, training = trainings[key]
        try:
            own = held_out if training.sample is sample else picking.apply(held_out)
            fits.append(_fit(work, candidate, training, own))
        except Exception as error:
            fits.append(Failure(candidate.name, explain(error)))
    return fits


def _fit(work: Work, candidate: Candidate, training: Training, held_out: Predictors) -> FoldFit:
    stopwatch = Stopwatch()
    model = candidate.learner.fit(training)
    values = np.asarray(model.predict(held_out), dtype=float)
    if not np.isfinite(values).all():
        raise WorkbenchError("Its training diverged, so it gave no usable predictions. Try its default options.")
    threshold = None
    if work.positive is not None and work.rule.varies(candidate.learner):
        threshold = choose_threshold(work.rule, candidate.learner, training, work.positive)
    seconds = stopwatch.seconds()
    rankings, parameters = tuple(rankings_in(model)), model.parameters()
    endless = None if parameters is None else separating(model)
    return FoldFit(candidate.name, values, seconds, dict(model.chosen()), threshold, rankings, parameters, endless)
