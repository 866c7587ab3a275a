"""Calibration: whether, of the patients given a risk of 20%, about 20% have the outcome."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from workbench.evaluation.bins import prediction_bins
from workbench.evaluation.blocks import over_samples
from workbench.evaluation.estimate import ESTIMATE_COLUMNS, Estimate, wilson
from workbench.evaluation.measures import MEASURES
from workbench.evaluation.patients import patients
from workbench.evaluation.tables import gives_no_risks, ignores_predictors, learner_rows, outcome_of
from workbench.study.result import Result, Run

NEAREST_CERTAIN = 1e-8
MOST_STEPS, MOST_HALVINGS = 60, 40


def calibration(result: Result, label: str | None = None) -> pd.DataFrame:
    """A row a learner and band of risk: learner, predicted, observed, low, high, rows. Intervals are Wilson's."""
    focus, case = outcome_of(result, label)
    people, rows = patients(result.held_out), []
    for run in result.runs:
        risk = np.ascontiguousarray(run.values[:, focus])
        for inside, _ in prediction_bins(result, run, risk):
            observed = wilson(*people.share(case, inside))
            rows.append((run.name, risk[inside].mean(), *observed.cells()[:3], inside.sum() / people.repeats))
    return learner_rows(result, rows, ["predicted", "observed", "low", "high", "rows"])


def calibration_scores(result: Result, label: str | None = None) -> pd.DataFrame:
    """The measures `intercept` and `slope`, in the form of `scores`.

    Both come from a logistic regression of the outcome on the log odds of the risk (Cox, 1958). For the intercept,
    the slope is held at 1.
    """
    focus, case = outcome_of(result, label)
    rows = (
        (run.name, key, *_estimate(result, run, focus, case, key).cells())
        for run in result.runs
        for key in ("intercept", "slope")
    )
    return learner_rows(result, rows, ["measure", *ESTIMATE_COLUMNS])


def _estimate(result: Result, run: Run, focus: int, case: np.ndarray, key: str) -> Estimate:
    risk = run.values[:, focus].astype(float)
    if gives_no_risks(run):
        return Estimate(reason="The learner gives only 0 and 1, which are not risks.")
    odds = logit(risk.clip(NEAREST_CERTAIN, 1 - NEAREST_CERTAIN))
    ones = np.ones((1, len(odds)))
    if key == "intercept":
        fit = _logistic(ones, odds, case)
    elif ignores_predictors(run) or odds.min() == odds.max():
        return Estimate(reason="The learner gives every patient the same risk.")
    elif odds[case].min() >= odds[~case].max() or odds[case].max() <= odds[~case].min():
        return Estimate(reason="The risks part the classes completely, so the slope is infinite.")
    else:
        fit = _logistic(np.vstack([odds - odds.mean(), ones]), 0, case)
    if fit is None:
        return Estimate(reason="The calibration model did not converge.")
    value, moves = fit
    return over_samples(result, lambda parts: value + parts.total(moves), MEASURES[key])


def _logistic(terms: np.ndarray, offset: np.ndarray | float, case: np.ndarray) -> tuple[float, np.ndarray] | None:
    """The first coefficient by Newton's method, and how far each row moves it."""
    sign, weights = np.where(case, -1.0, 1.0), np.zeros(len(terms))

    def loss(at: np.ndarray) -> float:
        return np.logaddexp(0, sign * (at @ terms + offset)).sum()

    lowest = loss(weights)
    for _ in range(MOST_STEPS):
        fitted = expit(weights @ terms + offset)
        inverse = np.linalg.pinv((terms * (fitted * (1 - fitted))) @ terms.T)
        step = inverse @ (terms @ (case - fitted))
        if np.abs(step).max() < 1e-6:
            return float(weights[0] + step[0]), (inverse[0] @ terms) * (case - fitted)
        for _ in range(MOST_HALVINGS):
            if (tried := loss(weights + step)) <= lowest * (1 + 1e-12):
                break
            step /= 2
        weights, lowest = weights + step, tried
    return None
