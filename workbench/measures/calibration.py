"""Calibration: observed over expected, and a logistic regression of the outcome on the log odds (Cox, 1958)."""

from functools import partial
from math import inf

import numpy as np

from workbench.measures.blocks import Blocks, mean_over_samples, over_samples
from workbench.measures.estimate import Estimate
from workbench.measures.held_out import Predictions
from workbench.measures.measure import Measure
from workbench.measures.weighing import Weighing

NEAREST_CERTAIN = 1e-8
MOST_STEPS, MOST_HALVINGS = 60, 40
ONE_BY_ONE = 10_000
NO_RISKS = Estimate(reason="The learner gives only 0 and 1, which are not risks.")
NO_EVENTS = Estimate(reason="No event was observed, or none was expected.")

unbounded = partial(Measure, low=-inf, high=inf, higher_is_better=None)


@Measure(
    "oe_ratio",
    "O/E ratio",
    "The events observed over those that the risks lead one to expect. Ideally 1; under 1, the risks are too high.",
    high=inf,
    higher_is_better=None,
    spelled_out="O/E, observed over expected events",
    of_class=True,
)
def oe_ratio(of: Predictions) -> Estimate:
    """Its interval is found on the log scale."""
    if of.gives_no_risks:
        return NO_RISKS
    if not of.case.any():
        return NO_EVENTS
    observed, risk = of.weighing.completed(of.case), of.values[:, of.focus].astype(float)

    def log_ratio(parts: Blocks) -> np.ndarray:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.log(parts.total(observed) / parts.total(risk))

    found = over_samples(of, log_ratio, NO_EVENTS.reason)
    value, low, high = np.exp(found.cells()[:3]).tolist()
    return Estimate(value, low, high, found.reason)


@unbounded("intercept", "Calibration intercept", "Ideally 0; under 0, the risks are too high.")
def intercept(of: Predictions) -> Estimate:
    """With the slope held at 1."""
    return NO_RISKS if of.gives_no_risks else _coefficient(of, np.ones((1, len(of.values))), log_odds(of))


@unbounded("slope", "Calibration slope", "Ideally 1; under 1, the risks are too extreme.")
def slope(of: Predictions) -> Estimate:
    odds, case, control = log_odds(of), of.case, of.control
    if of.gives_no_risks:
        return NO_RISKS
    if of.ignores_predictors or odds.min() == odds.max():
        return Estimate(reason="The learner gives every patient the same risk.")
    if not (case.any() and control.any()):
        return Estimate(reason="The patients are all in one class.")
    if odds[case].min() >= odds[control].max() or odds[case].max() <= odds[control].min():
        return Estimate(reason="The risks part the classes completely, so the slope is infinite.")
    return _coefficient(of, np.vstack([odds - odds.mean(), np.ones(len(odds))]), 0)


@unbounded("line_slope", "Slope of observed on predicted", "Ideally 1; under 1, the predictions are too extreme.")
def line_slope(of: Predictions) -> Estimate:
    """The least-squares slope of a numeric outcome on its prediction."""
    x, y = (each - each.mean() for each in (of.values[:, 0].astype(float), of.held_out.y))

    def slopes(parts: Blocks) -> np.ndarray:
        rows, across = parts.total(), parts.total(x)
        with np.errstate(divide="ignore", invalid="ignore"):
            return (parts.total(x * y) - across * parts.total(y) / rows) / (parts.total(x * x) - across**2 / rows)

    return over_samples(of, slopes, "The learner predicts the same for every patient.")


@unbounded("mean_error", "Observed less predicted", "Ideally 0; under 0, they are too high.", in_units=True)
def mean_error(of: Predictions) -> Estimate:
    return mean_over_samples(of, of.held_out.y - of.values[:, 0])


def log_odds(of: Predictions) -> np.ndarray:
    risk = of.values[:, of.focus].astype(float).clip(NEAREST_CERTAIN, 1 - NEAREST_CERTAIN)
    return np.log(risk) - np.log1p(-risk)


def _risks(odds: np.ndarray) -> np.ndarray:
    """From log odds. For a few, scipy's function of one number gives the same bits and spares a slow import."""
    if len(odds) <= ONE_BY_ONE:
        from scipy.special.cython_special import expit as one

        return np.fromiter(map(one["double"], odds.tolist()), float, len(odds))
    from scipy.special import expit

    return np.asarray(expit(odds))


def _coefficient(of: Predictions, terms: np.ndarray, offset: np.ndarray | float) -> Estimate:
    if (fit := logistic_fit(terms, offset, of.case, of.weighing)) is None:
        return Estimate(reason="The calibration model did not converge.")
    coefficients, _, moves = fit
    return over_samples(of, lambda parts: float(coefficients[0]) + parts.total(moves[0]))


def logistic_fit(
    terms: np.ndarray, offset: np.ndarray | float, case: np.ndarray, weighing: Weighing
) -> tuple[np.ndarray, ...] | None:
    """The coefficients by Newton's method, their covariance, and how far each row moves each of them."""
    sign, weights = np.where(case, -1.0, 1.0), np.zeros(len(terms))
    weighted = weighing.weighted(terms)

    def loss(at: np.ndarray) -> float:
        against = sign * (at @ terms + offset)
        # log(1 + exp(x)), several times as fast as numpy's logaddexp.
        return weighing.weighted(np.maximum(against, 0) + np.log1p(np.exp(-np.abs(against)))).sum()

    lowest = loss(weights)
    for _ in range(MOST_STEPS):
        fitted = _risks(weights @ terms + offset)
        inverse = np.linalg.pinv((weighted * (fitted * (1 - fitted))) @ terms.T)
        step = inverse @ (weighted @ (case - fitted))
        if np.abs(step).max() < 1e-6:
            moves = [weighing.completed(each) for each in (inverse @ terms) * (case - fitted)]
            return weights + step, inverse, np.array(moves)
        for _ in range(MOST_HALVINGS):
            if (tried := loss(weights + step)) <= lowest * (1 + 1e-12):
                break
            step /= 2
        weights, lowest = weights + step, tried
    return None
