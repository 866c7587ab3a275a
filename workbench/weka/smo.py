"""Weka's SMO: a support vector machine for each pair of declared classes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from workbench.data.sample import Predictors, Sample
from workbench.errors import WorkbenchError
from workbench.fitted import Fitted
from workbench.learners.learner import Model
from workbench.learners.parts import Layers, ModelParts
from workbench.weka.coding import Coding, Scaling, fit_coding
from workbench.weka.coupling import coupled
from workbench.weka.flags import or_its_line
from workbench.weka.learner import Seed, WekaLearner
from workbench.weka.logistic import Odds, WekaLogistic
from workbench.weka.margin import widest_margin
from workbench.weka.sampling import weighty
from workbench.weka.schemes import is_called, split_head
from workbench.weka.svm_kernels import PolyKernel, RbfKernel, parse_kernel

SCALINGS: tuple[Scaling, ...] = ("0 to 1", "standard", "none")
CELLS_AT_ONCE = 2**22


@dataclass(frozen=True, eq=False)
class Machine(Fitted, kind="weka-machine"):
    """Its output is positive for the later class of its pair. With a `gamma` its kernel is Gaussian."""

    vectors: np.ndarray
    weights: np.ndarray
    intercept: float
    exponent: float = 1.0
    offset: float = 0.0
    gamma: float | None = None

    @property
    def linear(self) -> bool:
        return self.gamma is None and self.exponent == 1

    def likeness(self, inputs: np.ndarray) -> np.ndarray:
        products = inputs @ self.vectors.T
        if self.linear:
            return products
        if self.gamma is None:
            # Only a patient under the training range can make a product negative where the power is not whole.
            return np.maximum(products + self.offset, 0 if self.exponent % 1 else -np.inf) ** self.exponent
        squares = np.square(inputs).sum(axis=1, keepdims=True) + np.square(self.vectors).sum(axis=1)
        return np.exp(self.gamma * np.minimum(2 * products - squares, 0))

    def outputs(self, inputs: np.ndarray) -> np.ndarray:
        blocks = np.array_split(inputs, len(inputs) * len(self.vectors) // CELLS_AT_ONCE + 1)
        return np.concatenate([self.likeness(block) @ self.weights for block in blocks]) + self.intercept


@dataclass(frozen=True, eq=False)
class Pair(Fitted, kind="weka-pair"):
    first: int
    second: int
    rows: float  # their total weight
    machine: Machine
    odds: Odds | None

    def for_first(self, inputs: np.ndarray) -> np.ndarray:
        """The first class's probability or, with no logistic model, whether it gets the vote."""
        outputs = self.machine.outputs(inputs)
        return 1.0 * (outputs <= 0) if self.odds is None else self.odds.probabilities(outputs[:, None])[:, 0]


@dataclass(frozen=True, eq=False)
class SmoModel(Model, kind="weka-smo"):
    coding: Coding
    classes: int
    pairs: tuple[Pair, ...]
    calibrated: bool

    def predict(self, predictors: Predictors) -> np.ndarray:
        inputs = self.coding.inputs(predictors)
        if self.calibrated and self.classes > 2:
            wins = np.column_stack([pair.for_first(inputs) for pair in self.pairs])
            return coupled(wins, np.array([(pair.first, pair.second, pair.rows) for pair in self.pairs]), self.classes)
        votes = np.zeros((len(inputs), self.classes))
        for pair in self.pairs:
            first = pair.for_first(inputs)
            votes[:, pair.first] += first
            votes[:, pair.second] += 1 - first
        return votes / len(self.pairs)

    def holds_patients(self) -> bool:
        return not all(pair.machine.linear for pair in self.pairs)

    def parts(self) -> ModelParts:
        if not len(self.coding.source) or not all(pair.machine.linear for pair in self.pairs):
            return ModelParts()
        weights = np.column_stack([pair.machine.weights @ pair.machine.vectors for pair in self.pairs])
        contrasts = tuple((pair.second, pair.first) for pair in self.pairs)
        return ModelParts(Layers((weights,), self.coding.names, contrasts, inputs=self.coding.inputs))


class Smo(WekaLearner):
    name = "weka-smo"
    title = "Weka's SMO"
    java_class = "weka.classifiers.functions.SMO"
    flags: ClassVar[dict[str, str]] = {
        "-C": "cost",
        "-L": "tolerance",
        "-P": "epsilon",
        "-N": "scaling",
        "-M": "calibrated",
        "-V": "calibration_folds",
        "-W": "seed",
        "-K": "kernel",
    }
    idle_values: ClassVar[tuple[str, ...]] = (*WekaLearner.idle_values, "-calibrator")
    lacking: ClassVar[dict[str, str]] = {"-no-checks": "no filling of gaps and no coding of categories"}

    cost: float = Field(1.0, gt=0, le=1e12, description="The price of a patient on the wrong side of the margin.")
    tolerance: float = Field(0.001, ge=1e-12, le=0.01, description="How near the optimum the solver stops.")
    epsilon: float = Field(1e-12, ge=0, le=1e-6, description="Weka's allowance for rounding; it is not needed here.")
    scaling: int = Field(0, ge=0, le=2, description="0 scales columns to 0–1, 1 standardises them, 2 does neither.")
    calibrated: bool = Field(False, description="Whether logistic models turn the outputs into probabilities.")
    calibration_folds: int = Field(-1, ge=-1, description="Only -1 is offered: those models see the training rows.")
    seed: Seed = Field(1, description="The seed of Weka's solver; ours draws nothing.")
    kernel: Annotated[PolyKernel | RbfKernel, or_its_line(parse_kernel)] = Field(
        default_factory=PolyKernel, description="The kernel, as a line of its own."
    )

    def check_together(self, settings: Mapping[str, str | bool]) -> None:
        calibrator = str(settings.get("-calibrator", "Logistic"))
        if self.calibrated and not _is_plain_logistic(calibrator):
            raise WorkbenchError(
                f"SMO -calibrator '{calibrator}' is not available here. Only Logistic with its defaults is."
            )
        if self.calibrated and self.calibration_folds > 0:
            raise WorkbenchError("SMO -V (cross-validated outputs for -M) is not available here. Use -V -1.")
        if self.scaling and self._needs_whole_kernel:
            raise WorkbenchError("SMO -N must be 0 where -E is not whole, since negative products have no such power.")

    @property
    def _needs_whole_kernel(self) -> bool:
        return self.kernel.for_libsvm()["kernel"] == "precomputed"

    def recipe(self) -> str:
        scaled = ("scaled to 0–1", "standardised", "left unscaled")[self.scaling]
        outputs = (
            "Logistic models of the machines' outputs gave probabilities."
            if self.calibrated
            else "Its outputs were shares of the machines' votes, not probabilities."
        )
        return (
            f"A support vector machine with {self.kernel.in_words()} and cost {self.cost:g} was fitted to "
            f"each pair of classes. Missing values took the training mean or mode, and predictors were {scaled}. "
            f"{outputs}"
        )

    def cells(self, sample: Sample) -> int:
        whole_kernel = len(sample) ** 2 if self._needs_whole_kernel else 0
        pairs = sample.classes * (sample.classes - 1) // 2
        return max(super().cells(sample), whole_kernel, pairs * max(len(sample), sample.classes))

    def build(self, sample: Sample) -> Model:
        sample = weighty(sample)
        coding = fit_coding(sample, SCALINGS[self.scaling])
        inputs, pairs = coding.inputs(sample.predictors), []
        of_class = [np.flatnonzero(sample.y == index) for index in range(sample.classes)]
        for first, second in combinations(range(sample.classes), 2):
            rows = np.concatenate([of_class[first], of_class[second]])
            if len(rows):
                later = (sample.y[rows] == second).astype(np.int64)
                row_weights = sample.row_weights[rows]
                machine = self._machine(inputs[rows], later, row_weights)
                odds = None
                if self.calibrated and np.ptp(later):
                    odds = WekaLogistic().odds(machine.outputs(inputs[rows])[:, None], later, 2, row_weights)
                pairs.append(Pair(first, second, float(row_weights.sum()), machine, odds))
        return SmoModel(coding, sample.classes, tuple(pairs), self.calibrated)

    def _machine(self, inputs: np.ndarray, later: np.ndarray, row_weights: np.ndarray) -> Machine:
        if not np.ptp(later) or not inputs.size:
            return Machine(inputs[:0], np.empty(0), 1.0 if later.mean() > 0.5 else -1.0)
        if isinstance(self.kernel, RbfKernel):
            machine = Machine(inputs, np.empty(0), 0.0, gamma=self.kernel.gamma)
        else:
            machine = Machine(inputs, np.empty(0), 0.0, self.kernel.exponent, float(self.kernel.lower_order))
        with np.errstate(all="ignore"):
            weights, intercept = widest_margin(
                inputs, later, row_weights, machine.likeness, self.kernel.for_libsvm(), self.cost, self.tolerance
            )
        if machine.linear:  # one vector of weights says the same, and holds nobody's values
            return Machine((weights @ inputs)[None], np.ones(1), intercept)
        return replace(machine, vectors=inputs[weights != 0], weights=weights[weights != 0], intercept=intercept)


def _is_plain_logistic(line: str) -> bool:
    return is_called(WekaLogistic.java_class, split_head(line)[0]) and WekaLogistic.parse(line) == WekaLogistic()
