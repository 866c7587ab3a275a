"""The best learner, whether it beats chance, and its score once the luck of being picked is taken off."""

from dataclasses import dataclass
from math import nan

import numpy as np

from workbench.evaluation.auc import discrimination
from workbench.evaluation.differences import mcnemar
from workbench.evaluation.measures import MEASURES, Measure, main_measure
from workbench.evaluation.patients import patients
from workbench.evaluation.remembered import remembered
from workbench.evaluation.scores import estimates, predicted
from workbench.evaluation.tables import ignores_predictors
from workbench.study.result import Result, Run

RESAMPLES = 400


@dataclass(frozen=True)
class Winner:
    """`corrected` is the score to expect of picking the best, and `wins` its share of the resamples."""

    name: str
    measure: Measure
    apparent: float
    corrected: float
    wins: float
    among: int


def contenders(result: Result) -> list[Run]:
    """The learners with a main score, best first. Those that ignore the predictors count only where no other ran."""
    measure = main_measure(result)
    scored = [run for run in result.runs if estimates(result, run)[measure.key].defined]
    real = [run for run in scored if not ignores_predictors(run)] or scored
    sign = -1 if measure.higher_is_better else 1
    return sorted(real, key=lambda run: sign * estimates(result, run)[measure.key].value)


def p_against_chance(result: Result, run: Run) -> float:
    """The p value that a learner beats a guess, times the number of contenders. It is NaN where there is no test.

    The guess has an AUC of 0.5 or an R² of 0. In leave-one-out it names the commonest class every time.
    """
    if main_measure(result).key == "accuracy":
        y = result.held_out.y
        gain, p = mcnemar(patients(result.held_out), predicted(result, run) == y, y == np.bincount(y).argmax())
        lead = gain.value
    else:
        measure = MEASURES["auc" if result.labels else "r2"]
        estimate = estimates(result, run)[measure.key]
        lead = estimate.value - (measure.chance or 0)
        p = estimate.spread.p(lead) if estimate.spread else nan
    return 1.0 if lead <= 0 else float(np.minimum(p * len(contenders(result)), 1))


@remembered
def winner(result: Result) -> Winner | None:
    """Bootstrap bias correction (Tsamardinos and others, 2018), or None where no learner has a main score.

    Each resample of patients picks its best learner, which is then scored on the patients that it left out.
    """
    runs, measure = contenders(result), main_measure(result)
    if not runs:
        return None
    people = patients(result.held_out)
    values = np.array([estimates(result, run)[measure.key].value for run in runs])
    if len(runs) == 1 or people.count < 2:
        return Winner(runs[0].name, measure, float(values[0]), float(values[0]), 1.0, len(runs))
    count = people.batches
    influence = np.column_stack([np.bincount(people.batch, _influence(result, run), count) for run in runs])
    draws = np.random.default_rng(result.study.seed).integers(count, size=(RESAMPLES, count))
    draws += np.arange(RESAMPLES)[:, None] * count
    drawn = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape).astype(float)
    left_out = (drawn == 0).astype(float)
    inside = values + drawn @ influence
    outside = values + left_out @ influence * (count / np.maximum(left_out.sum(axis=1, keepdims=True), 1))
    picked = inside.argmax(axis=1) if measure.higher_is_better else inside.argmin(axis=1)
    # Measuring the shortfall against the winner on the same patients takes out most of the resampling's own noise.
    shortfall = np.mean(outside[np.arange(RESAMPLES), picked] - outside[:, 0])
    shortfall = min(shortfall, 0) if measure.higher_is_better else max(shortfall, 0)
    corrected = float(np.clip(values[0] + shortfall, measure.low, measure.high))
    return Winner(runs[0].name, measure, float(values[0]), corrected, float(np.mean(picked == 0)), len(runs))


def _influence(result: Result, run: Run) -> np.ndarray:
    """How far each patient moves the main score, so that a resample's score is a sum and needs no new sort."""
    key, y = main_measure(result).key, result.held_out.y
    if key == "auc":
        influence = discrimination(result, run, result.positive).influence
        assert influence is not None
        return influence
    if key == "accuracy":
        moves = (predicted(result, run) == y).astype(float)
    else:
        moves = np.square(run.values[:, 0] - y) / (2 * estimates(result, run)[key].value or 1)
    return patients(result.held_out).total(moves - moves.mean()) / len(y)
