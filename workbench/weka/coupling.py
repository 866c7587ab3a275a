"""Class probabilities from those of pairs of classes: Hastie and Tibshirani (1998), Annals of Statistics 26(2)."""

import numpy as np

SETTLED = 0.001
MOST_ROUNDS = 10_000


def coupled(wins: np.ndarray, pairs: np.ndarray, classes: int) -> np.ndarray:
    """`pairs` has each pair's two classes and its training rows, and `wins` each patient's probability of the first."""
    (first, second), rows = pairs.T[:2].astype(np.intp), pairs.T[2]
    to_first, to_second = (rows[:, None] * np.eye(classes)[side] for side in (first, second))

    def by_class(for_first: np.ndarray) -> np.ndarray:
        return for_first @ to_first + (1 - for_first) @ to_second

    observed = by_class(wins)
    shares = np.full(observed.shape, 1 / classes)
    moving = np.arange(len(wins))
    for _ in range(MOST_ROUNDS):
        old = shares[moving]
        both = old[:, first] + old[:, second]
        expected = by_class(np.divide(old[:, first], both, out=np.full(both.shape, 0.5), where=both > 0))
        new = np.divide(old * observed[moving], expected, out=np.zeros(old.shape), where=expected > 0)
        shares[moving] = new / new.sum(axis=1, keepdims=True)
        moving = moving[np.abs(new - old).max(axis=1) > SETTLED]  # Weka judges the move before it rescales
        if not len(moving):
            break
    return shares
