"""How Weka's learners turn predictors into numbers: filling gaps, coding categories and scaling."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from workbench.data.sample import Column, Predictors, Sample
from workbench.errors import WorkbenchError
from workbench.fitted import Fitted

Scaling = Literal["0 to 1", "-1 to 1", "standard", "none"]


@dataclass(frozen=True, eq=False)
class Coding(Fitted, kind="weka-coding"):
    """Input `i` is predictor `source[i]` or, where `label[i]` is not -1, whether that predictor has this label."""

    fill: np.ndarray
    source: np.ndarray
    label: np.ndarray
    shift: np.ndarray
    scale: np.ndarray

    def inputs(self, predictors: Predictors) -> np.ndarray:
        coded = _coded(filled(predictors.values, self.fill), self.source, self.label)
        coded -= self.shift
        coded *= self.scale
        coded[np.isnan(coded)] = 0
        return coded

    def names(self, columns: Sequence[Column], equals: str = " = ") -> list[str]:
        """Each input's name. Two labels are one input, which marks the second."""
        names = []
        for source, label in zip(self.source, self.label, strict=True):
            name, labels = columns[source].name, columns[source].labels or ()
            names.append(f"{name}{equals}{labels[label]}" if label >= 0 or len(labels) == 2 else name)
        return names


def fit_coding(sample: Sample, scaling: Scaling, fill: bool = True, split: bool = True) -> Coding:
    """Without `fill`, what is missing becomes 0 after scaling. Without `split`, a category is its label's position."""
    predictors, values = sample.predictors, sample.predictors.values
    widths = coded_widths(predictors.columns) if split else np.ones(values.shape[1], dtype=np.int64)
    source = np.repeat(np.arange(len(widths)), widths)
    label = np.where(widths[source] > 1, np.arange(len(source)) - (np.cumsum(widths) - widths)[source], -1)
    gaps = centre(values, predictors.is_category, sample.weights) if fill else np.full(len(widths), np.nan)
    if scaling == "none":
        return Coding(gaps, source, label, np.zeros(len(source)), np.ones(len(source)))
    coded = _coded(filled(values, gaps), source, label)
    if scaling == "standard":
        shift, spread = standard_moments(coded, sample.weights)
    else:
        low, high = extremes(coded)
        shift, spread = low, high - low
        if scaling == "-1 to 1":  # the perceptron only shifts a constant column, so a new value there still counts
            shift, spread = (high + low) / 2, np.where(spread > 0, spread / 2, 1)
    return Coding(gaps, source, label, shift, reciprocal(spread))


def coded_widths(columns: Sequence[Column]) -> np.ndarray:
    """How many inputs each predictor becomes: one for each label, but one alone for a number or a pair of labels."""
    labels = label_counts(columns)
    return np.where(labels > 2, labels, 1)


def label_counts(columns: Sequence[Column]) -> np.ndarray:
    """How many labels each predictor declares: 0 for a number."""
    return np.array([len(column.labels or ()) for column in columns], dtype=np.int64)


def with_constant(inputs: np.ndarray) -> np.ndarray:
    """The inputs after a column of ones, for intercepts and biases."""
    return np.column_stack([np.ones(len(inputs)), inputs])


def filled(values: np.ndarray, fill: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), fill, values)


def centre(values: np.ndarray, is_category: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Each column's mean, or its most common label with the first winning a tie; 0 where all is missing."""
    middle = _mean(values, weights)
    for index in np.flatnonzero(is_category):
        known = ~np.isnan(values[:, index])
        labels = values[known, index].astype(np.int64)
        middle[index] = np.bincount(labels, None if weights is None else weights[known], minlength=1).argmax()
    return middle


def extremes(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's least and greatest value; 0 where all is missing."""
    return np.nan_to_num(np.fmin.reduce(values)), np.nan_to_num(np.fmax.reduce(values))


def moments(values: np.ndarray, weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and deviation (total weight - 1), skipping what is missing."""
    mean = _mean(values, weights)
    squares, freedom = _totals((values - mean) ** 2, weights), _totals(~np.isnan(values), weights) - 1
    return mean, np.sqrt(np.divide(squares, freedom, out=np.zeros(len(mean)), where=freedom > 0))


def standard_moments(values: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The same, for standardising, where a deviation of 0 would silence every predictor."""
    if weights is not None and weights.sum() <= 1 < len(weights):
        raise WorkbenchError(
            f"The weights of {len(weights):,} training rows add up to only {weights.sum():.3g}, and Weka reads a "
            "weight as a number of rows. Multiply the weights so that their mean is about 1."
        )
    return moments(values, weights)


def reciprocal(spread: np.ndarray) -> np.ndarray:
    """The factor that divides by each spread, and that makes a constant column 0."""
    return np.divide(1, spread, out=np.zeros(spread.shape), where=spread > np.finfo(float).tiny)


def _mean(values: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    known = _totals(~np.isnan(values), weights)
    # Rounding must not carry the mean of a constant column off its value, or the column would seem to vary.
    return np.clip(_totals(values, weights) / np.where(known > 0, known, 1), *extremes(values))


def _totals(values: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    return np.nansum(values if weights is None else values * weights[:, None], axis=0)


def _coded(values: np.ndarray, source: np.ndarray, label: np.ndarray) -> np.ndarray:
    coded = np.take(values, source, axis=1)
    np.equal(coded, label, out=coded, where=(label >= 0) & ~np.isnan(coded))
    return coded
