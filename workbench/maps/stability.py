"""Whether clusters are groups, or only slices of one cloud: every method finds clusters in any table."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from workbench.maps.pca import principal_components
from workbench.maps.projection import MapProgress, Watcher

MOST_ROWS = 1_000
HALVINGS, REFERENCES = 10, 20
FEWEST_IN_A_GROUP = 6  # in half of the rows; fewer could not show a gap at GAP_P
GAP_P = 0.05
METHOD = (
    f"Stability is the mean adjusted Rand index between the clusters learned from two halves of at most {MOST_ROWS:,} "
    f"random rows, over {HALVINGS} halvings. It was set against that of {REFERENCES} Gaussian tables with the same "
    "covariance. Clusters were called separate groups only if they were more stable, and if in most halves the "
    f"held-out rows thinned out between them (sign test, p under {GAP_P})."
)

# Learns clusters from the first rows, and gives the cluster of each of the second.
Labeller = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Stability:
    """`agreement` is the mean adjusted Rand index between the clusters that two halves of the rows give.

    `chance` is the same in tables with no groups. `islands` counts the sets of clusters that gaps part. It is 0 where
    there are too few rows to look for gaps.
    """

    agreement: float
    chance: float
    islands: int

    @property
    def beats_chance(self) -> bool:
        return self.agreement > self.chance

    @property
    def shows_groups(self) -> bool:
        return self.beats_chance and self.islands > 1


def stability(points: np.ndarray, label: Labeller, rng: np.random.Generator, watch: Watcher) -> Stability:
    """Resampling stability, set against Gaussian clouds with the table's covariance as in M3C (John et al. 2020).

    A skewed or flat cloud can be cut more stably than a Gaussian one, so gaps are looked for as well.
    """
    agreements, islands, chances = [], [], []
    for _ in range(HALVINGS):
        some = points[rng.permutation(len(points))[:MOST_ROWS]]
        first, second = _by_halves(some, label)
        early = np.arange(len(some)) < len(some) // 2
        agreements.append(_agreement(first, second))
        islands += [_islands(some, first, early), _islands(some, second, ~early)]
    spreads = np.sqrt(principal_components(points).variances)
    for done in range(REFERENCES):
        watch(MapProgress("Setting them against tables with no groups", done, REFERENCES))
        chances.append(_agreement(*_by_halves(spreads * rng.normal(size=(len(some), len(spreads))), label)))
    return Stability(float(np.mean(agreements)), float(np.mean(chances)), sorted(islands)[len(islands) // 2 - 1])


def _by_halves(points: np.ndarray, label: Labeller) -> list[np.ndarray]:
    return [label(half, points) for half in np.split(points, [len(points) // 2])]


def _agreement(first: np.ndarray, second: np.ndarray) -> float:
    from sklearn.metrics import adjusted_rand_score

    return float(adjusted_rand_score(first, second)) if np.ptp(first) and np.ptp(second) else 0.0


def _islands(points: np.ndarray, cluster: np.ndarray, fitted: np.ndarray) -> int:
    """Clusters with no gap between them are joined. Gaps are sought in held-out rows, since a fit makes its own."""
    from scipy.sparse.csgraph import connected_components

    held = {each: points[~fitted & (cluster == each)] for each in np.unique(cluster[fitted])}
    large = [each for each, rows in held.items() if len(rows) >= FEWEST_IN_A_GROUP]
    centres = [points[fitted & (cluster == each)].mean(axis=0) for each in large]
    joined = np.eye(len(large), dtype=bool)
    for a, b in combinations(range(len(large)), 2):
        line = centres[b] - centres[a]
        along = [(held[large[each]] - centres[a]) @ line / (line @ line or 1) for each in (a, b)]
        joined[a, b] = not _has_gap(*along)
    return int(connected_components(joined, directed=False)[0]) if len(large) > 1 else 0


def _has_gap(first: np.ndarray, second: np.ndarray) -> bool:
    """Under one peak of any shape, the middle one of three equal stretches is never the emptiest: a sign test."""
    from scipy.special import bdtr

    low, high = np.median(first), np.median(second)
    if not low < high:
        return False
    start, middle, end = np.histogram((np.append(first, second) - low) / (high - low), [-0.25, 0.25, 0.75, 1.25])[0]
    return bool(bdtr(middle, middle + min(start, end), 0.5) < GAP_P)
