"""Tables that show the columns: what each holds, its distribution by outcome, and the pattern of missing values."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from workbench.data.audit.copies import fingerprints
from workbench.data.sample import MISSING, OTHER, Column, Predictors, blocks
from workbench.data.summaries import quantiles
from workbench.errors import unknown

QUARTILES = (0.25, 0.5, 0.75)
BANDS = 20
MOST_LABELS = 12
MOST_PATTERNS = 12
MOST_GAPPY_COLUMNS = 30


@dataclass(frozen=True, eq=False)
class Strata:
    """The rows' classes, by which a table is broken down."""

    of_row: np.ndarray
    labels: tuple[str, ...]

    @classmethod
    def of(cls, y: np.ndarray, labels: tuple[str, ...]) -> "Strata":
        """A numeric outcome is cut at its median. Classes with no rows are dropped."""
        if not labels:
            y, labels = (y > np.median(y)).astype(np.intp), ("outcome up to its median", "outcome above its median")
        used = np.bincount(y, minlength=len(labels)) > 0
        return cls(
            (np.cumsum(used) - 1)[y], tuple(label for label, is_used in zip(labels, used, strict=True) if is_used)
        )

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.of_row)

    def count(self, cell: np.ndarray, cells: int) -> np.ndarray:
        """The rows in each cell, a row a cell and a column a class."""
        classes = len(self.labels)
        return np.bincount(cell * classes + self.of_row, minlength=cells * classes).reshape(cells, classes)


def describe_columns(predictors: Predictors, withheld: Collection[str] = ()) -> pd.DataFrame:
    """column, missing and values: a median with quartiles, or the commonest labels. `withheld` columns show none."""
    columns = predictors.values.T
    texts = []
    for column, values, ends in zip(predictors.columns, columns, _quartiles_of(columns), strict=True):
        if column.name in withheld:
            texts.append("")
        else:
            texts.append(_quartiles(column, ends) if column.labels is None else _commonest(column, values))
    return pd.DataFrame({"column": predictors.names, "missing": np.isnan(columns).sum(axis=1), "values": texts})


def by_outcome(predictors: Predictors, strata: Strata) -> pd.DataFrame:
    """The long table column, label, outcome, summary: a median with quartiles, or a label's count and share."""
    columns, rows = predictors.values.T, []
    ends = [_quartiles_of(columns[:, strata.of_row == at]) for at in range(len(strata.labels))]
    sizes = strata.sizes
    for index, column in enumerate(predictors.columns):
        if column.labels is None:
            rows += [
                (column.name, "", each, _quartiles(column, ends[at][index])) for at, each in enumerate(strata.labels)
            ]
            continue
        cell, labels = _labelled(column, columns[index])
        for label, counts in zip(labels, strata.count(cell, len(labels)), strict=True):
            shares = zip(strata.labels, counts, counts / sizes, strict=True)
            rows += [(column.name, label, outcome, f"{count:,} ({share:.0%})") for outcome, count, share in shares]
    return pd.DataFrame(rows, columns=["column", "label", "outcome", "summary"])


def distribution(predictors: Predictors, strata: Strata, name: str) -> pd.DataFrame:
    """band, low, high, outcome, rows and share of the class. `low` and `high` are set where bands are of one width."""
    if name not in predictors.names:
        raise unknown("column to show called", name, predictors.names)
    index = predictors.names.index(name)
    column, values = predictors.columns[index], predictors.values[:, index]
    edges = np.array([])
    if column.labels is not None:
        cell, bands = _labelled(column, values)
    elif len(levels := pd.unique(values[~np.isnan(values)])) <= MOST_LABELS:
        levels = np.sort(levels)
        as_category = Column(name, tuple(_value(column, level) for level in levels))
        cell, bands = _labelled(as_category, np.where(np.isnan(values), np.nan, np.searchsorted(levels, values)))
    else:
        cell, bands, edges = _banded(column, values)
    counts, classes = strata.count(cell, len(bands)), len(strata.labels)
    low, high = (np.append(ends, [np.nan] * (len(bands) - len(ends))) for ends in (edges[:-1], edges[1:]))
    return pd.DataFrame(
        {
            "band": np.repeat(bands, classes),
            "low": np.repeat(low, classes),
            "high": np.repeat(high, classes),
            "outcome": pd.Categorical.from_codes(np.tile(np.arange(classes), len(bands)), strata.labels),
            "rows": counts.ravel(),
            "share": (counts / strata.sizes).ravel(),
        }
    )


def missing_by_outcome(predictors: Predictors, strata: Strata) -> pd.DataFrame:
    """column, outcome, missing, rows and share, for each column with gaps, the emptiest first."""
    gaps, names = _gaps(predictors)
    classes = len(strata.labels)
    counts = np.array([gaps[strata.of_row == at].sum(axis=0) for at in range(classes)]).T
    return pd.DataFrame(
        {
            "column": np.repeat(names, classes),
            "outcome": pd.Categorical.from_codes(np.tile(np.arange(classes), len(names)), strata.labels),
            "missing": counts.ravel(),
            "rows": np.tile(strata.sizes, len(names)),
            "share": (counts / strata.sizes).ravel(),
        }
    )


def missing_patterns(predictors: Predictors) -> pd.DataFrame:
    """pattern, rows, column and missing: the commonest sets of columns that are missing together."""
    gaps, names = _gaps(predictors)
    gaps, names = gaps[:, :MOST_GAPPY_COLUMNS], names[:MOST_GAPPY_COLUMNS]
    _, first, counts = np.unique(fingerprints(gaps), return_index=True, return_counts=True)
    commonest = np.lexsort((first, -counts))[:MOST_PATTERNS]
    involved = gaps[first[commonest]].any(axis=0)
    if involved.any():
        gaps, names = gaps[:, involved], names[involved]
    return pd.DataFrame(
        {
            "pattern": np.repeat(np.arange(len(commonest)) + 1, len(names)),
            "rows": np.repeat(counts[commonest], len(names)),
            "column": np.tile(names, len(commonest)),
            "missing": gaps[first[commonest]].ravel(),
        }
    )


def _gaps(predictors: Predictors) -> tuple[np.ndarray, np.ndarray]:
    gaps = np.isnan(predictors.values)
    counts = gaps.sum(axis=0)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    return gaps[:, order], np.array(predictors.names, dtype=object)[order]


def _labelled(column: Column, codes: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Each row's place among the labels to show: the commonest in their declared order, the others, and missing."""
    labels = column.labels or ()
    slots = np.nan_to_num(codes, nan=len(labels)).astype(np.intp)
    counts = np.bincount(slots, minlength=len(labels) + 1)
    shown = np.sort(np.argsort(-counts[:-1], kind="stable")[: min(np.count_nonzero(counts[:-1]), MOST_LABELS)])
    names = [labels[at] for at in shown] + ([OTHER] if counts[shown].sum() < counts[:-1].sum() else [])
    place = np.full(len(counts), len(shown))
    place[shown], place[-1] = np.arange(len(shown)), len(names)
    return place[slots], [*names, MISSING] if counts[-1] else names


def _banded(column: Column, values: np.ndarray) -> tuple[np.ndarray, list[str], np.ndarray]:
    """Bands with round edges. The outer two also take the far values, so that one slip cannot flatten the rest."""
    present = values[~np.isnan(values)]
    low, lower, upper, high = np.quantile(present, [0, 0.02, 0.98, 1])
    if lower < upper:
        low, high = max(low, lower - (upper - lower) / 2), min(high, upper + (upper - lower) / 2)
    unit = 10.0 ** math.floor(math.log10((high - low) / BANDS))
    width = next(unit * times for times in (1, 2, 5, 10) if unit * times * 1.5 * BANDS >= high - low)
    width = max(width, 1) if np.all(present == np.rint(present)) else width
    steps = np.arange(math.floor(low / width), math.floor(high / width) + 2)
    edges = np.array([float(f"{edge:.12g}") for edge in steps * width])
    ends = [_value(column, edge, digits=12) for edge in edges]
    bands = [f"{start} to under {end}" for start, end in pairwise(ends)]
    bands[0] = f"under {ends[1]}" if present.min() < edges[0] else bands[0]
    bands[-1] = f"{ends[-2]} or more" if present.max() >= edges[-1] else bands[-1]
    cell = np.where(np.isnan(values), len(bands), np.searchsorted(edges[1:-1], values, "right"))
    return cell, [*bands, MISSING] if len(present) < len(values) else bands, edges


def _quartiles_of(columns: np.ndarray) -> list[list[float]]:
    return [ends for block in blocks(*columns.shape) for ends in quantiles(columns[block], None, QUARTILES).tolist()]


def _quartiles(column: Column, ends: list[float]) -> str:
    if math.isnan(ends[1]):
        return ""
    lower, median, upper = (_value(column, end) for end in ends)
    return f"{median} ({lower} to {upper})"


def _commonest(column: Column, codes: np.ndarray) -> str:
    counts = np.bincount(codes[~np.isnan(codes)].astype(np.intp))
    used = int(np.count_nonzero(counts))
    shown = [
        f"{(column.labels or ())[at]} ({counts[at]:,})" for at in np.argsort(-counts, kind="stable")[: min(used, 3)]
    ]
    return ", ".join([*shown, f"{used - 3:,} more"] if used > 3 else shown)


def _value(column: Column, value: float, digits: int = 4) -> str:
    if column.date:
        return str(np.datetime64(math.floor(value), "D"))
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e15 and digits < 5 else f"{value + 0.0:.{digits}g}"
