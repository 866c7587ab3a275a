"""From a model's scores to what it predicts: calibrated probabilities, or a number in the outcome's units."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.data.responses import Response, log_probabilities, members, response_for, unseen_share
from workbench.fitted import Fitted
from workbench.learners.rows import EncodedRows, Inner, to_calibrate

NEWTON_STEPS = 40
CLOSE_ENOUGH = 1e-3  # in log likelihood
LEAST_SPREAD = 0.01  # keeps rounding in scores that hardly vary from being magnified
LEAST_SLOPE = 0.01  # per SD of the scores: above zero, so that calibrating never reverses or erases a ranking


@dataclass(frozen=True, eq=False)
class Link(Fitted, kind="link"):
    """Takes `slope * scores + intercepts` as log odds among the `present` classes, or as the number itself.

    Classes that had no training rows share the probability `unseen`. `classes` is 0 for a numeric outcome.
    """

    slope: float
    intercepts: np.ndarray
    classes: int
    present: np.ndarray
    unseen: float

    def apply(self, scores: np.ndarray) -> np.ndarray:
        """Scores and predictions both have a row a patient."""
        return response_for(self.classes, self.present).predictions(self.slope * scores + self.intercepts, self.unseen)

    def moved(self, slope: float, intercepts: np.ndarray) -> "Link":
        """With the log probabilities times `slope`, plus an intercept for each class; or the number, plus one."""
        added = intercepts[self.present] if self.classes else intercepts
        added = np.diff(added) if len(added) == 2 else added
        return replace(self, slope=slope * self.slope, intercepts=slope * self.intercepts + added)


def plain_link(response: Response, rows: int) -> Link:
    """For scores that already are log odds, or the standardised number."""
    unseen = unseen_share(rows) if len(response.present) < response.classes else 0.0
    return Link(response.scale, np.full(response.outputs, response.centre), response.classes, response.present, unseen)


def fitted_link(response: Response, rows: int, scores: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> Link:
    """The link that calibrates held-out scores (outputs × rows). Those of a number are left as they are."""
    if response.numeric:
        return plain_link(response, rows)
    _, slope, intercepts = platt(scores, targets, weights)
    return replace(plain_link(response, rows), slope=slope, intercepts=intercepts)


def calibrated_link(rows: EncodedRows, splits: list[Inner], scores: np.ndarray) -> Link:
    """The same for scores in the order of the inner splits."""
    return fitted_link(rows.response, len(rows), *to_calibrate(splits, scores))


def calibration_text(response: Response, scores: str) -> list[str]:
    """The methods' sentence on `calibrated_link`, where there is one."""
    how = "Platt scaling" if response.classes == 2 else "a softmax with one slope and an intercept a class"
    return [] if response.numeric else [f"Probabilities were calibrated by {how}, fitted to {scores}."]


def platt(scores: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> tuple[float, float, np.ndarray]:
    """The log loss, slope and intercepts of Platt's (1999) scaling, with his softened targets, by Newton's method.

    Many classes share one slope, and have an intercept each.
    """
    outputs = len(scores)
    wanted = _softened(members(targets), weights) * weights
    centre = scores.mean(axis=1)
    standard = scores - centre[:, None]
    spread = np.sqrt(np.mean(standard**2) + LEAST_SPREAD**2)
    standard /= spread

    def evaluate(point: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_probabilities(point[0] * standard + point[1:, None])
        return -np.vdot(logs, wanted), logs

    prior = np.log(wanted.sum(axis=1))
    point = np.append(min(max(spread, LEAST_SLOPE), 1.0), (prior - prior[0])[-outputs:])
    loss, logs = evaluate(point)
    for _ in range(NEWTON_STEPS):
        step, gain = _newton_step(np.exp(logs[-outputs:]), standard, wanted[-outputs:], weights, point[0])
        if gain < CLOSE_ENOUGH:
            break
        while (tried := evaluate(point - step))[0] > loss + CLOSE_ENOUGH:
            step /= 2
        point, (loss, logs) = point - step, tried
    slope = float(point[0] / spread)
    return float(loss), slope, point[1:] - slope * centre


def _newton_step(
    risks: np.ndarray, scores: np.ndarray, wanted: np.ndarray, weights: np.ndarray, slope: float
) -> tuple[np.ndarray, float]:
    """The step in the slope and intercepts that keeps the slope positive, and twice the gain that it promises."""
    weighted = risks * weights
    errors = weighted - wanted
    by_slope, by_intercepts = np.vdot(errors, scores), errors.sum(axis=1)
    moments = weighted * (scores - (risks * scores).sum(axis=0))
    crossed = moments.sum(axis=1)
    curvature = np.diag(weighted.sum(axis=1) + 1e-6) - weighted @ risks.T
    alone, coupled = np.linalg.solve(curvature, np.array([by_intercepts, crossed]).T).T
    free = (by_slope - crossed @ alone) / (np.vdot(moments, scores) - crossed @ coupled + 1e-6)
    slope_step = min(free, slope - LEAST_SLOPE)
    intercept_steps = alone - coupled * slope_step
    return np.append(slope_step, intercept_steps), slope_step * by_slope + intercept_steps @ by_intercepts


def _softened(of_class: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The classes lend each other about two rows' worth in all, so that separable scores do not give certainty."""
    lent = 2 / len(of_class) / (of_class.sum(axis=1) + 2)
    shares = of_class @ weights + 1
    others = (1 - np.eye(len(shares))) * shares[:, None]
    return (np.diag(1 - lent) + others / others.sum(axis=0) * lent) @ of_class
