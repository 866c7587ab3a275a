"""Training convolutional networks side by side, in cycles of the learning rate, while held-out images improve."""

from dataclasses import dataclass

import numpy as np

from workbench.learners.headway import tell
from workbench.learners.rows import EncodedRows
from workbench.learners.solvers.convnet import ConvNet, Exposure
from workbench.learners.solvers.convolution import Pupil

# The rate through a cycle, as a share of its peak (Smith and Topin 2019).
TIMES, RATES = (0, 0.25, 1), (0.05, 1, 0.01)
# Below this share of the loss of a blind guess, the training images have little left to teach.
LEARNED = 0.15
LATER = 0.2  # the share of the progress bar that a cycle leaves for any later ones
BLOCK_ROWS = 256

Split = tuple[EncodedRows, np.ndarray]  # rows, and flags for those that a net does not learn from


@dataclass(frozen=True)
class Schedule:
    """`epochs` are those of one cycle. Without early stopping there is one cycle, and its last epoch is kept."""

    epochs: int
    most_cycles: int
    stops_early: bool
    batch: int
    rate: float
    dropout: float
    shift: int


@dataclass(frozen=True, eq=False)
class Course:
    """The nets of the `kept` epoch, their scores (outputs × held-out rows), and every epoch's two losses."""

    nets: tuple[ConvNet, ...]
    scores: np.ndarray
    kept: int
    losses: np.ndarray


def train_nets(
    nets: list[ConvNet], splits: list[Split], exposure: Exposure, schedule: Schedule, rng: np.random.Generator
) -> Course:
    response = splits[0][0].response
    pupils = [Pupil(net, response.numeric) for net in nets]
    targets, weights = held_out_of(splits)
    blind = response.as_scores(splits[0][0].mean_targets)[:, None].repeat(len(weights), axis=1)
    guessing = np.average(response.score_losses(blind, targets), weights=weights)
    losses: list[tuple[float, float]] = []
    kept = 0
    for cycle in range(schedule.most_cycles):
        for epoch in range(schedule.epochs):
            own = [_epoch(*pair, exposure, schedule, epoch, rng) for pair in zip(pupils, splits, strict=True)]
            now = tuple(pupil.net() for pupil in pupils)
            scores = np.vstack([_held_out_scores(*pair, exposure) for pair in zip(now, splits, strict=True)]).T
            losses.append((float(np.mean(own)), np.average(response.score_losses(scores, targets), weights=weights)))
            if not (kept and schedule.stops_early) or losses[-1][1] < losses[kept - 1][1]:
                kept, best = len(losses), (now, scores)
            tell(1 - LATER**cycle * (1 - (1 - LATER) * (epoch + 1) / schedule.epochs))
        if losses[-1][0] < LEARNED * guessing or len(losses) - kept >= schedule.epochs / 2:
            break
    return Course(*best, kept, np.array(losses))


def held_out_of(splits: list[Split]) -> tuple[np.ndarray, np.ndarray]:
    """The targets and weights that go with a Course's scores."""
    targets = np.hstack([rows.targets[:, flags] for rows, flags in splits])
    return targets, np.concatenate([rows.weights[flags] for rows, flags in splits])


def shifted(images: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """Each image moved by up to so many pixels each way, with its edge drawn out into the gap."""
    padded = np.pad(images, ((0, 0), (most, most), (most, most), (0, 0)), "edge")
    windows = np.lib.stride_tricks.sliding_window_view(padded, images.shape[1:], (1, 2, 3))
    down, across = rng.integers(2 * most + 1, size=(2, len(images)))
    return windows[np.arange(len(images)), down, across, 0]


def _epoch(
    pupil: Pupil, split: Split, exposure: Exposure, schedule: Schedule, epoch: int, rng: np.random.Generator
) -> float:
    rows, held_out = split
    order = rng.permutation(np.flatnonzero(~held_out))
    steps, units = -(-len(order) // schedule.batch), pupil.shapes[pupil.layers - 1][1]
    total = 0.0
    # The last batch is filled from the first, since a small one would upset the normalisation.
    for step, batch in enumerate(np.resize(order, (steps, schedule.batch))):
        rate = schedule.rate * float(np.interp((epoch + (step + 1) / steps) / schedule.epochs, TIMES, RATES))
        images = shifted(exposure.images(rows.x[batch]), schedule.shift, rng)
        kept = (rng.random((len(batch), units)) >= schedule.dropout) / (1 - schedule.dropout)
        total += pupil.learn(images, rows.targets[:, batch].T, rows.weights[batch], kept, rate)
    return total / steps


def _held_out_scores(net: ConvNet, split: Split, exposure: Exposure) -> np.ndarray:
    rows, held_out = split[0], np.flatnonzero(split[1])
    blocks = np.split(held_out, range(BLOCK_ROWS, len(held_out), BLOCK_ROWS))
    return np.vstack([net.scores(exposure.images(rows.x[block])) for block in blocks])
