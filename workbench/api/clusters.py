"""Finding groups of alike patients in a table."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack

from workbench.api.keywords import TableChoices, spelled_out
from workbench.api.maps import Network, PatientMap, parse_map, parse_method, with_network
from workbench.api.tables import Table
from workbench.choices import HOLD_OUT
from workbench.errors import Finding, WorkbenchError, unknown
from workbench.maps.clustering import Clusterer
from workbench.maps.projection import Projection, Watcher, unwatched
from workbench.registry import CLUSTERERS
from workbench.study.fitted_clusters import FittedClusters
from workbench.study.vectors import make_vectors
from workbench.views.maps.files import save_chart

if TYPE_CHECKING:
    from workbench.charts.theme import Chart


@spelled_out
def cluster(
    data: Table,
    method: str | Clusterer = "kmeans",
    *,
    k: int | None = None,
    outcome: bool = True,
    network: "Network | None" = None,
    layer: int | None = None,
    hold_out: float = HOLD_OUT,
    image_width: int | None = None,
    watch: Watcher = unwatched,
    **choices: Unpack[TableChoices],
) -> "PatientClusters":
    """Find groups of alike patients. After a step or network that saw the outcome, only held-out rows are clustered.

    data: A Dataset, a DataFrame or a file.
    method: A line such as 'mixture' or 'hierarchical k=4'.
    k: How many clusters. By default, the silhouette chooses.
    watch: Called as the work goes on.
    """
    clusterer = parse_method(CLUSTERERS, method, k=k)
    dataset, described = with_network(data, network)
    vectors = make_vectors(dataset, choices, outcome, described, layer, hold_out, image_width, watch=watch)
    return PatientClusters.of(vectors, clusterer, watch)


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

    def chart(self, name: Literal["profiles", "silhouettes", "dendrogram", "against_classes"]) -> "Chart":
        """The chart of the table of that name."""
        from workbench.charts import maps_clusters as charts

        if name == "against_classes":
            crossed, outcome = self.against_classes(), self.vectors.outcome
            return charts.classes_chart(
                crossed, "" if outcome is None else self.vectors.titles.title(str(outcome.name))
            )
        drawn = {
            "profiles": charts.profile_chart,
            "silhouettes": charts.silhouette_chart,
            "dendrogram": charts.dendrogram_chart,
        }
        if name not in drawn:
            raise unknown("chart of clusters called", name, [*drawn, "against_classes"])
        table = getattr(self, name)()
        return drawn[name](self.vectors.titles.worded(table, "trait") if name == "profiles" else table)

    def save_dendrogram(self, path: str | Path, *, overwrite: bool = False) -> tuple[Finding, ...]:
        return save_chart(self.chart("dendrogram"), path, 2, self.vectors.dataset.source.path, overwrite)
