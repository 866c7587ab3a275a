"""Giving each column its type, with one decimal mark and one order of dates for the whole file."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.internals import create_dataframe_from_blocks

from workbench.data.audit.names import names_identifier
from workbench.data.codebook import Beyond
from workbench.data.dataset import Kind, Reading, kind_of
from workbench.data.files import labels
from workbench.data.files.bands_as_dates import MADE_DATES, are_bands
from workbench.data.files.cells import TEXT, Cells, Distinct, as_text
from workbench.data.files.counted_dates import convert_counted_dates
from workbench.data.files.dates import as_datetimes, time_stamps
from workbench.data.files.drafts import Draft, Drafter
from workbench.data.files.odd_cells import among_numbers
from workbench.data.files.opened import Mend, Mends, Opened
from workbench.data.files.plain_numbers import Plain, plain_numbers
from workbench.errors import WorkbenchError
from workbench.options import spell

END_COLUMNS = 100  # among thousands of columns, identifiers stand at an end

THOUSANDS = Mend(
    "thousands-marks", "warning", "In {columns}, a mark before three digits could be a decimal or a thousands mark",
    "It was read as a thousands mark, to agree with the rest of the file. If that is wrong, set the decimal mark.",
)  # fmt: skip
BOTH_MARKS = Mend(
    "decimal-marks", "warning", "The file has decimal points, but also decimal commas in {columns}",
    "Both were read as decimal marks. If the commas part a list of codes, set the column's type to category.",
)  # fmt: skip
UNSURE_DATES = Mend(
    "ambiguous-dates", "warning", "The dates in {columns} do not show whether the day or the month comes first",
    "They were left as text. Set the dates to day-first or month-first to use them.",
)  # fmt: skip
SHORT_YEARS = Mend(
    "short-years", "warning", "Dates in {columns} have years of two digits",
    "Each was read as the latest such year that is no later than next year.",
)  # fmt: skip
INFINITE = Mend("infinite-values", "warning", "Some values of {columns} are infinite", "They were read as missing.")


def asked_kinds(reading: Reading, names: Iterable[str]) -> dict[str, Kind]:
    """The types that were asked for, under the file's own spelling of each name."""
    if not reading.kinds:
        return {}
    names = list(names)
    unmatched = reading.kinds.keys() - set(names)
    loosely = {name.strip().casefold(): reading.kinds[name] for name in sorted(unmatched)}
    return {name: kind for name in names if (kind := reading.kinds.get(name) or loosely.get(name.strip().casefold()))}


def typed_frame(opened: Opened, reading: Reading) -> pd.DataFrame:
    """The finished table. What was guessed and mended on the way is added to `opened`."""
    columns, kinds = dict(opened.columns), asked_kinds(reading, opened.columns)
    spelled: dict[str, Cells] = {}
    for name, entry in opened.entries.items():
        if entry.stored_as_fraction and isinstance(columns[name], np.ndarray):
            opened.earlier[name] = np.array([_as_stored(shown) for shown in columns[name].tolist()])
    for name, column in columns.items():
        if isinstance(column, Cells):
            spelled[name] = Cells(column.text, kinds[name], column.exact) if name in kinds else column
        elif name in kinds and kinds[name] != kind_of(column.dtype):
            spelled[name] = Cells(as_text(column), kinds[name])
    if spelled:
        columns |= _typed(spelled, opened, reading)
    frame = _frame(columns, opened)
    for name, column in columns.items():
        if isinstance(column, np.ndarray) and column.dtype.kind == "M" and name not in kinds and are_bands(column):
            opened.mends.add(MADE_DATES, name)
    convert_counted_dates(frame, opened, {*kinds, *opened.beyond, *(n for n, e in opened.entries.items() if e.unit)})
    return frame


def _frame(columns: dict[str, Any], opened: Opened) -> pd.DataFrame:
    """A table made of blocks, with all numbers in one: pandas is slow to take thousands of columns one by one."""
    names, arrays = list(columns), list(columns.values())
    numeric = np.array([isinstance(array, np.ndarray) and array.dtype.kind == "f" for array in arrays])
    at_numbers = np.flatnonzero(numeric)
    numbers = np.array([arrays[at] for at in at_numbers], dtype=float).reshape(-1, len(opened.places))
    for row in np.flatnonzero(np.isinf(numbers).any(axis=1)):
        endless = np.isinf(numbers[row])
        opened.mends.add(INFINITE, names[at_numbers[row]], places=opened.places[endless])
        numbers[row, endless] = np.nan
    blocks: list[Any] = [(numbers, at_numbers)] if len(numbers) else []
    for at in np.flatnonzero(~numeric):
        array = arrays[at]
        blocks.append((array.reshape(1, -1).copy() if isinstance(array, np.ndarray) else array, np.array([at])))
    return create_dataframe_from_blocks(blocks, pd.RangeIndex(len(opened.places)), pd.Index(names, dtype="str"))


def _typed(spelled: dict[str, Cells], opened: Opened, reading: Reading) -> dict[str, Any]:
    drafters: dict[str, Drafter] = {}

    def drafted(name: str) -> Any:
        cells = spelled[name]
        if name in nearly and (found := among_numbers(name, cells, nearly[name], opened, reading)):
            drafters[name], draft = found
            return draft
        drafters[name] = Drafter(name, cells.kind, Distinct.of(cells.text), opened.places, opened.mends)
        return drafters[name].draft(cells, reading.beyond_limits or "limit")

    # Cells that a workbook stored as numbers say nothing about how its text spells them.
    tried = {name: cells.text for name, cells in spelled.items() if cells.kind in (None, "number") and not cells.exact}
    plain = plain_numbers(tried, len(opened.places))
    nearly = {name: plain.pop(name) for name in list(plain) if len(plain[name].others)}
    ends = list(plain)[:END_COLUMNS] + list(plain)[-END_COLUMNS:]
    for name in {name for name in ends if _may_identify(name, plain[name], spelled[name])}:
        del plain[name]
    stamps = {
        name: time_stamps(cells.text)
        for name, cells in spelled.items()
        if name not in plain and cells.kind in (None, "date")
    }
    columns: dict[str, Any] = {name: each for name, each in stamps.items() if each is not None}
    columns |= {name: drafted(name) for name in spelled if name not in plain and name not in columns}

    shown = {name: {found.mark} for name, found in plain.items() if found.sure}
    shown |= {name: draft.evidence for name, draft in columns.items() if isinstance(draft, Draft)}
    conventions = set().union(*shown.values())
    decimal = reading.decimal or _only(conventions & {".", ","}) or opened.usual_decimal
    order = reading.dates or _only(conventions - {".", ","})
    if conventions >= {".", ","}:
        opened.mends.add(BOTH_MARKS, *(name for name, marks in shown.items() if "," in marks))

    for name, found in plain.items():
        columns[name] = drafted(name) if found.doubtful and found.mark != decimal else found.values

    def finished(draft: Any, drafter: Drafter) -> tuple[Any, Beyond | None]:
        if not isinstance(draft, Draft):
            return draft, None
        if draft.kind == "date":
            return _dates(draft, drafter, reading.dates, order), None
        numbers = _numbers(draft, drafter, reading.decimal, decimal)
        if not draft.bounds:
            return numbers, None
        side, inclusive = (draft.column.spread(each, 0).astype(np.int8) for each in draft.bounds)
        beyond = Beyond(numbers, side, inclusive > 0)
        return beyond.read(reading.beyond_limits), beyond

    for name, drafter in drafters.items():
        draft = columns[name]
        columns[name], beyond = finished(draft, drafter)
        if beyond:
            opened.beyond[name] = beyond
        if isinstance(draft, Draft) and draft.unit:
            opened.note(name, unit=draft.unit)
        cells = spelled[name]
        shares = {word: spell(_as_stored(float(word[:-1]))) for word in cells.exact if word.endswith("%")}
        if drafter.revised or shares:
            stored = drafter.column
            if shares:
                stored = Distinct.of(pa.array([shares.get(word, word) for word in cells.text.to_pylist()], TEXT))
            first = replace(drafter, column=stored, mends=Mends(), first_edition=True)
            with suppress(WorkbenchError):  # then no study or model was made from it
                draft = first.draft(replace(cells, exact=cells.exact.union(shares.values())), "limit")
                opened.earlier[name] = finished(draft, first)[0]
    opened.guessed |= {"decimal": decimal or ".", "dates": order, "beyond_limits": reading.beyond_limits or "limit"}
    return columns


def _as_stored(percentage: float) -> float:
    return float(f"{percentage / 100:.15g}")  # 7 / 100 need not be the very number that the sheet holds


def _may_identify(name: str, found: Plain, cells: Cells) -> bool:
    """Whether a column of plain numbers may hold both 12.1 and 12.10, as two patients."""
    if cells.kind or not (found.counts_on or (found.respelled and names_identifier(name))):
        return False
    return len(cells.text.unique()) > len(pd.unique(found.values))


def _numbers(draft: Draft, drafter: Drafter, asked: str | None, usual: str | None) -> np.ndarray:
    own, doubtful = draft.evidence, draft.doubtful
    mark = asked or (_only(own) if own else usual)
    if not doubtful.any():
        return draft.read(mark)
    if mark is None:
        raise drafter.refuse(
            doubtful,
            "has either a decimal mark or a thousands mark, and the file does not show which. "
            "Set the decimal mark to a point or a comma (--decimal).",
        )
    if not asked and not own:
        drafter.report(THOUSANDS, doubtful & (np.abs(draft.ways[mark]) >= np.fmax(*np.abs(list(draft.ways.values())))))
    return draft.read(mark)


def _dates(draft: Draft, drafter: Drafter, asked: str | None, usual: str | None) -> Any:
    own, doubtful = draft.evidence, draft.doubtful
    if asked and len(own) > 1:
        unfit = np.isnan(draft.ways[asked]) & ~np.isnan(np.fmax(*draft.ways.values()))
        raise drafter.refuse(unfit, f"is not a {asked} date, as others there are. Write them all one way.")
    order = _only(own) if own else asked or (usual if draft.shows_convention else None)
    if order or not doubtful.any():
        if draft.short_years:
            drafter.mends.add(SHORT_YEARS, drafter.name)
        return as_datetimes(draft.read(order))
    if drafter.kind == "date":
        raise drafter.refuse(
            doubtful, "could have its day or its month first. Set the dates to day-first or month-first (--dates)."
        )
    drafter.mends.add(UNSURE_DATES, drafter.name)
    return labels.as_strings(draft.column)


def _only(choices: set[str]) -> str | None:
    return next(iter(choices)) if len(choices) == 1 else None
