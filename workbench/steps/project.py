"""PCA and UMAP as steps: the learner sees a few coordinates in place of the predictors."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from workbench.data.sample import Column, Predictors, Sample
from workbench.maps.neighbours import WIDEST
from workbench.maps.pca import padded, principal_components
from workbench.maps.projection import Layout
from workbench.maps.umap import Umap, UmapSettings
from workbench.steps.encode import fit_encoding
from workbench.steps.step import Step, Transform


@dataclass(frozen=True, eq=False)
class Projected(Transform, kind="projected"):
    """Encodes the predictors, places them on a layout, and shifts and scales all of its axes alike."""

    encoding: Transform
    layout: Layout
    centre: np.ndarray
    spread: float
    stem: str

    def apply(self, predictors: Predictors) -> Predictors:
        placed = (self.layout.place(self.encoding.apply(predictors).values) - self.centre) / self.spread
        return Predictors(placed, tuple(Column(f"{self.stem}{at + 1}", scaled=True) for at in range(placed.shape[1])))


class PcaStep(Step):
    name = "pca"
    title = "Principal components"

    components: int | None = Field(
        None, ge=1, le=1_000, description="How many to keep. By default, enough to explain the share of variance."
    )
    variance: float = Field(0.95, gt=0, le=1, description="The share of variance that the kept components explain.")

    def fit(self, sample: Sample, seed: int) -> Projected:
        encoding = fit_encoding(sample.predictors, sample.weights)
        found = principal_components(encoding.apply(sample.predictors).values, self.components, sample.weights)
        count = self.components or int(np.searchsorted(np.cumsum(found.shares), self.variance - 1e-9)) + 1
        return Projected(encoding, padded(found.first(count), 1), np.zeros(1), 1.0, "PC")

    def describe(self) -> str:
        kept = (
            f"their first {self.components} principal components"
            if self.components
            else f"the principal components that explained {100 * self.variance:g}% of their variance"
        )
        return f"Within each training set, the predictors were standardised and replaced by {kept}."


class UmapStep(UmapSettings, Step):
    name = "umap"
    title = "UMAP coordinates"
    # Placing a new patient needs every training patient's values, which do not belong in a file that is passed on.
    saveable = False

    components: int = Field(5, ge=1, le=50, description="How many coordinates the learner gets.")

    def fit(self, sample: Sample, seed: int) -> Projected:
        Umap().check(len(sample))
        encoding = fit_encoding(sample.predictors, sample.weights)
        strata = sample.strata
        layout = self.arrange(encoding.apply(sample.predictors).values, self.components, strata, seed)
        spread = float(np.sqrt(layout.positions.var(axis=0).mean()))
        return Projected(encoding, layout, layout.positions.mean(axis=0), spread, "UMAP")

    def describe(self) -> str:
        return (
            f"Within each training set, the predictors were standardised and replaced by {self.components} "
            f"coordinates from {self.recipe()} Distances were measured on at most {WIDEST} principal components. "
            "Held-out patients were placed on the fitted map."
        )
