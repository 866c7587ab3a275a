"""Mapping the patients of a table."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypeVar, Unpack

import numpy as np
import pandas as pd

from workbench.api.keywords import TableChoices, spelled_out
from workbench.api.tables import NewTable, Table, as_dataset, new_dataset, new_reading
from workbench.choices import HOLD_OUT
from workbench.data.dataset import Dataset, Reading
from workbench.disk.outputs import Inputs
from workbench.errors import Finding
from workbench.maps.pca import Pca
from workbench.maps.projection import MapProgress as MapProgress
from workbench.maps.projection import Projection, Watcher, unwatched
from workbench.maps.projector import NAMES
from workbench.options import Options, settings
from workbench.registry import MAPS, Registry
from workbench.store.new_patients import Scored
from workbench.study.fitted_map import FittedMap, Range
from workbench.study.trained import Trained
from workbench.study.vectors import make_vectors
from workbench.views.kit.pictures import MOST_IMAGES, pictured
from workbench.views.maps.colouring import held_out_shade, scores_table, shade_of
from workbench.views.maps.drawing import drawing_of, for_projector
from workbench.views.maps.files import (
    ENDINGS,
    MapChart,
    chart_bytes,
    chart_ending,
    check_files,
    save_chart,
    save_files,
    zipped,
)

if TYPE_CHECKING:
    from workbench.api.comparison import Comparison
    from workbench.api.models import TrainedModel
    from workbench.charts.theme import Chart

Network: TypeAlias = "str | Path | bytes | TrainedModel"  # a learner's line, or a saved model
Method = TypeVar("Method", bound=Options)


@spelled_out
def map(
    data: Table,
    method: str | Projection = "tsne",
    *,
    dimensions: int | None = None,
    outcome: bool = True,
    network: "Network | None" = None,
    layer: int | None = None,
    hold_out: float = HOLD_OUT,
    image_width: int | None = None,
    watch: Watcher = unwatched,
    **choices: Unpack[TableChoices],
) -> "PatientMap":
    """Map the patients, so that those who are alike lie close together.

    data: A Dataset, a DataFrame or a file.
    method: A line such as 'pca' or 'umap neighbours=30'.
    dimensions: 2 or 3.
    watch: Called as the work goes on.
    """
    projection = parse_map(method, dimensions)
    dataset, described = with_network(data, network)
    vectors = make_vectors(dataset, choices, outcome, described, layer, hold_out, image_width, projection, watch)
    return PatientMap.of(vectors, projection, watch)


def names_a_model(network: str) -> bool:
    return network.lower().endswith(".wbmodel")


def saved_network(network: "Network | None") -> "TrainedModel | None":
    """The model that is given or named, unless this is a learner's line."""
    if network is None or (isinstance(network, str) and not names_a_model(network)):
        return None
    from workbench.api.models import TrainedModel, open_model

    return network if isinstance(network, TrainedModel) else open_model(network)


def with_network(data: Table, network: "Network | None") -> tuple[Dataset, str | Trained | None]:
    """The table, read as a saved network's new patients are, and the network."""
    if model := saved_network(network):
        return new_dataset(data, model.trained.reference), model.trained
    return as_dataset(data), None if network is None else str(network)


def parse_map(method: str | Projection, dimensions: int | None = None) -> Projection:
    return parse_method(MAPS, method, dimensions=dimensions)


def parse_method(choices: Registry, method: str | Method, **overrides: int | None) -> Method:
    """A map or a clustering, from its line and any options that were given beside it."""
    given = {key: value for key, value in overrides.items() if value is not None}
    if not isinstance(method, str):
        return method.changed(**given)
    words = settings(method) | {key: str(value) for key, value in given.items()}
    return choices.look_up("".join(method.split()[:1]).replace("-", "")).from_words(words)


def check_map_files(
    dimensions: int, chart: Path | None, projector: Path | None = None, inputs: Inputs = (), overwrite: bool = False
) -> None:
    """Refuse a chart's format or a projector's folder that cannot work, before anything is fitted."""
    if projector:
        check_files(NAMES, projector, inputs, overwrite)
    if chart:
        chart_ending(chart, dimensions)


def saved_colouring(study: Path, dataset: Dataset, errors: bool, learner: str | None = None) -> pd.Series:
    """A saved study's held-out predictions or errors for this table, to colour by."""
    from workbench.store.study_file import open_study

    return held_out_shade(open_study(study), dataset, "error" if errors else "prediction", learner)


def divergence_chart(divergence: pd.DataFrame) -> "Chart":
    """t-SNE's divergence by iteration, finished or so far."""
    from workbench.charts import maps

    return maps.divergence_chart(divergence)


class PatientMap(FittedMap):
    """A fitted map, on which new patients can be placed, and which can be coloured, drawn and exported."""

    def reading(self) -> Reading:
        """How to read new patients for `place`."""
        return new_reading(self.vectors.reference)

    def place(self, data: NewTable) -> pd.DataFrame:
        """row, x, y, perhaps z, flags and every column that is no predictor, for each row of another table."""
        return self.placing(data).table

    def placing(self, data: NewTable) -> Scored:
        """The table of `place`, with the findings about the new table as a whole."""
        return Scored(*self.places_of(new_dataset(data, self.vectors.reference)))

    def predictions(self, comparison: "Comparison", learner: str | None = None) -> pd.Series:
        """Each row's held-out risk, class or number, to colour by. By default, the first learner's."""
        return held_out_shade(comparison.result, self.vectors.dataset, "prediction", learner)

    def errors(self, comparison: "Comparison", learner: str | None = None) -> pd.Series:
        """How wrong each row's held-out prediction was, to colour by."""
        return held_out_shade(comparison.result, self.vectors.dataset, "error", learner)

    def is_scored_by(self, comparison: "Comparison") -> bool:
        """Whether a comparison has predictions for this map's table."""
        return bool(scores_table(comparison.result, self.vectors.dataset))

    def component_charts(self) -> tuple["Chart", "Chart"]:
        """PCA's explained variance, and the loadings of the components that are drawn."""
        from workbench.charts.maps import loadings_chart, variance_chart

        variance = variance_chart(self.explained_variance())
        assert isinstance(self.projection, Pca)  # any other has just been refused
        loadings = self.vectors.titles.worded(self.loadings(), "predictor")
        return variance, loadings_chart(loadings, [f"PC{number}" for number in self.projection.chosen])

    def chart(
        self,
        colour: str | pd.Series | None = None,
        *,
        training: bool = False,
        ringed: Collection[int] = (),
        placed: pd.DataFrame | None = None,
        thumbnails: bool = False,
        hover: bool = True,
        dark: bool = False,
    ) -> MapChart:
        """An Altair chart, or in 3-D a Plotly figure, of at most 5,000 random rows, the `ringed` among them.

        `colour` is a column's name or a Series indexed by row; by default it is the outcome. `placed` is a table
        from `place`.
        """
        from workbench.charts.maps import flat_map

        drawing = drawing_of(self, shade_of(self.vectors, colour), training, ringed, placed, hover, hover or thumbnails)
        if self.projection.dimensions == 2:
            return flat_map(drawing, thumbnails, dark)
        from workbench.charts.maps_3d import solid_map

        return solid_map(drawing, dark, thumbnails)

    def gallery(self, rows: Collection[int]) -> "Chart | None":
        """The images of the first 48 of these rows, each with its outcome. There are none without pixels."""
        vectors, some = self.vectors, np.array(list(rows), int)[:MOST_IMAGES]
        if not len(some) or (images := vectors.images(some)) is None:
            return None
        outcomes = [] if vectors.outcome is None else [vectors.outcome[some].astype("str").fillna("").tolist()]
        return pictured(images, some.tolist(), *outcomes)

    def save_chart(
        self,
        path: str | Path,
        colour: str | pd.Series | None = None,
        *,
        training: bool = False,
        ringed: Collection[int] = (),
        placed: pd.DataFrame | None = None,
        thumbnails: bool = False,
        dark: bool = False,
        overwrite: bool = False,
    ) -> tuple[Finding, ...]:
        """Write the chart: as PNG, SVG or PDF, or in 3-D as a page. It holds no values but the colour's."""
        chart = self.chart(
            colour, training=training, ringed=ringed, placed=placed, thumbnails=thumbnails, hover=False, dark=dark
        )
        return save_chart(chart, path, self.projection.dimensions, self.vectors.dataset.source.path, overwrite)

    def selected(self, selections: Mapping[str, Mapping[str, Range]]) -> tuple[Range, Range] | None:
        """The rectangle among what a flat chart reports as selected, for `within`."""
        from workbench.charts.maps import REGION

        return (region["x"], region["y"]) if (region := selections.get(REGION)) else None

    def controls(self) -> Mapping[str, object]:
        """Plotly's settings for showing a 3-D chart."""
        from workbench.charts.maps_3d import CONTROLS

        return CONTROLS

    def pictures(
        self,
        colour: str | pd.Series | None = None,
        *,
        training: bool = False,
        placed: pd.DataFrame | None = None,
        thumbnails: bool = False,
    ) -> dict[str, Callable[[], bytes]]:
        """For each ending that suits this map, a function that draws the file."""
        draw = partial(self.chart, colour, training=training, placed=placed, thumbnails=thumbnails, hover=False)
        return {end: partial(lambda end: chart_bytes(draw(), end), end) for end in ENDINGS[self.projection.dimensions]}

    def projector_zip(self, training: bool = False) -> bytes:
        return zipped(self.projector_files(training))

    def projector_files(self, training: bool = False) -> dict[str, bytes]:
        """What TensorBoard's projector reads. Identifiers and columns that are not mapped stay out."""
        return for_projector(self, training)

    def save_projector(self, path: str | Path, training: bool = False, *, overwrite: bool = False) -> None:
        """Write the projector's files into a folder, or into one file whose name ends in .zip."""
        save_files(self.projector_files(training), path, self.vectors.dataset.source.path, overwrite)
