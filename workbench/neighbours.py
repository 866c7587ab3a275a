"""Exact nearest neighbours by Euclidean distance, from matrix products. It needs numpy alone, so the audit may ask."""

import numpy as np

ROWS_AT_ONCE = 1024
CELLS_AT_ONCE = 2**19


def squared_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Between each row of `a` and each of `b`, as one matrix product. Rounding can leave one just under zero."""
    left, right = _factors(a, b)
    return left @ right


def _factors(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    middle = b.mean(axis=0)
    a, b = a - middle, b - middle
    left = np.column_stack([a, np.vecdot(a, a), np.ones(len(a), a.dtype)])
    return left, np.column_stack([-2 * b, np.ones(len(b), b.dtype), np.vecdot(b, b)]).T


def nearest(
    points: np.ndarray, count: int, queries: np.ndarray, selves: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Each query's `count` nearest points and their squared distances, nearest first.

    `selves` has each query's own place among the points, which is passed over. No table of all pairs is held.
    """
    found, squares = np.empty((len(queries), count), np.intp), np.empty((len(queries), count))
    left, right = _factors(queries, points)
    step = int(np.clip(CELLS_AT_ONCE // len(points), 1, ROWS_AT_ONCE))
    space = np.empty((min(step, len(queries)), len(points)), np.result_type(left, right))
    for start in range(0, len(queries), step):
        part = slice(start, start + step)
        own = None if selves is None else selves[part]
        block = np.matmul(left[part], right, out=space[: len(left[part])])
        found[part], squares[part] = _least(block, count, own)
    return found, squares


def _least(block: np.ndarray, count: int, selves: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    rows = np.arange(len(block))[:, None]
    if selves is not None:
        block[rows, selves[:, None]] = np.inf
    if count == 1:
        near = block.argmin(axis=1, keepdims=True)
    else:
        near = np.argpartition(block, count - 1, axis=1)[:, :count]
        near = near[rows, np.argsort(block[rows, near], axis=1)]
    return near, block[rows, near]
