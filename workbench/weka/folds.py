"""Weka's cross-validation and percentage split, down to the order of the training rows.

Rows are given in the file's order. Weka deals those that have no outcome too, and drops them only afterwards.
"""

import math
from collections.abc import Iterator

import numpy as np

from workbench.compiled import kernel
from workbench.weka.java_random import JavaRandom


def cross_validation(classes: np.ndarray, folds: int, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each fold's training and test rows. `classes` has a whole number a row, and equal ones are spread evenly."""
    random = JavaRandom(seed)
    parts = dealt(random.shuffled(np.arange(len(classes))), classes, folds)
    for index, part in enumerate(parts):
        yield random.shuffled(np.concatenate(parts[:index] + parts[index + 1 :])), part


def dealt(rows: np.ndarray, classes: np.ndarray, folds: int) -> list[np.ndarray]:
    """Each fold's part of some rows, which are positions in `classes`."""
    order = rows.astype(np.int64)
    _gather_classes(order, classes[order].astype(np.int64))
    return [order[index::folds] for index in range(folds)]


def percentage_split(rows: int, percentage: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The training and test rows."""
    order, trained = JavaRandom(seed).shuffled(np.arange(rows)), math.floor(rows * percentage / 100 + 0.5)
    return order[:trained], order[trained:]


@kernel()
def _gather_classes(order: np.ndarray, classes: np.ndarray) -> None:
    """Bring equal classes together by swapping, in both arrays. Rows with no outcome count as one more class."""
    write = 1
    while write < len(order):
        wanted = classes[write - 1]
        for scan in range(write, len(order)):
            if classes[scan] == wanted:
                order[write], order[scan] = order[scan], order[write]
                classes[write], classes[scan] = classes[scan], classes[write]
                write += 1
        write += 1
