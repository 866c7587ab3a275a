"""The best learner, whether it beats chance, and its score once the luck of being picked is taken off."""

from dataclasses import dataclass

import numpy as np

from workbench.measures.measure import Measure
from workbench.measures.patients import patients
from workbench.outcomes.outcome import lead_over_chance
from workbench.remembered import remembered
from workbench.study.result import Result, Run

RESAMPLES = 400


@dataclass(frozen=True)
class Winner:
    """`corrected` is the score to expect of picking the best."""

    name: str
    measure: Measure
    apparent: float
    corrected: float


def contenders(result: Result) -> list[Run]:
    """The learners with a main score, best first. Those that ignore the predictors count only where no other ran."""
    scored = [run for run in result.runs if result.main_estimate(run).defined]
    real = [run for run in scored if not run.ignores_predictors] or scored
    return sorted(real, key=lambda run: -result.main_measure.sign * result.main_estimate(run).value)


def leader(result: Result) -> str:
    """The learner to show where there is room for only one: the best that was fitted."""
    return min(contenders(result) or result.runs, key=lambda run: run.is_score).name


def p_against_chance(result: Result, run: Run, measure: Measure | None = None) -> float:
    """The p value that a learner beats a guess, times the number of contenders. It is NaN where there is no test."""
    scored = result.scored(run)
    lead, p = lead_over_chance(measure, scored) if measure else result.outcome.against_guess(scored)
    return 1.0 if lead <= 0 else float(np.minimum(p * len(contenders(result)), 1))


@remembered
def winner(result: Result) -> Winner | None:
    """Bootstrap bias correction (Tsamardinos and others, 2018), or None where no learner has a main score.

    Each resample of patients picks its best learner, which is then scored on the patients that it left out.
    """
    runs, measure = contenders(result), result.main_measure
    if not runs:
        return None
    people = patients(result.held_out)
    values = np.array([result.main_estimate(run).value for run in runs])
    if len(runs) == 1 or people.count < 2:
        return Winner(runs[0].name, measure, float(values[0]), float(values[0]))
    count = people.batches
    assert measure.influence
    # Each patient's influence makes a resample's score a sum, which needs no new sort.
    influence = np.column_stack(
        [np.bincount(people.batch, measure.influence(result.scored(run)), count) for run in runs]
    )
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
    return Winner(runs[0].name, measure, float(values[0]), corrected)
