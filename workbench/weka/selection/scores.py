"""The evaluators that score each predictor by itself."""

from math import ceil
from typing import ClassVar

import numpy as np

from workbench.data.sample import Sample
from workbench.weka.filters.filter import numbers_in
from workbench.weka.filters.values import ReplaceMissingValues, column_sums
from workbench.weka.selection.parts import Evaluator
from workbench.weka.selection.tables import CHI_SQUARED, GAIN_RATIO, INFORMATION_GAIN, Binned

GAPS_APART = {"-M": "missing as a value of its own"}
ONE_CUT = {"-B": "numbers as zero or not"}


class TableEvaluator(Evaluator):
    statistic: ClassVar[int]

    def scores(self, sample: Sample) -> np.ndarray:
        return Binned.of(sample).scores(self.statistic)


class InfoGain(TableEvaluator):
    java_class = "weka.attributeSelection.InfoGainAttributeEval"
    measure, statistic = "information gain", INFORMATION_GAIN
    lacking: ClassVar[dict[str, str]] = GAPS_APART | ONE_CUT


class GainRatio(TableEvaluator):
    java_class = "weka.attributeSelection.GainRatioAttributeEval"
    measure, statistic = "gain ratio", GAIN_RATIO
    lacking: ClassVar[dict[str, str]] = GAPS_APART


class ChiSquared(TableEvaluator):
    java_class = "weka.attributeSelection.ChiSquaredAttributeEval"
    measure, statistic = "the chi-squared statistic", CHI_SQUARED
    lacking: ClassVar[dict[str, str]] = GAPS_APART | ONE_CUT


class Correlation(Evaluator):
    java_class = "weka.attributeSelection.CorrelationAttributeEval"
    measure = "absolute correlation with the outcome"
    idle_switches: ClassVar[tuple[str, ...]] = (*Evaluator.idle_switches, "-D")

    def scores(self, sample: Sample) -> np.ndarray:
        values = ReplaceMissingValues().fit(sample, 0).apply(sample.predictors).values
        scores, numbers = np.zeros(values.shape[1]), numbers_in(sample)
        scores[numbers] = _with_classes(values[:, numbers], sample.y)
        for at in np.flatnonzero(sample.predictors.is_category):
            labels, counts = np.unique(values[:, at], return_counts=True)
            # A few labels at a time, since a column may have one for each row.
            batches = np.array_split(labels, ceil(len(labels) / 16))
            of_labels = np.concatenate([_with_classes(values[:, [at]] == batch, sample.y) for batch in batches])
            scores[at] = column_sums(counts * of_labels) / len(sample)
        return scores


def _with_classes(values: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each column's |r| with each class's indicator, averaged by the classes' rows."""
    centred = values - column_sums(values) / len(y)
    squares, total = column_sums(centred**2), np.zeros(values.shape[1])
    for label, count in zip(*np.unique(y, return_counts=True), strict=True):
        indicator = (y == label) - count / len(y)
        spread = np.sqrt(squares * column_sums(indicator**2))
        products = column_sums(centred * indicator[:, None])
        total += np.abs(np.divide(products, spread, out=np.zeros(len(total)), where=spread > 0)) * count
    return total / len(y)
