"""k-means on numbers and categories together, started as Weka's RBFNetwork starts it."""

import numpy as np

from workbench.compiled import kernel
from workbench.weka.coding import centre, extremes, reciprocal
from workbench.weka.java_random import JavaRandom

MOST_ROUNDS = 500


def k_means(
    values: np.ndarray, is_category: np.ndarray, weights: np.ndarray | None, clusters: int, seed: int
) -> np.ndarray:
    """Each row's cluster, numbered from 0 with none empty. The rows have no gaps."""
    low, high = extremes(values)
    scale = reciprocal(high - low)
    centres, cluster = _first_centres(values, clusters, seed), np.full(len(values), -1)
    for _ in range(MOST_ROUNDS):
        nearest = np.empty_like(cluster)
        _assign(values, centres, is_category, low, scale, nearest)
        settled = np.array_equal(nearest, cluster)
        cluster = (np.cumsum(np.bincount(nearest) > 0) - 1)[nearest]
        if settled:
            break
        members = (cluster == index for index in range(cluster.max() + 1))
        centres = np.array(
            [centre(values[rows], is_category, None if weights is None else weights[rows]) for rows in members]
        )
    return cluster


def _first_centres(values: np.ndarray, clusters: int, seed: int) -> np.ndarray:
    random, order = JavaRandom(seed), np.arange(len(values))
    centres: dict[tuple[float, ...], np.ndarray] = {}
    for last in range(len(values) - 1, -1, -1):
        drawn = random.below(last + 1)
        centres.setdefault(tuple(values[order[drawn]]), values[order[drawn]])
        order[drawn] = order[last]
        if len(centres) == clusters:
            break
    return np.array(list(centres.values()))


@kernel()
def _assign(
    values: np.ndarray,
    centres: np.ndarray,
    is_category: np.ndarray,
    low: np.ndarray,
    scale: np.ndarray,
    nearest: np.ndarray,
) -> None:
    for row in range(len(values)):
        least, nearest[row] = np.inf, 0
        for index in range(len(centres)):
            distance = 0.0
            for column in range(values.shape[1]):
                value, middle = values[row, column], centres[index, column]
                if is_category[column]:
                    distance += value != middle
                else:
                    distance += ((value - low[column]) * scale[column] - (middle - low[column]) * scale[column]) ** 2
            if distance < least:
                least, nearest[row] = distance, index
