"""Maximum likelihood and least squares by Newton's method, with the covariance of the coefficients."""

from dataclasses import dataclass

import numpy as np

from workbench.data.responses import log_probabilities
from workbench.learners.rows import EncodedRows

MOST_STEPS = 60
SETTLED = 1e-9  # twice the log likelihood that one more step would gain
REPEATS = 1e-11  # a column repeats the earlier ones if they leave less than this share of its sum of squares
STILL_MOVING = 0.1  # in log odds a step; under separation it stays near 1


@dataclass(frozen=True, eq=False)
class Solution:
    """`coefficients` has a row an output, and the intercept first. Many classes are each set against the first.

    Those of a column that is not `kept` are 0. `drift` is where they would still go, if the likelihood has no maximum.
    """

    coefficients: np.ndarray
    covariance: np.ndarray
    kept: np.ndarray
    drift: np.ndarray


def solve(rows: EncodedRows, order: np.ndarray, clusters: np.ndarray | None) -> Solution:
    """Of columns that repeat each other, those early in `order` are kept.

    With `clusters`, a number a row, the covariance is the sandwich of Liang and Zeger (1986), times G / (G - 1).
    """
    whole = np.column_stack([np.ones(len(rows)), rows.x])
    kept = independent(whole.T @ whole, np.append(0, order + 1))
    x, weights = whole if kept.all() else whole[:, kept], rows.weights
    targets = rows.targets[1:] if len(rows.targets) > 1 else rows.targets
    point = np.zeros((len(targets), x.shape[1]))
    fit = _least_squares if rows.response.numeric else _multinomial

    loss, means = fit(point @ x.T, targets, weights)
    gain = np.inf
    for taken in range(MOST_STEPS + 1):
        information = _information(x, weights, None if rows.response.numeric else means)
        gradient = ((targets - means) * weights) @ x
        step = np.linalg.solve(information, gradient.ravel()).reshape(point.shape)
        if gain < SETTLED or taken == MOST_STEPS:
            break
        gain = float(np.vdot(step, gradient))
        while (tried := fit((point + step) @ x.T, targets, weights))[0] > loss + SETTLED * (1 + loss):
            step /= 2
        point, (loss, means) = point + step, tried

    covariance = np.linalg.inv(information)
    if clusters is not None:
        covariance = _sandwich(covariance, x, (targets - means) * weights, clusters)
    elif rows.response.numeric:
        covariance *= 2 * loss / max(len(x) - x.shape[1], 1)
    places = np.flatnonzero(np.tile(kept, len(targets)))
    coefficients, drift = np.zeros((2, len(targets), len(kept)))
    coefficients[:, kept] = point
    if not rows.response.numeric and np.abs(step @ x.T).max() > STILL_MOVING:
        drift[:, kept] = step
    full = np.zeros((coefficients.size, coefficients.size))
    full[np.ix_(places, places)] = covariance
    return Solution(coefficients, full, kept[1:], drift)


def independent(products: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Flags the columns that are no weighted sum of earlier ones, by a Cholesky factorisation that skips the rest."""
    factor, kept = np.zeros(products.shape), np.zeros(len(products), dtype=bool)
    for done, at in enumerate(order.tolist()):
        left = products[at] - factor[:done, at] @ factor[:done]
        if left[at] > REPEATS * products[at, at]:
            factor[done], kept[at] = left / np.sqrt(left[at]), True
    return kept


def _least_squares(scores: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
    return float((scores - targets)[0] ** 2 @ weights / 2), scores


def _multinomial(scores: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
    logs = log_probabilities(np.vstack([np.zeros(len(weights)), scores]))
    return -float((logs[0] + (scores * targets).sum(axis=0)) @ weights), np.exp(logs[1:])


def _information(x: np.ndarray, weights: np.ndarray, risks: np.ndarray | None) -> np.ndarray:
    if risks is None:
        return x.T * weights @ x
    outputs, width = len(risks), x.shape[1]
    blocks = np.empty((outputs, width, outputs, width))
    for one in range(outputs):
        for other in range(one + 1):
            bend = weights * risks[one] * ((one == other) - risks[other])
            blocks[one, :, other] = blocks[other, :, one] = x.T * bend @ x
    information = blocks.reshape(outputs * width, -1)
    # Under separation it is all but singular.
    return information + np.diag(1e-15 * information.diagonal() + 1e-20)


def _sandwich(bread: np.ndarray, x: np.ndarray, residuals: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    sums = np.array([np.bincount(clusters, column * residual) for residual in residuals for column in x.T])
    count = sums.shape[1]
    return bread @ (sums @ sums.T) @ bread * count / max(count - 1, 1)
