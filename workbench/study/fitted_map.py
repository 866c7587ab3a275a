"""A fitted map of a table's patients, and the tables and accounts that it gives."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from workbench.data.dataset import Dataset
from workbench.data.patient_lists import beside_predictors, with_columns
from workbench.data.pixels import predictors_in_words
from workbench.errors import Finding, WorkbenchError, listing
from workbench.maps.pca import Components
from workbench.maps.projection import Layout, Projection, Watcher, unwatched
from workbench.maps.tsne import TsneLayout
from workbench.study.reference import NO_VALUES
from workbench.study.vectors import Vectors

AXES = ["x", "y", "z"]

Range = tuple[float, float]


@dataclass(frozen=True, eq=False, repr=False)
class FittedMap:
    """`row` always counts the file's data rows from 1.

    A supervised map leaves its training patients out of tables, charts and exports unless `training` is set: their
    classes come apart even on noise.
    """

    vectors: Vectors
    projection: Projection
    layout: Layout
    positions: np.ndarray
    region: tuple[Range, Range] | None = None

    @classmethod
    def of(cls, vectors: Vectors, projection: Projection, watch: Watcher = unwatched) -> Self:
        values, trained = vectors.encoded.values, vectors.trained
        fitted = values if trained is None else values[trained]
        layout, positions = projection.fit(fitted, vectors.classes, vectors.seed, watch)
        if trained is not None:
            everyone = np.empty((len(values), projection.dimensions))
            everyone[trained], everyone[~trained] = positions, layout.place(values[~trained])
            positions = everyone
        return cls(vectors, projection.settled(len(fitted)), layout, positions)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.summary()}>"

    @property
    def supervised(self) -> bool:
        return self.vectors.trained is not None

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.vectors.findings

    def summary(self) -> str:
        vectors, names = self.vectors, self.vectors.predictors.names
        what = (
            "a network's hidden layer"
            if vectors.encoder.network
            else predictors_in_words(names, vectors.dataset.source)
        )
        after = f" after {listing(vectors.steps)}" if vectors.steps else ""
        text = f"{self.projection.title} of {len(vectors.rows):,} rows, from {what}{after}."
        if self.supervised:
            return (
                f"{text} The outcome shaped this map, so only the {len(vectors.shown()):,} rows that were held out of "
                "it can be judged: its training rows would come apart even on noise."
            )
        if vectors.saved:
            seen = "was trained on rows of this table, so its classes come apart more than new patients' would"
            return f"{text} The saved network {seen if vectors.flattering else 'was not changed by these rows'}."
        if vectors.outcome is None:
            return text
        return f"{text} The outcome ({vectors.titles.label(str(vectors.outcome.name))}) played no part in it."

    def methods(self) -> str:
        vectors = self.vectors
        reduction = [] if isinstance(self.layout, Components) else vectors.reduction()
        return " ".join([*vectors.methods, self.projection.describe(), *reduction, f"The seed was {vectors.seed}."])

    def coordinates(self, training: bool = False) -> pd.DataFrame:
        """row, x, y, perhaps z, and the identifiers. A supervised map also says which `part` each row is in."""
        return self.vectors.identified(self.points(training))

    def places_of(self, dataset: Dataset) -> tuple[pd.DataFrame, tuple[Finding, ...]]:
        """Where new patients lie, and the findings about their table as a whole."""
        vectors, reference = self.vectors, self.vectors.reference
        new = reference.read(dataset)
        positions = self.layout.place(vectors.encoder(new.matched.predictors).values)
        table = self._table(np.arange(1, len(positions) + 1), np.where(new.empty[:, None], np.nan, positions))
        table["flags"] = reference.flags(new, {f"{NO_VALUES}, so it has no place": new.empty})
        carried = beside_predictors(dataset, vectors.predictors.names, vectors.identifiers)
        return with_columns(dict(table), carried), (*new.findings, *new.dataset.findings)

    def within(self, x: Range, y: Range, training: bool = False) -> pd.DataFrame:
        """The patients in a rectangle, with all of their values."""
        rows = self.vectors.rows[self.only(x, y).shown(training)]
        return with_columns({"row": rows}, self.vectors.listed(rows))

    def only(self, x: Range, y: Range) -> Self:
        """The same map, whose coordinates, charts and exports have only the patients in a rectangle."""
        return replace(self, region=(x, y))

    def shown(self, training: bool) -> np.ndarray:
        """Where the rows that are shown stand among the vectors."""
        shown = self.vectors.shown(training)
        for axis, ends in enumerate(self.region or ()):
            places = self.positions[shown, axis]
            shown = shown[(min(ends) <= places) & (places <= max(ends))]
        return shown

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

    def axis_titles(self) -> list[str]:
        if isinstance(self.layout, Components):
            return [f"PC{at + 1} ({self.layout.shares[at]:.0%} of the variance)" for at in self.layout.shown]
        return [f"{self.projection.title} {at + 1}" for at in range(self.projection.dimensions)]

    def points(self, training: bool) -> pd.DataFrame:
        """The coordinates without the identifiers."""
        shown = self.shown(training)
        table = self._table(self.vectors.rows[shown], self.positions[shown])
        if self.vectors.trained is not None:
            table["part"] = np.where(self.vectors.trained[shown], "training", "held out")
        return table

    def _table(self, rows: np.ndarray, positions: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame({"row": rows} | dict(zip(AXES, positions.T, strict=False)))

    def _components(self) -> Components:
        if not isinstance(self.layout, Components):
            raise WorkbenchError(f"Only PCA has components, and this map is by {self.projection.title}.")
        return self.layout

    def _component_names(self) -> list[str]:
        return [f"PC{at + 1}" for at in range(len(self._components().axes))]
