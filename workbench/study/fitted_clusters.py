"""The clusters that were found among a table's patients, and the tables and accounts that they give."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from workbench.data.patient_lists import with_columns
from workbench.data.sample import Column, Predictors
from workbench.errors import Finding, WorkbenchError
from workbench.maps.clustering import SILHOUETTE_ROWS, Clusterer, Partition
from workbench.maps.profiles import branches, profiles
from workbench.maps.projection import Watcher, unwatched
from workbench.maps.stability import METHOD
from workbench.numerals import DASH, predictor_value
from workbench.study.vectors import Vectors

FEWEST_JUDGED = 40
FIFTHS = 5


@dataclass(frozen=True, eq=False, repr=False)
class FittedClusters:
    """Clusters are numbered from 1, largest first. `row` counts the file's data rows from 1."""

    vectors: Vectors
    clusterer: Clusterer
    partition: Partition

    @classmethod
    def of(cls, vectors: Vectors, clusterer: Clusterer, watch: Watcher = unwatched) -> Self:
        return cls(vectors, clusterer, clusterer.fit(vectors.encoded.values[vectors.shown()], vectors.seed, watch))

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.summary()}>"

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.vectors.findings

    def summary(self) -> str:
        steady, sizes = self.partition.stability, self.sizes()["patients"]
        rows = "rows" if self.vectors.trained is None else "held-out rows (the others' outcomes were used to train)"
        return (
            f"{len(sizes)} clusters among {sizes.sum():,} {rows}. {self._reading(sizes)} Their stability is "
            f"{steady.agreement:z.2f}, where a table with no groups gets {steady.chance:z.2f}."
        )

    def _reading(self, sizes: pd.Series) -> str:
        steady = self.partition.stability
        if steady.shows_groups and steady.islands < len(sizes):
            return f"Gaps part them into {steady.islands} separate groups. The other borders are not shown to be gaps."
        if steady.shows_groups:
            return "They are separate groups: other patients give the same ones, and they are well apart."
        if sizes.iloc[0] > 0.95 * sizes.sum():
            return "Nearly everyone is in cluster 1, so the others are unusual patients more than groups."
        if sizes.sum() < FEWEST_JUDGED or not steady.islands:
            return "They are too small to tell whether they are separate groups."
        why = "No gap was found between them" if steady.beats_chance else "They are no more stable than chance"
        return f"{why}, so read them as slices of one cloud of patients."

    def methods(self) -> str:
        rows, fitted = len(self.partition.split.cluster), self.clusterer.most_fitted
        texts = [*self.vectors.methods, self.clusterer.describe(), *self.vectors.reduction()]
        if rows > fitted:
            texts.append(f"The clusters were found in {fitted:,} random rows, and every row was then given to one.")
        if rows > SILHOUETTE_ROWS:
            texts.append(f"Silhouettes are of {SILHOUETTE_ROWS:,} random rows.")
        texts.append(METHOD)
        return " ".join([*texts, f"The seed was {self.vectors.seed}."])

    def labels(self) -> pd.Series:
        """Each row's cluster, indexed by row: a colour for any map of the same table."""
        cluster = self.partition.split.cluster
        named = pd.Categorical.from_codes(cluster, [str(at + 1) for at in range(cluster.max() + 1)])
        return pd.Series(named, self.vectors.rows[self.vectors.shown()], name="Cluster")

    def assignments(self) -> pd.DataFrame:
        """row and cluster, for a mixture the `probability` of that cluster, and the identifiers."""
        split = self.partition.split
        table = pd.DataFrame({"row": self.vectors.rows[self.vectors.shown()], "cluster": split.cluster + 1})
        return self.vectors.identified(table if split.certainty is None else table.assign(probability=split.certainty))

    def sizes(self) -> pd.DataFrame:
        counts = np.bincount(self.partition.split.cluster)
        return pd.DataFrame({"cluster": np.arange(len(counts)) + 1, "patients": counts, "share": counts / counts.sum()})

    def silhouettes(self) -> pd.DataFrame:
        """The mean silhouette, from −1 to 1, of each number of clusters that was tried."""
        table = pd.DataFrame(self.partition.silhouettes.items(), columns=["k", "silhouette"])
        return table.assign(chosen=table["k"] == self.partition.k)

    def profiles(self) -> pd.DataFrame:
        """For each cluster and trait, telling ones first: the median and quartiles or the share, and everyone's."""
        return self._profiles.copy()

    def profile_table(self, most: int = 200) -> pd.DataFrame:
        """The most telling traits as a paper would print them: a column a cluster."""
        long = self._profiles.head(most * len(self.sizes()))
        cells = [_cell(*each) for each in long[["kind", "value", "low", "high"]].itertuples(index=False)]
        names = [f"Cluster {number}" for number in self.sizes()["cluster"]]
        firsts = long.iloc[:: len(names)]
        table = pd.DataFrame(np.reshape(cells, (-1, len(names))), columns=names)
        table.insert(0, "Trait", firsts["trait"].map(self.vectors.titles.term).to_numpy())
        return table.assign(Everyone=[_cell(*each) for each in zip(firsts["kind"], firsts["overall"], strict=True)])

    def against_classes(self) -> pd.DataFrame:
        """How many of each class each cluster holds. A numeric outcome is cut into fifths."""
        return with_columns({"cluster": self.sizes()["cluster"]}, self._crossed().rename_axis(columns=None))

    def agreement(self) -> float:
        """The adjusted Rand index of the clusters and the classes: 1 where they match, and about 0 by chance."""
        return self._agreement

    @cached_property
    def _agreement(self) -> float:
        from sklearn.metrics import adjusted_rand_score

        codes = self._classes().cat.codes.to_numpy()
        return float(adjusted_rand_score(codes[codes >= 0], self.partition.split.cluster[codes >= 0]))

    def dendrogram(self) -> pd.DataFrame:
        """The corners of the last joins of a hierarchical clustering."""
        if self.partition.split.tree is None:
            raise WorkbenchError("Only hierarchical clustering has a dendrogram.")
        return branches(self.partition.split.tree)

    @cached_property
    def _profiles(self) -> pd.DataFrame:
        shown = self.vectors.predictors.take(self.vectors.shown())
        # The median of record numbers is one of them.
        traits = [at for at, name in enumerate(shown.names) if name not in self.vectors.identifiers]
        if not traits:
            raise WorkbenchError("Every predictor is an identifier, so the clusters have no traits to show.")
        measured = Predictors(shown.values[:, traits], tuple(shown.columns[at] for at in traits))
        return profiles(measured, self.partition.split.cluster)

    def _classes(self) -> pd.Series:
        if self.vectors.outcome is None:
            raise WorkbenchError("There is no outcome to set the clusters against.")
        outcome = self.vectors.outcome.iloc[self.vectors.shown()]
        if isinstance(outcome.dtype, pd.CategoricalDtype):
            return outcome
        ranks = outcome.rank(method="max", pct=True)
        fifths = np.ceil((ranks * FIFTHS).round(9))
        spans = outcome.groupby(fifths).agg(["min", "max"])
        names = {fifth: f"{low:.10g} to {high:.10g}" for fifth, low, high in spans.itertuples()}
        return fifths.map(names).astype(pd.CategoricalDtype(list(dict.fromkeys(names.values()))))

    def _crossed(self) -> pd.DataFrame:
        classes = self._classes()
        counts = pd.get_dummies(classes, dtype=int).groupby(self.partition.split.cluster).sum()
        return counts.set_axis([str(label) for label in counts.columns], axis=1)


def _cell(kind: str, value: float, low: float = np.nan, high: float = np.nan) -> str:
    if np.isnan(value):
        return DASH
    if kind == "share":
        return f"{value:.0%}"
    middle, first, third = (predictor_value(Column("", date=kind == "date"), each) for each in (value, low, high))
    return middle if np.isnan(low) else f"{middle} ({first} to {third})"
