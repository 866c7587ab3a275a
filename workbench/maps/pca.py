"""Principal components."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from workbench.errors import WorkbenchError, listing
from workbench.maps.projection import Layout, Projection, Watcher, unwatched

LISTED_COMPONENTS = 10
# Where a table is both longer and wider than this, a randomised SVD finds a few components much sooner.
LARGEST_EXACT = 2_000
NEGLIGIBLE = 1e-12


@dataclass(frozen=True, eq=False)
class Components(Layout, kind="components"):
    """`axes` has a unit row a component, strongest first. `shown` are those on which patients are placed, from 0."""

    mean: np.ndarray
    axes: np.ndarray
    variances: np.ndarray
    total_variance: float
    shown: tuple[int, ...]

    @property
    def shares(self) -> np.ndarray:
        """The share of all variance that each component explains."""
        return self.variances / (self.total_variance or 1)

    def place(self, values: np.ndarray) -> np.ndarray:
        return (values - self.mean) @ self.axes[list(self.shown)].T

    def first(self, count: int) -> "Components":
        return replace(self, axes=self.axes[:count], variances=self.variances[:count], shown=self.shown[:count])


def principal_components(values: np.ndarray, most: int | None = None, weights: np.ndarray | None = None) -> Components:
    """Up to `most` components, without those along which nothing varies. A weight counts as so many copies."""
    rows, columns = values.shape
    mean = np.average(values, axis=0, weights=weights)
    centred = values - mean
    if weights is not None:
        centred *= np.sqrt(weights / weights.mean())[:, None]
    if most is not None and min(rows, columns) > max(LARGEST_EXACT, 10 * most):
        from sklearn.utils.extmath import randomized_svd

        _, singular, axes = randomized_svd(centred, most, random_state=0)
        squares = singular**2
    else:
        squares, vectors = np.linalg.eigh(centred.T @ centred if rows >= columns else centred @ centred.T)
        squares, axes = squares[::-1][:most], vectors.T[::-1][:most]
        if rows < columns:
            axes = axes @ centred
    # The second term is what rounding leaves of a constant column.
    real = squares > NEGLIGIBLE * squares.max(initial=0) + rows * NEGLIGIBLE**2 * (mean @ mean)
    axes = axes[real] / np.linalg.norm(axes[real], axis=1, keepdims=True)
    if len(axes):
        # An axis has no direction of its own, so its largest loading is made positive. Rounding settles ties.
        axes *= np.sign(np.take_along_axis(axes, np.abs(axes).round(9).argmax(axis=1)[:, None], axis=1))
    freedom = max(rows - 1, 1)
    total = float(np.vdot(centred, centred)) / freedom
    return Components(mean, axes, squares[real] / freedom, total, tuple(range(len(axes))))


def padded(components: Components, count: int) -> Components:
    """At least `count` components: those that the patients do not span are flat."""
    short = max(count - len(components.axes), 0)
    return replace(
        components,
        axes=np.pad(components.axes, ((0, short), (0, 0))),
        variances=np.pad(components.variances, (0, short)),
        shown=tuple(range(len(components.axes) + short)),
    )


def starting_positions(values: np.ndarray, dimensions: int, seed: int) -> np.ndarray:
    """The first components, scaled to about 1: a start that keeps a map's broad shape (Kobak and Linderman 2021)."""
    scores = padded(principal_components(values, dimensions), dimensions).place(values)
    # The noise parts copied rows, and opens an axis along which nothing varies.
    return scores / (scores[:, 0].std() or 1) + np.random.default_rng(seed).normal(0, 0.01, scores.shape)


class Pca(Projection):
    name = "pca"
    title = "PCA"

    components: tuple[Annotated[int, Field(ge=1, le=100)], ...] = Field(
        (), description="The component on each axis, such as 1,3. By default, the first ones."
    )

    @model_validator(mode="after")
    def _one_component_an_axis(self) -> Self:
        if self.components and not len(set(self.components)) == len(self.components) == self.dimensions:
            raise ValueError(f"a map in {self.dimensions} dimensions needs {self.dimensions} different components")
        return self

    @property
    def chosen(self) -> tuple[int, ...]:
        return self.components or tuple(range(1, self.dimensions + 1))

    def fit(
        self, values: np.ndarray, classes: np.ndarray | None = None, seed: int = 1, watch: Watcher = unwatched
    ) -> tuple[Components, np.ndarray]:
        self.check(len(values))
        found = principal_components(values, max(LISTED_COMPONENTS, *self.chosen))
        if self.components and max(self.components) > len(found.axes):
            raise WorkbenchError(
                f"There is no component {max(self.components)}: these patients vary along only {len(found.axes)}."
            )
        layout = replace(padded(found, self.dimensions), shown=tuple(number - 1 for number in self.chosen))
        return layout, layout.place(values)

    def describe(self) -> str:
        return f"Patients were projected on principal components {listing(map(str, self.chosen))}."
