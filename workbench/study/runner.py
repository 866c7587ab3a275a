"""Running a Plan: its folds go to threads or a cluster, and what comes back becomes a Result."""

import platform
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial

import numpy as np

from workbench.data.folds import patients_by_stratum
from workbench.data.survival import observed_risk
from workbench.data.titles import Titles
from workbench.errors import Finding, WorkbenchError
from workbench.learners.headway import as_heard
from workbench.learners.learner import Learner
from workbench.learners.score import EnteredScore, as_ranks
from workbench.measures.held_out import FoldFacts, HeldOut
from workbench.measures.patients import FEWEST_SHOWN
from workbench.memory import check_memory, threads_with_room
from workbench.steps.encode import ENCODING_METHOD, GAPS_METHOD, NO_GAPS_METHOD
from workbench.study.cohort import Exclusion
from workbench.study.design import Fold
from workbench.study.fitting import FoldFit, Task, Work, fit_task
from workbench.study.plan import Candidate, Plan
from workbench.study.result import UNNAMED_SITE, Failure, Result, Run
from workbench.study.selections import tallied
from workbench.study.separation import separation_findings, separation_of
from workbench.threads import thread_count
from workbench.version import VERSION

# Each thread holds a few copies of its training rows, so a very large table gets fewer threads than cores.
TABLE_BYTES_IN_FLIGHT = 2**29
NUMERIC_LIBRARIES = {
    "numpy": "numpy",
    "pandas": "pandas",
    "scipy": "scipy",
    "numba": "numba",
    "sklearn": "scikit-learn",
}


@dataclass(frozen=True)
class Progress:
    """`first_repeat` is given once, as soon as that repeat is whole and others are still to come."""

    done: int
    total: int
    first_repeat: Result | None = None
    under_way: float = 0  # how much of the other folds is done, as far as their learners tell


Watcher = Callable[[Progress], None]
Fits = dict[str, list[FoldFit | Failure]]


def run_plan(
    plan: Plan,
    jobs: int | None = None,
    scheduler: str | None = None,
    reuse: Result | None = None,
    watch: Watcher | None = None,
) -> Result:
    """Fit every candidate on every fold. Runs of `reuse` that the same study made are taken as they are."""
    start = time.perf_counter()
    kept = _reusable(plan, reuse)
    to_fit = tuple(candidate for candidate in plan.candidates if candidate.name not in kept)
    for candidate in to_fit:
        candidate.learner.check_at_hand()
    # Learners on one fold share their preprocessing, unless that would leave cores idle.
    batches = [to_fit] if len(plan.folds) >= thread_count(jobs) else [(candidate,) for candidate in to_fit]
    tasks = [Task(fold, plan.seed(fold), batch) for fold in plan.folds for batch in batches if batch]
    first_folds = plan.first_folds
    fits: Fits = {candidate.name: [] for candidate in to_fit}
    for done, answers in enumerate(_execute(plan, tasks, jobs, scheduler, watch), 1):
        for answer in answers:
            fits[answer.name].append(answer)
        if watch:
            early = done == len(first_folds) * len(batches) < len(tasks)
            watch(Progress(done, len(tasks), _result(plan, first_folds, fits, kept, start) if early else None))
    return since(reuse, _result(plan, plan.folds, fits, kept, start))


def _execute(
    plan: Plan, tasks: list[Task], jobs: int | None, scheduler: str | None, watch: Watcher | None
) -> Iterator[list[FoldFit | Failure]]:
    study, sample = plan.study, plan.cohort.sample
    work = Work(sample, plan.scored.sample.predictors, plan.cohort.outcome.focus, study.rule)
    if scheduler:
        from workbench.study.cluster import on_cluster

        return on_cluster(scheduler, work, tasks)
    affordable = max(2, TABLE_BYTES_IN_FLIGHT // max(1, 8 * sample.predictors.held.size))
    threads = min(thread_count(None), affordable)
    if tasks and not study.source.images:  # whose limits are their own
        check_memory(len(sample), len(sample.predictors.columns), f"Fitting learners to {study.source.name}")
        threads = threads_with_room(sample.predictors.held.size, threads)

    def heard(done: int, under_way: float) -> None:
        if watch:
            watch(Progress(done, len(tasks), under_way=under_way))

    return as_heard(partial(fit_task, work), tasks, jobs or threads, heard)


def since(earlier: Result | None, result: Result) -> Result:
    """A result, with a word of warning if it repeats a study that another release ran."""
    release = earlier and earlier.versions.get("workbench")
    if earlier is None or release == VERSION or earlier.study.source.name != result.study.source.name:
        return result
    seen = (
        f"This study was last run with release {release}. The learners have changed since, so the figures can differ."
    )
    finding = Finding("changed-learners", "warning", seen, "The saved study still has its own result.")
    return replace(result, findings=(*result.findings, finding))


def _reusable(plan: Plan, earlier: Result | None) -> dict[str, Run]:
    if earlier is None or earlier.partial or earlier.versions.get("workbench") != VERSION:
        return {}
    if (
        earlier.study.changed(**{key: getattr(plan.study, key) for key in ("learners", "accept", "reference")})
        != plan.study
    ):
        return {}
    if dict(earlier.roles) != plan.cohort.roles:  # a score takes its column, and the rows that lack it, from the rest
        return {}
    repeatable = {each.line for each in plan.candidates if each.learner.abilities.repeatable}
    sound = [run for run in earlier.runs if not separation_of(run.called, earlier.findings)]  # only a fit tells that
    by_line = {run.line: run for run in sound if run.line in repeatable}
    return {
        each.name: replace(by_line[each.line], name=each.name, title=each.title)
        for each in plan.candidates
        if each.line in by_line
    }


def _result(plan: Plan, folds: Sequence[Fold], fits: Fits, kept: dict[str, Run], start: float) -> Result:
    cohort, held_out = plan.cohort, _held_out(plan, folds)
    outcomes = [
        _first_folds(kept[each.name], held_out) if each.name in kept else _run(plan, each, fits[each.name], held_out)
        for each in plan.candidates
    ]
    runs = tuple(each for each in outcomes if isinstance(each, Run))
    failures = tuple(each for each in outcomes if isinstance(each, Failure))
    if not runs:
        reasons = {failure.reason: failure.name for failure in failures}
        raise WorkbenchError("No learner could be fitted. " + " ".join(f"{b}: {a}" for a, b in reasons.items()))
    unused = _unused_rows(plan)
    extra = (Exclusion(plan.design.unused, unused),) if unused else ()
    test = None if plan.scored is cohort else plan.scored
    findings = [*cohort.findings, *(test.findings if test else ())]
    for run in runs:
        fitted = [fit.separating for fit in fits.get(run.name, ()) if isinstance(fit, FoldFit)]
        findings += separation_findings(run.called, fitted)
    return Result(
        study=plan.study,
        labels=cohort.labels,
        roles=cohort.roles,
        file_rows=len(cohort.dataset.frame),
        included_rows=len(cohort.sample) - unused,
        exclusions=cohort.exclusions + extra,
        findings=tuple(dict.fromkeys(findings)),
        scheme=plan.design.scheme,
        methods=(plan.design.describe(), *(step.describe() for step in plan.shared_steps)),
        held_out=held_out,
        runs=runs,
        failures=failures,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        seconds=time.perf_counter() - start,
        versions=versions(each.learner for each in plan.candidates),
        partial=len(folds) < len(plan.folds),
        encoding=_as_needed(plan, ENCODING_METHOD),
        test_file_rows=len(test.dataset.frame) if test else 0,
        test_exclusions=test.exclusions if test else (),
        titles=Titles.of(cohort.dataset),
    )


def _held_out(plan: Plan, folds: Sequence[Fold]) -> HeldOut:
    sample, scored = plan.cohort.sample, plan.scored.sample
    facts = []
    for fold in folds:
        trained = fold.training_rows(len(sample))
        y = sample.y[trained]
        counts = tuple(plan.cohort.outcome.counts(y))
        weighed = sample.weights is not None and counts
        weights = tuple(np.bincount(y, sample.row_weights[trained], len(counts)).tolist()) if weighed else ()
        states: tuple[int, ...] = ()
        if sample.follow_up is not None:
            followed, own = sample.follow_up.take(trained), sample.row_weights[trained]
            risk, (state, names) = observed_risk(followed, own), plan.cohort.outcome.states(y, followed)
            weights = (float(own.sum() * (1 - risk)), float(own.sum() * risk))
            states = tuple(np.bincount(state, minlength=len(names)).tolist())
        # A site of very few patients could be named after one of them.
        few = fold.name and len(patients_by_stratum(scored.take(fold.test))[1]) < FEWEST_SHOWN
        name = UNNAMED_SITE if few else fold.name
        facts.append(FoldFacts(fold.repeat, fold.number, name, len(y), len(fold.test), counts, weights, states))
    rows = np.concatenate([fold.test for fold in folds])
    patient = None if scored.groups is None else np.unique(scored.groups, return_inverse=True)[1][rows]
    weight = None if scored.weights is None else scored.weights[rows]
    follow_up = None if scored.follow_up is None else scored.follow_up.take(rows)
    return HeldOut(tuple(facts), plan.scored.rows[rows] + 1, scored.y[rows], patient, weight, follow_up)


def _run(plan: Plan, candidate: Candidate, answers: list[FoldFit | Failure], held_out: HeldOut) -> Run | Failure:
    fits = [answer for answer in answers if isinstance(answer, FoldFit)]
    if len(fits) < len(answers):
        return replace(next(answer for answer in answers if isinstance(answer, Failure)), title=candidate.title)
    learner, only = candidate.learner, () if candidate.is_score else candidate.only
    own_steps = [step.describe() for step in (*only, *candidate.steps[len(plan.shared_steps) :])]
    sizes = sorted({fold.train_rows for fold in held_out.folds})
    # Folds on both sides of a size at which the recipe switches are each described.
    response = plan.cohort.sample.response
    recipes = dict.fromkeys(learner.account(rows, response, candidate.steps) for rows in (sizes[0], sizes[-1]))
    rankings = (ranking for fit in fits for ranking in fit.rankings)
    values = np.concatenate([fit.values for fit in fits])
    thresholds = None if fits[0].threshold is None else np.array([fit.threshold for fit in fits])
    ranks_only = False
    if isinstance(learner, EnteredScore) and learner.ranks_only and thresholds is not None:
        ranks_only, (values, thresholds) = True, as_ranks(learner, values, thresholds)
    return Run(
        name=candidate.name,
        line=candidate.line,
        family=learner.name,
        baseline=learner.abilities.baseline,
        methods=" ".join([*own_steps, _as_needed(plan, " In the larger training sets: ".join(recipes))]),
        values=values,
        seconds=sum(fit.seconds for fit in fits),
        chosen=tuple(fit.chosen for fit in fits),
        thresholds=thresholds,
        ignores_predictors=learner.abilities.ignores_predictors,
        title=candidate.title,
        encodes=learner.abilities.encodes,
        selections=() if learner.abilities.ignores_predictors else tallied(rankings),
        columns=tuple(name for name in candidate.columns if plan.cohort.roles[name] != "ignored"),
        is_score=candidate.is_score,
        ranks_only=ranks_only,
        parameters=max((fit.parameters for fit in fits if fit.parameters is not None), default=None),
    )


def _as_needed(plan: Plan, method: str) -> str:
    """Without what is done about missing values, where there are none and no step that could make some."""
    if any(each.steps for each in plan.candidates) or np.isnan(plan.cohort.sample.predictors.held).any():
        return method
    return method.replace(GAPS_METHOD, NO_GAPS_METHOD)


def _first_folds(run: Run, held_out: HeldOut) -> Run:
    folds = len(held_out.folds)
    thresholds = None if run.thresholds is None else run.thresholds[:folds]
    return replace(run, values=run.values[: len(held_out.row)], chosen=run.chosen[:folds], thresholds=thresholds)


def _unused_rows(plan: Plan) -> int:
    """Rows that a single split neither trains on nor tests, to keep a patient from being on both sides."""
    if len(plan.folds) > 1 or plan.scored is not plan.cohort:
        return 0
    rows, fold = len(plan.cohort.sample), plan.folds[0]
    return rows - len(fold.training_rows(rows)) - len(fold.test)


def versions(learners: Iterable[Learner]) -> dict[str, str]:
    """The app's process may have loaded PyTorch for another table, so that counts only for a learner of images."""
    used = NUMERIC_LIBRARIES | ({"torch": "PyTorch"} if any(each.abilities.needs_images for each in learners) else {})
    found = {title: getattr(sys.modules.get(name), "__version__", None) for name, title in used.items()}
    loaded = {title: str(version) for title, version in found.items() if version}  # PyTorch's is a class of its own
    return {"workbench": VERSION, "Python": platform.python_version(), **loaded}
