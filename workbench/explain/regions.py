"""A model's predictions over a plane: two predictors, or the first two principal components."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from workbench.data.sample import Predictors
from workbench.errors import WorkbenchError, unknown
from workbench.explain.fitted_model import FittedModel
from workbench.explain.grid import Grid, padded_range
from workbench.explain.margin import is_support_vector
from workbench.learners.svm import SvmModel
from workbench.maps.pca import padded, principal_components
from workbench.outcomes.outcome import outcome_of

CELLS = 60  # a side; divisible by most numbers of labels, so that cells do not straddle two
MOST_POINTS = 1_000
MOST_LABELS = 12
BLOCK_CELLS = 2**20
MOST_RANKED = 200
FEW_VALUES = 10
JITTER = 0.35
EDGE = 0.04


@dataclass(frozen=True)
class Axis:
    """A category's `labels` lie at 0, 1, 2 and so on. A date's values are years."""

    title: str
    limits: tuple[float, float]
    labels: tuple[str, ...] = ()
    date: bool = False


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


def telling_pair(specimen: FittedModel) -> tuple[str, str] | None:
    """The two predictors that most move a typical patient's prediction, numbers first.

    There are none for a very wide table or for many classes, which two predictors seldom part.
    """
    predictors = specimen.measured
    count = len(predictors.columns)
    if not 2 <= count <= MOST_RANKED or (specimen.labels and specimen.positive is None):
        return None
    effects, continuous = np.zeros(count), np.zeros(count, bool)
    for at, values in enumerate(predictors.values.T):
        if len(known := values[~np.isnan(values)]):
            tried = np.unique(np.quantile(known, np.linspace(0.05, 0.95, 10), method="nearest"))
            rows = np.tile(specimen.typical, (len(tried), 1))
            rows[:, at] = tried
            effects[at] = np.ptp(specimen.model.predict(Predictors(rows, predictors.columns)), axis=0).max()
            continuous[at] = len(np.unique(known)) > FEW_VALUES and predictors.columns[at].labels is None
    first, second = np.lexsort((-effects, ~(continuous & (effects > 0))))[:2]
    return predictors.columns[first].name, predictors.columns[second].name


def over_predictors(specimen: FittedModel, x: str, y: str, threshold: float) -> Regions:
    """Every other predictor is held at its typical value."""
    predictors = specimen.measured
    for name in (x, y):
        if name not in predictors.names:
            raise unknown("predictor called", name, predictors.names)
    if x == y:
        raise WorkbenchError(f"Both axes are {x}. Choose two different predictors.")
    rng, chosen = np.random.default_rng(0), [predictors.names.index(name) for name in (x, y)]
    axes, places, values_at = zip(*(_axis(predictors, at, rng) for at in chosen), strict=True)

    def rows_at(points: np.ndarray) -> Predictors:
        rows = np.tile(specimen.typical, (len(points), 1))
        rows[:, chosen] = np.column_stack([value(along) for value, along in zip(values_at, points.T, strict=True)])
        raw = Predictors(rows, predictors.columns)
        return specimen.chain.apply(raw) if specimen.core else raw

    return _regions(specimen, axes[0], axes[1], np.column_stack(places), rows_at, threshold)


def over_components(specimen: FittedModel, threshold: float) -> Regions:
    """The plane through the patients' mean that comes closest to them, among the numbers that the learner sees."""
    encoded = specimen.encoded
    plane = padded(principal_components(encoded.values, 2), 2)
    places = plane.place(encoded.values)
    x, y = (
        Axis(f"Component {at + 1} ({plane.shares[at]:.0%} of the variance)", padded_range(places[:, at], EDGE))
        for at in range(2)
    )

    def rows_at(points: np.ndarray) -> Predictors:
        rows = plane.mean + points @ plane.axes
        return Predictors(rows, encoded.columns) if specimen.core else specimen.encoding.restore(rows)

    return _regions(specimen, x, y, places, rows_at, threshold)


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
    specimen: FittedModel,
    x: Axis,
    y: Axis,
    places: np.ndarray,
    rows_at: Callable[[np.ndarray], Predictors],
    threshold: float,
) -> Regions:
    """`rows_at` gives the inputs of the core or, where there is none, of the whole model."""
    grid, core = Grid.over(x.limits, y.limits, CELLS), specimen.core
    width = max(len(specimen.typical), len(specimen.encoded.columns))
    blocks = map(rows_at, np.array_split(grid.centres(), 1 + CELLS**2 * width // BLOCK_CELLS))
    if core is None:
        values, scores = np.concatenate([specimen.model.predict(rows) for rows in blocks]), None
    else:
        scores = np.concatenate([core.scores(rows.values) for rows in blocks])
        values = core.link.apply(scores)

    cells, positive = grid.cells().assign(value=values[:, 0], predicted=values[:, 0]), specimen.positive
    lines = [grid.contour(np.zeros(len(cells)), 1).assign(kind="boundary")]
    if specimen.labels:
        classes = outcome_of("", specimen.labels, None if positive is None else specimen.labels[positive]).decide(
            values, threshold
        )
        cells["value"] = values.max(axis=1) if positive is None else values[:, positive]
        cells["predicted"] = pd.Categorical.from_codes(classes, specimen.labels)
        if positive is not None:
            lines.append(grid.contour(values[:, positive], threshold).assign(kind="boundary"))
        if isinstance(core, SvmModel) and scores is not None and scores.shape[1] == 1:
            lines += [grid.contour(scores[:, 0], level).assign(kind="margin") for level in (-1, 1)]

    points = pd.DataFrame({"row": specimen.row, "x": places[:, 0], "y": places[:, 1], "outcome": specimen.outcomes})
    points["support"] = is_support_vector(specimen)
    points = points[points["x"].between(*x.limits) & points["y"].between(*y.limits)].head(MOST_POINTS)
    return Regions(x, y, cells, pd.concat(lines, ignore_index=True), points.reset_index(drop=True))
