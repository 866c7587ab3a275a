"""Uniform manifold approximation and projection (McInnes, Healy and Melville 2018)."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from pydantic import Field

from workbench.compiled import kernel
from workbench.maps.affinities import as_graph, favouring_own_class, fuzzy_memberships
from workbench.maps.neighbours import Space, nearest_by_tiles
from workbench.maps.pca import starting_positions
from workbench.maps.projection import Layout, MapProgress, Projection, Supervision, Watcher, unwatched
from workbench.options import Record
from workbench.threads import sharing

NEGATIVE_SAMPLES = 5
LARGEST_PUSH = 4
PLACING_EPOCHS = 50


@dataclass(frozen=True, eq=False)
class UmapLayout(Layout, kind="umap"):
    """Two points at a distance d on the map are alike by 1 / (1 + a d²ᵇ)."""

    space: Space
    positions: np.ndarray
    neighbours: int
    a: float
    b: float
    seed: int

    def place(self, values: np.ndarray) -> np.ndarray:
        found, squares = self.space.around(values, self.neighbours)
        weights = fuzzy_memberships(squares)
        placed = np.einsum("ij,ijk->ik", weights / weights.sum(axis=1, keepdims=True), self.positions[found])
        placed, anchors = np.ascontiguousarray(placed, np.float32), self.positions.astype(np.float32)
        edges = np.arange(len(found) + 1) * found.shape[1], found.ravel(), weights.ravel()
        # The nearest neighbour seeds a patient's draws, so that their place in the table does not matter.
        streams = found[:, 0].astype(np.int64) + (self.seed << 31)
        with sharing(len(placed)) as share:
            for epoch in range(PLACING_EPOCHS):
                rate = (1 - epoch / PLACING_EPOCHS) / 4
                share(_epoch, len(placed), placed, anchors, *edges, streams, epoch, rate, self.a, self.b)
        return placed.astype(np.float64)


class UmapSettings(Record):
    """What UMAP as a map and UMAP as a step have in common."""

    neighbours: int = Field(
        15,
        ge=3,
        le=200,
        description="How many patients make a neighbourhood. More shows the broad shape, fewer detail.",
    )
    min_distance: float = Field(0.1, ge=0, le=0.99, description="How tightly alike patients may be packed.")
    supervision: Supervision = 0

    @property
    def supervised(self) -> bool:
        return self.supervision > 0

    def arrange(
        self, values: np.ndarray, dimensions: int, classes: np.ndarray | None, seed: int, watch: Watcher = unwatched
    ) -> UmapLayout:
        rows, space = len(values), Space.of(values)
        # A patient counts as one of their own neighbours.
        found, squares = nearest_by_tiles(space.points, self.neighbours - 1, watch=watch)
        weights = fuzzy_memberships(squares)
        if self.supervised and classes is not None:
            weights = np.minimum(favouring_own_class(weights, found, classes, self.supervision), 1)
        graph = as_graph(found, weights)
        graph = graph + graph.T - graph * graph.T
        edges = graph.indptr.astype(np.int64), graph.indices.astype(np.int32), graph.data
        positions = np.ascontiguousarray(2.5 * starting_positions(space.points, dimensions, seed), np.float32)
        a, b = curve(self.min_distance)
        streams, epochs = np.arange(rows) + (seed << 31), 500 if rows <= 10_000 else 200
        with sharing(rows) as share:
            for epoch in range(epochs):
                if epoch % 10 == 0:
                    watch(MapProgress("Arranging the patients", epoch, epochs))
                rate = (1 - epoch / epochs) ** 2  # a gentler end than the paper's straight line keeps more neighbours
                share(_epoch, rows, positions, positions.copy(), *edges, streams, epoch, rate, a, b)
        return UmapLayout(space, positions.astype(np.float64), self.neighbours, a, b, seed)

    def recipe(self) -> str:
        supervised = f", ties between classes weakened by {self.supervision:.0%}" if self.supervised else ""
        return (
            f"UMAP ({self.neighbours} neighbours, minimum distance {self.min_distance:g}{supervised}), started from "
            "principal components."
        )


class Umap(UmapSettings, Projection):
    name = "umap"
    title = "UMAP"
    most_rows = 200_000

    def settled(self, rows: int) -> "Umap":
        return self.changed(neighbours=min(self.neighbours, rows))

    def fit(
        self, values: np.ndarray, classes: np.ndarray | None = None, seed: int = 1, watch: Watcher = unwatched
    ) -> tuple[UmapLayout, np.ndarray]:
        self.check(len(values))
        layout = self.arrange(values, self.dimensions, classes, seed, watch)
        return layout, layout.positions

    def describe(self) -> str:
        return f"Patients were mapped in {self.dimensions} dimensions by {self.recipe()}"


@cache
def curve(min_distance: float) -> tuple[float, float]:
    """The a and b whose curve best follows one that is 1 up to the minimum distance and then decays."""
    from scipy.optimize import curve_fit

    distances = np.linspace(0, 3, 300)[1:]
    wanted = np.minimum(np.exp(min_distance - distances), 1)
    a, b = curve_fit(lambda d, a, b: 1 / (1 + a * d ** (2 * b)), distances, wanted)[0]
    return float(a), float(b)


@kernel()
def _scramble(state: np.uint64) -> np.uint64:
    """One draw of SplitMix64 (Steele, Lea and Flood 2014)."""
    state += np.uint64(0x9E3779B97F4A7C15)
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@kernel(fastmath=True)
def _epoch(
    start: int,
    stop: int,
    positions: np.ndarray,
    anchors: np.ndarray,
    offsets: np.ndarray,
    ends: np.ndarray,
    weights: np.ndarray,
    streams: np.ndarray,
    epoch: int,
    rate: float,
    a: float,
    b: float,
) -> None:
    """Draw each point to the neighbours whose turn it is, and push it from random others. Anchors stand still."""
    dimensions = positions.shape[1]
    forces = np.empty(NEGATIVE_SAMPLES + 1, np.float32)
    others = np.empty(NEGATIVE_SAMPLES + 1, np.uint64)
    for row in range(start, stop):
        state = _scramble(np.uint64(streams[row])) + np.uint64(epoch)
        for edge in range(offsets[row], offsets[row + 1]):
            if int((epoch + 1) * weights[edge]) == int(epoch * weights[edge]):
                continue
            for draw in range(len(others)):
                state = _scramble(state)
                other = (state >> np.uint64(32)) * np.uint64(len(anchors)) >> np.uint64(32)
                others[draw] = other if draw else np.uint64(ends[edge])
                square = np.float32(1e-12)
                for axis in range(dimensions):
                    square += (positions[row, axis] - anchors[others[draw], axis]) ** 2
                unlike = a * square ** np.float32(b)
                forces[draw] = 2 * b / (1 + unlike) * (1 / (0.001 + square) if draw else -unlike / square)
            for axis in range(dimensions):
                here = positions[row, axis]
                step = 0.0
                for draw in range(len(others)):
                    move = min(max(forces[draw] * (here - anchors[others[draw], axis]), -LARGEST_PUSH), LARGEST_PUSH)
                    # A tie pulls from both of its ends, so it counts twice.
                    step += move if draw else 2 * move
                positions[row, axis] = here + rate * step
