"""The parts that a fitted model can show. Each view of a model asks for one of them, and never for a model's class."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from workbench.data.sample import Column, Predictors

if TYPE_CHECKING:
    from workbench.learners.mlp import WeightPath
    from workbench.learners.nodes import Nodes

Contrast = tuple[int, int | None]  # the class that an output speaks for, and the one against; None is all the rest
ModelText = Callable[[Sequence[Column], Sequence[str], str], str]  # from its columns, class labels and outcome's name


@dataclass(frozen=True, eq=False)
class Layers:
    """Each of `weights` is inputs × units. With one layer, the model is a weighted sum.

    A model that codes its own inputs names them from its columns, and one without a link gives its `contrasts`.
    """

    weights: tuple[np.ndarray, ...]
    input_names: Callable[[Sequence[Column]], list[str]] | None = None
    contrasts: tuple[Contrast, ...] | None = None
    nets: int = 1  # it averages so many, and these are the first one's
    inputs: Callable[[Predictors], np.ndarray] | None = None  # its own coding of rows


@dataclass(frozen=True, eq=False)
class Margin:
    """The edges lie at scores of −1 and 1 or, for a number, at errors of ±`free_error` SDs."""

    support_vectors: np.ndarray | None  # None where it was fitted on landmarks
    free_error: float = 0.0


@dataclass(frozen=True, eq=False)
class Losses:
    """The loss after each epoch, from 1, and the epoch whose weights were kept."""

    training: np.ndarray
    validation: np.ndarray
    kept: int


@dataclass(frozen=True, eq=False)
class Centres:
    """`points` are encoded rows, and `weights` is centres × outputs."""

    points: np.ndarray
    width: float
    weights: np.ndarray


@dataclass(frozen=True, eq=False)
class ModelParts:
    """A margin, centres and a tree are those of a ScoringModel, over its encoded columns."""

    layers: Layers | None = None
    margin: Margin | None = None
    losses: Losses | None = None
    path: "WeightPath | None" = None
    centres: Centres | None = None
    tree: "Nodes | None" = None
    text: ModelText | None = None  # the model as Weka prints it
