"""The arrays in which a tree is grown, and the sending of a node's rows down its branches.

Kernels allocate nothing. One that runs out of room returns FULL, and is run again with more.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from workbench.compiled import INNER, kernel
from workbench.data.sample import Sample
from workbench.learners.nodes import AT_MOST, EACH_LABEL, UNDER
from workbench.weka.coding import label_counts
from workbench.weka.sorting import room_to_sort, sort_order

FULL = -1
MISSING = -1


class Table(NamedTuple):
    """`values` is columns × rows. `labels` counts each column's, and is 0 for a number."""

    values: np.ndarray
    labels: np.ndarray
    y: np.ndarray


class Sapling(NamedTuple):
    """A node's `width` children stand together from its `first`. `counts` is nodes × classes."""

    column: np.ndarray
    test: np.ndarray
    cut: np.ndarray
    first: np.ndarray
    width: np.ndarray
    share: np.ndarray
    counts: np.ndarray


class Pool(NamedTuple):
    """The rows of the nodes that wait their turn. Each of `tasks` is a node, its start and end here, and its depth.

    Lane 0 of `rows` has them in their current order, beside their `weights`. Any other lane has them in the order of a
    numeric column, missing last, so that no node need sort. `weight` is by row, for the node at hand.
    """

    rows: np.ndarray
    weights: np.ndarray
    tasks: np.ndarray
    weight: np.ndarray
    branch: np.ndarray
    spare: np.ndarray
    places: np.ndarray


class Bench(NamedTuple):
    """Room to try a split: branch-by-class tables, with a number for each branch, and what a sort needs."""

    tried: np.ndarray
    running: np.ndarray
    expected: np.ndarray
    sizes: np.ndarray
    keys: np.ndarray
    room: np.ndarray


class Nursery:
    """Room for one tree after another, on the rows of one sample."""

    def __init__(self, sample: Sample) -> None:
        labels = label_counts(sample.predictors.columns)
        values = np.array(sample.predictors.values.T, np.float64, order="C")
        self.table, self.classes = Table(values, labels, sample.y.astype(np.uint32)), sample.classes
        self.numeric = np.flatnonzero(labels == 0)
        self.lanes = np.cumsum(labels == 0) * (labels == 0)  # each numeric column's lane
        widest = int(labels.max(initial=3))
        tables = np.empty((widest, self.classes)), np.empty((2, self.classes)), np.empty((3, self.classes))
        self.bench = Bench(*tables, np.empty(widest), np.empty(len(sample)), room_to_sort(len(sample)))
        self._room = 2 * len(sample) + 2 * widest
        self.tree, self.pool = self._sapling(), self._pool(1)

    def in_lanes(self, rows: np.ndarray) -> np.ndarray:
        """The rows as they stand, and then in each numeric column's order."""
        lanes = np.empty((1 + len(self.numeric), len(rows)), np.uint32)
        lanes[0] = rows
        for lane, column in enumerate(self.numeric, 1):
            lanes[lane] = rows[sort_order(self.table.values[column, rows])]
        return lanes

    def run(self, lanes: np.ndarray, weights: np.ndarray, work: Callable[[], int]) -> int:
        """Put rows at the root, and call a kernel on `tree` and `pool` until they are large enough for it."""
        size = len(weights)
        while True:
            if self.pool.rows.shape != (len(lanes), self._room):
                self.pool = self._pool(len(lanes))
            self.pool.rows[:, :size], self.pool.weights[:size], self.pool.tasks[0] = lanes, weights, (0, 0, size, 0)
            if (outcome := work()) != FULL:
                return outcome
            self._room *= 2
            self.tree = self._sapling()

    def grown(self, lanes: np.ndarray, weights: np.ndarray, work: Callable[[], int]) -> Sapling:
        """A copy of the tree that a kernel grows, which gives the number of its nodes."""
        nodes = self.run(lanes, weights, work)
        return Sapling(*(array[:nodes].copy() for array in self.tree))

    def rerun(self, tree: Sapling, rows: np.ndarray, weights: np.ndarray, work: Callable[[], int]) -> Sapling:
        """A grown tree, after a kernel has sent rows down a copy of it."""

        def on_a_copy() -> int:
            self.tree = Sapling(*(array.copy() for array in tree))
            return work()

        self.run(rows[None], weights, on_a_copy)
        changed, self.tree = self.tree, self._sapling()
        return changed

    def _sapling(self) -> Sapling:
        kinds = (np.int32, np.int8, np.float64, np.int32, np.int32, np.float64)
        column, test, cut, first, width, share = (np.zeros(self._room, kind) for kind in kinds)
        return Sapling(column, test, cut, first, width, share, np.zeros((self._room, self.classes)))

    def _pool(self, lanes: int) -> Pool:
        room, rows = self._room, len(self.table.y)
        by_row = np.empty(rows), np.empty(rows, np.int64), np.empty(rows, np.uint32)
        places = np.empty(len(self.bench.sizes), np.int64)
        return Pool(np.empty((lanes, room), np.uint32), np.empty(room), np.empty((room, 4), np.int64), *by_row, places)


@kernel(**INNER)
def total(counts: np.ndarray) -> float:
    found = 0.0
    for at in range(len(counts)):
        found += counts[at]
    return found


@kernel(**INNER)
def clear(table: np.ndarray, lines: int) -> None:
    for line in range(lines):
        for at in range(table.shape[1]):
            table[line, at] = 0


@kernel(**INNER)
def copy(source: np.ndarray, target: np.ndarray) -> None:
    for at in range(len(source)):
        target[at] = source[at]


@kernel(**INNER)
def take_up(pool: Pool, start: int, end: int) -> None:
    """Make a node's rows the ones at hand."""
    rows, weights = pool.rows[0, start:end], pool.weights[start:end]
    for at in range(len(rows)):
        pool.weight[rows[at]] = weights[at]


@kernel(**INNER)
def count_classes(y: np.ndarray, rows: np.ndarray, weight: np.ndarray, counts: np.ndarray) -> None:
    for at in range(len(counts)):
        counts[at] = 0
    for at in range(len(rows)):
        counts[y[rows[at]]] += weight[rows[at]]


@kernel(**INNER)
def count_labels(values: np.ndarray, y: np.ndarray, rows: np.ndarray, weight: np.ndarray, table: np.ndarray) -> int:
    """Fill a label-by-class table, and give the number of rows that have a label."""
    clear(table, len(table))
    known = 0
    for at in range(len(rows)):
        row = rows[at]
        if values[row] == values[row]:
            table[np.uint32(values[row]), y[row]] += weight[row]
            known += 1
    return known


@kernel(**INNER)
def midway(lower: float, upper: float, test: int) -> float:
    """The cut between two values. Where no double lies between them, it is the one that still parts them."""
    cut = (lower + upper) / 2
    if lower < cut < upper:
        return cut
    return upper if test == UNDER else lower


@kernel(**INNER)
def mark_branches(values: np.ndarray, test: int, cut: float, rows: np.ndarray, branch: np.ndarray) -> None:
    for at in range(len(rows)):
        value = values[rows[at]]
        if value != value:
            branch[rows[at]] = MISSING
        elif test == EACH_LABEL:
            branch[rows[at]] = int(value)
        else:
            branch[rows[at]] = value > cut if test == AT_MOST else value >= cut if test == UNDER else value != cut


@kernel(**INNER)
def divide(pool: Pool, top: int, base: int, first: int, shares: np.ndarray, least: float) -> int:
    """Replace task `top` by one for each branch, with the first on top, and give the new number of tasks.

    Its rows must be at hand and marked. The branches' rows are laid from `base`: over their parent's, or after them.
    A row that lacks the value enters each branch whose share is over `least`.
    """
    start, end, depth = pool.tasks[top, 1], pool.tasks[top, 2], pool.tasks[top, 3]
    width, places, branch, spare = len(shares), pool.places, pool.branch, pool.spare[: end - start]
    if top + width >= len(pool.tasks):
        return FULL
    for each in range(width):
        places[each] = 0
    missing, rows = 0, pool.rows[0, start:end]
    for at in range(len(rows)):
        if branch[rows[at]] == MISSING:
            missing += 1
        else:
            places[np.uint64(branch[rows[at]])] += 1
    tasks = pool.tasks[top : top + width]
    for each in range(width - 1, -1, -1):
        task, size = tasks[width - 1 - each], places[each] + (missing if shares[each] > least else 0)
        task[0], task[1], task[2], task[3] = first + each, base, base + size, depth + 1
        base += size
    if base >= len(pool.weights):
        return FULL
    for lane in range(len(pool.rows)):
        rows, laid = pool.rows[lane, start:end], pool.rows[lane]
        for at in range(len(rows)):
            spare[at] = rows[at]
        if lane and width == 2:
            for each in range(1, -1, -1):
                _lay(
                    spare, branch, 1 - each, MISSING if shares[each] <= least else 1 - each, laid[tasks[1 - each, 1] :]
                )
            continue
        for each in range(width):
            places[each] = tasks[width - 1 - each, 1]
        for at in range(len(spare)):
            row = spare[at]
            if branch[row] != MISSING:
                place = np.uint64(places[np.uint64(branch[row])])
                places[np.uint64(branch[row])] += 1
                laid[place] = row
                if lane == 0:
                    pool.weights[place] = pool.weight[row]
                continue
            for each in range(width):
                if shares[each] > least:
                    laid[places[each]] = row
                    if lane == 0:
                        pool.weights[places[each]] = shares[each] * pool.weight[row]
                    places[each] += 1
    return top + width


@kernel(**INNER)
def _lay(rows: np.ndarray, branch: np.ndarray, barred: int, also_barred: int, laid: np.ndarray) -> None:
    """Lay the rows of any other branch. It writes one place too far, which spares the processor a guess for each."""
    place = np.uint64(0)
    for at in range(len(rows)):
        laid[place] = row = rows[at]
        place += np.uint64((branch[row] != barred) & (branch[row] != also_barred))
