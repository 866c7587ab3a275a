"""k-means centres: the RBF network's units, and the SVM's landmarks on large tables."""

from dataclasses import dataclass

import numpy as np

from workbench.learners.rows import EncodedRows
from workbench.learners.training import Training
from workbench.neighbours import nearest

PASSES = 6
ROWS_A_CENTRE = 25  # more rows than this hardly move a centre
FEWEST_ROWS = 5_000
MOST_TUNING_CENTRES = 150  # more would choose the same settings, at several times the cost
# From so many rows, so many centres. Steps, so that folds which differ by a row have the same recipe.
COUNTS = (
    (3_000, 300),
    (2_000, 200),
    (1_200, 150),
    (400, 100),
    (280, 70),
    (160, 50),
    (80, 25),
    (40, 12),
    (16, 5),
    (0, 2),
)


@dataclass(frozen=True, eq=False)
class KMeansCentres:
    """`patients` counts those whose rows each point is the mean of."""

    points: np.ndarray
    patients: np.ndarray


def usual_centres(rows: int) -> int:
    return next(count for fewest, count in COUNTS if rows >= fewest)


def tuning_centres(rows: int) -> int:
    return min(usual_centres(rows), MOST_TUNING_CENTRES)


def centres_of(training: Training, rows: EncodedRows, count: int) -> KMeansCentres:
    """At most so many centres, found once for every learner of the fold."""
    return training.shared(("centres", rows, count), lambda: k_means(rows, count, training.seed))


def k_means(rows: EncodedRows, count: int, seed: int) -> KMeansCentres:
    """A few passes of Lloyd's (1982) algorithm, from distinct rows drawn at random."""
    rng = np.random.default_rng([seed, count])
    drawn = rng.permutation(len(rows))[: max(FEWEST_ROWS, ROWS_A_CENTRE * count)]
    x, weights = rows.x[drawn], rows.weights[drawn]
    fingerprints = (x * rng.random(x.shape[1])).sum(axis=1)
    points = x[np.sort(np.unique(fingerprints, return_index=True)[1])[:count]]
    weighted, single = x * weights[:, None], x.astype(np.float32)
    for _ in range(PASSES):
        closest = nearest(points.astype(np.float32), 1, single)[0][:, 0]
        order = np.argsort(closest, kind="stable")
        starts = np.flatnonzero(np.diff(closest[order], prepend=-1))
        points = np.add.reduceat(weighted[order], starts) / np.add.reduceat(weights[order], starts)[:, None]
    patient = np.unique(rows.patients[drawn], return_inverse=True)[1]
    counts = np.bincount(np.unique(closest * len(x) + patient) // len(x))
    return KMeansCentres(points, counts[counts > 0])


def gaussian(distances: np.ndarray, gamma: float) -> np.ndarray:
    powers = distances * distances.dtype.type(-gamma)
    # Rounding can leave a distance just under zero, and results too near zero slow all later arithmetic.
    return np.exp(np.clip(powers, -50, 0, out=powers), out=powers)
