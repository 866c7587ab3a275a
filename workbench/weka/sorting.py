"""Weka's sort. It is unstable, and the order in which it leaves equal values decides later sums and ties."""

import numpy as np

from workbench.compiled import INNER, as_int, kernel

LARGEST = np.finfo(np.float64).max
WAITING = 128  # the longer side of a pivot waits, so there are never 64 such stretches


def sort_order(values: np.ndarray) -> np.ndarray:
    """The positions of the values in rising order, with the missing ones last."""
    keys = np.where(np.isnan(values), LARGEST, values).astype(np.float64, copy=False)
    order = np.arange(len(values), dtype=np.uint32)
    sort_in_room(keys, order, room_to_sort(len(order)))
    return order.astype(np.int64)


def clearly_most(table: np.ndarray, margin: float) -> tuple[np.ndarray, np.ndarray]:
    """The place and size of each line's largest entry. A later one must be larger by more than the margin."""
    places, most = np.zeros(len(table), np.int64), np.zeros(len(table))
    for place, column in enumerate(table.T):
        larger = column - most > margin
        places[larger], most[larger] = place, column[larger]
    return places, most


def room_to_sort(count: int) -> np.ndarray:
    return np.empty((3, count + WAITING), np.uint32)


@kernel(**INNER)
def sort_rows(values: np.ndarray, rows: np.ndarray, keys: np.ndarray, room: np.ndarray) -> None:
    """Reorder the rows by their values, which are left in `keys`. Their earlier order decides that of ties."""
    for at in range(len(rows)):
        value = values[rows[at]]
        keys[at] = value if value == value else LARGEST
    sort_in_room(keys, rows, room)


@kernel(**INNER)
def known_among(values: np.ndarray, rows: np.ndarray) -> int:
    """How many of some sorted rows have a value."""
    known = len(rows)
    while known and values[rows[known - 1]] != values[rows[known - 1]]:
        known -= 1
    return known


@kernel(_nrt=False)
def sort_in_room(keys: np.ndarray, order: np.ndarray, room: np.ndarray) -> None:
    """Sort keys, none of them NaN, and move `order` with them: a quicksort, on the median of three."""
    first, last, top, waiting = as_int(0), len(order) - 1, 0, room[2]
    while True:
        middle = (first + last) >> 1
        if last - first >= 2:
            _order(keys, order, first, middle)
            _order(keys, order, first, last)
        if last > first:
            _order(keys, order, middle, last)
        if last - first >= 3:
            at = _partition(keys, order, first, middle, last, room[0], room[1])
            if at - first < last - at:
                waiting[top], waiting[top + 1], last = at + 1, last, at - 1
            else:
                waiting[top], waiting[top + 1], first = first, at - 1, at + 1
            top += 2
        elif top:
            top -= 2
            first, last = as_int(waiting[top]), as_int(waiting[top + 1])
        else:
            return


@kernel(forceinline=True, **INNER)
def _partition(
    keys: np.ndarray, order: np.ndarray, first: int, middle: int, last: int, ups: np.ndarray, downs: np.ndarray
) -> int:
    """Hoare's swaps round the middle key, and the place where that ends up.

    Where each cursor would stop is listed beforehand, which the processor does without guessing at branches.
    """
    pivot, one = keys[np.uint64(middle)], np.uint64(1)  # numba tests a signed index for counting from the end
    _swap(keys, order, middle, last - 1)
    up, down, downs[0] = np.uint64(0), one, first
    for at in range(np.uint64(first + 1), np.uint64(last - 1)):
        ups[up] = downs[down] = at
        up += np.uint64(keys[at] >= pivot)
        down += np.uint64(keys[at] <= pivot)
    ups[up] = last - 1
    up, down, swapped = np.uint64(0), down - one, last - 1
    while ups[up] < downs[down]:
        swapped = as_int(downs[down])
        _swap(keys, order, as_int(ups[up]), swapped)
        up, down = up + one, down - one
    place = min(as_int(ups[up]), swapped)
    _swap(keys, order, place, last - 1)
    return place


@kernel(**INNER)
def _order(keys: np.ndarray, order: np.ndarray, one: int, other: int) -> None:
    """Swap them if the first is greater. Otherwise it is swapped with itself, to spare a branch."""
    _swap(keys, order, one, one + (other - one) * (keys[np.uint64(one)] > keys[np.uint64(other)]))


@kernel(**INNER)
def _swap(keys: np.ndarray, order: np.ndarray, one: int, other: int) -> None:
    a, b = np.uint64(one), np.uint64(other)
    keys[a], keys[b] = keys[b], keys[a]
    order[a], order[b] = order[b], order[a]
