"""Fitting a Plan's learners again, for the views that need models and not just their predictions."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from workbench.errors import WorkbenchError, unknown
from workbench.learners.learner import Model
from workbench.remembered import remembered
from workbench.study.design import Fold
from workbench.study.plan import Plan
from workbench.study.restricting import restricted
from workbench.study.result import Result
from workbench.threads import as_ready

Item = TypeVar("Item")
Answer = TypeVar("Answer")
Counted = Callable[[int, int], None]  # given how many are done, and of how many
MODELS_KEPT = 10
LARGE_TABLE_ROWS, LARGE_TABLE_FOLDS = 20_000, 5


def require_same_study(result: Result, plan: Plan) -> None:
    """A view joins the Result's rows to the Plan's table, so the two must have the same table and folds."""
    ours, theirs = (
        (study.source.digests, study.test and study.test.digests, study.target, study.design, study.seed)
        for study in (result.study, plan.study)
    )
    rows = np.concatenate([plan.scored.rows[fold.test] + 1 for fold in plan.folds[: len(result.held_out.folds)]])
    if ours != theirs or not np.array_equal(rows, result.held_out.row):
        raise WorkbenchError(
            f"This result was not made from {plan.study.source.name} with these settings. Run the comparison again."
        )


def chosen_learners(result: Result, plan: Plan, names: Sequence[str] | None) -> list[str]:
    """The named learners or else all that finished and use the predictors."""
    runs = [result.run(name) for name in names or ()] or [
        run for run in result.runs if not (run.ignores_predictors or run.is_score)
    ]
    planned = [candidate.name for candidate in plan.candidates]
    for run in runs:
        if run.is_score:
            raise WorkbenchError(f"{run.called} is not fitted to predictors, so this view has nothing to show of it.")
        if run.name not in planned:
            raise unknown("learner in this study called", run.name, planned)
    if not runs:
        raise WorkbenchError("This needs a learner that uses the predictors.")
    return [run.name for run in runs]


def refitted_part(result: Result, plan: Plan) -> tuple[Result, list[Fold]]:
    """The folds that a view refits, and the Result for them: the first repeat, or five folds of a large table."""
    whole = result if result.held_out.repeats == 1 else restricted(result, result.held_out.repeat == 1)
    folds = plan.first_folds
    # Sites differ from each other, so none can stand for the rest.
    if len(whole.held_out.y) <= LARGE_TABLE_ROWS or len(folds) <= LARGE_TABLE_FOLDS or folds[0].name:
        return whole, folds
    return restricted(whole, whole.held_out.fold <= LARGE_TABLE_FOLDS), folds[:LARGE_TABLE_FOLDS]


def fold_model(plan: Plan, name: str, fold: Fold) -> Model:
    """The model that made a fold's predictions. The first few are kept, so that a second view needs no refit."""
    return (_kept_model if fold.number <= MODELS_KEPT else _model)(plan, name, fold)


def _model(plan: Plan, name: str, fold: Fold) -> Model:
    candidate = next(each for each in plan.candidates if each.name == name)
    return candidate.fit(plan.training(fold), plan.seed(fold), fold.classless)


_kept_model = remembered(_model)


def with_progress(
    function: Callable[[Item], Answer], items: Sequence[Item], jobs: int | None, progress: Counted | None
) -> list[Answer]:
    answers = []
    for answer in as_ready(function, items, jobs):
        answers.append(answer)
        if progress:
            progress(len(answers), len(items))
    return answers
