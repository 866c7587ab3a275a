"""The neighbours of every patient on a map: a compiled search that passes over far tiles of rows."""

from dataclasses import dataclass

import numpy as np

from workbench.compiled import kernel
from workbench.fitted import Fitted
from workbench.maps.pca import Components, padded, principal_components
from workbench.maps.projection import MapProgress, Watcher, unwatched
from workbench.threads import sharing

# The usual reduction before t-SNE (van der Maaten and Hinton 2008 took 30): it bounds the time and sheds noise.
WIDEST = 50
REDUCTION = f"Distances were measured on the first {WIDEST} principal components."
TILE = 256
BATCH = 32 * TILE


@dataclass(frozen=True, eq=False)
class Space(Fitted, kind="space"):
    """The patients among whom neighbours are sought, on their first principal components if there are many columns."""

    points: np.ndarray
    reduction: Components | None

    @classmethod
    def of(cls, values: np.ndarray) -> "Space":
        reduction = padded(principal_components(values, WIDEST), 1) if values.shape[1] > WIDEST else None
        return cls(values if reduction is None else reduction.place(values), reduction)

    def around(self, values: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        return nearest_by_tiles(self.points, count, values if self.reduction is None else self.reduction.place(values))


def nearest_by_tiles(
    points: np.ndarray, count: int, queries: np.ndarray | None = None, watch: Watcher = unwatched
) -> tuple[np.ndarray, np.ndarray]:
    """Each query's `count` nearest points and their squared distances, nearest first.

    With no queries, each point's nearest other points. Distances are in single precision.
    """
    own = queries is None
    count = min(count, len(points) - own)
    centre = points.mean(axis=0)
    order = _tiled_order(points)
    sorted_points = (points[order] - centre).astype(np.float32)
    asked_order = order if queries is None else _tiled_order(queries)
    asked = sorted_points if queries is None else (queries[asked_order] - centre).astype(np.float32)
    tiles = np.pad(sorted_points, ((0, -len(points) % TILE), (0, 0)), mode="edge")
    tiles = np.ascontiguousarray(tiles.reshape(len(tiles) // TILE, TILE, -1).transpose(0, 2, 1))
    boxes = tiles.min(axis=2), tiles.max(axis=2)
    found = np.zeros((len(asked), count), np.int32)
    squares = np.full((len(asked), count), np.inf, np.float32)
    with sharing(len(asked)) as share:
        for first in range(0, len(asked), BATCH):
            watch(MapProgress("Finding neighbours", first, len(asked)))
            rows = slice(first, first + BATCH)
            selves = asked_order[rows] if own else np.full(len(asked[rows]), -1)
            share(_search, len(selves), asked[rows], selves, tiles, *boxes, order, found[rows], squares[rows])
    back = np.argsort(asked_order)
    return found[back], squares[back]


def _tiled_order(points: np.ndarray) -> np.ndarray:
    """The rows in a k-d tree's order, so that each run of TILE rows lies in a small box."""
    order = np.arange(len(points))
    pending = [order]
    while pending:
        rows = pending.pop()
        if len(rows) > TILE:
            half = TILE * ((len(rows) + TILE) // (2 * TILE))
            widest = points[rows[:: len(rows) // TILE]].var(axis=0).argmax()
            rows[:] = rows[np.argsort(points[rows, widest], kind="stable")]
            pending += [rows[:half], rows[half:]]
    return order


@kernel(fastmath={"reassoc", "contract", "nsz"})
def _gap(point: np.ndarray, low: np.ndarray, high: np.ndarray) -> float:
    """A little under the squared distance to a box, so that rounding never hides a tie."""
    total = np.float32(0)
    for axis in range(len(point)):
        total += max(low[axis] - point[axis], point[axis] - high[axis], np.float32(0)) ** 2
    return float(total) * 0.9999


@kernel(fastmath={"contract"})
def _search(
    start: int,
    stop: int,
    asked: np.ndarray,
    selves: np.ndarray,
    tiles: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    order: np.ndarray,
    found: np.ndarray,
    squares: np.ndarray,
) -> None:
    """A block of queries meets each tile while it is in the cache, near tiles first. The earlier row wins a tie."""
    last = found.shape[1] - 1
    distance = np.empty(TILE, np.float32)
    gaps = np.empty(len(tiles))
    for block in range(start, stop, 32):
        for tile in range(len(tiles)):
            gaps[tile] = _gap(asked[block], low[tile], high[tile])
        for tile in np.argsort(gaps):
            for query in range(block, min(block + 32, stop)):
                point, best, who = asked[query], squares[query], found[query]
                if _gap(point, low[tile], high[tile]) > best[last]:
                    continue
                distance[:] = 0
                for axis in range(len(point)):
                    value, column = point[axis], tiles[tile, axis]
                    for slot in range(TILE):
                        distance[slot] += (column[slot] - value) * (column[slot] - value)
                worst, close = best[last], 0
                for slot in range(TILE):
                    close += distance[slot] <= worst
                for slot in range(min(TILE, len(order) - tile * TILE) if close else 0):
                    square = distance[slot]
                    if square > best[last]:
                        continue
                    row, at = order[tile * TILE + slot], last
                    if row == selves[query] or (square == best[last] and row > who[last]):
                        continue
                    while at and (best[at - 1] > square or (best[at - 1] == square and who[at - 1] > row)):
                        best[at], who[at] = best[at - 1], who[at - 1]
                        at -= 1
                    best[at], who[at] = square, row
