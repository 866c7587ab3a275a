"""Making the tables that a model keeps for its report."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from workbench.data.sample import Predictors
from workbench.learners.learner import Model
from workbench.measures.patients import patients_of
from workbench.report.methods import preprocessing
from workbench.report.statistics import statistical_methods
from workbench.study.cohort import Cohort
from workbench.study.development import DEPENDENCE, Account
from workbench.study.result import Result, Run
from workbench.study.trained import SCORE_COLUMNS
from workbench.threads import one_blas_thread
from workbench.views.dependence import value_grid
from workbench.views.kit.levels import level_name
from workbench.views.kit.profile import profile

ROWS, MOST_TRIED, MOST_DRAWN, MOST_CLASSES = 200, 24, 12, 5


def account_of(result: Result, run: Run, cohort: Cohort, recorded: Predictors, model: Model) -> Account:
    """`model` was fitted to `cohort`, whose predictors are `recorded` in the file's units."""
    alone = replace(result, runs=(run,), failures=(), kept={}).titled
    statistics = statistical_methods(alone)
    for curves in alone.outcome.assessment():  # which a model's report does not have
        statistics = statistics.replace(f"{curves} ", "")
    return Account(
        patients=patients_of(cohort.sample).count,
        profile=profile(cohort, recorded),
        dependence=dependence(cohort, recorded, model),
        preprocessing=preprocessing(alone),
        statistics=statistics,
        compared=len(result.rivals),
    )


def held_out_scores(result: Result, run: Run) -> pd.DataFrame:
    """A row a measure, with those of calibration among them."""
    estimates = result.estimates(run, calibration=True)
    table = pd.DataFrame([(key, *each.cells()[:3]) for key, each in estimates.items()], columns=SCORE_COLUMNS)
    return table.astype(dict.fromkeys(SCORE_COLUMNS, float) | {"measure": "str"})


def dependence(cohort: Cohort, recorded: Predictors, model: Model) -> pd.DataFrame:
    """Friedman's partial dependence on the predictors that move the prediction most, the strongest first."""
    sample, people, outputs = cohort.sample, patients_of(cohort.sample), _outputs(cohort)
    some = sample.predictors.take(np.random.default_rng(cohort.study.seed).permutation(len(sample))[:ROWS])
    curves = []
    untried = {*cohort.identifiers, *(cohort.pixels.columns if cohort.pixels else ())}
    with one_blas_thread(), np.errstate(all="ignore"):
        for at in _likeliest(some, model.predict(some)[:, outputs], untried):
            column, grid = some.columns[at], value_grid(recorded.values[:, at], some.columns[at], people)
            if len(grid) < 2:
                continue
            values = np.tile(some.values, (len(grid), 1))
            values[:, at] = grid.repeat(len(some))
            predicted = model.predict(Predictors(values, some.columns))[:, outputs]
            means = predicted.reshape(len(grid), len(some), -1).mean(axis=1)
            if (reach := np.ptp(means, axis=0).max()) > 1e-9 * np.abs(means).max():
                curves.append((reach, column, grid, means))
    rows = [
        (
            column.name,
            "category" if column.labels else "date" if column.date else "number",
            value,
            level_name(value, column),
            cohort.labels[output] if cohort.labels else "",
            mean,
        )
        for _, column, grid, means in sorted(curves, key=lambda curve: -curve[0])[:MOST_DRAWN]
        for output, of_output in zip(outputs, means.T, strict=True)
        for value, mean in zip(grid, of_output, strict=True)
    ]
    return pd.DataFrame(rows, columns=DEPENDENCE)


def _outputs(cohort: Cohort) -> list[int]:
    if (leading := cohort.outcome.leading) is not None:
        return [leading]
    counts = np.bincount(cohort.sample.y)
    return sorted(at for at in np.argsort(-counts, kind="stable")[:MOST_CLASSES].tolist() if counts[at])


def _likeliest(some: Predictors, predicted: np.ndarray, untried: Collection[str]) -> list[int]:
    """The predictors worth trying: all of a few, and of many those that go most closely with the predictions."""
    places = [at for at, name in enumerate(some.names) if name not in untried]
    if len(places) <= MOST_TRIED:
        return places
    frame = pd.DataFrame(some.values[:, places])
    closeness = pd.concat([frame.corrwith(pd.Series(each)).abs() for each in predicted.T], axis=1).max(axis=1)
    return [places[at] for at in closeness.nlargest(MOST_TRIED).index]
