"""The repulsion between all points of a t-SNE map (Barnes and Hut 1986; van der Maaten 2014).

A whole leaf walks the tree once and shares the list of what it met (Barnes 1990), so the sums run in vector
registers. Positions are a 3 × n array in single precision; a flat map's third row is 0.
"""

import numpy as np

from workbench.compiled import kernel
from workbench.threads import Share

LEAF = 48
# A cell counts as one point once its width is under this share of its distance from the nearest edge of the leaf.
ANGLE = 0.6
FIRST, END, SKIP = range(3)


class Repulsion:
    """Keeps the order of the last tree, which makes the next one quick to build."""

    def __init__(self, count: int) -> None:
        self.order = np.arange(count)
        # Each split leaves at least one point a side.
        self.cells = np.empty((2 * count, 3), np.int32)
        self.low, self.high, self.centre = (np.empty((2 * count, 3), np.float32) for _ in range(3))
        self.sums = np.empty((4, count), np.float32)

    def __call__(self, positions: np.ndarray, share: Share) -> tuple[np.ndarray, float]:
        """Each point's Σ w²(yᵢ − yⱼ), and Z = ΣΣ w, where w = 1 / (1 + |yᵢ − yⱼ|²)."""
        points = positions.take(self.order, axis=1)
        count = _build(points, self.order, self.cells, self.low, self.high, self.centre)
        tree = self.cells[:count], self.low, self.high, self.centre
        share(_walk, len(self.order), points, self.order, *tree, self.sums)
        return self.sums[:3], float(self.sums[3].sum(dtype=np.float64))


@kernel(fastmath=True)
def _build(
    points: np.ndarray, order: np.ndarray, cells: np.ndarray, low: np.ndarray, high: np.ndarray, centre: np.ndarray
) -> int:
    """Halve each cell along its widest axis. Cells are stored depth first, and SKIP leads past a cell's parts."""
    pending = [(0, len(order))]
    count = 0
    while pending:
        first, end = pending.pop()
        widest = 0
        for axis in range(3):
            along = points[axis, first:end]
            least, most, total = along[0], along[0], np.float32(0)
            for at in range(len(along)):
                least, most, total = min(least, along[at]), max(most, along[at]), total + along[at]
            low[count, axis], high[count, axis], centre[count, axis] = least, most, total / len(along)
            if most - least > high[count, widest] - low[count, widest]:
                widest = axis
        cells[count, FIRST], cells[count, END], cells[count, SKIP] = first, end, 0
        if end - first > LEAF:
            middle = _partition(points, order, first, end, widest, (low[count, widest] + high[count, widest]) / 2)
            if middle in (first, end):  # they all coincide
                middle = (first + end) // 2
            pending.append((middle, end))
            pending.append((first, middle))
        count += 1
    for cell in range(count - 1, -1, -1):
        is_leaf = cells[cell, END] - cells[cell, FIRST] <= LEAF
        cells[cell, SKIP] = cell + 1 if is_leaf else cells[cells[cell + 1, SKIP], SKIP]
    return count


@kernel()
def _partition(points: np.ndarray, order: np.ndarray, first: int, end: int, axis: int, cut: float) -> int:
    along = points[axis]
    while True:
        while first < end and along[first] < cut:
            first += 1
        while first < end and not along[end - 1] < cut:
            end -= 1
        if first == end:
            return first
        other = end - 1
        order[first], order[other] = order[other], order[first]
        for each in range(3):
            points[each, first], points[each, other] = points[each, other], points[each, first]


@kernel(fastmath=True)
def _walk(
    start: int,
    stop: int,
    points: np.ndarray,
    order: np.ndarray,
    cells: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    centre: np.ndarray,
    sums: np.ndarray,
) -> None:
    met = np.zeros((4, len(order) + 32), np.float32)
    xs, ys, zs, masses = met[0], met[1], met[2], met[3]
    for leaf in range(len(cells)):
        if cells[leaf, SKIP] != leaf + 1 or not start <= cells[leaf, FIRST] < stop:
            continue
        count = cell = 0
        while cell < len(cells):
            # The kernel is flat within a distance of 1, so a cell much smaller than that is one point from anywhere.
            gap, width = np.float32(0.05), np.float32(0)
            for axis in range(3):
                middle = centre[cell, axis]
                gap += max(low[leaf, axis] - middle, middle - high[leaf, axis], np.float32(0)) ** 2
                width += (high[cell, axis] - low[cell, axis]) ** 2
            first, end = cells[cell, FIRST], cells[cell, END]
            if width < np.float32(ANGLE**2) * gap:
                xs[count], ys[count], zs[count] = centre[cell, 0], centre[cell, 1], centre[cell, 2]
                masses[count] = end - first
                count += 1
                cell = cells[cell, SKIP]
                continue
            if cells[cell, SKIP] == cell + 1:
                for at in range(first, end):
                    xs[count], ys[count], zs[count], masses[count] = points[0, at], points[1, at], points[2, at], 1
                    count += 1
            cell += 1
        while count % 32:  # massless points spare the loop below its slow remainder
            masses[count] = 0
            count += 1
        for at in range(cells[leaf, FIRST], cells[leaf, END]):
            x, y, z = points[0, at], points[1, at], points[2, at]
            push_x = push_y = push_z = total = np.float32(0)
            for other in range(count):
                dx, dy, dz = x - xs[other], y - ys[other], z - zs[other]
                w = np.float32(1) / (np.float32(1) + dx * dx + dy * dy + dz * dz)
                force = masses[other] * w * w
                total += masses[other] * w
                push_x += force * dx
                push_y += force * dy
                push_z += force * dz
            row = order[at]
            sums[0, row], sums[1, row], sums[2, row], sums[3, row] = push_x, push_y, push_z, total - 1
