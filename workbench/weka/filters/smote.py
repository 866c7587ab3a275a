"""SMOTE (Chawla et al., 2002): new rows of one class, between each of its rows and their nearest neighbours."""

import math
from typing import ClassVar

import numpy as np
from pydantic import Field

from workbench.compiled import kernel
from workbench.data.audit.concern import Concern, leave_out
from workbench.data.sample import Sample
from workbench.errors import Finding, WorkbenchError, counted
from workbench.steps.step import Drawn
from workbench.weka.coding import label_counts
from workbench.weka.filters.filter import numbers_in
from workbench.weka.filters.subsamples import SHIFTED_RISKS, RowFilter, rows_by_class
from workbench.weka.java_random import JavaRandom

WORRYING_GAPS = 0.2  # of the class's rows


class Smote(RowFilter):
    title = "Weka's SMOTE"
    java_class = "weka.filters.supervised.instance.SMOTE"
    flags: ClassVar[dict[str, str]] = {"-C": "class_number", "-K": "neighbours", "-P": "percent", "-S": "seed"}
    takes_seed = False

    class_number: int = Field(0, ge=0, description="The class to enlarge, counted from 1. 0 is the smallest.")
    neighbours: int = Field(5, ge=1, le=10_000, description="Among how many nearest rows a partner is drawn.")
    percent: float = Field(100.0, ge=0, le=1e5, description="How many rows to make, as a percentage of the class.")

    def check(self, sample: Sample) -> None:
        super().check(sample)
        if self.class_number > sample.classes:
            raise WorkbenchError(
                f"SMOTE -C is {self.class_number}, but the outcome has {sample.classes} classes. "
                "Count them from 1, or give 0 for the smallest."
            )

    def findings(self, sample: Sample) -> list[Finding]:
        rows, numbers, names = self._class_rows(sample), numbers_in(sample), sample.predictors.names
        gaps = np.isnan(sample.predictors.values[np.ix_(rows, numbers)])
        lacking, counts = int(gaps.any(axis=1).sum()), gaps.sum(axis=0)
        if lacking < WORRYING_GAPS * len(rows) or len(rows) <= self.neighbours + 1:
            return []
        worst = [at for at in np.argsort(-counts, kind="stable") if counts[at]]
        empty = tuple(names[numbers[at]] for at in worst if 2 * counts[at] > len(rows))
        return Concern(
            "smote-gaps",
            "warning",
            f"SMOTE cannot find the neighbours of {lacking:,} of the {len(rows):,} rows in the class that it enlarges, "
            "since they lack a number",
            {names[numbers[at]]: f"{counts[at]:,} missing" for at in worst},
            "As in Weka, it pairs them all with the first rows of that class, so the new rows are much alike. Unless "
            "you are repeating a paper, put ReplaceMissingValues before SMOTE, or leave out a mostly empty column.",
            (lambda _: leave_out(empty)) if 0 < len(empty) < len(names) else None,
        ).findings()

    def resample(self, sample: Sample, seed: int) -> Drawn:
        rows, random = self._class_rows(sample), JavaRandom(self.seed)
        copies = np.full(len(rows), math.floor(self.percent / 100))
        if extra := int(self.percent / 100 % 1 * len(rows)):
            copies[random.shuffled(np.arange(len(rows)))[:extra]] += 1
        self.check_size(len(sample) + copies.sum(), sample, "-P")

        numbers, categories = numbers_in(sample), np.flatnonzero(sample.predictors.is_category)
        own = sample.predictors.values[rows]
        own[:, categories] = np.nan_to_num(own[:, categories])  # Weka takes a missing label for the first
        nearest = np.empty((len(rows), min(self.neighbours, len(rows) - 1)), np.int64)
        _find_nearest(np.ascontiguousarray(own.T), *_class_shares(sample), nearest)

        parents = np.repeat(np.arange(len(rows)), copies)
        partners, steps = np.empty_like(parents), np.empty((len(parents), len(numbers)))
        for at, parent in enumerate(parents):
            partners[at], steps[at] = nearest[parent, random.below(nearest.shape[1])], random.doubles(len(numbers))
        made = own[parents]
        made[:, numbers] += steps * (own[partners][:, numbers] - made[:, numbers])
        circles = np.column_stack([np.arange(len(rows)), nearest])
        for at in categories.tolist():
            made[:, at] = _modes(own[:, at].astype(np.int64), circles)[parents]
        weights = None if sample.weights is None else np.append(sample.weights, np.ones(len(made)))
        return Drawn(
            np.append(np.arange(len(sample)), rows[parents]), np.vstack([sample.predictors.values, made]), weights
        )

    def _class_rows(self, sample: Sample) -> np.ndarray:
        classes = rows_by_class(sample)
        rows = classes[self.class_number - 1] if self.class_number else min(filter(len, classes), key=len)
        if len(rows) < 2:
            raise WorkbenchError(
                f"SMOTE needs two rows of the class that it enlarges, and was given {counted(len(rows), 'row')}. "
                "Merge that class with another, or name a larger one with -C."
            )
        return rows

    def recipe(self) -> str:
        which = f"class number {self.class_number}" if self.class_number else "the smallest class"
        return (
            f"In each training set, {which} was enlarged by {self.percent:g}% with SMOTE (Chawla et al., 2002), "
            f"using {counted(self.neighbours, 'nearest neighbour')}. As in Weka, a row that lacked a number was "
            "equally far from all others, so its neighbours were simply the first rows of its class. Where numbers "
            f"are missing, ReplaceMissingValues before SMOTE avoids that. {SHIFTED_RISKS}"
        )


def _class_shares(sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    """The classes' shares of each label, in one table, and where each column's labels start in it: -1 for a number."""
    sizes = label_counts(sample.predictors.columns)
    starts = np.where(sample.predictors.is_category, np.cumsum(sizes) - sizes, -1)
    labels = np.nan_to_num(sample.predictors.values[:, starts >= 0]).astype(np.int64) + starts[starts >= 0]
    cells = labels * sample.classes + np.maximum(sample.y, 0)[:, None]  # and a missing class for the first too
    counts = np.bincount(cells.ravel(), minlength=sizes.sum() * sample.classes).reshape(-1, sample.classes)
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1), starts


@kernel()
def _find_nearest(columns: np.ndarray, shares: np.ndarray, starts: np.ndarray, nearest: np.ndarray) -> None:
    rows, most = nearest.shape
    sums, kept = np.empty(rows), np.empty(most)
    for row in range(rows):
        sums[:] = 0
        for at in range(len(columns)):
            column, start = columns[at], starts[at]
            if start < 0:
                for other in range(rows):
                    sums[other] += (column[other] - column[row]) ** 2
                continue
            own = start + int(column[row])
            for other in range(rows):
                theirs, apart = start + int(column[other]), 0.0
                for label in range(shares.shape[1]):
                    apart += abs(shares[own, label] - shares[theirs, label])
                sums[other] += apart
        found = 0
        for other in range(rows):
            distance = np.inf if np.isnan(sums[other]) else math.sqrt(sums[other])
            if other == row or (found == most and distance >= kept[most - 1]):
                continue
            found = min(found + 1, most)
            place = found - 1
            while place > 0 and kept[place - 1] > distance:
                kept[place], nearest[row, place] = kept[place - 1], nearest[row, place - 1]
                place -= 1
            kept[place], nearest[row, place] = distance, other


@kernel()
def _modes(labels: np.ndarray, circles: np.ndarray) -> np.ndarray:
    """The commonest label in each circle of rows, the first on a tie."""
    modes, votes = np.zeros(len(circles), np.int64), np.zeros(labels.max() + 1, np.int64)
    for at in range(len(circles)):
        for row in circles[at]:
            label = labels[row]
            votes[label] += 1
            if votes[label] > votes[modes[at]] or (votes[label] == votes[modes[at]] and label < modes[at]):
                modes[at] = label
        for row in circles[at]:
            votes[labels[row]] = 0
    return modes
