"""Weka's RBFNetwork: k-means clusters of each class become units, whose activations feed Logistic."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from pydantic import Field

from workbench.data.sample import Predictors, Sample
from workbench.fitted import Fitted
from workbench.learners.learner import Model
from workbench.weka.coding import centre, coded_widths, filled, moments, reciprocal, standard_moments
from workbench.weka.k_means import k_means
from workbench.weka.learner import Seed, WekaLearner
from workbench.weka.logistic import Odds, WekaLogistic, shares_of_logs
from workbench.weka.sampling import weighty


@dataclass(frozen=True, eq=False)
class Units(Fitted, kind="weka-units"):
    """One class's units, a row each. `label_logs` has a table of log shares, labels by units, for each category."""

    fill: np.ndarray
    means: np.ndarray
    deviations: np.ndarray
    label_logs: tuple[np.ndarray, ...]
    prior_logs: np.ndarray

    def logs(self, values: np.ndarray, is_category: np.ndarray) -> np.ndarray:
        """The log of each unit's activation."""
        values = filled(values, self.fill)
        numbers = values[:, ~is_category]
        logs = np.tile(self.prior_logs - np.log(self.deviations * np.sqrt(2 * np.pi)).sum(axis=1), (len(values), 1))
        for unit, (mean, deviation) in enumerate(zip(self.means, self.deviations, strict=True)):
            logs[:, unit] -= np.square((numbers - mean) / deviation).sum(axis=1) / 2
        for labels, table in zip(values[:, is_category].T.astype(np.int64), self.label_logs, strict=True):
            logs += table[labels]
        return logs


@dataclass(frozen=True, eq=False)
class HiddenLayer(Fitted, kind="weka-rbf-layer"):
    shift: np.ndarray
    scale: np.ndarray
    classes: tuple[Units, ...]

    def activations(self, predictors: Predictors) -> np.ndarray:
        values, is_category = (predictors.values - self.shift) * self.scale, predictors.is_category
        if not self.classes:
            return np.empty((len(values), 0))
        return shares_of_logs(np.hstack([units.logs(values, is_category) for units in self.classes]))


@dataclass(frozen=True, eq=False)
class RbfNetworkModel(Model, kind="weka-rbf"):
    layer: HiddenLayer
    odds: Odds
    lone_centre: bool

    def predict(self, predictors: Predictors) -> np.ndarray:
        return self.odds.probabilities(self.layer.activations(predictors))

    def holds_patients(self) -> bool:
        return self.lone_centre


class RbfNetwork(WekaLearner):
    name = "weka-rbf"
    title = "Weka's RBFNetwork"
    java_class = "weka.classifiers.functions.RBFNetwork"
    flags: ClassVar[dict[str, str]] = {
        "-B": "clusters",
        "-S": "seed",
        "-R": "ridge",
        "-M": "iterations",
        "-W": "least_deviation",
    }

    clusters: int = Field(2, ge=1, lt=2**31, description="The number of units for each class.")
    seed: Seed = Field(1, description="The seed that picks the first centres.")
    ridge: float = WekaLogistic.model_fields["ridge"]  # type: ignore[assignment]
    iterations: int = WekaLogistic.model_fields["iterations"]  # type: ignore[assignment]
    least_deviation: float = Field(0.1, ge=1e-100, le=1e100, description="The least width of a unit.")

    @property
    def takes_weights(self) -> bool:
        return False  # it uses a file's weights, but does not say so to a scheme that holds it

    @property
    def takes_seed(self) -> bool:
        return False

    def recipe(self) -> str:
        return (
            f"A radial basis function network had up to {self.clusters} normalised Gaussian units for each class, "
            f"placed by k-means on standardised predictors, and a logistic output with a ridge of {self.ridge:g}."
        )

    def cells(self, sample: Sample) -> int:
        units = min(self.clusters * sample.classes, len(sample))
        return units * max(len(sample), int(coded_widths(sample.predictors.columns).sum()))

    def build(self, sample: Sample) -> Model:
        sample = weighty(sample)
        predictors, is_category = sample.predictors, sample.predictors.is_category
        mean, deviation = standard_moments(predictors.values, sample.weights)
        shift, scale = np.where(is_category, 0, mean), np.where(is_category, 1, reciprocal(deviation))
        standard = Predictors((predictors.values - shift) * scale, predictors.columns)
        # The unit of a class with one row is never active, so it is left out.
        present = np.flatnonzero(np.bincount(sample.y) > 1)
        weights, of_class = sample.row_weights, (sample.y == index for index in present)
        fitted = [self._units(standard.take(rows), weights[rows], weights.sum()) for rows in of_class]
        layer = HiddenLayer(shift, scale, tuple(units for units, _ in fitted))
        output = WekaLogistic(ridge=self.ridge, iterations=self.iterations)
        odds = output.odds(layer.activations(predictors), sample.y, sample.classes, sample.weights)
        return RbfNetworkModel(layer, odds, any(lone for _, lone in fitted))

    def _units(self, rows: Predictors, weights: np.ndarray, total: float) -> tuple[Units, bool]:
        """One class's units, and whether one of them is centred on a single patient."""
        is_category = rows.is_category
        unequal = None if (weights == 1).all() else weights  # sums without weights are quicker
        fill = centre(rows.values, is_category, unequal)
        values = filled(rows.values, fill)
        cluster = k_means(values, is_category, unequal, self.clusters, self.seed)
        sizes = np.bincount(cluster, weights)
        numbers = values[:, ~is_category]
        members = [(numbers[cluster == unit], weights[cluster == unit] / size) for unit, size in enumerate(sizes)]
        means = np.array([shares @ each for each, shares in members])
        deviations = np.sqrt([shares @ np.square(each - shares @ each) for each, shares in members])
        of_class = np.maximum(moments(numbers, unequal)[1], self.least_deviation)
        label_logs = []
        for index in np.flatnonzero(is_category):
            declared = len(rows.columns[index].labels or ()) or 1
            counts = np.bincount(
                values[:, index].astype(np.int64) * len(sizes) + cluster, weights, declared * len(sizes)
            )
            label_logs.append(np.log((counts.reshape(declared, -1) + 1) / (sizes + declared)))
        units = Units(
            fill=fill,
            means=means,
            deviations=np.where(deviations > self.least_deviation, deviations, of_class),
            label_logs=tuple(label_logs),
            prior_logs=np.log((sizes + 1) / (sizes.sum() + len(sizes)) * sizes.sum() / total),
        )
        return units, bool(np.bincount(cluster).min() == 1)
