"""How far two groups differ in one characteristic, in standard deviations (Austin, 2009). It is NaN where undefined."""

from math import nan, sqrt

import numpy as np


def of_moments(mean: float, variance: float, other_mean: float, other_variance: float) -> float:
    """The first mean less the other, over the root of the mean of the two variances."""
    spread = (variance + other_variance) / 2
    return float((mean - other_mean) / sqrt(spread)) if spread > 0 else nan


def of_numbers(values: np.ndarray, others: np.ndarray) -> float:
    """Missing values are left out."""
    first, second = (each[~np.isnan(each)] for each in (values, others))
    if min(len(first), len(second)) < 2:
        return nan
    return of_moments(first.mean(), first.var(ddof=1), second.mean(), second.var(ddof=1))


def of_counts(counts: np.ndarray, others: np.ndarray) -> float:
    """From each group's count of each category.

    With two categories it has the sign of the difference in the second. With more it is Yang and Dalton's (2012)
    Mahalanobis distance, which has no sign.
    """
    if not (np.sum(counts) and np.sum(others)):
        return nan
    first, second = (np.asarray(each, dtype=float) / np.sum(each) for each in (counts, others))
    if len(first) == 2:
        return of_moments(first[1], first.prod(), second[1], second.prod())
    if np.count_nonzero(first + second) < 2 or not (first * second).any():
        return nan
    covariance = sum(np.diag(shares) - np.outer(shares, shares) for shares in (first, second)) / 2
    gap = first - second
    return sqrt(max(0.0, gap @ np.linalg.pinv(covariance, rcond=1e-10, hermitian=True) @ gap))
