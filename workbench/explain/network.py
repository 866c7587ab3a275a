"""A model's weights. And for a multilayer perceptron, its loss by epoch and its way down the error surface."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from workbench.explain.grid import Grid, padded_range
from workbench.learners.mlp import MlpModel, WeightPath
from workbench.maps.pca import padded, principal_components

MOST_UNITS = 14
CELLS = 30
MOST_STEPS = 80
SURFACE_ROWS = 1_000
SURFACE_WORK = 2 * 10**7  # rows times weights, for each cell
FEWEST_ROWS = 50
LEVELS = 10


@dataclass(frozen=True, eq=False)
class Wiring:
    """Each layer is inputs × units. With one layer, the model is a weighted sum."""

    layers: tuple[np.ndarray, ...]
    inputs: list[str]
    outputs: list[str]


@dataclass(frozen=True, eq=False)
class Network:
    """`weights` has every link: layer, from, to, weight. `units` and `links` place the strongest of them in a picture.

    `sizes` counts all units of each layer, inputs first.
    """

    weights: pd.DataFrame
    units: pd.DataFrame
    links: pd.DataFrame
    sizes: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Surface:
    """The training loss over a plane of weights. `path` has epoch, x, y, loss and `kept`.

    `share` is how much of the path's variance lies in the plane.
    """

    cells: pd.DataFrame
    lines: pd.DataFrame
    path: pd.DataFrame
    share: float


def linear_weights(wiring: Wiring) -> pd.DataFrame:
    """Predictor, output and weight, strongest first."""
    [weights] = wiring.layers
    order = np.argsort(-np.abs(weights).max(axis=1), kind="stable")
    inputs, outputs = np.array(wiring.inputs, dtype=object), np.array(wiring.outputs, dtype=object)
    return _links(weights[order], inputs[order], outputs).rename(columns={"from": "predictor", "to": "output"})


def network(wiring: Wiring) -> Network:
    layers = wiring.layers
    hidden = [[f"unit {at}.{unit + 1}" for unit in range(len(layer))] for at, layer in enumerate(layers[1:], 1)]
    names = [np.array(each, dtype=object) for each in (wiring.inputs, *hidden, wiring.outputs)]
    # A unit matters as far as signal both reaches it and leaves it.
    into = [np.ones(len(layers[0])), *(np.abs(layer).sum(axis=0) for layer in layers)]
    out_of = [*(np.abs(layer).sum(axis=1) for layer in layers), np.ones(layers[-1].shape[1])]
    shown = [np.argsort(-a * b, kind="stable")[:MOST_UNITS] for a, b in zip(into, out_of, strict=True)]
    heights = [np.arange(len(units)) - (len(units) - 1) / 2 for units in shown]
    units = [pd.DataFrame({"x": at, "y": heights[at], "name": names[at][shown[at]]}) for at in range(len(names))]
    links, weights = [], []
    for at, layer in enumerate(layers):
        weights.append(_links(layer, names[at], names[at + 1]).assign(layer=at + 1))
        start, end = shown[at], shown[at + 1]
        places = {"x": at, "x2": at + 1, "y": heights[at].repeat(len(end)), "y2": np.tile(heights[at + 1], len(start))}
        links.append(_links(layer[np.ix_(start, end)], names[at][start], names[at + 1][end]).assign(**places))
    return Network(
        pd.concat(weights, ignore_index=True)[["layer", "from", "to", "weight"]],
        pd.concat(units, ignore_index=True),
        pd.concat(links, ignore_index=True),
        tuple(map(len, names)),
    )


def _links(layer: np.ndarray, sources: np.ndarray, targets: np.ndarray) -> pd.DataFrame:
    ends = {"from": sources.repeat(len(targets)), "to": np.tile(targets, len(sources))}
    return pd.DataFrame(ends | {"weight": layer.ravel()})


def losses(core: MlpModel) -> pd.DataFrame:
    epoch = np.arange(1, len(core.training_loss) + 1)
    return pd.DataFrame(
        {
            "epoch": epoch,
            "training": core.training_loss,
            "validation": core.validation_loss,
            "kept": epoch == core.epochs,
        }
    )


def error_surface(path: WeightPath) -> Surface:
    """Cut through the kept weights along the path's two main directions (Li and others 2018, section 7)."""
    epochs = np.union1d(np.linspace(0, len(path.nets) - 1, MOST_STEPS).round().astype(int), [path.kept])
    points, net = np.stack([path.nets[epoch].flat() for epoch in epochs]), path.nets[path.kept]
    plane, origin = padded(principal_components(points, 2), 2), net.flat()
    places = (points - origin) @ plane.axes.T
    affordable = np.clip(SURFACE_WORK // len(origin), FEWEST_ROWS, SURFACE_ROWS)
    rows = path.rows.take(np.random.default_rng(0).permutation(len(path.rows))[:affordable])
    grid = Grid.over(padded_range(places[:, 0], 0.25), padded_range(places[:, 1], 0.35), CELLS)
    heights = np.array([net.at(origin + centre @ plane.axes).loss(rows) for centre in grid.centres()])
    levels = np.quantile(heights, np.linspace(0, 1, LEVELS + 2)[1:-1] ** 1.5)
    steps = {"epoch": epochs, "x": places[:, 0], "y": places[:, 1], "loss": [net.at(at).loss(rows) for at in points]}
    return Surface(
        grid.cells().assign(loss=heights),
        pd.concat([grid.contour(heights, level) for level in levels], ignore_index=True),
        pd.DataFrame(steps | {"kept": epochs == path.kept}),
        float(plane.shares.sum()),
    )
