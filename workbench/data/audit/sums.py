"""The shortest weighted sum of some terms that gives a number, or that puts rows on the right side of a cut."""

from collections.abc import Iterator

import numpy as np

# The share of rows that may have been typed wrong, and must not bend the fit.
SLIPS = 0.02
FEWEST_ROWS = 30


def sums(terms: np.ndarray, y: np.ndarray, hopeless: float) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Ever shorter sums, as the terms that are left and their weights, until more than `hopeless` is unexplained.

    `terms` has a column a term, with NaN for gaps. `y` is a number, or True on one side of the cut.
    """
    left = np.flatnonzero(np.nanmax(terms, axis=0) > np.nanmin(terms, axis=0))
    spread = np.nanstd(terms, axis=0)
    scaled = (terms - np.nanmean(terms, axis=0)) / np.where(spread > 0, spread, 1)
    fit = _logistic if y.dtype == bool else _least_squares
    while len(left) >= 2:
        complete = ~np.isnan(scaled[:, left]).any(axis=1)
        filled = complete.sum() < max(FEWEST_ROWS, 5 * len(left), len(y) / 4) or len(np.unique(y[complete])) < 2
        rows = np.arange(len(y)) if filled else np.flatnonzero(complete)
        design = np.column_stack([np.ones(len(rows)), np.nan_to_num(scaled[np.ix_(rows, left)])])
        weights, curvature, unexplained = fit(design, y[rows])
        if unexplained > (0.5 if filled and not complete.all() else hopeless):
            return
        yield left, weights[1:] / spread[left]
        worth = (weights**2 / np.diag(np.linalg.inv(curvature)))[1:]  # Wald's statistic
        # Terms that add next to nothing go several at a time.
        idle = min(np.count_nonzero(worth < 0.02 * np.sort(worth)[-2]), len(left) // 3)
        left = np.delete(left, np.argsort(worth)[: max(idle, 1)])


def unexplained(residuals: np.ndarray, y: np.ndarray) -> float:
    """The share of variance that is left in all but the worst rows."""
    usual = _usual(residuals)
    return float(residuals[usual].var() / variance) if (variance := y[usual].var()) > 0 else 1


def _usual(residuals: np.ndarray) -> np.ndarray:
    sizes = np.abs(residuals - np.median(residuals))
    return np.asarray(sizes <= np.quantile(sizes, 1 - SLIPS))


def _least_squares(design: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    usual = np.ones(len(y), dtype=bool)
    for _ in range(3):
        curvature = design[usual].T @ design[usual] + 1e-6 * np.eye(design.shape[1])
        weights = np.linalg.solve(curvature, design[usual].T @ y[usual])
        usual = _usual(y - design @ weights)
    return weights, curvature, unexplained(y - design @ weights, y)


def _logistic(design: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Newton's method, with a slight ridge since the sides may separate. Rows far on the wrong side count less."""
    weights, ridge, rarer = np.zeros(design.shape[1]), 0.02 * np.eye(design.shape[1]), min(y.sum(), (~y).sum())
    for step in range(12):
        risk = 0.5 + 0.5 * np.tanh(design @ weights / 2)
        wrong = np.count_nonzero((risk > 0.5) != y) / rarer
        if step == 5 and wrong > 0.5:
            break
        own = np.where(y, risk, 1 - risk)
        trust = own / (own + SLIPS * (1 - own))
        curvature = (design.T * (trust * risk * (1 - risk))) @ design + ridge
        weights += np.linalg.solve(curvature, design.T @ (trust * (y - risk)) - ridge @ weights)
    return weights, curvature, wrong
