"""Sequential minimal optimisation, with the second-order choice of pairs of Fan, Chen and Lin (2005, JMLR 6).

Classification and regression are one problem here: maximise Σ β·target − ε Σ|β| − βᵀKβ / 2, with Σβ = 0 and each β
between its bounds. A row whose bounds are both zero takes no part, yet is scored, which is how rows are held out.
"""

import numpy as np

from workbench.compiled import kernel
from workbench.learners.arithmetic import FAST

BARRED = np.float32(1e30)
FLAT = np.float32(1e-7)  # stands in for a curvature that is not positive


@kernel(fastmath=FAST)
def _keyed(value: np.float32, row: int) -> int:
    """An integer that sorts as the value does and holds its row. The largest of them is found in vector steps."""
    bits = np.int64(np.float32(value).view(np.int32))
    return ((bits ^ ((bits >> 31) & 0x7FFFFFFF)) << 32) | row


@kernel(fastmath=FAST)
def _offsets(beta: float, lower: float, upper: float, epsilon: float) -> tuple[float, float]:
    """What to add to a row's residual for the gain from raising its β, and for the loss from lowering it."""
    rise = -BARRED if beta >= upper else -epsilon if beta >= 0 else epsilon
    fall = BARRED if beta <= lower else epsilon if beta <= 0 else -epsilon
    return rise, fall


@kernel(fastmath=FAST)
def optimise(
    gram: np.ndarray,
    targets: np.ndarray,
    bounds: np.ndarray,
    costs: np.ndarray,
    epsilon: float,
    tolerance: float,
    most_steps: int,
    betas: np.ndarray,
    intercepts: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Solve each problem (a line of `targets`, and of both `bounds` at a cost of 1) at each rising cost in turn.

    It fills in the scores at every cost, and `betas`, which start at zero, and `intercepts` at the last.
    """
    rows = len(gram)
    residual = np.empty(rows)
    rise, fall, own = np.empty(rows, np.float32), np.empty(rows, np.float32), np.empty(rows, np.float32)
    for t in range(rows):
        own[t] = gram[t, t]
    for problem in range(len(targets)):
        beta, target, lower, upper = betas[problem], targets[problem], bounds[0, problem], bounds[1, problem]
        for t in range(rows):
            residual[t] = target[t]
        for index in range(len(costs)):
            # The last solution, scaled up, is feasible and near the next.
            cost, last = costs[index], costs[max(index - 1, 0)]
            for t in range(rows):
                residual[t] = target[t] - (target[t] - residual[t]) * (cost / last)
                beta[t] = min(max(beta[t] * (cost / last), lower[t] * cost), upper[t] * cost)
                rise[t], fall[t] = _offsets(beta[t], lower[t] * cost, upper[t] * cost, epsilon)
            i, j, step, highest, lowest = 0, 0, 0.0, BARRED, BARRED
            for _ in range(most_steps):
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
                if highest - lowest < tolerance:
                    break
                j = key & 0xFFFFFFFF
                # With ε the gain has a kink at zero, so a β stops there on its way past.
                top = 0.0 if beta[i] < 0 else upper[i] * cost
                bottom = 0.0 if beta[j] > 0 else lower[j] * cost
                step = (residual[i] + rise[i] - residual[j] - fall[j]) / max(own_i + own[j] - 2.0 * gram[i, j], FLAT)
                step = max(min(step, top - beta[i], beta[j] - bottom), 0.0)
                beta[i] = top if step == top - beta[i] else beta[i] + step
                beta[j] = bottom if step == beta[j] - bottom else beta[j] - step
                rise[i], fall[i] = _offsets(beta[i], lower[i] * cost, upper[i] * cost, epsilon)
                rise[j], fall[j] = _offsets(beta[j], lower[j] * cost, upper[j] * cost, epsilon)
            # With rows of one class only, one of the two is barred.
            intercept = lowest if highest < -BARRED / 2 else highest if lowest > BARRED / 2 else (highest + lowest) / 2
            intercepts[problem] = intercept
            for t in range(rows):
                scores[index, problem, t] = target[t] - residual[t] + intercept
