"""Fitting a multinomial logistic model by BFGS from the identity matrix.

Where the classes separate there is no optimum worth the name, and the result is wherever the search stops. So the
search has to take Weka's path, which no library's does.
"""

import numpy as np

from workbench.compiled import kernel

ENOUGH = 1e-4  # Armijo's constant
FLAT = 1.5e-8
MOST_STEPS = 5000


def minimise(inputs: np.ndarray, y: np.ndarray, start: np.ndarray, ridge: float, most: int) -> np.ndarray:
    """Weights, a row for each class but the last. The first input is the constant 1, whose weight is not penalised."""
    columns = np.ascontiguousarray(inputs.T)

    def loss_at(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(start.shape)
        scores = weights @ columns
        loss = _residuals(scores, y)
        gradient = scores @ inputs
        gradient[:, 1:] += 2 * ridge * weights[:, 1:]
        return loss + ridge * np.vdot(weights[:, 1:], weights[:, 1:]), gradient.ravel()

    point = start.ravel()
    loss, gradient = loss_at(point)
    moves, turns, kept = np.empty((0, len(point))), np.empty((0, len(point))), 0
    for _ in range(MOST_STEPS if most < 0 else most):
        direction = _direction(gradient, moves[:kept], turns[:kept])
        slope = direction @ gradient
        if not slope < 0:
            break
        length = 1.0
        for _ in range(100):
            new_loss, new_gradient = loss_at(point + length * direction)
            if new_loss <= loss + ENOUGH * length * slope:
                break
            length *= min(max(-slope * length / (2 * (new_loss - loss - slope * length)), 0.1), 0.5)
        else:
            break
        move, turn = length * direction, new_gradient - gradient
        point, loss, gradient = point + move, new_loss, new_gradient
        if abs(move @ turn) < FLAT:
            break
        if kept == len(moves):
            moves, turns = (np.resize(past, (2 * kept + 16, len(point))) for past in (moves, turns))
        moves[kept], turns[kept] = move, turn
        kept += 1
    return point.reshape(start.shape)


@kernel()
def _residuals(scores: np.ndarray, y: np.ndarray) -> float:
    """The negative log-likelihood. Each score is overwritten by the loss's slope in it."""
    classes, loss = len(scores), 0.0
    for row in range(len(y)):
        top = 0.0
        for index in range(classes):
            top = max(top, scores[index, row])
        loss += top - (scores[y[row], row] if y[row] < classes else 0.0)
        total = np.exp(-top)
        for index in range(classes):
            scores[index, row] = np.exp(scores[index, row] - top)
            total += scores[index, row]
        loss += np.log(total)
        for index in range(classes):
            scores[index, row] = scores[index, row] / total - (y[row] == index)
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
