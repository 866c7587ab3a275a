"""A network's way down its error surface."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from workbench.explain.grid import Grid, padded_range
from workbench.learners.mlp import WeightPath
from workbench.maps.pca import padded, principal_components

CELLS = 30
MOST_STEPS = 80
SURFACE_ROWS = 1_000
SURFACE_WORK = 2 * 10**7  # rows times weights, for each cell
FEWEST_ROWS = 50
LEVELS = 10


@dataclass(frozen=True, eq=False)
class Surface:
    """The training loss over a plane of weights. `path` has epoch, x, y, loss and `kept`.

    `share` is how much of the path's variance lies in the plane.
    """

    cells: pd.DataFrame
    lines: pd.DataFrame
    path: pd.DataFrame
    share: float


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
