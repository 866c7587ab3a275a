"""Sequential minimal optimisation, with the second-order choice of pairs of Fan, Chen and Lin (2005, JMLR 6).

Every SVM is one problem here: maximise Σ β·target − ε Σ|β| − βᵀ(K + ridge)β / 2, with Σβ = 0 and each β between its
bounds. The hinge loss bounds β and has no ridge; the squared loss has a ridge and bounds only β's sign. A row whose
bounds are both zero takes no part, yet is scored, which is how rows are held out.
"""

from typing import Any

import numpy as np

from workbench.compiled import kernel
from workbench.learners.rows import EncodedRows
from workbench.learners.solvers.arithmetic import FAST

BARRED: Any = np.float32(1e30)
FLAT = np.float32(1e-7)  # stands in for a curvature that is not positive
# Far beyond any squared-loss solution. It only holds back a kernel that is not positive definite.
MOST_SLACK = 20


class Dual:
    """An SVM for each line of `weights` and each output. Each solution is the start for the next, at a higher cost."""

    def __init__(self, gram: np.ndarray, rows: EncodedRows, weights: np.ndarray, squared: bool, epsilon: float) -> None:
        self.gram, self.squared, self.shape = gram, squared, (len(weights), *rows.targets.shape)
        targets, self.weights = np.tile(rows.targets, (len(weights), 1)), np.repeat(weights, len(rows.targets), axis=0)
        if rows.response.numeric:
            self.targets, self.signs, self.epsilon = targets, np.array([-1.0, 1.0])[:, None, None], epsilon
        else:
            self.targets, self.signs, self.epsilon = 2 * targets - 1, np.stack([targets - 1, targets]), 0.0
        self.bounds = self.signs * self.weights * (2 * MOST_SLACK if squared else 1)
        self.ridges = np.divide(0.5 * squared, self.weights, out=np.zeros(targets.shape), where=self.weights > 0)
        self.betas, self.residuals = np.zeros(targets.shape), self.targets.copy()
        self.intercepts, self.cost = np.empty(len(targets)), np.inf
        self.uneven = squared and not rows.response.numeric and np.ptp(rows.weights) > 0

    def solve(self, cost: float, tolerance: float) -> np.ndarray:
        """Every row's scores, as lines of `weights` × outputs × rows."""
        problem = self.targets, self.bounds, self.ridges, self.epsilon, self.squared
        steps = int(len(self.gram) / tolerance) + 10_000
        state = self.betas, self.residuals, self.intercepts, *np.empty((3, len(self.gram)), np.float32)
        _optimise(self.gram, problem, cost, cost / self.cost, tolerance, steps, state)
        self.cost = cost
        if self.uneven:
            self._settle_intercepts()
        return (self.targets - self.residuals + self.intercepts[:, None]).reshape(self.shape)

    def _settle_intercepts(self) -> None:
        """A Newton step on the loss. With uneven weights, a rough solution's own intercept leans to one class."""
        errors = self.residuals - self.intercepts[:, None]
        inside = self.weights * (errors * self.targets > 0)
        self.intercepts += np.vecdot(inside, errors) / (inside.sum(axis=1) + 1e-12)


@kernel(**FAST)
def _keyed(value: np.float32, row: int) -> np.int64:
    """An integer that sorts as the value does and holds its row. The largest of them is found in vector steps."""
    bits = np.int64(np.float32(value).view(np.int32))
    return ((bits ^ ((bits >> 31) & 0x7FFFFFFF)) << 32) | row


@kernel(**FAST)
def _offsets(beta: float, lower: float, upper: float, ridge: float, epsilon: float) -> tuple[float, float]:
    """What to add to a row's residual for the gain from raising its β, and for the loss from lowering it."""
    rise = -BARRED if beta >= upper else (-epsilon if beta >= 0 else epsilon) - ridge * beta
    fall = BARRED if beta <= lower else (epsilon if beta <= 0 else -epsilon) - ridge * beta
    return rise, fall


@kernel(**FAST)
def _optimise(
    gram: np.ndarray, problems: tuple, cost: float, growth: float, tolerance: float, most_steps: int, state: tuple
) -> None:
    """Bounds and ridges are given for a cost of 1. The cost is `growth` times that of the solutions in `state`."""
    targets, bounds, ridges, epsilon, squared = problems
    betas, residuals, intercepts, rise, fall, own = state
    rows = len(gram)
    for problem in range(len(targets)):
        beta, residual, target, ridge = betas[problem], residuals[problem], targets[problem], ridges[problem]
        lower, upper = bounds[0, problem], bounds[1, problem]
        # The last solution, scaled up, is feasible. For the squared loss the best scale has a closed form.
        gain, bend = 0.0, 1e-300
        for t in range(rows):
            gain += beta[t] * target[t] - epsilon * abs(beta[t])
            bend += beta[t] * (target[t] - residual[t] + ridge[t] / cost * beta[t])
        scale = min(max(gain / bend, 1.0), growth) if squared else growth
        for t in range(rows):
            residual[t] = target[t] - (target[t] - residual[t]) * scale
            beta[t] = min(max(beta[t] * scale, lower[t] * cost), upper[t] * cost)
            rise[t], fall[t] = _offsets(beta[t], lower[t] * cost, upper[t] * cost, ridge[t] / cost, epsilon)
            own[t] = gram[t, t] + min(ridge[t] / cost, BARRED)
        i, j, step, highest, lowest = 0, 0, 0.0, BARRED, BARRED
        for steps_left in range(most_steps, -1, -1):
            key = _keyed(-BARRED, 0)
            for t in range(rows):
                residual[t] -= step * (np.float64(gram[i, t]) - gram[j, t])
                key = max(key, _keyed(np.float32(residual[t]) + rise[t], t))
            i = key & 0xFFFFFFFF
            highest = np.float32(residual[i]) + rise[i]
            key, lowest_key, own_i = 0, _keyed(BARRED, 0), own[i]
            for t in range(rows):
                low = np.float32(residual[t]) + fall[t]
                gap = max(highest - low, np.float32(0))
                key = max(key, _keyed(gap * gap / max(own_i + own[t] - gram[i, t] - gram[i, t], FLAT), t))
                lowest_key = min(lowest_key, _keyed(low, t))
            j = lowest_key & 0xFFFFFFFF
            lowest = np.float32(residual[j]) + fall[j]
            if highest - lowest < tolerance or not steps_left:
                break
            j = key & 0xFFFFFFFF
            # With ε the gain has a kink at zero, so a β stops there on its way past.
            top = 0.0 if beta[i] < 0 else upper[i] * cost
            bottom = 0.0 if beta[j] > 0 else lower[j] * cost
            step = (residual[i] + rise[i] - residual[j] - fall[j]) / max(own_i + own[j] - 2.0 * gram[i, j], FLAT)
            step = max(min(step, top - beta[i], beta[j] - bottom), 0.0)
            beta[i] = top if step == top - beta[i] else beta[i] + step
            beta[j] = bottom if step == beta[j] - bottom else beta[j] - step
            for t in (i, j):
                rise[t], fall[t] = _offsets(beta[t], lower[t] * cost, upper[t] * cost, ridge[t] / cost, epsilon)
        # With training rows of one class only, one of the two is barred.
        middle = (highest + lowest) / 2
        intercepts[problem] = lowest if highest < -BARRED / 2 else highest if lowest > BARRED / 2 else middle
