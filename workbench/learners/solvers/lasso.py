"""The lasso and the elastic net, by the coordinate descent of Friedman, Hastie and Tibshirani (2010).

It minimises the summed loss + penalty × (mix × Σ|weight| + (1 - mix) × Σ weight² / 2).
"""

import math

import numpy as np

from workbench.compiled import kernel
from workbench.learners.rows import EncodedRows, Inner
from workbench.learners.tuning import CLEARLY_WORSE, two_figures

TUNING_TOLERANCE, FINAL_TOLERANCE = 1e-6, 1e-13  # in loss a row
MOST_ROUNDS, MOST_SWEEPS = 200, 1_000
LEAST_BEND = 1e-4
STEP, STEPS = 0.75, 28  # the path of penalties spans 1 to about 1/2,000
STEPS_IF_WIDE = 17  # 1/100: any weaker, and it only learns the rows by heart


class Descent:
    """One fit to weighted rows, which each weaker penalty takes further. `features` has a row a column."""

    def __init__(self, rows: EncodedRows, features: np.ndarray, weights: np.ndarray, mix: float) -> None:
        self.rows, self.features, self.row_weights, self.mix = rows, features, weights, mix
        means = (rows.targets @ weights + 1e-3) / (weights.sum() + 2e-3)
        self.intercepts = rows.response.as_scores(means).copy()
        self.weights = np.zeros((len(means), len(features)))
        self.scores = np.repeat(self.intercepts[:, None], len(rows), axis=1)

    def advance(self, penalty: float, tolerance: float) -> None:
        problem = self.features, np.ascontiguousarray(self.rows.targets), self.row_weights, self.rows.response.numeric
        penalties = penalty * self.mix, penalty * (1 - self.mix)
        descend(*problem, *penalties, tolerance * len(self.rows), self.weights, self.intercepts, self.scores)


def path(rows: EncodedRows, mix: float) -> list[float]:
    return path_from((rows.targets - rows.mean_targets[:, None]) * rows.weights, rows, mix)


def path_from(residuals: np.ndarray, rows: EncodedRows, mix: float) -> list[float]:
    """Penalties from the weakest that leaves no weight, downwards. `residuals` are those of a model with none."""
    pull = np.abs(residuals @ rows.x).max()
    steps = STEPS if len(rows) > rows.x.shape[1] else STEPS_IF_WIDE
    return [two_figures(min(max(1.05 * pull / mix, 1e-3), 1e9) * STEP**step) for step in range(steps)]


def tuned_penalty(rows: EncodedRows, splits: list[Inner], mix: float) -> float:
    """The penalty with the least held-out loss. In a split it falls in step with the rows, as glmnet's does."""
    fits = []
    for inner in splits:
        features = np.ascontiguousarray(inner.rows.x.T)
        for weights, held_out in zip(inner.training_weights, inner.held_out, strict=True):
            fits.append((Descent(inner.rows, features, weights, mix), np.flatnonzero(held_out)))
    losses: dict[float, float] = {}
    for penalty in path(rows, mix):
        losses[penalty] = 0
        for fit, held in fits:
            fit.advance(penalty * fit.row_weights.sum() / rows.weights.sum(), TUNING_TOLERANCE)
            each = rows.response.score_losses(fit.scores[:, held], fit.rows.targets[:, held])
            losses[penalty] += each @ fit.rows.weights[held]
        # The first predictors to enter may be noise, so a rise counts only once the path is under way.
        if len(losses) > STEPS // 4 and losses[penalty] > CLEARLY_WORSE * min(losses.values()):
            break
    return min(losses, key=losses.__getitem__)


def solve(rows: EncodedRows, penalty: float, mix: float) -> tuple[np.ndarray, np.ndarray]:
    """The weights (features × outputs) and intercepts."""
    fit = Descent(rows, np.ascontiguousarray(rows.x.T), np.array(rows.weights, dtype=float), mix)
    for stronger in path(rows, mix)[::2]:
        if stronger > penalty:
            fit.advance(stronger, TUNING_TOLERANCE)
    fit.advance(penalty, FINAL_TOLERANCE)
    return fit.weights.T.copy(), fit.intercepts


@kernel(fastmath=True)
def descend(
    features: np.ndarray,
    targets: np.ndarray,
    row_weights: np.ndarray,
    numeric: bool,
    absolute: float,
    squared: float,
    tolerance: float,
    weights: np.ndarray,
    intercepts: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Each round takes a quadratic for each output in turn, sweeps all features once, and then settles those in use."""
    outputs, rows = targets.shape
    bend, pull, risen = np.empty(rows), np.empty(rows), np.empty(rows)
    squares, centres = np.empty(len(features)), np.empty(len(features))
    for _ in range(MOST_ROUNDS):
        largest = 0.0
        for k in range(outputs):
            total = pulled = 0.0
            for t in range(rows):
                mean = scores[k, t] if numeric else _risk(scores, k, t)
                curvature = 1.0 if numeric else max(mean * (1 - mean), LEAST_BEND)
                bend[t], pull[t] = row_weights[t] * curvature, row_weights[t] * (targets[k, t] - mean)
                total, pulled = total + bend[t], pulled + pull[t]
            shift = pulled / total
            intercepts[k] += shift
            largest = max(largest, pulled * shift)
            for t in range(rows):
                pull[t] -= shift * bend[t]
                risen[t] = shift
            for j in range(len(features)):
                squares[j] = -1
            for sweep in range(MOST_SWEEPS):
                moved = 0.0
                for j in range(len(features)):
                    old, x = weights[k, j], features[j]
                    if sweep and old == 0:
                        continue
                    slope = 0.0
                    for t in range(rows):
                        slope += x[t] * pull[t]
                    if old == 0 and abs(slope) <= absolute:
                        continue
                    if squares[j] < 0:
                        squares[j], centres[j] = _moments(x, bend, total)
                    slope += squares[j] * old
                    change = math.copysign(max(abs(slope) - absolute, 0.0), slope) / (squares[j] + squared) - old
                    weights[k, j] = old + change
                    # The intercept moves with it, or a rare outcome would need many sweeps to settle the two.
                    centre = centres[j]
                    intercepts[k] -= change * centre
                    for t in range(rows):
                        rise = change * (x[t] - centre)
                        pull[t] -= rise * bend[t]
                        risen[t] += rise
                    moved = max(moved, squares[j] * change * change)
                largest = max(largest, moved)
                if moved < max(tolerance, largest * 1e-3):
                    break
            for t in range(rows):
                scores[k, t] += risen[t]
        if largest < tolerance:
            return


@kernel(fastmath=True)
def _risk(scores: np.ndarray, output: int, row: int) -> float:
    if len(scores) == 1:
        return 1 / (1 + math.exp(min(-scores[0, row], 500.0)))
    total = 0.0
    for other in range(len(scores)):
        total += math.exp(min(scores[other, row] - scores[output, row], 500.0))
    return 1 / total


@kernel(fastmath=True)
def _moments(x: np.ndarray, bend: np.ndarray, total: float) -> tuple[float, float]:
    """The weighted sum of squares about the weighted mean, and that mean."""
    first = second = 0.0
    for t in range(len(x)):
        first += bend[t] * x[t]
        second += bend[t] * x[t] * x[t]
    return max(second - first * first / total, 0.0) + 1e-12, first / total
