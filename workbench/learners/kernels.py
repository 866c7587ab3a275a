"""The SVM's kernels, and its fitted model."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from workbench.fitted import Fitted
from workbench.learners.centres import gaussian, squared_distances
from workbench.learners.scoring import ScoringModel

KernelName = Literal["rbf", "linear", "polynomial", "sigmoid"]
LARGEST = 1e15  # a steep polynomial must stay well within single precision


@dataclass(frozen=True)
class Kernel(Fitted, kind="svm-kernel"):
    """exp(−γ|a − b|²), a·b, (γ a·b + coef0)^degree or tanh(γ a·b + coef0)."""

    name: KernelName
    gamma: float
    degree: int
    coef0: float

    def between(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return self.of(self.pairs(a, b))

    def pairs(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The costly part, which is the same for every gamma."""
        return squared_distances(a, b) if self.name == "rbf" else a @ b.T

    def of(self, pairs: np.ndarray) -> np.ndarray:
        if self.name == "rbf":
            return gaussian(pairs, self.gamma)
        if self.name == "linear":
            return pairs
        inner = self.gamma * pairs + self.coef0
        if self.name == "sigmoid":
            return np.tanh(inner)
        limit = LARGEST ** (1 / self.degree)
        power = np.clip(inner, -limit, limit, out=inner).copy()
        for _ in range(self.degree - 1):
            power *= inner
        return power


@dataclass(frozen=True, eq=False)
class SvmModel(ScoringModel, kind="svm"):
    """Scores are `kernel(x, vectors) @ coefficients + intercepts`, and the margins lie at −1 and 1.

    `vectors` are encoded support vectors, or else `landmarks`; `patients` counts those behind each. A linear kernel
    has `weights` (columns × outputs), and on a large table no vectors at all.
    """

    kernel: Kernel
    vectors: np.ndarray
    patients: np.ndarray
    landmarks: bool
    coefficients: np.ndarray
    intercepts: np.ndarray
    weights: np.ndarray | None

    def scores(self, x: np.ndarray) -> np.ndarray:
        if self.weights is not None:
            return x @ self.weights + self.intercepts
        if not len(self.vectors):
            return np.tile(self.intercepts, (len(x), 1))
        return self.kernel.between(x, self.vectors) @ self.coefficients + self.intercepts

    def holds_patients(self) -> bool:
        return bool((self.patients == 1).any())
