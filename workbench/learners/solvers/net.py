"""One multilayer perceptron as plain arrays."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from workbench.fitted import Fitted
from workbench.learners.rows import EncodedRows

Activation = Literal["relu", "tanh", "sigmoid"]


@dataclass(frozen=True, eq=False)
class Net(Fitted, kind="net"):
    """Each layer has `weights` (inputs × units) and `biases`. The first takes encoded rows; the last gives scores."""

    weights: tuple[np.ndarray, ...]
    biases: tuple[np.ndarray, ...]
    activation: Activation

    def activations(self, x: np.ndarray, layer: int = -1) -> np.ndarray:
        """The output of a hidden layer, counted from 0. By default it is the last."""
        for weights, biases in list(zip(self.weights, self.biases, strict=True))[: layer % (len(self.weights) - 1) + 1]:
            x = x @ weights + biases
            if self.activation == "relu":
                x = np.maximum(x, 0)
            else:
                x = np.tanh(x) if self.activation == "tanh" else (1 + np.tanh(x / 2)) / 2
        return x

    def scores(self, x: np.ndarray) -> np.ndarray:
        return self.activations(x) @ self.weights[-1] + self.biases[-1]

    def loss(self, rows: EncodedRows) -> float:
        """The mean log loss, or half the mean squared error of the standardised outcome, without the penalty."""
        loss = np.average(rows.response.score_losses(self.scores(rows.x).T, rows.targets), weights=rows.weights)
        return float(loss / 2 if rows.response.numeric else loss)

    def flat(self) -> np.ndarray:
        """Every weight and bias in one vector."""
        return np.concatenate([array.ravel() for array in self.weights + self.biases])

    def at(self, flat: np.ndarray) -> "Net":
        """A net of this shape with other values, in the order of `flat()`."""
        own, layers = self.weights + self.biases, len(self.weights)
        parts = np.split(flat, np.cumsum([array.size for array in own])[:-1])
        arrays = tuple(part.reshape(array.shape) for part, array in zip(parts, own, strict=True))
        return replace(self, weights=arrays[:layers], biases=arrays[layers:])
