"""From a model's scores to what it predicts: calibrated probabilities, or a number in the outcome's units."""

from dataclasses import dataclass

import numpy as np

from workbench.fitted import Fitted
from workbench.learners.rows import Outcome

NEWTON_STEPS = 40
CLOSE_ENOUGH = 1e-3  # in log likelihood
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
        linked = self.slope * scores + self.intercepts
        if not self.classes:
            return linked
        absent = self.classes - len(self.present)
        probabilities = np.full((len(scores), self.classes), self.unseen / max(absent, 1))
        probabilities[:, self.present] = np.exp(log_probabilities(linked.T)).T * (1 - self.unseen)
        return probabilities


def plain_link(outcome: Outcome, rows: int) -> Link:
    """For scores that already are log odds, or the standardised number."""
    unseen = 0.5 / (rows + 1) if len(outcome.present) < outcome.classes else 0.0
    return Link(outcome.scale, np.full(outcome.outputs, outcome.centre), outcome.classes, outcome.present, unseen)


def best_link(
    outcome: Outcome, rows: int, scores: np.ndarray, targets: np.ndarray, weights: np.ndarray
) -> tuple[int, Link]:
    """The candidate whose held-out scores predict best, and its link. `scores` is candidates × outputs × rows."""
    plain = plain_link(outcome, rows)
    if not outcome.classes:
        return int(np.argmin((scores - targets)[:, 0] ** 2 @ weights)), plain
    losses, slopes, intercepts = platt(scores, targets, weights)
    best = int(np.argmin(losses))
    return best, Link(float(slopes[best]), intercepts[best], plain.classes, plain.present, plain.unseen)


def platt(scores: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each candidate's log loss, slope and intercepts, by Newton's method.

    This is Platt's (1999) scaling with his softened targets. Many classes share one slope, and have an intercept each.
    """
    outputs = scores.shape[1]
    wanted = _softened(Outcome.members(targets), weights) * weights
    centre = scores.mean(axis=2, keepdims=True)
    spread = np.sqrt(((scores - centre) ** 2).mean(axis=(1, 2), keepdims=True)) + 1e-9
    standard = (scores - centre) / spread

    def evaluate(point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        logs = log_probabilities(point[:, :1, None] * standard + point[:, 1:, None])
        return -logs.reshape(len(logs), -1) @ wanted.ravel(), logs

    prior = np.log(wanted.sum(axis=1))
    point = np.tile(np.concatenate([[1.0], (prior - prior[0])[-outputs:]]), (len(scores), 1))
    losses, logs = evaluate(point)
    for _ in range(NEWTON_STEPS):
        step, gain = _newton_step(np.exp(logs[:, -outputs:]), standard, wanted[-outputs:], weights, point[:, 0])
        if gain.max() < CLOSE_ENOUGH:
            break
        for _ in range(NEWTON_STEPS):
            tried, logs = evaluate(point - step)
            worse = tried > losses + CLOSE_ENOUGH
            if not worse.any():
                break
            step[worse] /= 2
        point, losses = point - step, tried
    slopes = point[:, 0] / spread.ravel()
    return losses, slopes, point[:, 1:] - slopes[:, None] * centre[:, :, 0]


def _newton_step(
    risks: np.ndarray, scores: np.ndarray, wanted: np.ndarray, weights: np.ndarray, slopes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The step in the slope and intercepts that keeps the slope positive, and twice the gain that it promises."""
    weighted = risks * weights
    errors = weighted - wanted
    departures = scores - (risks * scores).sum(axis=1, keepdims=True)
    by_slope, by_intercepts = (errors * scores).sum(axis=(1, 2)), errors.sum(axis=2)
    moments = weighted * departures
    slope_slope, slope_intercepts = (moments * scores).sum(axis=(1, 2)), moments.sum(axis=2)
    curvature = np.eye(risks.shape[1]) * (weighted.sum(axis=2, keepdims=True) + 1e-6) - weighted @ risks.mT
    alone, coupled = np.linalg.solve(curvature, np.stack([by_intercepts, slope_intercepts], axis=2)).transpose(2, 0, 1)
    free = (by_slope - np.vecdot(slope_intercepts, alone)) / (slope_slope - np.vecdot(slope_intercepts, coupled) + 1e-6)
    slope_step = np.minimum(free, slopes - LEAST_SLOPE)
    intercept_steps = alone - coupled * slope_step[:, None]
    gain = slope_step * by_slope + np.vecdot(intercept_steps, by_intercepts)
    return np.column_stack([slope_step, intercept_steps]), gain


def _softened(members: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each class lends about one row's worth to the others, so that separable scores do not give certainty."""
    lent = 1 / (members.sum(axis=1) + 2)
    shares = members @ weights + 1
    others = (1 - np.eye(len(shares))) * shares[:, None]
    return (np.diag(1 - lent) + others / others.sum(axis=0) * lent) @ members


def log_probabilities(log_odds: np.ndarray) -> np.ndarray:
    """Classes lie on the second axis from the end. A single output is the second class against the first."""
    if log_odds.shape[-2] == 1:
        log_odds = np.concatenate([np.zeros_like(log_odds), log_odds], axis=-2)
    shifted = log_odds - log_odds.max(axis=-2, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-2, keepdims=True))
