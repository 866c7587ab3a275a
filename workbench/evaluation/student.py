"""Student's t distribution. SciPy has it, but importing that adds about a tenth to a whole small comparison."""

from functools import cache
from math import atan, cos, erfc, isinf, pi, sin, sqrt

SMALLEST_P = 1e-15


def two_sided_p(t: float, freedom: float) -> float:
    """For whole or infinite degrees of freedom, by the finite series of Abramowitz and Stegun, 26.7.3 and 26.7.4."""
    if isinf(freedom):
        return erfc(abs(t) / sqrt(2))
    angle, odd = atan(abs(t) / sqrt(freedom)), int(freedom) % 2
    squared, term, series = cos(angle) ** 2, 1.0, 0.0
    for step in range(2 + odd, int(freedom) + 1, 2):
        series += term
        term *= squared * (step - 1) / step
    inside = (angle + sin(angle) * cos(angle) * series) * 2 / pi if odd else sin(angle) * series
    return max(1 - inside, SMALLEST_P)


@cache
def critical_t(p: float, freedom: float) -> float:
    """The t that has this two-sided p, found by halving."""
    low, high = 0.0, 1 / p
    for _ in range(55):
        middle = (low + high) / 2
        low, high = (middle, high) if two_sided_p(middle, freedom) > p else (low, middle)
    return high
