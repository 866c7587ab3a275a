"""The SVM's kernels."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from workbench.fitted import Fitted
from workbench.learners.solvers.centres import gaussian
from workbench.neighbours import squared_distances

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
        return self.of(self.pairs(a, b.astype(a.dtype, copy=False)))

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
