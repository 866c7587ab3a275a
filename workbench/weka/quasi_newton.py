"""Fitting a multinomial logistic model by BFGS from the identity matrix.

Where the classes separate there is no optimum worth the name, and the result is wherever the search stops. So the
search has to take Weka's path, which no library's does.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from workbench.compiled import kernel

ENOUGH_FALL = 1e-4  # Armijo's condition
ENOUGH_BEND = 0.9  # Wolfe's
LEAST_MOVE = 1e-6
FLAT = 1.5e-8
OVERFLOW = math.log(np.finfo(float).max)
FRESH_START = 200  # with no limit on its steps, Weka forgets their history this often
MOST_STEPS = 20_000
MOST_TRIALS = 200


class LinePoint(NamedTuple):
    """The loss at some length along a line, with its slope along the line and its gradient."""

    length: float
    loss: float
    slope: float
    gradient: np.ndarray


def minimise(
    inputs: np.ndarray, y: np.ndarray, row_weights: np.ndarray, start: np.ndarray, ridge: float, most: int
) -> np.ndarray:
    """Weights, a row for each class but the last. The first input is the constant 1, whose weight is not penalised."""
    columns = np.ascontiguousarray(inputs.T)
    point, direction = start.ravel(), np.zeros(start.size)

    def trial(length: float) -> LinePoint:
        weights = (point + length * direction).reshape(start.shape)
        scores = weights @ columns
        loss = _residuals(scores, y, row_weights) + ridge * np.vdot(weights[:, 1:], weights[:, 1:])
        gradient = scores @ inputs
        gradient[:, 1:] += 2 * ridge * weights[:, 1:]
        return LinePoint(length, float(loss), float(np.vdot(gradient, direction)), gradient.ravel())

    here = trial(0.0)
    moves, turns = np.empty((0, start.size)), np.empty((0, start.size))
    for step in range(MOST_STEPS if most < 0 else most):
        kept = step % FRESH_START if most < 0 else step
        direction = _direction(here.gradient, moves[:kept], turns[:kept])
        here = here._replace(length=0.0, slope=float(direction @ here.gradient))
        if not here.slope < 0:
            break
        there = _line_search(trial, here, LEAST_MOVE / np.max(np.abs(direction) / np.maximum(np.abs(point), 1)))
        move, turn = there.length * direction, there.gradient - here.gradient
        point, here = point + move, there
        if move @ turn < FLAT:
            break
        if kept == len(moves):
            moves, turns = (np.resize(past, (2 * kept + 16, start.size)) for past in (moves, turns))
        moves[kept], turns[kept] = move, turn
    return point.reshape(start.shape)


def _line_search(trial: Callable[[float], LinePoint], origin: LinePoint, shortest: float) -> LinePoint:
    """Dennis and Schnabel (1983), algorithm A6.3.1mod: a step on which the loss both falls and flattens enough."""
    short, long, longer, length = origin, None, None, 1.0
    for _ in range(MOST_TRIALS):
        tried = trial(length)
        if not tried.loss <= origin.loss + ENOUGH_FALL * length * origin.slope:
            long, longer = tried, long
        elif tried.slope < ENOUGH_BEND * origin.slope:
            short = tried
        else:
            return tried
        if long is None:
            length *= 2
        elif short is origin and math.isinf(long.loss):
            length /= 2
        elif (gap := long.length - short.length) < shortest:
            break
        elif short is origin:
            length = max(0.1 * gap, min(_lowest(origin, long, longer), 0.5 * gap))
        else:
            length = short.length + max(0.2 * gap, _lowest(short, long))
    return short


def _lowest(start: LinePoint, near: LinePoint, far: LinePoint | None = None) -> float:
    """How far past the start a parabola through the near trial is lowest, or a cubic through both."""

    def bend(other: LinePoint) -> float:
        gap = other.length - start.length
        return (other.loss - start.loss - start.slope * gap) / gap**2

    if math.isinf(near.loss):
        return 0.0
    cube = 0.0 if far is None or math.isinf(far.loss) else (bend(near) - bend(far)) / (near.length - far.length)
    square = bend(near) - cube * near.length
    divisor = square + math.sqrt(max(square * square - 3 * cube * start.slope, 0))
    return -start.slope / divisor if divisor > 0 else near.length - start.length


@kernel()
def _residuals(scores: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
    """The negative log-likelihood. Each score is overwritten by the loss's slope in it."""
    classes, loss = len(scores), 0.0
    for row in range(len(y)):
        top = -np.inf
        for index in range(classes):
            top = max(top, scores[index, row])
        if top < -OVERFLOW:  # Weka takes no step that makes the last class this sure, which halts it on separable rows
            return np.inf
        top = max(top, 0.0)
        loss += weights[row] * (top - (scores[y[row], row] if y[row] < classes else 0.0))
        total = np.exp(-top)
        for index in range(classes):
            scores[index, row] = np.exp(scores[index, row] - top)
            total += scores[index, row]
        loss += weights[row] * np.log(total)
        for index in range(classes):
            scores[index, row] = weights[row] * (scores[index, row] / total - (y[row] == index))
    return loss


@kernel(fastmath={"reassoc", "contract"})
def _direction(gradient: np.ndarray, moves: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """Nocedal's (1980) two loops over every past step, which is BFGS itself without its square matrix."""
    direction = -gradient
    shares, curvatures = np.empty(len(moves)), np.empty(len(moves))
    for past in range(len(moves) - 1, -1, -1):
        along, curvature = 0.0, 0.0
        for index in range(len(direction)):
            along += moves[past, index] * direction[index]
            curvature += moves[past, index] * turns[past, index]
        shares[past], curvatures[past] = along / curvature, curvature
        for index in range(len(direction)):
            direction[index] -= along / curvature * turns[past, index]
    for past in range(len(moves)):
        along = 0.0
        for index in range(len(direction)):
            along += turns[past, index] * direction[index]
        share = shares[past] - along / curvatures[past]
        for index in range(len(direction)):
            direction[index] += share * moves[past, index]
    return direction
