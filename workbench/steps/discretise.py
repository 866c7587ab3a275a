"""Cutting numbers into bands."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from pydantic import Field

from workbench.data.sample import Column, Predictors, Sample
from workbench.data.summaries import quantiles, ranges, training_columns
from workbench.errors import listing
from workbench.options import spell
from workbench.steps.columns import Columns, chosen_numbers, described
from workbench.steps.step import Step, Transform

MOST_BANDS = 50


@dataclass(frozen=True, eq=False)
class Banded(Transform, kind="banded"):
    """`cuts` has a row for each of `columns`, padded with NaN. A value on a cut goes into the band above it."""

    columns: np.ndarray
    cuts: np.ndarray
    labels: tuple[tuple[str, ...], ...]

    def apply(self, predictors: Predictors) -> Predictors:
        picked = predictors.values[:, self.columns]
        bands = np.where(np.isnan(picked), np.nan, 0)
        for cuts in self.cuts.T:
            bands += picked >= cuts
        return self.replacing(predictors, self.columns, bands, lambda at, old: Column(old.name, self.labels[at]))


class Discretise(Step):
    name = "discretise"
    title = "Cut into bands"

    bins: int = Field(4, ge=2, le=MOST_BANDS, description="How many bands. Tied values can leave fewer.")
    method: Literal["frequency", "width"] = Field(
        "frequency", description="Bands with equal numbers of patients, or of equal width."
    )
    cuts: tuple[float, ...] = Field(
        (), max_length=MOST_BANDS - 1, description="Your own cut points, in place of bins and method."
    )
    columns: Columns = ()

    def fit(self, sample: Sample, seed: int) -> Banded:
        indices = chosen_numbers(sample.predictors, self.columns, self.name)
        if self.cuts:
            cuts = np.tile(np.unique(self.cuts), (len(indices), 1))
        else:
            cuts = self._learned_cuts(*training_columns(sample, indices))
        return Banded(indices, cuts, tuple(_labels([cut for cut in row if cut == cut]) for row in cuts.tolist()))

    def _learned_cuts(self, columns: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        shares = np.arange(1, self.bins) / self.bins
        low, high = (end[:, None] for end in ranges(columns))
        cuts = (
            quantiles(columns, weights, shares.tolist()) if self.method == "frequency" else low + shares * (high - low)
        )
        # A cut on the lowest value would part nothing, so it moves up to the next value.
        cuts = np.where(cuts > low, cuts, ranges(np.where(columns > low, columns, np.nan))[0][:, None])
        cuts[:, 1:][cuts[:, 1:] == cuts[:, :-1]] = np.nan
        return cuts

    def describe(self) -> str:
        if self.cuts:
            return (
                f"Values of {described(self.columns)} were cut into bands at {listing(map(spell, sorted(self.cuts)))}."
            )
        equal = "with equal numbers of patients" if self.method == "frequency" else "of equal width"
        return f"Values of {described(self.columns)} were cut into {self.bins} bands {equal} in the training set."


def _labels(cuts: list[float]) -> tuple[str, ...]:
    if not cuts:
        return ("all",)
    for digits in (6, 17):
        ends = [f"{cut:.{digits}g}" for cut in cuts]
        if len(set(ends)) == len(ends):
            break
    return (f"under {ends[0]}", *(f"{low} to under {high}" for low, high in pairwise(ends)), f"{ends[-1]} or more")
