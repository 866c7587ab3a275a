"""The flexible calibration curve: a logistic regression of the outcome on a spline of the log odds of the risk."""

from dataclasses import dataclass

import numpy as np

from workbench.measures.calibration import log_odds, logistic_fit
from workbench.measures.estimate import Z
from workbench.measures.held_out import Predictions
from workbench.measures.patients import FEWEST_SHOWN, patients
from workbench.measures.splines import spline_terms

POINTS = 50
FEWEST_EVENTS = 10
# Harrell's (2015) centiles for the knots, by the least number of patients in the rarer class that bears them.
KNOTS = {500: (0.05, 0.275, 0.5, 0.725, 0.95), 100: (0.05, 0.35, 0.65, 0.95), FEWEST_EVENTS: (0.1, 0.5, 0.9)}


@dataclass(frozen=True, eq=False)
class SmoothCurve:
    """The share with the outcome at each predicted risk, with its pointwise 95% interval."""

    predicted: np.ndarray
    observed: np.ndarray
    low: np.ndarray
    high: np.ndarray


def smooth_calibration(of: Predictions) -> SmoothCurve | None:
    """None where there are too few events or distinct risks, or the risks all but part the classes.

    It spans the 1st to the 99th centile of the risks, and stops short of the highest and lowest few patients.
    """
    from scipy.special import expit, logit

    people, odds = patients(of.held_out), log_odds(of)
    rarer = min(people.among(of.case), people.among(of.control))
    if rarer < FEWEST_EVENTS or of.ignores_predictors or of.weighing.lacking:
        return None
    knots = np.unique(np.quantile(odds, next(shares for least, shares in KNOTS.items() if rarer >= least)))
    if len(knots) < 3 or len(np.unique(odds)) <= len(knots):
        return None
    fitted = _terms(odds, knots)
    if (fit := logistic_fit(fitted, 0, of.case, of.weighing)) is None:
        return None
    weights, inverse, moves = fit
    if not of.weighing.known((weights @ fitted > 0) != of.case).any():
        return None
    edge = max(0.01, FEWEST_SHOWN / people.count)
    ends = expit(np.quantile(odds, [edge, 1 - edge])).round(3).clip(0.001, 0.999)
    grid = np.linspace(ends[0], ends[1], POINTS)
    terms = _terms(logit(grid), knots)
    # The wider of the model's own interval, with each row counted once, and the sandwich over patients.
    by_patient = np.array([people.total(each) for each in moves])
    variances = [(terms * (each @ terms)).sum(axis=0) for each in (inverse * people.repeats, by_patient @ by_patient.T)]
    centre, margin = weights @ terms, Z * np.sqrt(np.max(variances, axis=0).clip(0))
    return SmoothCurve(grid, expit(centre), expit(centre - margin), expit(centre + margin))


def _terms(x: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """A row a term: 1, x, and the cubics that are straight beyond the outer knots."""
    return np.vstack([np.ones(len(x)), x, spline_terms(x, knots).T])
