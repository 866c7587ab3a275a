"""Invented images whose truth is known: noise, with a bright spot in some."""

import numpy as np
import pandas as pd

from workbench.data.pixels import Pixels

SPOT = 3


def spotted(count, shape=(12, 12, 1), seed=0):
    """The images, and the top and left of each one's spot, from 0. Every other image has one, from the second."""
    rng = np.random.default_rng(seed)
    images = rng.integers(40, 120, (count, *shape), np.uint8)
    corners = rng.integers(1, np.array(shape[:2]) - SPOT, (count, 2))
    for image, (top, left) in zip(images[1::2], corners[1::2], strict=True):
        image[top : top + SPOT, left : left + SPOT, -1] += 120
    return images, corners


def scans(count, shape=(12, 12, 1), seed=0):
    """The same as a table of pixels, whose outcome is `lesion`."""
    images, corners = spotted(count, shape, seed)
    table = pd.DataFrame(images.reshape(count, -1).astype(float), columns=list(Pixels.of_shape(*shape).columns))
    return pd.concat([table, pd.Series(np.resize(["no", "yes"], count), name="lesion")], axis=1), corners
