"""Finding groups of alike patients in a table."""

from typing import Any

from workbench.api.maps import PatientMap, parse_map, parse_method
from workbench.api.tables import Table, as_dataset
from workbench.errors import WorkbenchError
from workbench.maps.clustering import Clusterer
from workbench.maps.projection import Projection, Watcher, unwatched
from workbench.registry import CLUSTERERS
from workbench.study.fitted_clusters import FittedClusters
from workbench.study.vectors import HOLD_OUT, make_vectors


def cluster(
    data: Table,
    method: str | Clusterer = "kmeans",
    *,
    k: int | None = None,
    outcome: bool = True,
    network: str | None = None,
    layer: int | None = None,
    hold_out: float = HOLD_OUT,
    image_width: int | None = None,
    watch: Watcher = unwatched,
    **choices: Any,
) -> "PatientClusters":
    """Cluster a Dataset, a DataFrame or a file. `method` is a line such as `mixture` or `hierarchical k=4`.

    The other parameters are those of `workbench.map`. After a step or network that saw the outcome, only the held-out
    rows are clustered.
    """
    clusterer = parse_method(CLUSTERERS, method, k=k)
    return PatientClusters.of(
        make_vectors(as_dataset(data), choices, outcome, network, layer, hold_out, image_width), clusterer, watch
    )


class PatientClusters(FittedClusters):
    """The clusters of a table, which can be drawn on a map."""

    def map(
        self, method: str | Projection = "pca", dimensions: int | None = None, watch: Watcher = unwatched
    ) -> PatientMap:
        """A map of the same vectors, to be coloured by `labels()`."""
        projection = parse_map(method, dimensions)
        if projection.supervised:
            raise WorkbenchError("Clusters are drawn on a plain map. For a supervised one, use workbench.map.")
        return PatientMap.of(self.vectors, projection, watch)
