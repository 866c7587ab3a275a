"""Images that are copies of one another, though perhaps rescaled, recompressed, mirrored or turned.

Each image is described by its coarsest cosine waves, whose sizes stay the same when it is mirrored or turned. Images
with like sizes are then compared in full. A copy is close, and far closer than the images that merely look alike.
"""

import hashlib
from collections.abc import Iterator

import numpy as np
import pandas as pd

from workbench.data.audit.patients import linked

WAVES = 8
SMALLEST_SIDE = 16  # smaller images can be this alike by chance, so only equal ones count
CLOSE = 0.15  # a distance between images of length 1; it is a correlation of 0.989
CLOSER = 0.2  # as a share of the distance to the look-alikes
CANDIDATES = 16
LEAF, TREES = 4_096, 3
BLOCK = 512
LARGEST_KNOT = 50


def image_kinds(images: np.ndarray) -> np.ndarray:
    """A number for each image, in order of appearance, that it shares with its copies. A blank one has no copies.

    `images` are by line, place and channel.
    """
    blank = is_blank(images)
    prints = [
        at if flat else hashlib.sha1(each.tobytes()).digest()
        for at, (each, flat) in enumerate(zip(images, blank, strict=True))
    ]
    equal = pd.factorize(np.array(prints, dtype=object))[0]
    firsts = np.unique(equal, return_index=True)[1]
    firsts = firsts[~blank[firsts]]
    if min(images.shape[1:3]) < SMALLEST_SIDE or len(firsts) <= 2:
        return equal
    left, right = _close_pairs(_waves(images, firsts))
    if not len(left):
        return equal
    knots = linked(equal[firsts[left]], equal[firsts[right]], equal.max() + 1)
    # Knots that run together are the shape of the data, not copies.
    is_knot = np.bincount(knots)[knots] <= LARGEST_KNOT
    return pd.factorize(np.where(is_knot, knots, len(knots) + np.arange(len(knots)))[equal])[0]


def is_blank(images: np.ndarray) -> np.ndarray:
    flat = images.reshape(len(images), -1)
    return ~(np.fmax.reduce(flat, axis=1) > np.fmin.reduce(flat, axis=1))


def _waves(images: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The corner of the discrete cosine transform, without the mean, and of length 1."""
    down, across = (_cosines(side) for side in images.shape[1:3])
    blocks = (images[rows[start : start + BLOCK]] for start in range(0, len(rows), BLOCK))
    waves = np.concatenate([down @ np.nan_to_num(each.mean(axis=3, dtype=np.float32)) @ across.T for each in blocks])
    waves[:, 0, 0] = 0
    return waves / np.maximum(np.linalg.norm(waves, axis=(1, 2), keepdims=True), 1e-9)


def _cosines(side: int) -> np.ndarray:
    waves = np.cos(np.pi * np.arange(WAVES)[:, None] * (np.arange(side) + 0.5) / side)
    return (waves / np.linalg.norm(waves, axis=1, keepdims=True)).astype(np.float32)


def _close_pairs(waves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    sizes, turned = np.abs(waves), np.abs(waves).swapaxes(1, 2)
    points = np.where(np.tri(WAVES, dtype=bool), np.maximum(sizes, turned), np.minimum(sizes, turned))
    points = points.reshape(len(waves), -1)
    lefts, rights = [np.zeros(0, np.intp)], [np.zeros(0, np.intp)]
    for leaf in _leaves(points):
        own, count = points[leaf], min(CANDIDATES, len(leaf) - 1)
        for start in range(0, len(leaf), BLOCK):
            alike = own[start : start + BLOCK] @ own.T
            np.fill_diagonal(alike[:, start:], -1)
            # Images are never closer than the sizes of their waves are.
            asked = np.flatnonzero(alike.max(axis=1) > 1 - CLOSE**2 / 2)
            others = leaf[np.argpartition(alike[asked], -count, axis=1)[:, -count:]]
            distances = _distances(waves[leaf[start + asked]], waves[others])
            usual = np.quantile(distances, 0.75, axis=1, keepdims=True)
            at, rank = np.nonzero(distances < np.minimum(CLOSE, CLOSER * usual))
            lefts.append(leaf[start + asked[at]])
            rights.append(others[at, rank])
    return np.concatenate(lefts), np.concatenate(rights)


def _leaves(points: np.ndarray) -> Iterator[np.ndarray]:
    """Sets of images within which copies are sought. Many are halved along random lines, several times over."""
    rng = np.random.default_rng(0)
    waiting = [np.arange(len(points))] * (1 if len(points) <= TREES * LEAF else TREES)
    while waiting:
        rows = waiting.pop()
        if len(rows) <= LEAF or len(points) <= TREES * LEAF:
            yield rows
        else:
            one, other = points[rng.choice(rows, 2, replace=False)]
            waiting += np.array_split(rows[np.argsort(points[rows] @ (one - other), kind="stable")], 2)


def _distances(waves: np.ndarray, others: np.ndarray) -> np.ndarray:
    """From each image to each of its others, whichever way round they lie. A mirror changes the odd waves' signs."""
    sides = np.ones(WAVES, np.float32), np.resize(np.array([1, -1], np.float32), WAVES)
    ways = [
        each * np.outer(down, across) for each in (waves, waves.swapaxes(1, 2)) for down in sides for across in sides
    ]
    flat = others.reshape(*others.shape[:2], WAVES**2)
    alike = (flat @ np.stack(ways, axis=3).reshape(len(waves), WAVES**2, len(ways))).max(axis=2)
    return np.sqrt(np.maximum(2 - 2 * alike, 0))
