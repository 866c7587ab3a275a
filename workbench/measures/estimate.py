"""A score with its 95% interval, and the formulas that intervals and tests rest on."""

from dataclasses import dataclass, field, replace
from functools import cache
from math import isinf, isnan, nan, sqrt
from statistics import NormalDist

import numpy as np

ALPHA = 0.05
Z = NormalDist().inv_cdf(1 - ALPHA / 2)
ROUNDING = 1e-11


@dataclass(frozen=True, eq=False)
class Spread:
    """How a score varies over folds or patients. The squares of `deviations` add up to its variance.

    Two learners' deviations are in the same order, so subtracting them gives the spread of a paired difference.
    `units` counts the independent folds or patients, and `freedom` is infinite for a normal approximation.
    """

    deviations: np.ndarray
    freedom: float
    units: int

    def __sub__(self, other: "Spread") -> "Spread":
        return Spread(self.deviations - other.deviations, self.freedom, self.units)

    def error(self, value: float) -> float:
        """The standard error. It is 0 where all that varies is the rounding of a score of this size."""
        error = sqrt(np.square(self.deviations).sum())
        return 0.0 if error <= ROUNDING * abs(value) else error

    def margin(self, value: float) -> float:
        return _critical_t(self.freedom) * self.error(value)

    def p(self, difference: float) -> float:
        """Two-sided, against no difference. One that never varies has no t statistic, and gets the sign test."""
        from scipy.special.cython_special import stdtr

        if error := self.error(difference):
            return 2 * stdtr(float(self.freedom), float(-abs(difference) / error))
        return min(1.0, 2 * 0.5**self.units) if abs(difference) > ROUNDING else 1.0


@cache
def _critical_t(freedom: float) -> float:
    # Inspecting a table needs the measures' names, but not scipy. A command loads this part of it alone.
    from scipy.special.cython_special import stdtrit

    return Z if isinf(freedom) else stdtrit(float(freedom), 1 - ALPHA / 2)


@dataclass(frozen=True)
class Estimate:
    """What is undefined is NaN, and `reason` says why. Beside a full estimate, a reason is a caution."""

    value: float = nan
    low: float = nan
    high: float = nan
    reason: str = ""
    spread: Spread | None = field(default=None, repr=False, compare=False)

    @property
    def defined(self) -> bool:
        return not isnan(self.value)

    def with_caution(self, caution: str) -> "Estimate":
        return replace(self, reason=f"{caution} {self.reason}".strip())

    def widened_to(self, other: "Estimate") -> "Estimate":
        """With its interval stretched to cover the other's. One that has no interval still has none."""
        if isnan(self.low) or isnan(other.low):
            return self
        return replace(self, low=min(self.low, other.low), high=max(self.high, other.high))

    def within(self, low: float, high: float) -> "Estimate":
        """With its interval cut to the values that are possible."""
        return self if isnan(self.low) else replace(self, low=max(self.low, low), high=min(self.high, high))

    def cells(self) -> tuple[float, float, float, str]:
        return self.value, self.low, self.high, self.reason


ESTIMATE_COLUMNS = ["value", "low", "high", "reason"]


def around(value: float, spread: Spread | None) -> Estimate:
    """The value with its t or normal interval."""
    value = float(value)
    if spread is None:
        return Estimate(value, reason="No interval: too few folds or patients bear on the score.")
    if not (margin := spread.margin(value)):
        return Estimate(value, reason="No interval: the score does not vary.", spread=spread)
    return Estimate(value, value - margin, value + margin, spread=spread)


def wilson(share: float, count: float) -> Estimate:
    """Wilson's (1927) score interval for a share of `count` cases."""
    pull = Z * Z / count
    centre = (share + pull / 2) / (1 + pull)
    margin = sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull)
    return Estimate(share, centre - margin if share > 0 else 0.0, centre + margin if share < 1 else 1.0)


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's (1979) step-down correction. A test that could not be made is NaN, and does not count."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    corrected = np.full(len(p), nan)
    corrected[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return corrected
