"""The cuts, one a term, of which the rows on one side meet so many and the others fewer."""

from collections.abc import Iterator

import numpy as np

from workbench.data.association import ranked

MOST_NEEDED = 6
# A soft loss finds the neighbourhood of the cuts, and ever harder ones then settle them.
SHARPNESS = (1, 1, 2, 2, 4, 4, 8, 8)
AT_THE_EDGE = 0.25
PRICE = 1.5  # of a criterion, in mistakes


def criteria(terms: np.ndarray, y: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each number of criteria that may be needed: the terms in use, and how many each row meets.

    One cut is moved at a time. `terms` has a column a term, and a gap meets no criterion.
    """
    ranks = ranked(terms.T) - 0.5
    ranks = np.nan_to_num(ranks * np.where(np.nan_to_num(ranks) @ (y - y.mean()) < 0, -1, 1)[:, None], nan=-1)
    order = np.argsort(-ranks, axis=1, kind="stable")
    parts = np.diff(np.take_along_axis(ranks, order, axis=1), axis=1) < 0
    side, rarer = y.astype(np.intp), min(y.sum(), (~y).sum())

    def best_cut(term: int, gains: np.ndarray) -> np.ndarray:
        totals = np.append(PRICE, np.cumsum(gains[order[term]])[:-1] * parts[term])
        return np.asarray(ranks[term] > ranks[term, order[term, totals.argmax()]])

    start = np.array([best_cut(term, y - y.mean()) for term in range(len(ranks))])
    for needed in range(1, min(len(ranks), MOST_NEEDED) + 1):
        met, count = start.copy(), start.sum(axis=0)
        for sharpness in SHARPNESS:
            losses = np.logaddexp(0, np.outer([1, -1], np.arange(len(ranks) + 1) - needed + 0.5) * 2 * sharpness)
            gains = -np.diff(losses / sharpness, axis=1)
            for term in reversed(range(len(ranks))):
                count -= met[term]
                met[term] = best_cut(term, gains[side, count])
                count += met[term]
            if sharpness > 1 and np.count_nonzero((count >= needed) != y) > rarer / sharpness:
                break
        else:
            # Where the classes merely lie far apart, few rows are one criterion from the other side.
            if min((count == needed).sum(), (count == needed - 1).sum()) >= AT_THE_EDGE * rarer:
                yield np.flatnonzero(met.any(axis=1)), count
