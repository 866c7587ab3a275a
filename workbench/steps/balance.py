"""Giving each class the same weight in training."""

from typing import Literal

import numpy as np
from pydantic import Field

from workbench.data.sample import Sample
from workbench.errors import WorkbenchError
from workbench.steps.step import Step

HOW = {
    "weights": "by weighting each class inversely to its size",
    "oversample": "by drawing rows of the smaller classes again at random",
    "undersample": "by leaving out rows of the larger classes at random",
}


class Balance(Step):
    name = "balance"
    title = "Balance the classes"

    method: Literal["weights", "oversample", "undersample"] = Field(
        "weights", description="Weigh the classes equally, copy rows of the smaller, or drop rows of the larger."
    )
    risks: Literal["real", "balanced"] = Field(
        "real", description="Move the risks back to the classes' real shares, or leave them as if all were as common."
    )

    @property
    def skews_risks(self) -> bool:
        return self.risks == "real"

    @property
    def uses_outcome(self) -> bool:
        return True

    def check(self, sample: Sample) -> None:
        if sample.response.numeric:
            raise WorkbenchError(
                "The step balance needs classes, but the outcome is a number. Remove it, or cut the outcome."
            )

    def weigh(self, sample: Sample, seed: int) -> np.ndarray:
        weights = sample.row_weights
        if self.method == "weights":
            totals = np.bincount(sample.y, weights)
            return weights * weights.sum() / np.count_nonzero(totals) / np.where(totals > 0, totals, 1)[sample.y]
        rng = np.random.default_rng(seed)
        members = [np.flatnonzero((sample.y == label) & (weights > 0)) for label in np.unique(sample.y[weights > 0])]
        size = (max if self.method == "oversample" else min)(map(len, members))
        copies = np.zeros(len(sample))
        for rows in members:
            # Every row is used equally often, give or take one, which adds less noise than drawing with replacement.
            copies[rows] = size // len(rows)
            copies[rng.choice(rows, size % len(rows), replace=False)] += 1
        return weights * copies

    def describe(self) -> str:
        unless = ", unless a learner corrects for that" if self.skews_risks else ""
        return (
            f"The classes were balanced in each training set {HOW[self.method]}. Held-out patients were not, "
            f"so predicted risks overstate the rarer classes{unless}."
        )
