"""A column as a few named groups, and the rule that keeps a small group's count out of sight."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from workbench.data.sample import MISSING, OTHER, Column
from workbench.measures.patients import FEWEST_SHOWN, Patients
from workbench.numerals import plain

MOST_LEVELS = 20
FEW_VALUES = 5
POOLED = {OTHER: "Other", MISSING: "Missing"}  # as a table prints them


@dataclass(frozen=True, eq=False)
class Levels:
    """Each row's position among `names`."""

    codes: np.ndarray
    names: tuple[str, ...]


def categories(values: np.ndarray, column: Column, people: Patients, most: int = MOST_LEVELS) -> Levels | None:
    """A column's categories or, if it has very few, its numbers. It is None for a column of measurements.

    Rare ones are pooled, because the mere name of a category that one patient has is that patient's value.
    """
    missing = np.isnan(values)
    if column.labels is not None:
        names, codes = list(column.labels), values
    else:
        distinct = np.unique(values[~missing])
        if len(distinct) > FEW_VALUES:
            return None
        names, codes = [value_text(each, column, 12) for each in distinct], np.searchsorted(distinct, values)
    codes = np.where(missing, len(names), codes).astype(np.intp)
    kept = np.sort(commonest(people.in_each(codes, len(names) + 1)[:-1], most, people.fewest))
    places = np.full(len(names) + 1, len(kept))
    places[kept], places[-1] = np.arange(len(kept)), len(kept) + 1
    return _used(places[codes], [*(names[each] for each in kept), OTHER, MISSING])


def commonest(sizes: np.ndarray, most: int, fewest: int) -> np.ndarray:
    """The positions of the largest groups that have enough patients, largest first."""
    largest = np.argsort(-sizes, kind="stable")[:most]
    return largest[sizes[largest] >= fewest]


def bands(values: np.ndarray, column: Column, cuts: Sequence[float]) -> Levels:
    """Bands that are open at both ends, so that none names the lowest or highest value."""
    texts = [value_text(cut, column, 12) for cut in cuts]
    under, over = ("before", "and later") if column.date else ("under", "and over")
    between = [f"{low} to {under} {high}" for low, high in pairwise(texts)]
    names = [f"{under} {texts[0]}", *between, f"{texts[-1]} {over}"] if texts else ["any value"]
    return _used(np.where(np.isnan(values), len(names), np.digitize(values, cuts)), [*names, MISSING])


def round_quantiles(values: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Distinct quantiles, rounded to a step that is small beside the spread. None is an extreme value."""
    known = np.sort(values[~np.isnan(values)])
    if len(known) < 2 * FEWEST_SHOWN:
        return known[:0]
    edge = (FEWEST_SHOWN - 1) / (len(known) - 1)
    points = np.quantile(known, np.clip(shares, edge, 1 - edge), method="nearest")
    spread = np.ptp(np.quantile(known, [0.25, 0.75])) or np.ptp(points)
    return np.unique(points.round(-int(np.floor(np.log10(spread / 10)))) if spread else points)


def value_text(value: float, column: Column, digits: int = 3) -> str:
    return str(np.datetime64(int(np.floor(value)), "D")) if column.date else plain(value, digits)


def level_name(value: float, column: Column) -> str:
    """A category's label, or a number or a date in full."""
    return column.labels[int(value)] if column.labels else value_text(value, column, 12)


def hidden(counts: np.ndarray, small: np.ndarray, worth: np.ndarray | None = None) -> np.ndarray:
    """Which of some counts with a known total to hide: the small ones, and enough others that none can be worked out.

    At least two are hidden, and they add up to 5 or more, which leaves each small one several possible values.
    The others go in the order of their `worth`, which is by default their count.
    """
    hide = small.copy()
    if not hide.any():
        return hide
    for each in np.lexsort((counts if worth is None else worth, counts == 0)):
        if hide.sum() > 1 and counts[hide].sum() >= FEWEST_SHOWN:
            break
        hide[each] = True
    return hide


def _used(codes: np.ndarray, names: list[str]) -> Levels:
    used = np.bincount(codes, minlength=len(names)) > 0
    return Levels((np.cumsum(used) - 1)[codes], tuple(name for name, keep in zip(names, used, strict=True) if keep))
