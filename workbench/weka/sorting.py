"""Weka's sort. It is unstable, and the order in which it leaves equal values decides later sums and ties."""

import numpy as np

from workbench.compiled import INNER, kernel

LARGEST = np.finfo(np.float64).max
WAITING = 128  # the longer side waits, so there are never 64 of them


def sort_order(values: np.ndarray) -> np.ndarray:
    """The positions of the values in rising order, with the missing ones last."""
    keys = np.where(np.isnan(values), LARGEST, values).astype(np.float64, copy=False)
    order = np.arange(len(values), dtype=np.uint32)
    sort_in_room(keys, order, np.empty(WAITING, np.int64))
    return order.astype(np.int64)


@kernel()
def sort_together(keys: np.ndarray, order: np.ndarray, count: int) -> None:
    """Sort the first `count` keys, none of them NaN, and move `order` with them."""
    sort_in_room(keys, order[:count], np.empty(WAITING, np.int64))


@kernel(_nrt=False)
def sort_in_room(keys: np.ndarray, order: np.ndarray, waiting: np.ndarray) -> None:
    """The same for all of `order`, allocating nothing: a quicksort, on the median of three."""
    first, last, top = np.int64(0), len(order) - 1, 0
    while True:
        if last - first >= 2:
            middle = (first + last) // 2
            _order(keys, order, first, middle)
            _order(keys, order, first, last)
            _order(keys, order, middle, last)
        elif last > first:
            _order(keys, order, first, last)
        if last - first < 3:
            if top == 0:
                return
            top -= 2
            first, last = waiting[top], waiting[top + 1]
            continue
        low, high, pivot = first, last - 1, keys[middle]
        _swap(keys, order, middle, high)
        while True:
            low += 1
            while keys[np.uint64(low)] < pivot:
                low += 1
            high -= 1
            while keys[np.uint64(high)] > pivot:
                high -= 1
            if low >= high:
                break
            _swap(keys, order, low, high)
        _swap(keys, order, low, last - 1)
        if low - first < last - low:
            waiting[top], waiting[top + 1], last = low + 1, last, low - 1
        else:
            waiting[top], waiting[top + 1], first = first, low - 1, low + 1
        top += 2


@kernel(**INNER)
def _order(keys: np.ndarray, order: np.ndarray, one: int, other: int) -> None:
    if keys[np.uint64(one)] > keys[np.uint64(other)]:
        _swap(keys, order, one, other)


@kernel(**INNER)
def _swap(keys: np.ndarray, order: np.ndarray, one: int, other: int) -> None:
    a, b = np.uint64(one), np.uint64(other)  # unsigned, so that numba does not test them for counting from the end
    keys[a], keys[b] = keys[b], keys[a]
    order[a], order[b] = order[b], order[a]
