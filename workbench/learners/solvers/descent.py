"""Compiled minimisation of a penalised loss over linear scores, along a path of weakening penalties.

Features come in blocks of BLOCK rows with a feature a line, so that every inner loop is a short run of vector
instructions. The last feature is the intercept's column of ones.
"""

import math

import numpy as np

from workbench.compiled import as_int, kernel
from workbench.learners.solvers.arithmetic import FAST, LANES, TILE_ROWS, exp_negative, product

LOG_LOSS, SQUARED_HINGE, SQUARED_ERROR = 0, 1, 2
BLOCK = 128
MEMORY = 8
MANY_OUTPUTS = 5  # from here on, products of matrices are worth their padding
MOST_STEPS = 500
INTERCEPT_PENALTY = 1e-3  # keeps the intercept of a class with no rows finite
ZERO, ONE, TWO = np.float32(0), np.float32(1), np.float32(2)


def workspace(blocks: int, outputs: int, width: int) -> tuple:
    """Room for scores, slopes and bends; the gradient, its diagonal and the point; L-BFGS's three memories; and the
    padded matrices of many outputs: zeros, the slopes turned on their side, and a block's and all blocks' gradient.
    """
    size, lines, lanes = outputs * width, -(-outputs // TILE_ROWS) * TILE_ROWS, -(-outputs // LANES) * LANES
    slope, bend = np.empty((2, outputs + 2, BLOCK), np.float32)
    scores = np.empty((blocks, lines if outputs >= MANY_OUTPUTS else outputs, BLOCK), np.float32)
    single = np.zeros(lines * width, np.float32)
    moves, changes = np.empty((2, MEMORY + 1, size))
    zeros, turned, own = (np.zeros(each, np.float32) for each in (BLOCK + lanes, BLOCK * lanes, width * lanes))
    notes, padded = np.empty((2, MEMORY + 1)), (zeros, turned, own, np.empty(width * lanes))
    return scores, slope, bend, np.empty(size), np.empty(size), single, moves, changes, notes, padded


@kernel(**FAST)
def _slopes(
    loss: int,
    margin: float,
    corner: float,
    scores: np.ndarray,
    targets: np.ndarray,
    slope: np.ndarray,
    bend: np.ndarray,
) -> None:
    """The loss's first and second derivatives at one block of scores."""
    outputs = len(targets)
    if loss == LOG_LOSS and outputs == 1:
        for t in range(BLOCK):
            small = exp_negative(-abs(scores[0, t]))
            likelier = ONE / (ONE + small)
            slope[0, t] = (likelier if scores[0, t] > ZERO else small * likelier) - targets[0, t]
            bend[0, t] = small * likelier * likelier
    elif loss == LOG_LOSS:
        top, total = outputs, outputs + 1  # two spare lines of `bend`
        for t in range(BLOCK):
            bend[top, t], bend[total, t] = scores[0, t], ZERO
        for k in range(outputs):
            for t in range(BLOCK):
                bend[top, t] = max(bend[top, t], scores[k, t])
        for k in range(outputs):
            for t in range(BLOCK):
                slope[k, t] = exp_negative(scores[k, t] - bend[top, t])
            for t in range(BLOCK):
                bend[total, t] += slope[k, t]
        for k in range(outputs):
            for t in range(BLOCK):
                slope[k, t] /= bend[total, t]
            for t in range(BLOCK):
                bend[k, t] = slope[k, t] * (ONE - slope[k, t])
                slope[k, t] -= targets[k, t]
    else:
        free = np.float32(margin)
        steep, most = np.float32(1 / corner if corner else 1), np.float32(1 if corner else 1e30)
        for k in range(outputs):
            for t in range(BLOCK):
                if loss == SQUARED_HINGE:
                    sign = TWO * targets[k, t] - ONE
                    beyond = -sign * max(ONE - sign * scores[k, t], ZERO)
                else:
                    error = scores[k, t] - targets[k, t]
                    beyond = error - min(max(error, -free), free)
                slope[k, t] = min(max(steep * beyond, -most), most)
                bend[k, t] = steep if ZERO < abs(steep * beyond) < most else ZERO


@kernel(**FAST)
def _score(x: np.ndarray, single: np.ndarray, zeros: np.ndarray, z: np.ndarray) -> None:
    width, outputs = len(x), len(z)
    if outputs >= MANY_OUTPUTS:
        product((z, single, x, zeros), (outputs, width, BLOCK), (0, BLOCK), (0, width, 1), (0, BLOCK), as_int(0))
        return
    for k in range(outputs):
        for t in range(BLOCK):
            z[k, t] = ZERO
    # Four features at a time serve every output while they are in the nearest cache.
    for j in range(0, width, 4):
        for k in range(outputs):
            at = k * width + j
            a, b, c, d = single[at], single[at + 1], single[at + 2], single[at + 3]
            for t in range(BLOCK):
                z[k, t] += a * x[j, t] + b * x[j + 1, t] + c * x[j + 2, t] + d * x[j + 3, t]


@kernel(**FAST)
def _gather(x: np.ndarray, slope: np.ndarray, padded: tuple) -> None:
    """Add one block's gradient to the sum, which has a line a feature."""
    zeros, turned, own, total = padded
    width, outputs, lanes = len(x), len(slope) - 2, len(turned) // BLOCK
    if outputs >= MANY_OUTPUTS:
        for t in range(BLOCK):
            for k in range(outputs):
                turned[t * lanes + k] = slope[k, t]
        product((own, x, turned, zeros), (width, BLOCK, lanes), (0, lanes), (0, BLOCK, 1), (0, lanes), as_int(0))
        for at in range(len(total)):
            total[at] += own[at]
        return
    for j in range(0, width, 4):
        for k in range(outputs):
            a, b, c, d, at = ZERO, ZERO, ZERO, ZERO, j * lanes + k
            for t in range(BLOCK):
                a += slope[k, t] * x[j, t]
                b += slope[k, t] * x[j + 1, t]
                c += slope[k, t] * x[j + 2, t]
                d += slope[k, t] * x[j + 3, t]
            total[at] += a
            total[at + lanes] += b
            total[at + 2 * lanes] += c
            total[at + 3 * lanes] += d


@kernel(**FAST)
def _gradient(problem: tuple, weights: np.ndarray, penalty: float, point: np.ndarray, work: tuple) -> None:
    """Fills in the gradient at `point`, and a diagonal that stands in for the Hessian, from the blocks with weights."""
    features, squares, targets, loss, margin, corner = problem
    scores, slope, bend, gradient, diagonal, single, _, _, _, padded = work
    width, outputs, total = features.shape[1], targets.shape[1], padded[3]
    for at in range(len(point)):
        diagonal[at], single[at] = 0, point[at]
    for at in range(len(total)):
        total[at] = 0
    for block in range(len(weights)):
        x, z, w = features[block], scores[block], weights[block]
        _score(x, single, padded[0], z)
        _slopes(loss, margin, corner, z, targets[block], slope, bend)
        for k in range(outputs):
            bent = ZERO
            for t in range(BLOCK):
                slope[k, t] *= w[t]
                bent += bend[k, t] * w[t]
            diagonal[k * width] += bent
        _gather(x, slope, padded)
    lanes = len(total) // width
    for k in range(outputs):
        first = k * width
        mean_bend = (diagonal[first] + 0.1) / squares[width - 1]
        for j in range(width):
            own = penalty if j < width - 1 else INTERCEPT_PENALTY * (loss == LOG_LOSS)
            gradient[first + j] = total[j * lanes + k] + own * point[first + j]
            diagonal[first + j] = mean_bend * squares[j] + own + 1e-12


@kernel(**FAST)
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for at in range(len(a)):
        total += a[at] * b[at]
    return total


@kernel(**FAST)
def _add(to: np.ndarray, times: float, vector: np.ndarray) -> None:
    for at in range(len(to)):
        to[at] += times * vector[at]


@kernel(**FAST)
def _minimise(
    problem: tuple, weights: np.ndarray, penalty: float, tolerance: float, point: np.ndarray, work: tuple
) -> None:
    """L-BFGS (Nocedal and Wright 2006, algorithm 7.4). The loss is convex, so slopes suffice for the line search."""
    gradient, diagonal, moves, changes, notes, size = work[3], work[4], work[6], work[7], work[8], len(point)
    _gradient(problem, weights, penalty, point, work)
    stretch = 1.0
    for step in range(MOST_STEPS):
        now, oldest = step % (MEMORY + 1), max(step - MEMORY, 0)
        move, change = moves[now], changes[now]
        for at in range(size):
            move[at] = change[at] = -gradient[at]
        for earlier in range(step - 1, oldest - 1, -1):
            slot = earlier % (MEMORY + 1)
            notes[1, slot] = notes[0, slot] * _dot(moves[slot], move)
            _add(move, -notes[1, slot], changes[slot])
        for at in range(size):
            move[at] *= stretch / diagonal[at]
        for earlier in range(oldest, step):
            slot = earlier % (MEMORY + 1)
            _add(move, notes[1, slot] - notes[0, slot] * _dot(changes[slot], move), moves[slot])
        falling = _dot(gradient, move)
        if -falling < tolerance:
            return
        length, taken = 1.0, 0.0
        for _ in range(20):
            _add(point, length - taken, move)
            taken = length
            _gradient(problem, weights, penalty, point, work)
            rising = _dot(gradient, move)
            if rising < -0.5 * falling:
                break
            length *= max(falling / (falling - rising), 0.1)
        expected = 0.0
        for at in range(size):
            move[at] *= taken
            change[at] += gradient[at]
            expected += change[at] ** 2 / diagonal[at]
        curvature = _dot(move, change)
        if curvature <= 0:  # only rounding is left
            return
        notes[0, now], stretch = 1 / curvature, curvature / expected


@kernel(**FAST)
def descend(
    problem: tuple,
    weights: np.ndarray,
    held_out: np.ndarray,
    penalties: np.ndarray,
    tolerance: float,
    give_up: float,
    points: np.ndarray,
    losses: np.ndarray,
    held_scores: np.ndarray,
    work: tuple,
) -> int:
    """Fit each split at each penalty in turn, from its last solution in `points`. Gives how many penalties were tried.

    `weights` are the splits' training weights, up to the last block that has any, and `held_out` their held-out
    weights. It fills in each penalty's held-out loss and scores, and stops once the loss is `give_up` times the best.
    """
    features, _, targets, loss, _, _ = problem
    scores, slope, bend, blocks, outputs = work[0], work[1], work[2], len(targets), targets.shape[1]
    best = 1e300
    for index in range(len(penalties)):
        total = 0.0
        for split in range(len(points)):
            _minimise(problem, weights[split], penalties[index], tolerance, points[split], work)
            for block in range(blocks):
                if block >= weights.shape[1]:
                    _score(features[block], work[5], work[9][0], scores[block])
                _slopes(loss, 0.0, 0.0, scores[block], targets[block], slope, bend)
                for t in range(BLOCK):
                    weight = held_out[split, block, t]
                    if weight == 0:
                        continue
                    for k in range(outputs):
                        held_scores[index, k, block * BLOCK + t] = scores[block, k, t]
                        if loss != LOG_LOSS:
                            total += weight * slope[k, t] ** 2
                        elif outputs == 1 or targets[block, k, t] == 1:
                            total -= weight * math.log(max(1.0 - abs(slope[k, t]), 1e-7))
        losses[index] = total
        best = min(best, total)
        if total > give_up * best:
            return index + 1
    return len(penalties)
