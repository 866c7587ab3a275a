"""Proportional hazards: each cause's coefficients, with or without a penalty, and a test of the assumption."""

import numpy as np

from workbench.learners.solvers import lasso
from workbench.learners.solvers.partial_likelihood import Likelihood, RiskSets
from workbench.learners.solvers.unpenalised import MOST_STEPS, SETTLED, STILL_MOVING, Solution, independent

MOST_ROUNDS = 200
LEAST_EXPECTED = 1e-12


def unpenalised(x: np.ndarray, causes: list[RiskSets], order: np.ndarray, clusters: np.ndarray | None) -> Solution:
    """As `unpenalised.solve`, for centred columns, with an output a cause. The intercept's place holds 0.

    The sandwich is that of R's `coxph`. Covariances between causes are left at 0, and `kept` is the first cause's.
    """
    each, size = [_one_cause(x, sets, order, clusters) for sets in causes], 1 + x.shape[1]
    covariance = np.zeros((len(each), size, len(each), size))
    for at, found in enumerate(each):
        covariance[at, :, at] = found.covariance
    coefficients, drift = np.vstack([found.coefficients for found in each]), np.vstack([found.drift for found in each])
    return Solution(coefficients, covariance.reshape(drift.size, -1), each[0].kept, drift)


def _one_cause(x: np.ndarray, sets: RiskSets, order: np.ndarray, clusters: np.ndarray | None) -> Solution:
    start = sets.at(np.zeros(len(x)))
    kept = _telling(x, start, order)
    x, point, fit, gain = x[:, kept], np.zeros(kept.sum()), start, np.inf
    for taken in range(MOST_STEPS + 1):
        means = fit.means(x)
        information = fit.information(x, means)
        # Under separation it is all but singular.
        covariance = np.linalg.inv(information + np.diag(1e-13 * (fit.expected @ x**2) + 1e-20))
        gradient = fit.residuals @ x
        step = covariance @ gradient
        if gain < SETTLED or taken == MOST_STEPS:
            break
        gain = float(step @ gradient)
        while (tried := sets.at(x @ (point + step))).loss > fit.loss + SETTLED * (1 + abs(fit.loss)):
            step /= 2
        point, fit = point + step, tried
    if clusters is not None:
        sums = np.zeros((clusters.max() + 1, len(point)))
        np.add.at(sums, clusters, fit.score_residuals(x, means))
        covariance = covariance @ (sums.T @ sums) @ covariance
    places = 1 + np.flatnonzero(kept)
    coefficients, drift = np.zeros((2, 1, 1 + len(kept)))
    coefficients[0, places] = point
    if np.ptp(x @ step) > STILL_MOVING:
        drift[0, places] = step
    full = np.zeros((coefficients.size, coefficients.size))
    full[np.ix_(places, places)] = covariance
    return Solution(coefficients, full, kept, drift)


def _telling(x: np.ndarray, fit: Likelihood, order: np.ndarray) -> np.ndarray:
    """Flags the columns that vary within some risk set in a way that no earlier ones do."""
    information = fit.information(x, fit.means(x))
    varies = information.diagonal() > 1e-10 * (fit.expected @ x**2)
    return independent(information, order[varies[order]])


class Descent:
    """One penalised fit, which each weaker penalty takes further. `features` has a row a column.

    Each round solves a weighted least squares problem (Simon and others 2011), with the penalty of `lasso`.
    """

    def __init__(self, features: np.ndarray, sets: RiskSets, mix: float) -> None:
        self.features, self.sets, self.mix = features, sets, mix
        self.weights, self.scores = np.zeros(len(features)), np.zeros(features.shape[1])
        self.fit = sets.at(self.scores)

    def advance(self, penalty: float, tolerance: float) -> None:
        absolute, squared = penalty * self.mix, penalty * (1 - self.mix)

        def cost(weights: np.ndarray, fit: Likelihood) -> float:
            return fit.loss + absolute * np.abs(weights).sum() + squared * (weights @ weights) / 2

        tolerance *= len(self.sets.events)
        before = cost(self.weights, self.fit)
        for _ in range(MOST_ROUNDS):
            bends, weights, scores = self.fit.expected + LEAST_EXPECTED, self.weights.copy(), self.scores.copy()
            problem = self.features, (scores + self.fit.residuals / bends)[None], bends, True
            lasso.descend(*problem, absolute, squared, tolerance, weights[None], np.zeros(1), scores[None])
            while (after := cost(weights, fit := self.sets.at(scores))) > before + SETTLED * (1 + abs(before)):
                weights, scores = (weights + self.weights) / 2, (scores + self.scores) / 2
            self.weights, self.scores, self.fit = weights, scores, fit
            if before - after < tolerance:
                return
            before = after


def proportionality(
    x: np.ndarray, fit: Likelihood, clock: np.ndarray, groups: np.ndarray, penalised: bool
) -> tuple[np.ndarray, np.ndarray]:
    """χ² and its degrees of freedom for each group of columns, and then for all (Grambsch and Therneau 1994).

    It is the score test for adding the columns times `clock`, which has a value an event. A shrunken effect can
    pass for one that changes with time, and so can an overfitted one. So a penalised model is also tested without
    its penalty, and the milder result stands.
    """
    fits = [fit]
    if penalised:
        fits.append(fit.sets.at(x @ _one_cause(x, fit.sets, np.arange(x.shape[1]), None).coefficients[0, 1:]))
    tests = [_score_tests(x, each, clock, groups) for each in fits]
    # A fit that has run off to infinity has lost degrees of freedom, and says nothing.
    return min(tests, key=lambda test: test[0][-1] / test[1][-1] if test[1][-1] > tests[0][1][-1] / 2 else np.inf)


def _score_tests(
    x: np.ndarray, fit: Likelihood, clock: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The score is taken net of that of the coefficients themselves, which is not 0 after a penalty."""
    sets, kept = fit.sets, _telling(x, fit, np.arange(x.shape[1]))
    x, clock = x[:, kept], clock - clock.mean()
    means = fit.means(x)
    schoenfeld = sets.weights[sets.events, None] * x[sets.events] - sets.event_weights[:, None] * means
    plain, crossed, timed = (fit.information(x, means, clock**power) for power in range(3))
    explained = crossed @ np.linalg.pinv(plain, hermitian=True)
    score, variance = clock @ schoenfeld - explained @ schoenfeld.sum(axis=0), timed - explained @ crossed
    members = [*(groups[kept] == group for group in range(groups.max() + 1)), np.ones(len(score), bool)]
    statistics, freedom = np.zeros((2, len(members)))
    for at, own in enumerate(members):
        sizes, axes = np.linalg.eigh(variance[np.ix_(own, own)])
        real = sizes > 1e-9 * max(timed.diagonal()[own].max(initial=0), 1e-3)
        statistics[at], freedom[at] = ((score[own] @ axes[:, real]) ** 2 / sizes[real]).sum(), real.sum()
    return statistics, freedom
