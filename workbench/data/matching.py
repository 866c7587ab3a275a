"""From a table's columns to plain arrays, and from a new table to the columns that a model knows."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from difflib import get_close_matches
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from workbench.data.dataset import Dataset, kind_of
from workbench.data.files.counted_dates import counted_moments
from workbench.data.pixels import FEWEST_PIXELS
from workbench.data.sample import Column, CompactPredictors, Predictors
from workbench.data.spelling import answers, code_key, initials, label_key
from workbench.errors import WorkbenchError, listing
from workbench.options import spell

LONGEST_NUMBER = 40
MOST_ANSWERS = 60


@dataclass(frozen=True, eq=False)
class Matched:
    """A new table as a model sees it. `unseen` marks each cell whose category was unknown, and is now missing."""

    predictors: Predictors
    unseen: np.ndarray


def to_predictors(
    frame: pd.DataFrame, names: Sequence[str], categories: Collection[str] = (), declared: bool = True
) -> Predictors:
    """The named columns as one matrix. Text becomes categories, and so do the numbers in `categories`.

    Labels that no row has are dropped, unless they are to stay as `declared`.
    """
    dtypes = dict(zip(frame.columns, frame.dtypes, strict=True))
    if set(categories).isdisjoint(names) and (pixels := _bytes(frame, names)) is not None:
        return CompactPredictors(pixels, tuple(map(Column, names)))
    kinds = {dtype: kind_of(dtype) for dtype in set(dtypes.values())}
    plain = np.array([kinds[dtypes[name]] == "number" and name not in categories for name in names], dtype=bool)
    numbers = _numbers(frame, [name for name, is_plain in zip(names, plain, strict=True) if is_plain])
    columns = [Column(name) for name in names]
    if plain.all() and len(names) > 1:  # where they lie side by side in the frame, they share its memory
        return Predictors(np.asfortranarray(numbers), tuple(columns))
    values = np.empty((len(frame), len(names)), order="F")
    values[:, plain] = numbers
    for index in np.flatnonzero(~plain).tolist():
        name = names[index]
        if kinds[dtypes[name]] == "date" and name not in categories:
            values[:, index], columns[index] = days(frame[name]), Column(name, date=True)
        else:
            codes, labels = coded(frame[name]) if declared else coded_in_use(frame[name])
            values[:, index], columns[index] = np.where(codes < 0, np.nan, codes), Column(name, labels)
    return Predictors(values, tuple(columns))


def match(dataset: Dataset, columns: tuple[Column, ...], rows: np.ndarray | None = None) -> Matched:
    """A new table's values for these columns. Columns and labels are matched by name, not by position."""
    frame = dataset.frame if rows is None else dataset.frame.iloc[rows]
    found = find_columns(dataset, [column.name for column in columns])
    numeric = {name for name, dtype in zip(frame.columns, frame.dtypes, strict=True) if kind_of(dtype) == "number"}
    wants_number = [column.labels is None and not column.date for column in columns]
    plain = np.array([wants and name in numeric for wants, name in zip(wants_number, found, strict=True)], dtype=bool)
    if plain.all() and (pixels := _bytes(frame, found)) is not None:
        return Matched(CompactPredictors(pixels, columns), np.broadcast_to(False, pixels.shape))
    values = np.empty((len(frame), len(columns)))
    unseen = np.zeros(values.shape, dtype=bool)
    values[:, plain] = _numbers(frame, [name for name, is_plain in zip(found, plain, strict=True) if is_plain])
    for index in np.flatnonzero(~plain).tolist():
        column, given = columns[index], frame[found[index]]
        earlier = dataset.codebook.earlier.get(found[index])
        # A few rows may be read otherwise than the training table was, as where amounts could pass for dates.
        if earlier is not None and len(earlier) == len(dataset.frame) and _suits(earlier, given, column):
            given = pd.Series(earlier, name=given.name).iloc[slice(None) if rows is None else rows]
        if column.labels is None:
            values[:, index] = (as_days if column.date else as_numbers)(given, dataset.source.name)
        else:
            codes, labels = coded(given)
            known = recode(codes, positions(labels, column.labels))
            values[:, index] = np.where(known < 0, np.nan, known)
            unseen[:, index] = (known < 0) & (codes >= 0)
    return Matched(Predictors(values, columns), unseen)


def _suits(earlier: Any, given: pd.Series, column: Column) -> bool:
    """Whether a column's earlier reading is the one that the model knows."""
    if column.labels is None:
        return not column.date and kind_of(earlier.dtype) == "number"
    known = set(column.labels)
    return kind_of(given.dtype) in ("number", "date") or set(coded_in_use(pd.Series(earlier))[1]) <= known


def find_columns(dataset: Dataset, names: Sequence[str]) -> list[str]:
    """Each name as this table spells it. Those that it lacks are named in the error."""
    present = list(dataset.frame.columns)
    # A column that bears one wanted name exactly cannot stand in for another.
    exact = set(present).intersection(names)
    spare = [name for name in present if name not in exact]
    loose = [name for name in names if name not in exact]
    places = _alike([name.replace("_", " ") for name in loose], [name.replace("_", " ") for name in spare])
    shared = np.bincount(places[places >= 0], minlength=len(spare)) > 1
    spelled = {name: spare[at] for name, at in zip(loose, places, strict=True) if at >= 0 and not shared[at]}
    if lacking := [name for name in loose if name not in spelled]:
        near = get_close_matches(lacking[0], spare, n=1)
        near = near or [name for name in spare if name.casefold().startswith(lacking[0].casefold())]
        hint = f" If '{near[0]}' is {lacking[0]}, rename it." if near else ""
        raise WorkbenchError(
            f"{dataset.source.name} lacks the column{'s' if len(lacking) > 1 else ''} {listing(lacking)}.{hint} "
            "A column that was not measured can be added and left empty."
        )
    return [spelled.get(name, name) for name in names]


def positions(given: Iterable[str], known: Sequence[str]) -> np.ndarray:
    """Where each label stands among the known ones, or -1. Another way to say yes or no only breaks a tie."""
    wanted = list(given)
    places = _alike(wanted, known)
    if (places >= 0).all() or max(len(wanted), len(known)) > MOST_ANSWERS:
        return places
    known_keys, keys = list(map(label_key, known)), list(map(label_key, wanted))
    says = answers({*known_keys, *keys})
    holders = [[at for at, key in enumerate(known_keys) if says.get(key) is answer] for answer in (False, True)]
    if all(len(each) == 1 for each in holders):
        for index in np.flatnonzero(places < 0).tolist():
            if keys[index] in says:
                places[index] = holders[says[keys[index]]][0]
    return places


def as_label(typed: str, codes: Mapping[str, str]) -> str:
    """The label for what may be a code. `codes` has each label's, and what is itself a label stays."""
    if not codes or _alike([typed], list(codes))[0] >= 0:
        return typed
    return next((label for label, code in codes.items() if code_key(code) == code_key(typed)), typed)


def _alike(given: Iterable[str], known: Sequence[str]) -> np.ndarray:
    """The same by spelling alone. Case, spaces, 1.0 for 1 and M for male only break a tie."""
    exact = {label: index for index, label in enumerate(known)}
    wanted = list(given)
    loose: dict[str | Decimal, int] = {}
    if not all(label in exact for label in wanted):
        for label, index in exact.items():
            key = _loosely(label)
            loose[key] = -1 if key in loose else index
        for letter, word in initials(loose).items():
            loose = dict.fromkeys((letter, word), loose.get(letter, loose.get(word, -1))) | loose
    return np.array([exact[each] if each in exact else loose.get(_loosely(each), -1) for each in wanted], dtype=np.intp)


def recode(codes: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Each code replaced by its entry in `new`. The code -1, for missing, stays."""
    return np.append(new, -1)[codes]


def coded(column: pd.Series) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each row's position among the column's labels, or -1. Labels keep a declared order, and are otherwise sorted."""
    kind = kind_of(column.dtype)
    if kind == "category":
        return column.cat.codes.to_numpy(np.intp), tuple(column.cat.categories.astype(str).tolist())
    codes, distinct = pd.factorize(column, sort=True)
    if kind == "number":
        return codes, tuple(spell(value + 0) for value in distinct.tolist())  # adding 0 turns -0.0 into 0.0
    return codes, tuple(distinct.astype(str).tolist())


def coded_in_use(column: pd.Series) -> tuple[np.ndarray, tuple[str, ...]]:
    """The same, without the labels that no row has."""
    codes, labels = coded(column)
    used = np.bincount(codes + 1, minlength=len(labels) + 1)[1:] > 0
    return (codes, labels) if used.all() else (recode(codes, np.cumsum(used) - 1), tuple(compress(labels, used)))


def days(column: pd.Series) -> np.ndarray:
    """Dates as days since 1970."""
    return ((column - pd.Timestamp(0, unit="s", tz=column.dt.tz)) / np.timedelta64(1, "D")).to_numpy(float)


def as_numbers(column: pd.Series, file: str) -> np.ndarray:
    """A column's numbers, also where they were read as labels."""
    if kind_of(column.dtype) == "number":
        return _numbers(column.to_frame(), [column.name])[:, 0]
    codes, labels = coded(column)
    numbers = pd.to_numeric(pd.Series(labels, dtype="str"), errors="coerce").to_numpy(float, na_value=np.nan)
    return _converted(codes, labels, numbers, column, file, "a number")


def as_days(column: pd.Series, file: str) -> np.ndarray:
    """A column's dates as days since 1970, also where they were read as labels."""
    if kind_of(column.dtype) == "date":
        return days(column)
    codes, labels = coded(column)
    if kind_of(column.dtype) == "number":  # too few to have shown that they count days
        moments = counted_moments(np.array(labels, dtype=float))
        return _converted(codes, labels, moments / 86_400e6, column, file, "a date such as 2024-01-31")
    text = pd.Series(labels, dtype="str")
    dates = pd.to_datetime(text.where(text.str.contains(r"\d-\d+-\d")), format="ISO8601", errors="coerce", utc=True)
    return _converted(codes, labels, days(dates), column, file, "a date such as 2024-01-31")


def _converted(
    codes: np.ndarray, labels: Sequence[str], values: np.ndarray, column: pd.Series, file: str, wanted: str
) -> np.ndarray:
    converted = np.append(values, np.nan)[codes]
    wrong = np.flatnonzero(~np.isfinite(converted) & (codes >= 0))
    if len(wrong):
        others = f" In all, {len(wrong):,} rows are like that." if len(wrong) > 1 else ""
        raise WorkbenchError(
            f"{file}, row {column.index[wrong[0]] + 1:,}: {column.name} is '{labels[codes[wrong[0]]][:80]}', "
            f"but it must be {wanted}."
            f"{others} Correct the value, or leave it empty."
        )
    return converted


def _bytes(frame: pd.DataFrame, names: Sequence[str]) -> np.ndarray | None:
    """The pixels of image files as they lie in the frame. No reader of tables gives 8-bit columns."""
    if len(names) < FEWEST_PIXELS or frame[names[0]].dtype != np.uint8:
        return None
    table = frame[list(names)]
    return np.ascontiguousarray(table.to_numpy()) if (table.dtypes == np.uint8).all() else None


def _numbers(frame: pd.DataFrame, names: list[str]) -> np.ndarray:
    values = frame[names].to_numpy(float, na_value=np.nan)
    infinite = np.isinf(values)
    return np.where(infinite, np.nan, values) if infinite.any() else values


def _loosely(label: str) -> str | Decimal:
    text = label_key("".join(label.split()))
    if len(text) > LONGEST_NUMBER or "_" in text:
        return text
    try:
        number = Decimal(text)  # exact, so that long record numbers stay apart
    except InvalidOperation:
        return text
    return number if number.is_finite() else text
