"""Weka's MultilayerPerceptron: sigmoid units, squared error, and a change of weights after every row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import numpy as np
from pydantic import Field, field_validator

from workbench.data.sample import Predictors, Sample
from workbench.errors import WorkbenchError, counted
from workbench.learners.learner import Model
from workbench.learners.parts import Layers, ModelParts
from workbench.weka.backpropagation import STEEPEST, WIDTH, Trainer
from workbench.weka.coding import Coding, Scaling, coded_widths, fit_coding, with_constant
from workbench.weka.flags import IDLE_EVERYWHERE
from workbench.weka.java_random import JavaRandom
from workbench.weka.learner import WekaLearner

LAYER = r"([aiot]|[1-9][0-9]{0,5})"


@dataclass(frozen=True, eq=False)
class PerceptronModel(Model, kind="weka-mlp"):
    """Each layer has a column a unit, with the biases in its first row."""

    coding: Coding
    layers: tuple[np.ndarray, ...]

    def predict(self, predictors: Predictors) -> np.ndarray:
        outputs = _outputs(with_constant(self.coding.inputs(predictors)), self.layers)
        return outputs / outputs.sum(axis=1, keepdims=True)

    def parts(self) -> ModelParts:
        if not len(self.coding.source):
            return ModelParts()
        contrasts = tuple((each, None) for each in range(self.layers[-1].shape[1]))
        return ModelParts(Layers(tuple(layer[1:] for layer in self.layers), self.coding.names, contrasts))


class MultilayerPerceptron(WekaLearner):
    name = "weka-mlp"
    title = "Weka's MultilayerPerceptron"
    java_class = "weka.classifiers.functions.MultilayerPerceptron"
    flags: ClassVar[dict[str, str]] = {
        "-L": "rate",
        "-M": "momentum",
        "-N": "epochs",
        "-V": "validation",
        "-S": "seed",
        "-E": "patience",
        "-H": "hidden",
        "-B": "label_positions",
        "-I": "unscaled",
        "-D": "decay",
    }
    # -A acts only with -G, -C only on a numeric outcome, and -R only once the weights have overflowed.
    idle_switches: ClassVar[tuple[str, ...]] = ("-A", "-C", "-R", *IDLE_EVERYWHERE)
    lacking: ClassVar[dict[str, str]] = {"-G": "a network drawn by hand", "-resume": "resumed training"}

    rate: float = Field(0.3, gt=0, le=1, description="The learning rate.")
    momentum: float = Field(0.2, ge=0, le=1, description="The share of a weight's last change that it keeps.")
    epochs: int = Field(500, ge=1, le=10**7, description="The number of passes over the training rows.")
    validation: int = Field(0, ge=0, le=99, description="The percentage of rows kept back to stop training early.")
    seed: int = Field(0, ge=0, lt=2**63, description="The seed of the rows' order and the first weights.")
    patience: int = Field(20, ge=1, lt=2**31, description="How many epochs in a row those rows may do worse.")
    hidden: str = Field("a", description="The hidden layers' sizes: numbers, or a, i, o and t; 0 for none.")
    label_positions: bool = Field(False, description="Whether a category is one input, its label's position.")
    unscaled: bool = Field(False, description="Whether inputs are left unscaled.")
    decay: bool = Field(False, description="Whether the rate is divided by the epoch's number.")

    @field_validator("hidden")
    @classmethod
    def _sizes_or_letters(cls, hidden: str) -> str:
        hidden = "".join(hidden.split())
        if not re.fullmatch(f"0|{LAYER}(,{LAYER}){{0,99}}", hidden):
            raise ValueError("it must be 0, or sizes with commas between them: whole numbers, a, i, o or t")
        return hidden

    def recipe(self) -> str:
        named = {
            "a": "half as many as the inputs and classes together",
            "i": "as many as the inputs",
            "o": "as many as the classes",
            "t": "as many as the inputs and classes together",
        }
        sizes = [named.get(size, size) for size in self._hidden()]
        layers = f"{counted(len(sizes), 'hidden layer')} (units: {'; '.join(sizes)})" if sizes else "no hidden layer"
        stopped = f", or until the error on {self.validation}% of the training rows stopped falling"
        decay = ", divided by the number of the epoch," if self.decay else ""
        return (
            f"A perceptron of sigmoid units with {layers} was trained by backpropagation of the squared error, row by "
            f"row, for {self.epochs} epochs{stopped if self.validation else ''}. The learning rate was "
            f"{self.rate:g}{decay} and the momentum {self.momentum:g}. Inputs were "
            f"{'left unscaled' if self.unscaled else 'scaled to −1..1'}, and missing ones set to 0."
        )

    def cells(self, sample: Sample) -> int:
        sizes = self._sizes(sample)
        weights_and_changes = sum(2 * (below + WIDTH) * (above + WIDTH) for below, above in pairwise(sizes))
        return max(len(sample) * sizes[0], weights_and_changes)

    def check(self, sample: Sample) -> None:
        super().check(sample)
        if self.validation and sample.origins is not None:
            raise WorkbenchError(
                f"{self.short_name()} -V keeps back rows one by one, so after resampling it would stop by the error on "
                "made-up rows and copies. Leave out -V, or use mlp."
            )

    def build(self, sample: Sample) -> Model:
        random = JavaRandom(self.seed)
        order = random.shuffled(np.arange(len(sample)))
        scaling: Scaling = "none" if self.unscaled else "-1 to 1"
        coding = fit_coding(sample, scaling, fill=False, split=not self.label_positions)
        inputs = with_constant(coding.inputs(sample.predictors)[order])
        y, weights = sample.y[order], sample.row_weights[order]
        layers = _first_weights(self._sizes(sample), random)
        if len(inputs) >= inputs.shape[1]:
            layers = self._trained(inputs, y, weights, layers)
        else:
            # Every change to the first layer is a sum of training rows, so a wide table trains in their span alone.
            basis, coordinates = np.linalg.qr(inputs.T)
            start = basis.T @ layers[0]
            moved, *later = self._trained(coordinates.T, y, weights, [start, *layers[1:]])
            layers = [layers[0] + basis @ (moved - start), *later]
        if not all(np.isfinite(layer).all() for layer in layers):
            raise WorkbenchError(f"{self.label()}: the weights overflowed. Lower -L or -M, or leave out -I.")
        return PerceptronModel(coding, tuple(layers))

    def _trained(
        self, inputs: np.ndarray, y: np.ndarray, weights: np.ndarray, layers: list[np.ndarray]
    ) -> list[np.ndarray]:
        rates = self.rate / np.arange(1, self.epochs + 1) if self.decay else np.full(self.epochs, self.rate)
        kept_back = min(max(int(self.validation / 100 * len(y)), 1), len(y) - 1) if self.validation else 0
        trainer = Trainer(inputs[kept_back:], y[kept_back:], weights[kept_back:], layers, self.momentum)
        if not kept_back:
            return trainer.run(rates)
        truth = np.eye(layers[-1].shape[1])[y[:kept_back]]
        least, last, rises = np.inf, np.inf, 0
        for rate in rates[: max(self.epochs - 1, 1)]:  # with rows kept back, Weka ends an epoch early
            now = trainer.run(np.array([rate]))
            error = weights[:kept_back] @ np.square(_outputs(inputs[:kept_back], now) - truth).sum(axis=1)
            if error < least:
                least, layers = error, now
            last, rises = error, 0 if error < last else rises + 1
            if rises > self.patience:
                break
        return layers

    def _hidden(self) -> list[str]:
        return [] if self.hidden == "0" else self.hidden.split(",")

    def _sizes(self, sample: Sample) -> list[int]:
        """The number of inputs, and then of each layer's units."""
        columns, classes = sample.predictors.columns, sample.classes
        inputs = len(columns) if self.label_positions else int(coded_widths(columns).sum())
        named = {"a": (inputs + classes) // 2, "i": inputs, "o": classes, "t": inputs + classes}
        return [inputs, *(max(named[size], 1) if size in named else int(size) for size in self._hidden()), classes]


def _outputs(inputs: np.ndarray, layers: Sequence[np.ndarray]) -> np.ndarray:
    for layer in layers:
        inputs = with_constant(1 / (1 + np.exp(-np.clip(inputs @ layer, -STEEPEST, STEEPEST))))
    return inputs[:, 1:]


def _first_weights(sizes: list[int], random: JavaRandom) -> list[np.ndarray]:
    """Small random weights, drawn in Weka's order."""
    layers = [np.empty((below + 1, above)) for below, above in pairwise(sizes)]
    first, last = layers[0], layers[-1]
    parts = [last[0], first[0], *(layer.T for layer in layers[1:-1]), first[1:], last[1:]]
    for part in parts if len(layers) > 1 else [last[0], last[1:]]:
        part[:] = random.doubles(part.size).reshape(part.shape) * 0.1 - 0.05
    return layers
