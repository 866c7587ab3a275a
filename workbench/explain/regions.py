"""A model's predictions over a plane: two predictors, or the first two principal components."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from workbench.data.sample import Predictors
from workbench.errors import WorkbenchError, unknown
from workbench.explain.fitted_model import FittedModel
from workbench.explain.grid import Axis, Grid, padded_range
from workbench.explain.margin import is_support_vector
from workbench.maps.pca import padded, principal_components

CELLS = 60  # a side; divisible by most numbers of labels, so that cells do not straddle two
MOST_POINTS = 1_000
MOST_LABELS = 12
BLOCK_CELLS = 2**20
JITTER = 0.35
EDGE = 0.04


@dataclass(frozen=True, eq=False)
class Regions:
    """`cells` has x, y, x2, y2, `predicted`, and `value`: the risk, the likeliest class's probability, or the number.

    `lines` has pieces of each `kind`, boundary or margin. `points` has row, x, y, outcome and `support`.
    """

    x: Axis
    y: Axis
    cells: pd.DataFrame
    lines: pd.DataFrame
    points: pd.DataFrame


def over_predictors(model: FittedModel, x: str, y: str) -> Regions:
    """Every other predictor is held at its typical value."""
    predictors = model.measured
    for name in (x, y):
        if name not in predictors.names:
            raise unknown("predictor called", name, predictors.names)
    if x == y:
        raise WorkbenchError(f"Both axes are {x}. Choose two different predictors.")
    rng, chosen = np.random.default_rng(0), [predictors.names.index(name) for name in (x, y)]
    axes, places, values_at = zip(*(_axis(predictors, at, rng) for at in chosen), strict=True)

    def rows_at(points: np.ndarray) -> Predictors:
        rows = np.tile(model.typical, (len(points), 1))
        rows[:, chosen] = np.column_stack([value(along) for value, along in zip(values_at, points.T, strict=True)])
        raw = Predictors(rows, predictors.columns)
        return model.chain.apply(raw) if model.core else raw

    across, up = (replace(axis, title=model.titles.title(axis.title)) for axis in axes)
    return _regions(model, across, up, np.column_stack(places), rows_at)


def over_components(model: FittedModel) -> Regions:
    """The plane through the patients' mean that comes closest to them, among the numbers that the learner sees."""
    encoded = model.encoded
    plane = padded(principal_components(encoded.values, 2), 2)
    places = plane.place(encoded.values)
    x, y = (
        Axis(f"Component {at + 1} ({plane.shares[at]:.0%} of the variance)", padded_range(places[:, at], EDGE))
        for at in range(2)
    )

    def rows_at(points: np.ndarray) -> Predictors:
        rows = plane.mean + points @ plane.axes
        return Predictors(rows, encoded.columns) if model.core else model.encoding.restore(rows)

    return _regions(model, x, y, places, rows_at)


def _axis(
    predictors: Predictors, at: int, rng: np.random.Generator
) -> tuple[Axis, np.ndarray, Callable[[np.ndarray], np.ndarray]]:
    """A predictor's axis, each patient's place on it, and the way back from a place to a value."""
    column, values = predictors.columns[at], predictors.values[:, at]
    known = values[~np.isnan(values)]
    if not len(known):
        raise WorkbenchError(f"{column.name} has no values to draw. Choose another predictor.")
    if column.labels is not None:
        codes, counts = np.unique(known, return_counts=True)
        codes = np.sort(codes[np.argsort(-counts, kind="stable")[:MOST_LABELS]])
        places = np.where(np.isin(values, codes), np.searchsorted(codes, values), np.nan)
        axis = Axis(column.name, (-0.5, len(codes) - 0.5), tuple(column.labels[int(code)] for code in codes))
        return axis, places + rng.uniform(-JITTER, JITTER, len(places)), lambda along: codes[np.rint(along).astype(int)]
    # One mistyped value would squeeze everyone else into a corner.
    low, high = np.quantile(known, [0.05, 0.95])
    usual = known[(known >= 2 * low - high) & (known <= 2 * high - low)] if low < high else known
    origin, unit = (1970, 365.2425) if column.date else (0, 1)
    axis = Axis(column.name, padded_range(origin + usual / unit, EDGE), date=column.date)
    return axis, origin + values / unit, lambda along: (along - origin) * unit


def _regions(
    model: FittedModel,
    x: Axis,
    y: Axis,
    places: np.ndarray,
    rows_at: Callable[[np.ndarray], Predictors],
) -> Regions:
    """`rows_at` gives the inputs of the core or, where there is none, of the whole model."""
    grid, core = Grid.over(x.limits, y.limits, CELLS), model.core
    width = max(len(model.typical), len(model.encoded.columns))
    blocks = map(rows_at, np.array_split(grid.centres(), 1 + CELLS**2 * width // BLOCK_CELLS))
    if core is None:
        values, scores = np.concatenate([model.predict(rows) for rows in blocks]), None
    else:
        scores = np.concatenate([core.scores(rows.values) for rows in blocks])
        values = core.link.apply(scores)

    outcome, threshold = model.outcome, model.threshold or 0
    cells = grid.cells().assign(
        value=values.max(axis=1) if outcome.leading is None else values[:, outcome.leading],
        predicted=outcome.spelled(outcome.decide(values, threshold)),
    )
    lines = [grid.contour(np.zeros(len(cells)), 1).assign(kind="boundary")]
    if outcome.focus is not None:
        lines.append(grid.contour(values[:, outcome.focus], threshold).assign(kind="boundary"))
    if model.parts.margin and not outcome.in_units and scores is not None and scores.shape[1] == 1:
        lines += [grid.contour(scores[:, 0], level).assign(kind="margin") for level in (-1, 1)]

    points = pd.DataFrame({"row": model.row, "x": places[:, 0], "y": places[:, 1]})
    observed = outcome.observed(model.sample.y, model.sample.follow_up)
    points = points.assign(outcome=observed, support=is_support_vector(model))
    points = points[points["x"].between(*x.limits) & points["y"].between(*y.limits)].head(MOST_POINTS)
    return Regions(x, y, cells, pd.concat(lines, ignore_index=True), points.reset_index(drop=True))
