"""ReliefF (Kononenko, 1994): a predictor gains by differing between near rows of different classes."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from workbench.compiled import kernel
from workbench.data.sample import Sample
from workbench.weka.coding import extremes, label_counts
from workbench.weka.entropy import SMALL
from workbench.weka.java_random import JavaRandom
from workbench.weka.learner import Seed
from workbench.weka.selection.parts import Evaluator


class ReliefF(Evaluator):
    java_class = "weka.attributeSelection.ReliefFAttributeEval"
    measure = "ReliefF weight"
    flags: ClassVar[dict[str, str]] = {"-M": "visits", "-D": "seed", "-K": "neighbours"}
    lacking: ClassVar[dict[str, str]] = {"-W": "weighting by distance", "-A": "the reach of that weighting"}

    visits: int = Field(-1, ge=-1, description="How many rows to draw; -1 visits each once.")
    seed: Seed = Field(1, description="Fixes those draws.")
    neighbours: int = Field(10, ge=1, le=10_000, description="How many nearest rows of each class count.")

    def scores(self, sample: Sample) -> np.ndarray:
        values, is_category = sample.predictors.values, sample.predictors.is_category
        low, high = extremes(values)
        scaled = (values - low) / np.where(high - low < SMALL, np.inf, high - low)
        columns = np.ascontiguousarray(np.where(is_category, values, scaled).T)
        sizes = label_counts(sample.predictors.columns)
        visited, random = np.arange(len(sample)), JavaRandom(self.seed)
        if 0 <= self.visits < len(sample):
            visited = np.array([abs(random.integer()) % len(sample) for _ in range(self.visits)], dtype=np.int64)
        shares = np.bincount(sample.y, minlength=sample.classes) / len(sample)
        totals = _weigh(columns, sizes, sample.y.astype(np.int64), shares, visited, self.neighbours)
        return totals * (1 / max(len(visited), 1))


@kernel(inline="always")
def _difference(one: float, other: float, labels: int) -> float:
    if labels:
        return 1 - 1 / labels if one != one or other != other else 1.0 if one != other else 0.0
    if one != one:
        return 1.0 if other != other else max(other, 1 - other)
    return max(one, 1 - one) if other != other else abs(one - other)


@kernel()
def _weigh(
    columns: np.ndarray, sizes: np.ndarray, y: np.ndarray, shares: np.ndarray, visited: np.ndarray, most: int
) -> np.ndarray:
    classes = len(shares)
    totals, distances = np.zeros(len(columns)), np.empty(len(y))
    slots, filled = np.empty((classes, most), np.int64), np.empty(classes, np.int64)
    for row in visited:
        distances[:] = 0
        for at in range(len(columns)):
            column, value, labels = columns[at], columns[at, row], sizes[at]
            for other in range(len(y)):
                distances[other] += _difference(value, column[other], labels)
        _fill_slots(distances, y, row, slots, filled)
        for at in range(len(columns)):
            column, own = columns[at], y[row]
            for slot in range(filled[own]):
                totals[at] -= _difference(column[row], column[slots[own, slot]], sizes[at]) / filled[own]
            for label in range(classes):
                share = shares[label] / (1 - shares[own]) if classes > 2 else 1.0
                for slot in range(filled[label] if label != own else 0):
                    apart = _difference(column[row], column[slots[label, slot]], sizes[at])
                    totals[at] += share * (apart / filled[label])
    return totals


@kernel()
def _fill_slots(distances: np.ndarray, y: np.ndarray, row: int, slots: np.ndarray, filled: np.ndarray) -> None:
    """Each class's nearest rows. Which slot a row takes decides later ties."""
    filled[:] = 0
    farthest = np.zeros(len(filled), np.int64)
    for other in range(len(y)):
        label = y[other]
        if other == row:
            continue
        if filled[label] < slots.shape[1]:
            slots[label, filled[label]] = other
            filled[label] += 1
        elif distances[other] < distances[slots[label, farthest[label]]]:
            slots[label, farthest[label]] = other
        else:
            continue
        farthest[label] = 0
        for slot in range(1, filled[label]):
            if distances[slots[label, slot]] > distances[slots[label, farthest[label]]]:
                farthest[label] = slot
