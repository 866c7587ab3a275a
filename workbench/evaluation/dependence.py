"""How the prediction moves with one predictor: Friedman's partial dependence."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from workbench.data.sample import Column, Predictors
from workbench.errors import WorkbenchError, unknown
from workbench.evaluation.levels import FEW_VALUES, MOST_LEVELS, round_quantiles, value_text
from workbench.evaluation.patients import FEWEST_SHOWN, Patients, patients_of
from workbench.evaluation.refits import Progress, chosen_learners, first_folds, fold_model, with_progress
from workbench.evaluation.tables import class_name, class_of, learner_rows
from workbench.study.design import Fold
from workbench.study.plan import Plan
from workbench.study.result import Result

MOST_MODELS, MOST_ROWS, POINTS = 5, 1000, 19


def dependence(
    result: Result,
    plan: Plan,
    predictor: str,
    learners: Sequence[str] | None = None,
    label: str | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """The mean prediction when every patient is given one value of a predictor, from its 5th to its 95th percentile.

    Columns: learner, predictor, kind (number, date or category), at, level (`at` as text), outcome, prediction, and
    low and high, which are the range over the folds' models.
    """
    names, sample = chosen_learners(result, plan, learners), plan.cohort.sample
    if predictor not in sample.predictors.names:
        raise unknown("predictor called", predictor, sample.predictors.names)
    index, focus = sample.predictors.names.index(predictor), class_of(result, label) if result.labels else 0
    column = sample.predictors.columns[index]
    grid = _grid(sample.predictors.values[:, index], column, patients_of(sample))
    if len(grid) < 2:
        raise WorkbenchError(f"'{predictor}' lacks two values that enough patients have, so there is nothing to draw.")
    rows = np.random.default_rng(result.study.seed).permutation(len(sample))[:MOST_ROWS]
    folds = first_folds(plan)[:MOST_MODELS]

    def curve(task: tuple[str, Fold]) -> list[float]:
        model, means = fold_model(plan, *task), []
        for value in grid:
            values = sample.predictors.values[rows]
            values[:, index] = value
            means.append(model.predict(Predictors(values, sample.predictors.columns))[:, focus].mean())
        return means

    curves = np.reshape(with_progress(curve, list(product(names, folds)), jobs, progress), (len(names), len(folds), -1))
    kind = "category" if column.labels is not None else "date" if column.date else "number"
    levels = [column.labels[int(value)] if column.labels else value_text(value, column, 12) for value in grid]
    outcome = f"Predicted {result.study.target}"
    if result.labels:
        outcome = f"Risk of {class_name(result, result.labels[focus])}"
    found = (
        (name, predictor, kind, value, level, outcome, means.mean(), means.min(), means.max())
        for name, of_learner in zip(names, curves, strict=True)
        for value, level, means in zip(grid, levels, of_learner.T, strict=True)
    )
    table = learner_rows(result, found, ["predictor", "kind", "at", "level", "outcome", "prediction", "low", "high"])
    models = f", and over the models of {len(folds)} folds, whose range is shown" if len(folds) > 1 else ""
    table.attrs["note"] = (
        f"The mean over {len(rows):,} rows, each given the value in turn{models}. It describes the model, and not "
        "what changing the predictor would do to a patient."
    )
    return table


def _grid(values: np.ndarray, column: Column, people: Patients) -> np.ndarray:
    distinct, codes = np.unique(values, return_inverse=True)
    known = ~np.isnan(distinct)
    if column.labels is None and known.sum() > FEW_VALUES:
        # One row a patient, so that the ends of the grid are never one patient's many visits.
        return round_quantiles(values[np.unique(people.of_row, return_index=True)[1]], np.linspace(0.05, 0.95, POINTS))
    sizes = people.in_each(codes, len(distinct)) * known
    commonest = np.argsort(-sizes, kind="stable")[:MOST_LEVELS]
    return distinct[np.sort(commonest[sizes[commonest] >= FEWEST_SHOWN])]
