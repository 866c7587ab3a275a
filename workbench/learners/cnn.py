"""The convolutional network, for predictors that are the pixels of small images."""

from dataclasses import dataclass
from math import ceil, log2

import numpy as np
import pandas as pd
from pydantic import Field, field_validator

from workbench.data.pixels import Pixels
from workbench.data.responses import Response
from workbench.data.sample import Predictors, Sample
from workbench.errors import WorkbenchError, counted
from workbench.learners.abilities import ANY_OUTCOME, Abilities
from workbench.learners.learner import Model
from workbench.learners.link import calibration_text, fitted_link
from workbench.learners.parts import Losses, ModelParts
from workbench.learners.rows import all_rows, inner_splits
from workbench.learners.scoring import BLOCK_ROWS, ScoringLearner, ScoringModel
from workbench.learners.solvers.convnet import ConvNet, Exposure, require_torch
from workbench.learners.training import Training
from workbench.steps.step import Transform

# From so many images: into how many parts they are dealt, how many nets each leave one part out, and the batch.
# Few images need several nets, so that enough are held out to stop and calibrate on.
SIZES = ((2_000, 8, 1, 64), (1_000, 5, 1, 32), (500, 5, 2, 32), (0, 5, 3, 32))
IMAGES_A_CYCLE, FEWEST_EPOCHS, MOST_EPOCHS, MOST_CYCLES = 18_000, 8, 30, 3
LAST_SIDE = 4  # by default, blocks halve the image until it is no larger
FIRST_FILTERS = 16
SIDE_A_SHIFT = 14


@dataclass(frozen=True, eq=False)
class PixelsAlone(Transform, kind="pixels-alone"):
    """In place of the Encoding: the pixels in their order. Those of 8 bits stay so, until a batch needs them."""

    columns: np.ndarray

    def apply(self, predictors: Predictors) -> Predictors:
        in_order = np.array_equal(self.columns, np.arange(len(predictors.columns)))
        values = predictors.held if in_order else predictors.held.take(self.columns, axis=1)
        return Predictors(values, tuple(predictors.columns[at] for at in self.columns.tolist()))


@dataclass(frozen=True, eq=False)
class CnnModel(ScoringModel, kind="cnn"):
    """Averages its nets' scores. The losses are means over the nets, from epoch 1; the weights are of `epochs`."""

    exposure: Exposure
    nets: tuple[ConvNet, ...]
    epochs: int
    training_loss: np.ndarray
    validation_loss: np.ndarray

    def scores(self, x: np.ndarray) -> np.ndarray:
        images = self.exposure.images(x)
        return np.mean([net.scores(images) for net in self.nets], axis=0)

    def activations(self, x: np.ndarray, layer: int = -1) -> np.ndarray:
        """The dense layer of the first net, which is its one hidden layer, for rows of pixels."""
        blocks = np.split(x, range(BLOCK_ROWS, len(x), BLOCK_ROWS))
        return np.vstack([self.nets[0].activations(self.exposure.images(block)) for block in blocks])

    def parts(self) -> ModelParts:
        return ModelParts(losses=Losses(self.training_loss, self.validation_loss, self.epochs))


class Cnn(ScoringLearner):
    """Learns small patterns in images, wherever they lie. It needs PyTorch."""

    name = "cnn"
    title = "Convolutional network"
    abilities = Abilities(ANY_OUTCOME, needs_images=True)

    blocks: int | None = Field(
        None,
        ge=1,
        le=6,
        description="Blocks of convolution, pooling and batch normalisation. If unset, enough for the images' size.",
    )
    kernel: int = Field(3, ge=3, le=9, description="The side of each filter, in pixels: 3, 5, 7 or 9.")
    filters: int | None = Field(
        None,
        ge=1,
        le=128,
        description="Filters in the first block; the next two double them. If unset, 16, or 32 under three blocks.",
    )
    dense: int = Field(64, ge=2, le=2048, description="The units in the dense layer, which a map can show.")
    dropout: float = Field(0.25, ge=0, le=0.9, description="The share of dense units left out at each step.")
    shift: int | None = Field(
        None,
        ge=0,
        le=32,
        description="Training images are moved at random by up to so many pixels. If unset, a fourteenth of a side.",
    )
    learning_rate: float = Field(0.01, ge=1e-6, le=1, description="The size of the largest step of training.")
    epochs: int | None = Field(
        None,
        ge=1,
        le=1_000,
        description="Passes over the training images. If unset, training stops when it stops helping.",
    )

    @field_validator("kernel")
    @classmethod
    def _is_odd(cls, kernel: int) -> int:
        if kernel % 2 == 0:
            raise ValueError("it must be an odd number, so that a filter has a middle")
        return kernel

    @property
    def hidden(self) -> tuple[int, ...]:
        return (self.dense,)

    def check(self, sample: Sample) -> None:
        _pixels_of(sample.predictors)
        require_torch()

    def fit(self, training: Training) -> Model:
        require_torch()
        return super().fit(training.encoded_by(_pixels_alone))

    def fit_encoded(self, training: Training) -> CnnModel:
        from workbench.learners.solvers.cycles import Schedule, held_out_of, train_nets

        rows, pixels = all_rows(training), _pixels_of(training.encoded()[1].predictors)
        parts, count, batch = _sized(len(rows))
        splits = [(inner.rows, flags) for inner in inner_splits(training, parts) for flags in inner.held_out][:count]
        side, rng = max(pixels.height, pixels.width), np.random.default_rng(training.seed)
        filters, outputs = self._filters(side), rows.response.outputs
        nets = [ConvNet.untrained(pixels.channels, filters, self.kernel, self.dense, outputs, rng) for _ in splits]
        shift = round(min(pixels.height, pixels.width) / SIDE_A_SHIFT) if self.shift is None else self.shift
        cycles, stops_early = (1, False) if self.epochs else (MOST_CYCLES, True)
        epochs = self.epochs or _epochs_a_cycle(len(rows))
        schedule = Schedule(epochs, cycles, stops_early, batch, self.learning_rate, self.dropout, shift)
        exposure = Exposure.of(rows.x, pixels.shape)
        course = train_nets(nets, splits, exposure, schedule, rng)
        link = fitted_link(rows.response, len(rows), course.scores, *held_out_of(splits))
        tuned = self.open_options(blocks=len(filters), filters=filters[0], shift=shift, epochs=course.kept)
        return CnnModel(link, tuned, exposure, course.nets, course.kept, *course.losses.T.copy())

    def methods(self, rows: int, response: Response) -> str:
        parts, count, batch = _sized(rows)
        blocks = (
            f"It had {counted(self.blocks, 'block')}."
            if self.blocks
            else f"It had two blocks, or as many more as brought the images down to {LAST_SIDE} pixels a side."
        )
        filters = self.filters or f"{FIRST_FILTERS} or, with under three blocks, {2 * FIRST_FILTERS}"
        moved = f"1/{SIDE_A_SHIFT} of their shorter side" if self.shift is None else counted(self.shift, "pixel")
        length = (
            f"one cycle of {counted(self.epochs, 'epoch')}"
            if self.epochs
            else f"up to {MOST_CYCLES} cycles of {_epochs_a_cycle(rows)} epochs, until the training images had been "
            "learned or the loss on those left out had stopped falling; the best epoch was kept"
        )
        left_out = f"1/{parts} of the training set's patients"
        sentences = [
            f"The convolutional network saw the pixels alone, standardised by colour. {blocks} A block was "
            f"{self.kernel} × {self.kernel} convolution, 2 × 2 max pooling, batch normalisation and rectification. "
            f"The first block's filters numbered {filters}, and doubled in up to two later blocks. Each last filter's "
            f"greatest response in each quarter of the image fed a dense layer of {self.dense} units with dropout of "
            f"{self.dropout:g}.",
            f"It averaged {count} such nets, each of which left out a different {left_out}."
            if count > 1
            else f"Its training left out {left_out}.",
            *([f"Training images were shifted at random by up to {moved}."] if self.shift != 0 else []),
            f"It was trained in PyTorch (AdamW, batches of {batch}, a learning rate that rose to "
            f"{self.learning_rate:g} and fell again in each cycle) for {length}.",
        ]
        return " ".join([*sentences, *calibration_text(response, "the scores of the images left out")])

    def _filters(self, side: int) -> tuple[int, ...]:
        blocks = self.blocks or max(ceil(log2(side / LAST_SIDE)), 2)
        first = self.filters or FIRST_FILTERS * (1 if blocks > 2 else 2)
        return tuple(first * 2 ** min(block, 2) for block in range(blocks))


def _sized(rows: int) -> tuple[int, int, int]:
    return next(size[1:] for size in SIZES if rows >= size[0])


def _epochs_a_cycle(rows: int) -> int:
    return min(max(ceil(IMAGES_A_CYCLE / rows), FEWEST_EPOCHS), MOST_EPOCHS)


def _pixels_of(predictors: Predictors) -> Pixels:
    pixels = Pixels.among(predictors.columns)
    if pixels is None:
        raise WorkbenchError(
            "cnn learns from whole images, and its predictors do not make any. Open a folder or zip of images, or a "
            "table with a column for every pixel, named like pixel_2_3, and use no step that drops or mixes columns."
        )
    return pixels


def _pixels_alone(predictors: Predictors, weights: np.ndarray | None) -> Transform:
    return PixelsAlone(pd.Index(predictors.names).get_indexer(list(_pixels_of(predictors).columns)))
