"""The weights of any model that is a weighted sum, or layers of them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from workbench.explain.fitted_model import FittedModel
from workbench.learners.learner import Preprocessed

MOST_UNITS = 14


@dataclass(frozen=True, eq=False)
class NetworkLayout:
    """`weights` has every link: layer, from, to, weight. `units` and `links` place the strongest of them in a picture.

    `sizes` counts all units of each layer, inputs first.
    """

    weights: pd.DataFrame
    units: pd.DataFrame
    links: pd.DataFrame
    sizes: tuple[int, ...]


def linear_weights(model: FittedModel) -> pd.DataFrame:
    """Predictor, output, weight and `per SD`, strongest first.

    A weight is for one unit of its input, and an indicator's unit is many SDs if few have it. So only the weight times
    the input's SD can be compared between inputs.
    """
    [weights], names = _layers(model)
    spreads = _inputs(model).std(axis=0)
    order = np.argsort(-np.abs(weights).max(axis=1) * spreads, kind="stable")
    inputs, outputs = np.array(names, dtype=object), np.array(model.outputs, dtype=object)
    links = _links(model.as_shown(weights[order]), inputs[order], outputs)
    links["per SD"] = links["weight"] * spreads[order].repeat(len(outputs))
    return links.rename(columns={"from": "predictor", "to": "output"})


def _inputs(model: FittedModel) -> np.ndarray:
    """The rows as the weights meet them."""
    layers, fed = model.parts.layers, model.sample.predictors
    if isinstance(model.model, Preprocessed):
        fed = model.model.transform.apply(fed)
    return layers.inputs(fed) if layers and layers.inputs else fed.values


def network_layout(model: FittedModel) -> NetworkLayout:
    (*first, last), inputs = _layers(model)
    layers = [*first, last * model.sign]
    hidden = [[f"unit {at}.{unit + 1}" for unit in range(len(layer))] for at, layer in enumerate(layers[1:], 1)]
    names = [np.array(each, dtype=object) for each in (inputs, *hidden, model.outputs)]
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
    return NetworkLayout(
        pd.concat(weights, ignore_index=True)[["layer", "from", "to", "weight"]],
        pd.concat(units, ignore_index=True),
        pd.concat(links, ignore_index=True),
        tuple(map(len, names)),
    )


def _links(layer: np.ndarray, sources: np.ndarray, targets: np.ndarray) -> pd.DataFrame:
    ends = {"from": sources.repeat(len(targets)), "to": np.tile(targets, len(sources))}
    return pd.DataFrame(ends | {"weight": layer.ravel()})


def _layers(model: FittedModel) -> tuple[tuple[np.ndarray, ...], list[str]]:
    """Each layer's weights, and the names of the first one's inputs."""
    layers, columns = model.parts.layers, model.columns
    assert layers
    return layers.weights, layers.input_names(columns) if layers.input_names else [each.name for each in columns]
