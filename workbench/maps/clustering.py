"""Groups of alike patients, found without the outcome: k-means, Gaussian mixtures and hierarchical clustering."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field
from threadpoolctl import threadpool_limits

from workbench.errors import WorkbenchError
from workbench.maps.neighbours import Space, nearest_by_tiles
from workbench.maps.pca import principal_components
from workbench.maps.projection import MapProgress, Watcher, unwatched
from workbench.maps.stability import Stability, stability
from workbench.options import Options

LARGEST_TRIED = 10
# The silhouette needs the distance between every pair.
SILHOUETTE_ROWS = 3_000
CLOUD_ROWS = 1_000


@dataclass(frozen=True, eq=False)
class Assignment:
    """Each row's cluster. `certainty` is a mixture's probability of it; `tree` is SciPy's linkage matrix."""

    cluster: np.ndarray
    certainty: np.ndarray | None = None
    tree: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Partition:
    """The chosen split, with clusters numbered from 0, largest first, and the mean silhouette of each k tried.

    `chance` is the silhouette that k clusters get in one Gaussian cloud with the patients' covariance, which is the
    null of Liu et al. 2008. With few columns, slices of such a cloud score well over 0.25.
    """

    split: Assignment
    k: int
    silhouettes: dict[int, float]
    chance: float
    stability: Stability


class Clusterer(Options):
    """Finds clusters among at most `most_fitted` random rows, and then gives every row to one of them."""

    most_fitted: ClassVar[int]

    k: int | None = Field(
        None, ge=2, le=30, description=f"The number of clusters. By default, the best of 2 to {LARGEST_TRIED}."
    )

    def splits(self, fitted: np.ndarray, points: np.ndarray, counts: Sequence[int], seed: int) -> Iterator[Assignment]:
        """A split of `points` for each number of clusters, learned from `fitted`."""
        raise NotImplementedError

    def method(self) -> str:
        raise NotImplementedError

    def fit(self, values: np.ndarray, seed: int = 1, watch: Watcher = unwatched) -> Partition:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.metrics import pairwise_distances

        points, rng = Space.of(values).points, np.random.default_rng(seed)
        shuffled = rng.permutation(len(points))
        fitted, judged = points[np.sort(shuffled[: self.most_fitted])], shuffled[:SILHOUETTE_ROWS]
        counts = self._counts(fitted)
        distances = pairwise_distances(points[judged])
        splits, silhouettes = {}, {}
        watch(MapProgress("Trying numbers of clusters", 0, len(counts)))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            for count, split in zip(counts, self.splits(fitted, points, counts, seed), strict=True):
                splits[count], silhouettes[count] = split, _silhouette(distances, split.cluster[judged])
                watch(MapProgress("Trying numbers of clusters", len(splits), len(counts)))
            k = self.k or max(silhouettes, key=silhouettes.__getitem__)
            spreads = np.sqrt(principal_components(fitted).variances)
            cloud = spreads * rng.normal(size=(min(len(fitted), CLOUD_ROWS), len(spreads)))
            chance = _silhouette(pairwise_distances(cloud), next(self.splits(cloud, cloud, [k], seed)).cluster)

            def label(half: np.ndarray, rows: np.ndarray) -> np.ndarray:
                if len(half) < k or (half == half[0]).all():
                    return np.zeros(len(rows), int)
                return next(self.splits(half, rows, [k], seed)).cluster

            with threadpool_limits(1):  # in so many small fits, threads mostly wait for each other
                steady = stability(fitted, label, rng, watch)
        best = splits[k]
        by_size = np.argsort(np.argsort(-np.bincount(best.cluster), kind="stable"))
        return Partition(Assignment(by_size[best.cluster], best.certainty, best.tree), k, silhouettes, chance, steady)

    def _counts(self, fitted: np.ndarray) -> list[int]:
        distinct = len(np.unique(fitted, axis=0))
        most = min(distinct, len(fitted) - 1)
        if (self.k or 2) > most:
            raise WorkbenchError(
                f"There are too few patients for {self.k or 2} clusters: {len(fitted):,} rows, of which "
                f"{distinct:,} differ. Ask for fewer clusters, or keep more rows and columns."
            )
        return sorted({*range(2, min(LARGEST_TRIED, most) + 1), self.k or 2})

    def describe(self) -> str:
        if self.k:
            return f"Patients were put in {self.k} clusters by {self.method()}."
        return (
            f"Patients were clustered by {self.method()}. Of 2 to {LARGEST_TRIED} clusters, the number with the "
            "highest mean silhouette was kept."
        )


def _silhouette(distances: np.ndarray, cluster: np.ndarray) -> float:
    from sklearn.metrics import silhouette_score

    return float(silhouette_score(distances, cluster, metric="precomputed")) if np.ptp(cluster) else 0.0


class KMeans(Clusterer):
    name = "kmeans"
    title = "k-means"
    most_fitted = 20_000

    starts: int = Field(10, ge=1, le=100, description="How many random starts are tried. The tightest is kept.")

    def splits(self, fitted: np.ndarray, points: np.ndarray, counts: Sequence[int], seed: int) -> Iterator[Assignment]:
        from sklearn import cluster

        for count in counts:
            yield Assignment(cluster.KMeans(count, n_init=self.starts, random_state=seed).fit(fitted).predict(points))

    def method(self) -> str:
        return f"k-means (the best of {self.starts} starts)"


class Mixture(Clusterer):
    name = "mixture"
    title = "Gaussian mixture"
    most_fitted = 10_000

    covariance: Literal["diagonal", "full", "spherical"] = Field(
        "diagonal", description="A cluster's shape: stretched along the columns, stretched any way, or round."
    )

    def splits(self, fitted: np.ndarray, points: np.ndarray, counts: Sequence[int], seed: int) -> Iterator[Assignment]:
        from sklearn.mixture import GaussianMixture

        shape = "diag" if self.covariance == "diagonal" else self.covariance
        # Without a floor under the variances, a cluster collapses on one value of a yes-or-no column.
        floor = 0.02 * fitted.var(axis=0).mean()
        for count in counts:
            model = GaussianMixture(count, covariance_type=shape, reg_covar=floor, n_init=3, random_state=seed)
            chances = model.fit(fitted).predict_proba(points)
            yield Assignment(chances.argmax(axis=1), certainty=chances.max(axis=1))

    def method(self) -> str:
        return f"a Gaussian mixture with {self.covariance} covariances"


class Hierarchical(Clusterer):
    name = "hierarchical"
    title = "Hierarchical clustering"
    most_fitted = 5_000

    linkage: Literal["ward", "average", "complete", "single"] = Field(
        "ward", description="Which groups are joined next. Ward's rule gives compact clusters of like size."
    )

    def splits(self, fitted: np.ndarray, points: np.ndarray, counts: Sequence[int], seed: int) -> Iterator[Assignment]:
        from scipy.cluster import hierarchy

        tree = hierarchy.linkage(fitted, self.linkage)
        twin = np.arange(len(points)) if len(fitted) == len(points) else nearest_by_tiles(fitted, 1, points)[0][:, 0]
        # Cutting by the order of the joins, not their heights, gives exactly k clusters when heights tie.
        by_order = np.column_stack([tree[:, :2], np.arange(len(tree)), tree[:, 3]])
        for count in counts:
            yield Assignment(hierarchy.fcluster(by_order, count, "maxclust")[twin] - 1, tree=tree)

    def method(self) -> str:
        return f"hierarchical clustering with {self.linkage.replace('ward', 'Ward')} linkage"
