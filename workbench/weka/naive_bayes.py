"""Weka's NaiveBayes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from workbench.data.sample import Predictors, Sample
from workbench.errors import WorkbenchError
from workbench.learners.learner import Model, Preprocessed
from workbench.steps.step import Step, fit_steps
from workbench.weka.densities import Kernels, Normals, fit_kernels, fit_normals
from workbench.weka.flags import IDLE_EVERYWHERE
from workbench.weka.label_shares import LabelShares, label_shares
from workbench.weka.learner import WekaLearner
from workbench.weka.zero_r import smoothed_shares

FLOOR = 1e-75
CELLS_AT_ONCE = 2**20


@dataclass(frozen=True, eq=False)
class NaiveBayesModel(Model, kind="weka-naive-bayes"):
    prior: np.ndarray
    labels: LabelShares
    numbers: Normals | Kernels

    def predict(self, predictors: Predictors) -> np.ndarray:
        values, is_category = predictors.values, predictors.is_category
        blocks = np.array_split(values, values.size * len(self.prior) // CELLS_AT_ONCE + 1)
        with np.errstate(over="ignore", invalid="ignore"):  # a value beyond all measure has the least factor
            return np.concatenate([self._probabilities(block, is_category) for block in blocks])

    def _probabilities(self, values: np.ndarray, is_category: np.ndarray) -> np.ndarray:
        factors = np.empty((*values.shape, len(self.prior)))
        factors[:, is_category] = self.labels.of(values[:, is_category])
        factors[:, ~is_category] = self.numbers.of(values[:, ~is_category])
        np.fmax(factors, FLOOR, out=factors)
        factors[np.isnan(values)] = 1
        products = np.repeat(self.prior[:, None], len(values), axis=1)
        for factor in factors.transpose(1, 2, 0):
            products *= factor
            largest = products.max(axis=0)
            # Weka only scales up, and fails on many narrow columns. Scaling down by a power of 2 changes no digit.
            products *= np.where(largest < FLOOR, 1e75, np.where(largest > 2.0**500, 2.0**-500, 1))
        return (products / products.sum(axis=0)).T

    def holds_patients(self) -> bool:
        return self.numbers.holds_patients()


class WekaNaiveBayes(WekaLearner):
    name = "weka-naive-bayes"
    title = "Weka's NaiveBayes"
    java_class = "weka.classifiers.bayes.NaiveBayes"
    flags: ClassVar[dict[str, str]] = {"-K": "kernels", "-D": "discretised"}
    idle_switches: ClassVar[tuple[str, ...]] = ("-O", *IDLE_EVERYWHERE)

    kernels: bool = Field(False, description="Whether a number has a kernel density in place of a normal one.")
    discretised: bool = Field(
        False, description="Whether numbers are first cut into bands that tell the classes apart."
    )

    def check_together(self, settings: Mapping[str, Any]) -> None:
        if self._bands and self.kernels:  # asking imports the bands' kind, which a saved model needs
            raise WorkbenchError("NaiveBayes -K and -D are two ways to treat numbers. Keep one.")

    def recipe(self) -> str:
        numbers = f"had a {'kernel' if self.kernels else 'normal'} density within each class"
        if self.discretised:
            numbers = "were cut into bands by Fayyad and Irani's rule"
        return (
            f"A naive Bayes classifier was fitted. Numbers {numbers}, one was added to the count of each category, "
            "and missing values were skipped."
        )

    def cells(self, sample: Sample) -> int:
        return sample.predictors.values.size

    def build(self, sample: Sample) -> Model:
        if self._bands is None:
            return self._fitted(sample)
        bands, banded = fit_steps((self._bands,), sample, 0)
        return Preprocessed(bands, self._fitted(banded))

    @property
    def _bands(self) -> Step | None:
        if not self.discretised:
            return None
        from workbench.weka.filters.discretize import SupervisedDiscretize

        return SupervisedDiscretize()

    def _fitted(self, sample: Sample) -> Model:
        values, is_category = sample.predictors.values, sample.predictors.is_category
        outcome = sample.y, sample.row_weights, sample.classes
        widths = [len(each.labels) or 1 for each in sample.predictors.columns if each.labels is not None]
        with np.errstate(over="ignore", invalid="ignore"):
            numbers = (fit_kernels if self.kernels else fit_normals)(values[:, ~is_category], *outcome)
        prior = smoothed_shares(np.bincount(*outcome))
        return NaiveBayesModel(prior, label_shares(values[:, is_category], widths, *outcome, added=1), numbers)
