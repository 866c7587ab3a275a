"""What part of an image drives its prediction, found by painting over each patch (Zeiler and Fergus 2014)."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np

from workbench.data.pixels import Pixels
from workbench.data.sample import Predictors

PATCHES_A_SIDE = 4
MOST_PLACES = 13  # for a patch, along each side
LEAST_RISK = 1e-12

Predict = Callable[[Predictors], np.ndarray]


@dataclass(frozen=True, eq=False)
class Occlusion:
    """`heat` has, for each pixel, how much the patches over it raised the log odds, or the number, on average.

    `patch` is the top, left, bottom and right, from 1, of the one that mattered most, and `without` the prediction
    when that is painted over.
    """

    heat: np.ndarray
    patch: tuple[int, int, int, int]
    without: float


def occlusion(predict: Predict, image: Predictors, pixels: Pixels, output: int) -> Occlusion:
    """For one row. A patch takes the mean colour of the pixels around it, so no other patient's image is needed."""
    place = {name: at for at, name in enumerate(image.names)}
    places = np.array([place[name] for name in pixels.columns]).reshape(pixels.shape)
    patches = list(product(_stretches(pixels.height), _stretches(pixels.width)))
    own = image.values[0].astype(float)
    rows, colours = np.tile(own, (len(patches) + 1, 1)), own[places]
    for row, patch in zip(rows[1:], patches, strict=True):
        around = np.zeros(places.shape[:2], bool)
        around[tuple(slice(max(each.start - 1, 0), each.stop + 1) for each in patch)] = True
        around[patch] = False
        known = ~np.isnan(colours[around])
        row[places[patch]] = np.nansum(colours[around], axis=0) / np.maximum(known.sum(axis=0), 1)
    predicted = predict(Predictors(rows, image.columns))
    scores = _scores(predicted, output)
    raised = scores[0] - scores[1:]
    total, count = np.zeros((2, *places.shape[:2]))
    for patch, change in zip(patches, raised, strict=True):
        total[patch] += change
        count[patch] += 1
    most = int(np.abs(raised).argmax())
    down, across = patches[most]
    edges = (down.start + 1, across.start + 1, down.stop, across.stop)
    return Occlusion(total / count, edges, float(predicted[most + 1, output]))


def _stretches(side: int) -> list[slice]:
    size = max(round(side / PATCHES_A_SIDE), 1)
    starts = np.unique(np.linspace(0, side - size, MOST_PLACES).round()).astype(int).tolist()
    return [slice(start, start + size) for start in starts]


def _scores(predicted: np.ndarray, output: int) -> np.ndarray:
    """Log odds, since a risk near 0 or 1 hardly moves whatever is hidden."""
    if predicted.shape[1] == 1:
        return predicted[:, 0]
    rest = np.delete(predicted, output, axis=1).sum(axis=1)
    return np.log(predicted[:, output].clip(LEAST_RISK) / rest.clip(LEAST_RISK))
