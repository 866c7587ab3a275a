"""Filling in missing values."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from workbench.data.sample import Predictors, Sample
from workbench.data.summaries import means, quantiles, training_columns
from workbench.steps.chained import MOST_INPUTS, ROUNDS, fit_chained
from workbench.steps.columns import Columns, chosen, described
from workbench.steps.step import Chain, Step, Transform


@dataclass(frozen=True, eq=False)
class Filled(Transform, kind="filled"):
    columns: np.ndarray
    fill: np.ndarray

    def apply(self, predictors: Predictors) -> Predictors:
        picked = predictors.values[:, self.columns]
        return self.replacing(predictors, self.columns, np.where(np.isnan(picked), self.fill, picked))


class Impute(Step):
    name = "impute"
    title = "Fill in missing values"

    method: Literal["median", "mean", "chained"] = Field(
        "median",
        description="What fills a missing number; a category gets its commonest label. Chained predicts both from "
        "the patient's other values.",
    )
    columns: Columns = ()

    def fit(self, sample: Sample, seed: int) -> Transform:
        indices = chosen(sample.predictors, self.columns)
        if self.method != "chained":
            return self._typical(sample, indices)
        chained = fit_chained(sample, indices, seed)
        # A predictor that never varies has no equation.
        constant = self._typical(sample, np.setdiff1d(indices, chained.terms.source) if chained else indices)
        return Chain((chained, constant)) if chained else constant

    def _typical(self, sample: Sample, indices: np.ndarray) -> Filled:
        columns, weights = training_columns(sample, indices)
        is_category = sample.predictors.is_category[indices]
        fill = np.zeros(len(indices))
        numbers = columns[~is_category]
        fill[~is_category] = (
            means(numbers, weights) if self.method == "mean" else quantiles(numbers, weights, [0.5])[:, 0]
        )
        for at in np.flatnonzero(is_category):
            counts = np.bincount(np.fmax(columns[at] + 1, 0).astype(np.intp), weights)[1:]
            fill[at] = counts.argmax() if len(counts) else np.nan
        # A column with no training value stays empty.
        known = ~np.isnan(fill)
        return Filled(indices[known], fill[known])

    def describe(self) -> str:
        if self.method == "chained":
            return (
                f"Missing values in {described(self.columns, 'all predictors')} were imputed once by chained "
                f"equations, in {ROUNDS} rounds: ridge regression for numbers and linear discriminant analysis for "
                f"categories, each on the other predictors (at most the {MOST_INPUTS} terms most correlated with it). "
                "The equations were fitted to the training set without the outcome, and applied unchanged to other "
                "patients. Each gap got its expected value or likeliest label, with no random draw and no indicator "
                "of what had been missing."
            )
        return (
            f"Missing values in {described(self.columns, 'all predictors')} were replaced by the training set's "
            f"{self.method}, or its commonest label for a category, with no indicator of what had been missing."
        )
