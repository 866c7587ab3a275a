"""Student's t distribution. scipy has it, but importing that would add a tenth to a small comparison."""

from math import erfc, exp, inf, lgamma, log, log1p, nan, pi, sqrt
from statistics import NormalDist

CLOSE = 1e-14
MOST_STEPS = 1000


def both_tails(t: float, freedom: float) -> float:
    """The chance of a statistic at least so far from zero."""
    t = abs(t)
    if not freedom > 0:
        return nan
    if freedom == inf:
        return erfc(t / sqrt(2))
    if t in (0, inf):
        return float(t == 0)
    # The incomplete beta function at x = freedom / (freedom + t²), from whichever side converges.
    front, x = t * _density(t, freedom), freedom / (freedom + t * t)
    if x < (freedom + 2) / (freedom + 5):
        return 2 * front / freedom * _fraction(freedom / 2, 0.5, x)
    return 1 - 2 * front * _fraction(0.5, freedom / 2, t * t / (freedom + t * t))


def critical(alpha: float, freedom: float) -> float:
    """The statistic whose two tails hold `alpha`. Newton's method climbs to it from the normal one."""
    if not freedom > 0:
        return nan
    t = NormalDist().inv_cdf(1 - alpha / 2)
    for _ in range(MOST_STEPS if freedom < inf else 0):
        step = (both_tails(t, freedom) - alpha) / (2 * _density(t, freedom))
        t += step
        if not step > 1e-10 * t:
            break
    return t


def _density(t: float, freedom: float) -> float:
    scale = lgamma((freedom + 1) / 2) - lgamma(freedom / 2) - log(freedom * pi) / 2
    return exp(scale - (freedom + 1) / 2 * log1p(t * t / freedom))


def _fraction(a: float, b: float, x: float) -> float:
    """The continued fraction of the incomplete beta function, by Lentz's method."""
    value, above, below = 1.0, 1.0, 0.0
    for step in range(1, MOST_STEPS):
        m = step // 2
        term = (-(a + m) * (a + b + m) if step % 2 else m * (b - m)) * x / ((a + step - 1) * (a + step))
        above, below = 1 + term / above, 1 / (1 + term * below)
        value *= above * below
        if step % 2 and abs(above * below - 1) < CLOSE:
            break
    return 1 / value
