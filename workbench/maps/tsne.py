"""t-distributed stochastic neighbour embedding (van der Maaten and Hinton 2008)."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from workbench.compiled import kernel
from workbench.maps.affinities import as_graph, favouring_own_class, gaussian_affinities
from workbench.maps.barnes_hut import Repulsion
from workbench.maps.neighbours import Space, nearest_by_tiles
from workbench.maps.pca import starting_positions
from workbench.maps.projection import Layout, MapProgress, Projection, Supervision, Watcher, unwatched
from workbench.threads import sharing

if TYPE_CHECKING:
    from scipy.sparse import csr_array

EXAGGERATION = 4
REPORT_EVERY = 25
LONGEST_STEP = 5
PLACING_PERPLEXITY = 5


@dataclass(frozen=True, eq=False)
class TsneLayout(Layout, kind="tsne"):
    """`history` has a row for each report: the iteration and the KL divergence."""

    space: Space
    positions: np.ndarray
    history: np.ndarray

    def place(self, values: np.ndarray) -> np.ndarray:
        """From the neighbours' median (Kobak and Berens 2019), go to where their attractions balance."""
        found, squares = self.space.around(values, 3 * PLACING_PERPLEXITY)
        affinities = gaussian_affinities(squares, min(PLACING_PERPLEXITY, found.shape[1] / 3))
        around = self.positions[found]
        placed = np.median(around[:, :PLACING_PERPLEXITY], axis=1)
        for _ in range(10):
            pull = affinities / (1 + ((around - placed[:, None]) ** 2).sum(axis=2))
            placed = np.einsum("ij,ijk->ik", pull / pull.sum(axis=1, keepdims=True), around)
        return placed


class Tsne(Projection):
    name = "tsne"
    title = "t-SNE"
    most_rows = 200_000

    perplexity: float = Field(
        30, ge=2, le=100, description="About how many neighbours each patient keeps close. At most a third of the rows."
    )
    learning_rate: float | None = Field(
        None, gt=0, le=1e6, description="The size of each move. By default it grows with the number of rows."
    )
    iterations: int = Field(1000, ge=50, le=5_000, description="How many times the patients are moved.")
    supervision: Supervision = 0

    @property
    def supervised(self) -> bool:
        return self.supervision > 0

    def settled(self, rows: int) -> "Tsne":
        return self.changed(perplexity=min(self.perplexity, max((rows - 1) // 3, 2)))

    def fit(
        self, values: np.ndarray, classes: np.ndarray | None = None, seed: int = 1, watch: Watcher = unwatched
    ) -> tuple[TsneLayout, np.ndarray]:
        self.check(len(values))
        perplexity = self.settled(len(values)).perplexity
        space = Space.of(values)
        found, squares = nearest_by_tiles(space.points, int(3 * perplexity), watch=watch)
        weights = gaussian_affinities(squares, perplexity)
        if self.supervised and classes is not None:
            weights = favouring_own_class(weights, found, classes, self.supervision)
        graph = as_graph(found, weights / np.float32(2 * len(values)))
        start = 1e-4 * starting_positions(space.points, self.dimensions, seed)
        positions, history = self._descend(graph + graph.T, start, watch)
        return TsneLayout(space, positions, history), positions

    def _descend(self, graph: "csr_array", start: np.ndarray, watch: Watcher) -> tuple[np.ndarray, np.ndarray]:
        rows = len(start)
        positions = np.zeros((3, rows), np.float32)
        positions[: self.dimensions] = start.T
        edges = graph.indptr.astype(np.uint32), graph.indices.astype(np.uint32), graph.data.astype(np.float32)
        entropy = -float(np.sum(graph.data * np.log(np.maximum(graph.data, 1e-37)), dtype=np.float64))
        pull, velocity, gains = np.zeros_like(positions), np.zeros_like(positions), np.ones_like(positions)
        stretch = np.empty(rows)
        repulsion, history = Repulsion(rows), []
        with sharing(rows) as share:
            for iteration in range(self.iterations + 1):
                push, total = repulsion(positions, share)
                if iteration % REPORT_EVERY == 0 or iteration == self.iterations:
                    share(_stretch, rows, *edges, positions, stretch)
                    history.append((iteration, max(stretch.sum() + np.log(total) - entropy, 0)))
                    watch(MapProgress("Arranging the patients", iteration, self.iterations, float(history[-1][1])))
                if iteration < self.iterations:
                    # Easing it off keeps neighbours better than a strong start, which collapses a cloud with no groups.
                    exaggeration = max(1, EXAGGERATION ** (1 - 2 * iteration / self.iterations))
                    # Belkina et al. 2019 take rows / exaggeration, for a gradient without its factor of 4.
                    rate = 4 * self.learning_rate if self.learning_rate else rows / exaggeration
                    share(_attract, rows, *edges, positions, pull)
                    _move(positions, velocity, gains, pull, push, float(exaggeration), total, float(rate))
        placed = positions[: self.dimensions].T.astype(np.float64)
        return placed - placed.mean(axis=0), np.array(history)

    def describe(self) -> str:
        rate = f"{self.learning_rate:g}" if self.learning_rate else "set by the number of rows"
        supervised = f" Affinities between classes were weakened by {self.supervision:.0%}." if self.supervised else ""
        return (
            f"Patients were mapped in {self.dimensions} dimensions by Barnes–Hut t-SNE (perplexity "
            f"{self.perplexity:g}, {self.iterations:,} iterations, learning rate {rate}), started from their principal "
            f"components.{supervised}"
        )


@kernel(fastmath=True)
def _attract(
    start: int, stop: int, offsets: np.ndarray, ends: np.ndarray, p: np.ndarray, positions: np.ndarray, pull: np.ndarray
) -> None:
    """Each point's Σ p w (yᵢ − yⱼ)."""
    xs, ys, zs = positions[0], positions[1], positions[2]
    for row in range(start, stop):
        x, y, z = xs[row], ys[row], zs[row]
        others, ties = ends[offsets[row] : offsets[row + 1]], p[offsets[row] : offsets[row + 1]]
        pull_x = pull_y = pull_z = np.float32(0)
        for at in range(len(others)):
            dx, dy, dz = x - xs[others[at]], y - ys[others[at]], z - zs[others[at]]
            force = ties[at] / (np.float32(1) + dx * dx + dy * dy + dz * dz)
            pull_x += force * dx
            pull_y += force * dy
            pull_z += force * dz
        pull[0, row], pull[1, row], pull[2, row] = pull_x, pull_y, pull_z


@kernel(fastmath=True)
def _stretch(
    start: int, stop: int, offsets: np.ndarray, ends: np.ndarray, p: np.ndarray, positions: np.ndarray, out: np.ndarray
) -> None:
    """Each point's −Σ p log w. With log Z added and the entropy of p taken off, their sum is the KL divergence."""
    for row in range(start, stop):
        total = 0.0
        for at in range(offsets[row], offsets[row + 1]):
            square = np.float32(1)
            for axis in range(3):
                square += (positions[axis, row] - positions[axis, ends[at]]) ** 2
            total += p[at] * np.log(square)
        out[row] = total


@kernel(fastmath=True)
def _move(
    positions: np.ndarray,
    velocity: np.ndarray,
    gains: np.ndarray,
    pull: np.ndarray,
    push: np.ndarray,
    exaggeration: float,
    total: float,
    rate: float,
) -> None:
    """Gradient descent with momentum, and a gain that grows while a coordinate keeps its direction (Jacobs 1988)."""
    for axis in range(3):
        for row in range(positions.shape[1]):
            slope = exaggeration * pull[axis, row] - push[axis, row] / total
            gain = gains[axis, row] + 0.2 if slope * velocity[axis, row] < 0 else max(gains[axis, row] * 0.8, 0.01)
            step = min(max(0.8 * velocity[axis, row] - rate * gain * slope, -LONGEST_STEP), LONGEST_STEP)
            gains[axis, row], velocity[axis, row] = gain, step
            positions[axis, row] += step
