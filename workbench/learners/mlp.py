"""The multilayer perceptron: a committee of small nets, each checked on rows that it did not train on."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field

from workbench.data.responses import Response
from workbench.errors import listing
from workbench.learners.abilities import ANY_OUTCOME, Abilities
from workbench.learners.adapting import AdaptingLearner, CutoffsOption, RelevanceOption, cutoffs_in
from workbench.learners.framing import AROUND_HORIZON
from workbench.learners.learner import Model
from workbench.learners.link import calibrated_link, calibration_text
from workbench.learners.parts import Layers, Losses, ModelParts
from workbench.learners.rows import (
    MOST_TUNING_ROWS,
    EncodedRows,
    all_rows,
    inner_splits,
    parts_left_out,
    set_aside,
    tuning_splits,
    tuning_text,
)
from workbench.learners.scoring import ScoringModel
from workbench.learners.solvers.committee import Committee, Recipe, train_committee
from workbench.learners.solvers.net import Activation, Net
from workbench.learners.training import Training

NETS = 5
UNITS, FEW_CLASSES = 32, 8
# An epoch of a large table is many steps, so it needs fewer of them and can afford larger batches.
# From so many rows: the batch, the most epochs, and how many may pass without a better held-out loss.
SCHEDULES = ((200_000, 256, 6, 2), (30_000, 256, 30, 3), (10_000, 128, 100, 5), (3_000, 64, 200, 10), (0, 32, 200, 10))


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

    def parts(self) -> ModelParts:
        losses = Losses(self.training_loss, self.validation_loss, self.epochs)
        return ModelParts(Layers(tuple(self.nets[0].weights), nets=len(self.nets)), losses=losses)


@dataclass(frozen=True, eq=False)
class WeightPath:
    """The first net at its start and after each epoch, the epoch that is kept, and the rows that it trained on."""

    nets: tuple[Net, ...]
    kept: int
    rows: EncodedRows


class Mlp(AdaptingLearner):
    """Layers of simple units, trained by backpropagation."""

    name = "mlp"
    title = "Multilayer perceptron"
    abilities = Abilities(ANY_OUTCOME, encodes=True, framing=AROUND_HORIZON)

    hidden: tuple[Annotated[int, Field(ge=1, le=1024)], ...] | None = Field(
        None,
        min_length=1,
        max_length=8,
        description=f"The units in each hidden layer, such as 16,8. If unset, {UNITS}, or more for many classes.",
    )
    activation: Activation = Field("relu", description="The function that each hidden unit applies.")
    learning_rate: float = Field(0.01, ge=1e-6, le=1, description="The size of each step of training.")
    penalty: float = Field(
        0.5, ge=0, le=1e6, description="Weight decay: a ridge penalty. Larger values give a smoother model."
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
    cutoffs: CutoffsOption = None
    relevance: RelevanceOption = None

    def fit_encoded(self, training: Training) -> MlpModel:
        rows = all_rows(training)
        # Nets on inputs of their own cannot be kept, so they may as well share the splits of the other learners.
        afresh = training.adaptation is not None and set_aside(training) is None
        splits = tuning_splits(training) if afresh else inner_splits(training, NETS)
        recipe = self._recipe(len(rows), rows.response)
        checked = train_committee(splits, recipe, training.seed)
        final = checked if splits[0].rows is rows else _repeated(training, recipe, checked.epochs)
        link, tuned = (
            calibrated_link(rows, splits, checked.scores),
            self.open_options(epochs=checked.epochs) | cutoffs_in(training),
        )
        return MlpModel(link, tuned, final.nets, checked.epochs, *checked.losses.T.copy())

    def parts_of(self, model: Model, training: Training) -> ModelParts:
        """Trains again for as long as `fit` did, to keep the first net's weights after every epoch."""
        parts = model.parts()
        if parts.losses is None:
            return parts
        training = self.adapted(training.framed_by(self.abilities.framing))
        rows = all_rows(training)
        nets = _repeated(training, self._recipe(len(rows), rows.response), len(parts.losses.training), record=True).path
        trained_on = rows.take(np.flatnonzero(~parts_left_out(training, NETS).held_out[0]))
        return replace(parts, path=WeightPath(nets, parts.losses.kept, trained_on))

    def methods(self, rows: int, response: Response) -> str:
        recipe = self._recipe(rows, response)
        layers = "hidden layers" if recipe.hidden[1:] else "one hidden layer"
        units = {"relu": "rectified linear", "tanh": "tanh", "sigmoid": "logistic"}[self.activation]
        length = (
            f"for {self.epochs} epochs"
            if self.epochs
            else f"for at most {recipe.epochs} epochs, until their loss on the fifths left out had not fallen for "
            f"{recipe.patience}; the best epoch was kept"
        )
        built = (
            f"The multilayer perceptron averaged {NETS} nets with {layers} of {listing(map(str, recipe.hidden))} "
            f"{units} units, each trained on a different four fifths of the training set. They were trained by "
            f"backpropagation (Adam, learning rate {self.learning_rate:g}, batches of up to {recipe.batch}, "
            f"ridge penalty {self.penalty:g}, weights averaged over recent steps) {length}."
        )
        parts = [built, *calibration_text(response, "the nets' scores for the fifths left out")]
        if (adapting := self.adapting_text(rows)) and rows <= MOST_TUNING_ROWS:
            adapting.append(
                "Wherever this changed the inputs, the held-out losses and scores came instead from other nets, in "
                f"{tuning_text(rows)}."
            )
        return " ".join([*parts, *adapting])

    def layers(self, response: Response) -> tuple[int, ...]:
        """The units in each hidden layer."""
        return self.hidden or (UNITS if response.classes <= FEW_CLASSES else 2 * UNITS,)

    def _recipe(self, rows: int, response: Response) -> Recipe:
        _, batch, epochs, patience = next(schedule for schedule in SCHEDULES if rows >= schedule[0])
        batch, epochs, patience = self.batch or batch, self.epochs or epochs, 0 if self.epochs else patience
        return Recipe(self.layers(response), self.activation, self.learning_rate, self.penalty, batch, epochs, patience)


def _repeated(training: Training, recipe: Recipe, epochs: int, record: bool = False) -> Committee:
    """The same nets on the whole fold's rows. After a step that saw them all, their held-out losses would flatter."""
    fixed = replace(recipe, epochs=epochs, patience=0)
    return train_committee([parts_left_out(training, NETS)], fixed, training.seed, record)
