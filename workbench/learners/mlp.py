"""The multilayer perceptron: a committee of small nets, each checked on rows that it did not train on."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field

from workbench.learners.committee import Committee, Recipe, train_committee
from workbench.learners.link import best_link
from workbench.learners.net import Activation, Net
from workbench.learners.rows import Inner, Rows, all_rows, held_out_outcomes, inner_splits
from workbench.learners.scoring import ScoringLearner, ScoringModel
from workbench.learners.training import Training

NETS = 5
PENALTIES = (1.0,)
PATIENCE = 10
EPOCHS = 200
BATCH = 32


@dataclass(frozen=True, eq=False)
class MlpModel(ScoringModel, kind="mlp"):
    """Averages its nets' scores. The losses are means over the nets, from epoch 1; the weights are of `epochs`."""

    nets: tuple[Net, ...]
    epochs: int
    training_loss: np.ndarray
    validation_loss: np.ndarray

    def scores(self, x: np.ndarray) -> np.ndarray:
        return np.mean([net.scores(x) for net in self.nets], axis=0)

    def activations(self, x: np.ndarray, layer: int = -1) -> np.ndarray:
        """A hidden layer of the first net, for encoded rows."""
        return self.nets[0].activations(x, layer)


@dataclass(frozen=True, eq=False)
class WeightPath:
    """The first net at its start and after each epoch, the epoch that is kept, and the rows that it trained on."""

    nets: tuple[Net, ...]
    kept: int
    rows: Rows

    def points(self) -> np.ndarray:
        return np.stack([net.flat() for net in self.nets])

    def loss(self, point: np.ndarray) -> float:
        """The training loss at any weights."""
        return self.nets[0].at(point).loss(self.rows)


class Mlp(ScoringLearner):
    """Layers of simple units, trained by backpropagation."""

    name = "mlp"
    title = "Multilayer perceptron"
    for_numbers = True

    hidden: tuple[Annotated[int, Field(ge=1, le=1024)], ...] = Field(
        (32,), min_length=1, max_length=8, description="The units in each hidden layer, such as 16,8."
    )
    activation: Activation = Field("relu", description="The function that each hidden unit applies.")
    learning_rate: float = Field(0.01, ge=1e-6, le=1, description="The size of each step of training.")
    penalty: float | None = Field(
        None, ge=0, le=1e6, description="Weight decay: a ridge penalty. Larger values give a smoother model."
    )
    epochs: int | None = Field(
        None,
        ge=1,
        le=10_000,
        description="Passes over the training rows. If unset, training stops when it stops helping.",
    )
    batch: int | None = Field(
        None, ge=1, le=4096, description="The rows in each step. If unset, it grows with the table."
    )

    def fit_encoded(self, training: Training) -> MlpModel:
        rows, splits = all_rows(training), inner_splits(training, NETS)
        recipe, checked = self._tune(training)
        link = best_link(rows.outcome, len(rows), checked.scores[None], *held_out_outcomes(splits))[1]
        final = checked if splits[0].rows is rows else self._repeat(training, recipe, checked.epochs)
        tuned = self.open_options(penalty=recipe.penalty, epochs=checked.epochs, batch=recipe.batch)
        return MlpModel(link, tuned, final.nets, checked.epochs, *checked.losses.T.copy())

    def weight_path(self, training: Training) -> WeightPath:
        """Train as `fit` does, and keep the first net's weights after every epoch."""
        recipe, checked = self._tune(training)
        path = self._repeat(training, recipe, len(checked.losses), record=True).path
        trained_on = np.flatnonzero(~inner_splits(training, NETS)[0].held_out[0])
        return WeightPath(path, checked.epochs, all_rows(training).take(trained_on))

    def methods(self, rows: int, classes: int) -> str:
        return "An MLP."

    def _tune(self, training: Training) -> tuple[Recipe, Committee]:
        rows, splits = len(all_rows(training)), inner_splits(training, NETS)
        batch = self.batch or int(np.clip(rows // 1000 * 16, BATCH, 256))
        epochs = self.epochs or int(np.clip(2_000_000 // rows, 5, EPOCHS))
        patience = 0 if self.epochs else int(np.clip(100_000 // rows, 2, PATIENCE))
        penalties = PENALTIES if self.penalty is None else (self.penalty,)
        recipes = [
            Recipe(self.hidden, self.activation, self.learning_rate, p, batch, epochs, patience) for p in penalties
        ]
        tried = [(recipe, train_committee(splits, recipe, training.seed)) for recipe in recipes]
        return min(tried, key=lambda pair: pair[1].losses[pair[1].epochs - 1, 1])

    def _repeat(self, training: Training, recipe: Recipe, epochs: int, record: bool = False) -> Committee:
        """The same nets on the whole fold's encoding. After a supervised step, their held-out losses would flatter."""
        held_out = np.vstack([inner.held_out for inner in inner_splits(training, NETS)])
        fixed = replace(recipe, epochs=epochs, patience=0)
        return train_committee([Inner(all_rows(training), held_out)], fixed, training.seed, record)
