"""Training a net on each inner split: from rows to the compiled loop, and from its weights back to Nets."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from workbench.data.responses import members
from workbench.learners.rows import EncodedRows, Inner
from workbench.learners.solvers.backpropagation import ACTIVATIONS, lay_out, train
from workbench.learners.solvers.net import Activation, Net
from workbench.learners.solvers.penalised import MOST_AXES, principal_axes

INPUT_VARIANCE = 16.0  # summed over columns, so that steps are no rougher on a wide table than a narrow one
OUTPUT_SPREAD = 0.3


@dataclass(frozen=True)
class Recipe:
    """With no `patience`, all the epochs are run and the last is kept."""

    hidden: tuple[int, ...]
    activation: Activation
    rate: float
    penalty: float
    batch: int
    epochs: int
    patience: int


@dataclass(frozen=True, eq=False)
class Committee:
    """The nets after `epochs` epochs, and their held-out scores (outputs × rows, in the order of the splits).

    `losses` has the mean training and held-out loss of every epoch that was run, and `path` the first net then.
    """

    nets: tuple[Net, ...]
    epochs: int
    scores: np.ndarray
    losses: np.ndarray
    path: tuple[Net, ...]


@dataclass(frozen=True, eq=False)
class Inputs:
    """Rows as training sees them: centred, on one overall scale, and in no more columns than there are rows."""

    centre: np.ndarray
    scale: float
    axes: np.ndarray | None

    @classmethod
    def of(cls, rows: EncodedRows) -> "Inputs":
        centre = rows.x.mean(axis=0)
        axes = principal_axes(rows.x - centre) if len(rows) < min(len(centre), MOST_AXES) else None
        return cls(centre, (min(INPUT_VARIANCE, len(centre)) / rows.variance) ** 0.5, axes)

    @property
    def width(self) -> int:
        return len(self.centre) if self.axes is None else self.axes.shape[1]

    def write(self, x: np.ndarray, out: np.ndarray) -> None:
        if self.axes is None:
            np.subtract(x, self.centre, out=out[:, : self.width])
        else:
            out[:, : self.width] = (x - self.centre) @ self.axes
        out *= self.scale

    def absorbed(self, weights: np.ndarray, biases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first layer that does the same to encoded rows."""
        weights = weights[: self.width] * self.scale
        weights = weights if self.axes is None else self.axes @ weights
        return weights, biases - self.centre @ weights


def train_committee(splits: list[Inner], recipe: Recipe, seed: int, record: bool = False) -> Committee:
    """Each split may have rows and an encoding of its own. With `record`, the first net's path is kept."""
    rows, rng = splits[0].rows, np.random.default_rng([seed, *recipe.hidden])
    inputs = [Inputs.of(inner.rows) for inner in splits]
    widths = [max(1, *(each.width for each in inputs)), *recipe.hidden, len(rows.targets)]
    layers, memory, places = lay_out(widths, recipe.batch)
    shape = len(splits), max(len(inner.rows) for inner in splits)
    xs, targets, row_weights = (np.zeros((*shape, *last), np.float32) for last in ([layers[0, 0]], widths[-1:], []))
    for at, inner in enumerate(splits):
        own = at, slice(len(inner.rows))
        inputs[at].write(inner.rows.x, xs[own])
        targets[own], row_weights[own] = inner.rows.targets.T, inner.rows.weights
    held_out = [flags for inner in splits for flags in inner.held_out]
    order = np.stack([np.pad(np.argsort(flags, kind="stable"), (0, shape[1] - len(flags))) for flags in held_out])
    ends = np.array([(np.count_nonzero(~flags), len(flags)) for flags in held_out])
    state, masks = _start(splits, widths, layers, inputs[0].scale ** 2 * rows.variance, rng)

    kept, losses = state[:, 0].copy(), np.zeros((recipe.epochs, 2))
    scores = np.zeros((2, len(splits), widths[-1], shape[1]), np.float32)
    path = np.empty((recipe.epochs * record, places[0]), np.float32)
    first = state[0, 0].copy()
    epochs, last = train(
        (layers, memory, places, ACTIVATIONS.index(recipe.activation), not rows.response.numeric),
        (xs, targets, row_weights, order, ends),
        (
            recipe.rate,
            recipe.penalty,
            recipe.batch,
            recipe.epochs,
            recipe.patience,
            rng.integers(2**64, dtype=np.uint64),
        ),
        state,
        masks,
        (kept, scores[0], scores[1], losses, path),
    )

    def net_of(flat: np.ndarray, seen: Inputs) -> Net:
        unpacked = unpack(flat.astype(np.float64), widths, layers)
        weights, biases = zip(seen.absorbed(*unpacked[0]), *unpacked[1:], strict=True)
        return Net(weights, biases, recipe.activation)

    trained = sum(inner.training_weights.sum() for inner in splits)
    held = sum(inner.rows.weights[inner.scored].sum() for inner in splits)
    return Committee(
        tuple(net_of(flat, inputs[split % len(inputs)]) for split, flat in enumerate(kept)),
        epochs,
        np.hstack([own[:, inner.scored] for own, inner in zip(scores[0], splits, strict=True)], dtype=np.float64),
        losses[:last] / (trained, held),
        tuple(net_of(flat, inputs[0]) for flat in [first, *path[:last]]) if record else (),
    )


def unpack(flat: np.ndarray, widths: list[int], layers: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Views of each layer's real weights and biases within padded vectors, which lie on the last axis."""
    views = []
    for (inputs, units), (padded_inputs, padded_units, at, _, _) in zip(
        pairwise(widths), layers.tolist(), strict=False
    ):
        block = flat[..., at : at + (padded_inputs + 1) * padded_units].reshape(*flat.shape[:-1], -1, padded_units)
        views.append((block[..., :inputs, :units], block[..., -1, :units]))
    return views


def _start(
    splits: list[Inner], widths: list[int], layers: np.ndarray, variance: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Random nets whose outputs begin near their training rows' mean outcome, and the masks of their weights."""
    nets = sum(len(inner.held_out) for inner in splits)
    state, masks = np.zeros((nets, 4, layers[-1, 2]), np.float32), np.zeros((2, layers[-1, 2]), np.float32)
    for weights, biases in unpack(masks, widths, layers):
        weights[:], biases[0] = 1, 1
    views = unpack(state[:, 0], widths, layers)
    spreads = [variance**-0.5, *((2 / width) ** 0.5 for width in widths[1:-2]), OUTPUT_SPREAD / widths[-2] ** 0.5]
    for (weights, _), spread in zip(views, spreads, strict=True):
        weights[:] = rng.standard_normal(weights.shape, np.float32) * spread
    if not splits[0].rows.response.numeric:
        counts = np.log(np.vstack([inner.training_weights @ members(inner.rows.targets).T for inner in splits]) + 0.5)
        views[-1][1][:] = (counts - counts[:, :1])[:, -widths[-1] :]
    return state, masks
