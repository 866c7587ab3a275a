"""Where to cut numbers into bins. Each function gives a row of rising cuts for each column, padded with NaN."""

import math

import numpy as np

from workbench.compiled import kernel
from workbench.data.sample import Sample
from workbench.weka.coding import extremes
from workbench.weka.entropy import LN2, entropy, entropy_given_rows
from workbench.weka.sorting import known_among, room_to_sort, sort_rows


def entropy_cuts(sample: Sample, indices: np.ndarray, count_candidates: bool) -> np.ndarray:
    """Fayyad and Irani's (1993) cuts. A cut is priced by the rows of its stretch, or by its candidates there."""
    columns = _columns(sample, indices)
    y, weights = sample.y.astype(np.int64), sample.row_weights.astype(np.float64)
    return _packed(
        columns, _cut_by_entropy(columns, y, weights, sample.classes, count_candidates, room_to_sort(len(y)))
    )


def frequency_cuts(sample: Sample, indices: np.ndarray, bins: int) -> np.ndarray:
    columns = _columns(sample, indices)
    return _packed(
        columns, _cut_by_frequency(columns, sample.row_weights.astype(np.float64), bins, room_to_sort(len(sample)))
    )


def width_cuts(sample: Sample, indices: np.ndarray, bins: int) -> np.ndarray:
    low, high = (end[:, None] for end in extremes(sample.predictors.values[:, indices]))
    return np.where(high > low, low + (high - low) / bins * np.arange(1, bins), np.nan)


def _columns(sample: Sample, indices: np.ndarray) -> np.ndarray:
    """A copy with a row for each column. The kernels write its cuts over the start of that row."""
    return np.array(sample.predictors.values.T[indices], dtype=np.float64, order="C")


def _packed(cuts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    most = counts.max(initial=0)
    return np.sort(np.where(np.arange(most) < counts[:, None], cuts[:, :most], np.nan), axis=1)


@kernel()
def _cut_by_entropy(
    columns: np.ndarray, y: np.ndarray, weights: np.ndarray, classes: int, count_candidates: bool, room: np.ndarray
) -> np.ndarray:
    counts = np.zeros(len(columns), np.int64)
    values, rows, waiting = np.empty(len(y)), np.arange(len(y), dtype=np.uint32), np.empty(len(y) + 2, np.int64)
    sides, best, whole = np.empty((2, classes)), np.empty((2, classes)), np.empty(classes)
    for at in range(len(columns) - 1, -1, -1):  # Weka's order, which decides the last bit of a sum of weights
        sort_rows(columns[at], rows, values, room)
        waiting[0], waiting[1], top = 0, known_among(columns[at], rows), 1
        while top > 0:  # the stretch between the two last entries is next
            first, end = waiting[top - 1], waiting[top]
            sides[:] = 0
            for place in range(first, end):
                sides[1, y[rows[place]]] += weights[rows[place]]
            for label in range(classes):
                whole[label] = sides[1, label]
            least, cut, candidates = entropy(whole), 0, 0
            for place in range(first, end - 1):
                sides[0, y[rows[place]]] += weights[rows[place]]
                sides[1, y[rows[place]]] -= weights[rows[place]]
                if values[place] < values[place + 1]:
                    candidates += 1
                    left = entropy_given_rows(sides)
                    if left < least:
                        least, cut = left, place + 1
                        for label in range(classes):
                            best[0, label], best[1, label] = sides[0, label], sides[1, label]
            if cut and _pays(whole, best, candidates if count_candidates else end - first - 1):
                columns[at, counts[at]] = (values[cut - 1] + values[cut]) / 2
                counts[at] += 1
                waiting[top], waiting[top + 1] = cut, end
                top += 1
            else:
                top -= 1
    return counts


@kernel()
def _pays(whole: np.ndarray, sides: np.ndarray, choices: int) -> bool:
    """The minimum description length test."""
    before, present = entropy(whole), _present(whole)
    spread = present * before - _present(sides[0]) * entropy(sides[0]) - _present(sides[1]) * entropy(sides[1])
    price = math.log(choices) / LN2 + (math.log(3.0**present - 2) / LN2 - spread)
    return before - entropy_given_rows(sides) > price / whole.sum()


@kernel()
def _present(counts: np.ndarray) -> int:
    present = 0
    for count in counts:
        present += count > 0
    return present


@kernel()
def _cut_by_frequency(columns: np.ndarray, weights: np.ndarray, bins: int, room: np.ndarray) -> np.ndarray:
    counts = np.zeros(len(columns), np.int64)
    values = np.empty(len(weights))
    for at in range(len(columns)):
        rows = np.arange(len(weights), dtype=np.uint32)
        sort_rows(columns[at], rows, values, room)
        known, left = known_among(columns[at], rows), 0.0
        for place in range(known):
            left += weights[rows[place]]
        target, held, earlier, last, made = left / bins, 0.0, 0.0, -1, 0
        for place in range(known - 1):
            held += weights[rows[place]]
            left -= weights[rows[place]]
            if values[place] == values[place + 1] or made == bins - 1:
                continue
            if held < target:
                earlier, last = held, place
                continue
            if last >= 0 and target - earlier < held - target:
                cut, held, last = last, held - earlier, place
            else:
                cut, held, last = place, 0.0, -1
            columns[at, made] = (values[cut] + values[cut + 1]) / 2
            made, earlier = made + 1, held
            target = (left + held) / (bins - made)
        if made < bins - 1 and last >= 0:
            columns[at, made] = (values[last] + values[last + 1]) / 2
            made += 1
        counts[at] = made
    return counts
