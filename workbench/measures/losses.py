"""The measures that are a mean error over the held-out rows: of risks, or of a numeric prediction."""

from math import inf

import numpy as np

from workbench.measures.blocks import blocks, mean_over_samples
from workbench.measures.estimate import Estimate
from workbench.measures.held_out import Predictions
from workbench.measures.measure import Measure
from workbench.measures.patients import patients

LEAST_RISK = float(np.finfo(float).eps)
NOT_FINITE = "Some predictions are not finite."
quietly = np.errstate(divide="ignore", invalid="ignore", over="ignore")


@Measure(
    "brier", "Brier score", "The mean squared error of the risks; lower is better.", high=2, higher_is_better=False
)
def brier(of: Predictions) -> Estimate:
    if of.focus is None:
        return mean_over_samples(of, np.einsum("ij,ij->i", of.values, of.values) - 2 * _of_truth(of) + 1)
    return mean_over_samples(of, np.square(1 - _of_truth(of))).within(0, 1)


@Measure(
    "log_loss",
    "Log loss",
    "An error of the risks that punishes confident mistakes most.",
    high=inf,
    higher_is_better=False,
)
def log_loss(of: Predictions) -> Estimate:
    given = _of_truth(of)
    estimate = mean_over_samples(of, -np.log(np.maximum(given, LEAST_RISK)))
    caution = f"Some true classes were given a probability of 0, which counts as {LEAST_RISK:.0e}."
    return estimate.with_caution(caution) if of.weighing.known(given <= 0).any() else estimate


def _influence(of: Predictions) -> np.ndarray:
    squared = np.square(_errors(of))
    return patients(of.held_out).influence(squared / (2 * np.sqrt(squared.mean()) or 1))


@Measure(
    "rmse",
    "RMSE",
    "The root of the mean squared error, in the outcome's units.",
    high=inf,
    higher_is_better=False,
    spelled_out="RMSE, root mean squared error",
    in_units=True,
    influence=_influence,
)
@quietly
def rmse(of: Predictions) -> Estimate:
    return blocks(of).estimate(np.sqrt(_squared(of) / blocks(of).total()), NOT_FINITE)


@Measure(
    "mae",
    "MAE",
    "The mean size of the error, in the outcome's units.",
    high=inf,
    higher_is_better=False,
    spelled_out="MAE, mean absolute error",
    in_units=True,
)
@quietly
def mae(of: Predictions) -> Estimate:
    parts = blocks(of)
    return parts.estimate(parts.total(np.abs(_errors(of))) / parts.total(), NOT_FINITE)


@Measure("r2", "R²", "The share of the outcome's variance that the predictions explain.", low=-inf, chance=0)
@quietly
def r2(of: Predictions) -> Estimate:
    """Against the variance of all the held-out outcomes."""
    parts, y = blocks(of), of.held_out.y
    if y.min() == y.max():
        return Estimate(reason="Every held-out patient has the same outcome.")
    centred = y - y.mean()
    variation = parts.total(np.square(centred)) - np.square(parts.total(centred)) / parts.total()
    return parts.estimate(1 - _squared(of) / variation, NOT_FINITE)


def _of_truth(of: Predictions) -> np.ndarray:
    """The probability that each row's own class, or own side, was given."""
    if of.focus is None:
        return of.values[np.arange(len(of.values)), of.held_out.y].astype(float)
    risk = of.values[:, of.focus].astype(float)
    return np.where(of.case, risk, 1 - risk)


def _errors(of: Predictions) -> np.ndarray:
    return of.called - of.held_out.y


def _squared(of: Predictions) -> np.ndarray:
    return np.maximum(blocks(of).total(np.square(_errors(of))), 0)
