"""Mapping the patients of a table."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from workbench.api.tables import NewTable, Table, as_dataset, new_dataset, new_reading
from workbench.data.dataset import Reading
from workbench.data.patient_lists import beside_predictors, with_columns
from workbench.errors import Finding, WorkbenchError, counted, listing
from workbench.maps.pca import Components
from workbench.maps.projection import Layout, Projection, Watcher, unwatched
from workbench.maps.projector import projector_files
from workbench.maps.tsne import TsneLayout
from workbench.options import Options, settings
from workbench.registry import MAPS, Registry
from workbench.store.new_patients import Scored
from workbench.study.reference import NO_VALUES
from workbench.study.vectors import Vectors, make_vectors
from workbench.views.maps.colouring import held_out_shade
from workbench.views.maps.files import save_chart, save_files

if TYPE_CHECKING:
    from workbench.api.comparison import Comparison

AXES = ["x", "y", "z"]
MOST_DRAWN = 5_000
MOST_HOVERED = 12
MOST_METADATA = 100

Range = tuple[float, float]


def map(
    data: Table,
    method: str | Projection = "tsne",
    *,
    dimensions: int | None = None,
    watch: Watcher = unwatched,
    **choices: Any,
) -> "PatientMap":
    """Map a Dataset, a DataFrame or a file. `method` is a line such as `pca` or `umap neighbours=30`.

    `choices` are a comparison's (`target`, `filters`, `ignore`, `steps`, `seed` and so on), and these:
    `outcome=False` maps every column; `network="mlp hidden=16"` maps a trained network's last hidden layer, or its
    `layer`; `hold_out` is the percentage of patients whose outcome a supervised map never sees; `image_width` says
    that the predictors are the pixels of images so wide.
    """
    projection = parse_map(method, dimensions)
    return draw_map(make_vectors(as_dataset(data), projection, **choices), projection, watch)


def parse_map(method: str | Projection, dimensions: int | None = None) -> Projection:
    return parse_method(MAPS, method, dimensions=dimensions)


def parse_method(choices: Registry, method: str | Options, **overrides: int | None) -> Any:
    """A map or a clustering, from its line and any options that were given beside it."""
    given = {key: value for key, value in overrides.items() if value is not None}
    if not isinstance(method, str):
        return method.changed(**given)
    words = settings(method) | {key: str(value) for key, value in given.items()}
    return choices.look_up("".join(method.split()[:1]).replace("-", "")).from_words(words)


def draw_map(vectors: Vectors, projection: Projection, watch: Watcher = unwatched) -> "PatientMap":
    values, trained = vectors.encoded.values, vectors.trained
    fitted = values if trained is None else values[trained]
    layout, positions = projection.fit(fitted, vectors.classes, vectors.seed, watch)
    if trained is not None:
        everyone = np.empty((len(values), projection.dimensions))
        everyone[trained], everyone[~trained] = positions, layout.place(values[~trained])
        positions = everyone
    return PatientMap(vectors, projection.settled(len(fitted)), layout, positions)


@dataclass(frozen=True, eq=False, repr=False)
class PatientMap:
    """A fitted map. `row` always counts the file's data rows from 1.

    A supervised map leaves its training patients out of tables, charts and exports unless `training` is set: their
    classes come apart even on noise.
    """

    vectors: Vectors
    projection: Projection
    layout: Layout
    positions: np.ndarray

    def __repr__(self) -> str:
        return f"<PatientMap: {self.summary()}>"

    @property
    def supervised(self) -> bool:
        return self.vectors.trained is not None

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.vectors.findings

    def summary(self) -> str:
        vectors, count = self.vectors, len(self.vectors.predictors.columns)
        what = "a network's hidden layer" if vectors.reader.network else counted(count, "predictor")
        after = f" after {listing(vectors.steps)}" if vectors.steps else ""
        text = f"{self.projection.title} of {len(vectors.rows):,} rows, from {what}{after}."
        if self.supervised:
            return (
                f"{text} The outcome shaped this map, so only the {len(vectors.shown()):,} rows that were held out of "
                "it can be judged: its training rows would come apart even on noise."
            )
        return text if vectors.outcome is None else f"{text} The outcome ({vectors.outcome.name}) played no part in it."

    def methods(self) -> str:
        vectors = self.vectors
        reduction = [] if isinstance(self.layout, Components) else vectors.reduction()
        return " ".join([*vectors.methods, self.projection.describe(), *reduction, f"The seed was {vectors.seed}."])

    def coordinates(self, training: bool = False) -> pd.DataFrame:
        """row, x, y, perhaps z, and the identifiers. A supervised map also says which `part` each row is in."""
        return self.vectors.identified(self._points(training))

    def reading(self) -> Reading:
        """How to read new patients for `place`."""
        return new_reading(self.vectors.reference)

    def place(self, data: NewTable) -> pd.DataFrame:
        """row, x, y, perhaps z, flags and every column that is no predictor, for each row of another table."""
        return self.placing(data).table

    def placing(self, data: NewTable) -> Scored:
        """The table of `place`, with the findings about the new table as a whole."""
        vectors, reference = self.vectors, self.vectors.reference
        dataset = new_dataset(data, reference)
        new = reference.read(dataset)
        positions = self.layout.place(vectors.reader(new.matched.predictors).values)
        table = self._table(np.arange(1, len(positions) + 1), np.where(new.empty[:, None], np.nan, positions))
        table["flags"] = reference.flags(new, {f"{NO_VALUES}, so it has no place": new.empty})
        carried = beside_predictors(dataset, vectors.predictors.names, vectors.identifiers)
        return Scored(with_columns(dict(table), carried), (*new.findings, *new.dataset.findings))

    def within(self, x: Range, y: Range, training: bool = False) -> pd.DataFrame:
        """The patients in a rectangle, with all of their values."""
        table = self._points(training)
        inside = table["x"].between(*sorted(x)) & table["y"].between(*sorted(y))
        return self.vectors.values_of(table["row"].to_numpy()[inside])

    def neighbours(self, row: int, count: int = 10) -> pd.DataFrame:
        """A patient, and then those most like them. Distance is between the mapped vectors, not on the map."""
        rows, values = self.vectors.rows, self.vectors.encoded.values
        if row not in rows:
            raise WorkbenchError(f"Row {row} is not on the map, which has rows from {rows[0]:,} to {rows[-1]:,}.")
        if count < 1:
            raise WorkbenchError(f"The number of neighbours is {count}, but it must be 1 or more.")
        distance = np.linalg.norm(values - values[np.searchsorted(rows, row)], axis=1)
        near = np.lexsort((rows != row, distance))[: count + 1]
        return with_columns({"row": rows[near], "distance": distance[near]}, self.vectors.listed(rows[near]))

    def explained_variance(self) -> pd.DataFrame:
        """PCA's leading components, with the share of all variance that each explains."""
        found = self._components()
        table = {"component": self._component_names(), "variance": found.variances, "share": found.shares}
        return pd.DataFrame(table | {"cumulative": found.shares.cumsum()})

    def loadings(self) -> pd.DataFrame:
        """Each encoded predictor's weight in each of PCA's components. Those that weigh most on the map come first."""
        found = self._components()
        table = pd.DataFrame(found.axes.T, columns=self._component_names())
        table.insert(0, "predictor", self.vectors.encoded.names)
        order = np.argsort(-(found.axes[list(found.shown)] ** 2).sum(axis=0), kind="stable")
        return table.iloc[order].reset_index(drop=True)

    def divergence(self) -> pd.DataFrame:
        """t-SNE's KL divergence as it fell."""
        if not isinstance(self.layout, TsneLayout):
            raise WorkbenchError(f"Only t-SNE has a KL divergence, and this map is by {self.projection.title}.")
        return pd.DataFrame(self.layout.history, columns=["iteration", "divergence"]).astype({"iteration": int})

    def predictions(self, comparison: "Comparison", learner: str | None = None) -> pd.Series:
        """Each row's held-out risk, class or number, to colour by. By default, the first learner's."""
        return held_out_shade(comparison.result, self.vectors.dataset, "prediction", learner)

    def errors(self, comparison: "Comparison", learner: str | None = None) -> pd.Series:
        """How wrong each row's held-out prediction was, to colour by."""
        return held_out_shade(comparison.result, self.vectors.dataset, "error", learner)

    def axis_titles(self) -> list[str]:
        if isinstance(self.layout, Components):
            return [f"PC{at + 1} ({self.layout.shares[at]:.0%} of the variance)" for at in self.layout.shown]
        return [f"{self.projection.title} {at + 1}" for at in range(self.projection.dimensions)]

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
    ) -> Any:
        """An Altair chart, or in 3-D a Plotly figure, of at most 5,000 random rows, the `ringed` among them.

        `colour` is a column's name or a Series indexed by row; by default it is the outcome. `placed` is a table
        from `place`.
        """
        from workbench.charts.maps import Drawing, flat_map

        vectors, table = self.vectors, self._points(training)
        if placed is not None:
            placed = placed[["row", *AXES[: self.projection.dimensions]]].dropna()
        table["ringed"] = table["row"].isin(ringed)
        lots = np.random.default_rng(vectors.seed).permutation(len(table))
        table = table.iloc[np.lexsort((lots, table["ringed"]))[-MOST_DRAWN:]]
        rows, shade = table["row"].to_numpy(), self._colour(colour)
        drawing = Drawing(
            table.reset_index(drop=True),
            self.axis_titles(),
            None if shade is None else shade.reindex(rows),
            vectors.drawn(rows, self._telling(MOST_HOVERED)) if hover else None,
            vectors.pixels.images(vectors.dataset.frame, rows - 1)
            if vectors.pixels and (hover or thumbnails)
            else None,
            len(lots),
            None if placed is None else placed.sample(min(len(placed), MOST_DRAWN), random_state=vectors.seed),
        )
        if self.projection.dimensions == 2:
            return flat_map(drawing, thumbnails, dark)
        from workbench.charts.maps_3d import solid_map

        return solid_map(drawing, dark)

    def save_chart(
        self, path: str | Path, colour: str | pd.Series | None = None, *, overwrite: bool = False, **options: Any
    ) -> tuple[Finding, ...]:
        """Write the chart: as PNG, SVG or PDF, or in 3-D as a page. It holds no values but the colour's."""
        chart = self.chart(colour, hover=False, **options)
        return save_chart(chart, path, self.projection.dimensions, self.vectors.dataset.source.path, overwrite)

    def projector_files(self, training: bool = False) -> dict[str, bytes]:
        """What TensorBoard's projector reads. Identifiers and columns that are not mapped stay out."""
        vectors, shown = self.vectors, self.vectors.shown(training)
        rows = vectors.rows[shown]
        images = vectors.pixels.images(vectors.dataset.frame, rows - 1) if vectors.pixels else None
        metadata = with_columns({"row": rows}, vectors.drawn(rows, self._telling(MOST_METADATA)))
        return projector_files(vectors.encoded.values[shown], metadata, images)

    def save_projector(self, path: str | Path, training: bool = False, *, overwrite: bool = False) -> None:
        """Write the projector's files into a folder, or into one file whose name ends in .zip."""
        save_files(self.projector_files(training), path, self.vectors.dataset.source.path, overwrite)

    def _points(self, training: bool) -> pd.DataFrame:
        shown = self.vectors.shown(training)
        table = self._table(self.vectors.rows[shown], self.positions[shown])
        if self.vectors.trained is not None:
            table["part"] = np.where(self.vectors.trained[shown], "training", "held out")
        return table

    def _table(self, rows: np.ndarray, positions: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame({"row": rows} | dict(zip(AXES, positions.T, strict=False)))

    def _colour(self, colour: str | pd.Series | None) -> pd.Series | None:
        outcome = self.vectors.outcome
        if isinstance(colour, pd.Series):
            return colour
        if colour is None or (outcome is not None and colour == outcome.name):
            return outcome
        rows, name = self.vectors.rows, str(self.vectors.dataset.column(colour).name)
        column = self.vectors.drawn(rows, [name])[name].set_axis(rows)
        if name not in self.vectors.identifiers:
            return column
        # It still shows which marks are one patient's.
        codes, distinct = pd.factorize(column)
        numbered = pd.Categorical.from_codes(codes, [f"#{at + 1}" for at in range(len(distinct))])
        return pd.Series(numbered, rows, name=f"{name}, numbered afresh")

    def _telling(self, most: int) -> list[str]:
        """The outcome and some predictors, but no pixels or identifiers. Those that outlast the steps come first."""
        vectors = self.vectors
        hidden = {*(vectors.pixels.columns if vectors.pixels else ()), *vectors.identifiers}
        used = set(vectors.encoded.names)
        used |= {name.partition(" = ")[0] for name in used}
        names = sorted((name for name in vectors.predictors.names if name not in hidden), key=lambda n: n not in used)
        return ([] if vectors.outcome is None else [str(vectors.outcome.name)]) + names[: most - 1]

    def _components(self) -> Components:
        if not isinstance(self.layout, Components):
            raise WorkbenchError(f"Only PCA has components, and this map is by {self.projection.title}.")
        return self.layout

    def _component_names(self) -> list[str]:
        return [f"PC{at + 1}" for at in range(len(self._components().axes))]
