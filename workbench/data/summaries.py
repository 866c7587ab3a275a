"""Column summaries that pass over missing values and count row weights."""

from collections.abc import Sequence

import numpy as np

from workbench.data.sample import Sample


def training_columns(sample: Sample, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """Some predictors, a column a row, and their weights. Rows of no weight are left out."""
    columns, weights = sample.predictors.values.T[indices], sample.weights
    if weights is None or not weights.any():
        return columns, None
    return (columns, weights) if weights.all() else (columns[:, weights > 0], weights[weights > 0])


def means(columns: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """NaN for an empty column."""
    weights = np.ones(columns.shape[1]) if weights is None else weights
    present = ~np.isnan(columns)
    with np.errstate(invalid="ignore"):
        return np.where(present, columns, 0) @ weights / (present @ weights)


def ranges(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.fmin.reduce(columns, axis=1), np.fmax.reduce(columns, axis=1)


def quantiles(columns: np.ndarray, weights: np.ndarray | None, shares: Sequence[float]) -> np.ndarray:
    """A row a column, by definition 2 of Hyndman and Fan (1996), under which a weight is a count of copies."""
    if weights is None:
        ordered = np.sort(columns, axis=1)
        reached = np.cumsum(~np.isnan(ordered), axis=1)
    else:
        order = np.argsort(columns, axis=1)
        ordered = np.take_along_axis(columns, order, axis=1)
        reached = np.cumsum(np.where(np.isnan(ordered), 0, weights[order]), axis=1)
    found = np.empty((len(columns), len(shares)))
    for at, share in enumerate(shares):
        either_side = [(reached < share * reached[:, -1:] * slack).sum(axis=1) for slack in (1 - 1e-12, 1 + 1e-12)]
        found[:, at] = np.take_along_axis(ordered, np.array(either_side).T, axis=1).mean(axis=1)
    return found
