"""Moving a fitted model's predictions to a new cohort's level, and to its spread if the slope is fitted too."""

from dataclasses import replace

import numpy as np

from workbench.errors import WorkbenchError
from workbench.learners.learner import Model, Preprocessed
from workbench.learners.linear import LinearModel, RegressionModel
from workbench.learners.recalibrated import Recalibrated
from workbench.learners.search import Searched
from workbench.measures.calibration import NEAREST_CERTAIN
from workbench.weka.logistic import LogisticModel, Odds

STEEPEST = 20


def recalibrated(model: Model, slope: float, intercepts: np.ndarray) -> Model:
    """A regression takes the change into its own equation, whose intervals no longer hold. Others are wrapped."""
    if isinstance(model, Preprocessed | Searched) and _regression(model):
        return replace(model, model=recalibrated(model.model, slope, intercepts))
    if isinstance(model, LogisticModel):
        against_last = intercepts[:-1] - intercepts[-1]
        return replace(model, odds=Odds(slope * model.odds.weights, slope * model.odds.intercepts + against_last))
    if not isinstance(model, LinearModel):
        return Recalibrated(model, slope, intercepts)
    model = replace(model, link=model.link.moved(slope, intercepts))
    return replace(model, inference=None) if isinstance(model, RegressionModel) else model


def for_number(predicted: np.ndarray, y: np.ndarray, with_slope: bool) -> tuple[float, np.ndarray]:
    """The slope and the intercept, by least squares."""
    centred = predicted - predicted.mean()
    slope = _checked(float(centred @ y / (centred @ centred)) if np.ptp(predicted) else 0) if with_slope else 1.0
    return slope, np.array([y.mean() - slope * predicted.mean()])


def for_classes(
    model: Model,
    values: np.ndarray,
    y: np.ndarray,
    moved: np.ndarray,
    with_slope: bool,
    weights: np.ndarray | None = None,
) -> tuple[float, np.ndarray]:
    """One slope for all classes, and an intercept for each of those that are `moved`, by maximum likelihood.

    With two classes it is a logistic regression of the outcome on the log odds (Cox, 1958).
    `weights` allow for censoring.
    """
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    core, classes = _regression(model), values.shape[1]
    known = core.link.present if isinstance(core, LinearModel) else np.arange(classes)  # the others keep their share
    rows, moved = np.isin(y, known), np.intersect1d(moved, known)
    logs = np.log(values[rows][:, known].clip(NEAREST_CERTAIN if core is None else np.finfo(float).tiny))
    members, own = y[rows, None] == known, np.ones(rows.sum()) if weights is None else weights[rows]
    shares = own / own.sum()

    def unpacked(point: np.ndarray) -> tuple[float, np.ndarray]:
        intercepts = np.zeros(classes)
        intercepts[moved] = point[1:]
        return float(point[0]) if with_slope else 1.0, intercepts

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        slope, intercepts = unpacked(point)
        fitted = log_softmax(slope * logs + intercepts[known], axis=1)
        errors = (np.exp(fitted) - members) * shares[:, None]
        by_intercepts = errors.sum(axis=0)[np.isin(known, moved)]
        return -fitted[members] @ shares, np.append(np.vdot(errors, logs) if with_slope else 0, by_intercepts)

    if with_slope and not np.ptp(logs, axis=0).any():
        _checked(0)
    found = minimize(loss, np.append(1.0, np.zeros(len(moved))), jac=True, method="BFGS", options={"gtol": 1e-10})
    slope, intercepts = unpacked(found.x)
    if with_slope and found.fun < 1e-4:
        _checked(np.inf)
    if np.abs(found.jac).max() > 1e-5:
        raise WorkbenchError("The recalibration did not converge. Check that this cohort suits the model.")
    return _checked(slope), intercepts


def _regression(model: Model) -> Model | None:
    while isinstance(model, Preprocessed | Searched):
        model = model.model
    return model if isinstance(model, LinearModel | LogisticModel) else None


def _checked(slope: float) -> float:
    if not 0 < slope < STEEPEST:
        why = "do not rise with the outcome" if slope <= 0 else "all but settle the outcome, or hardly vary"
        raise WorkbenchError(
            f"In this cohort the model's predictions {why}, so no slope can be fitted. Recalibrate the intercept "
            "alone (--no-slope), or develop a new model."
        )
    return slope
