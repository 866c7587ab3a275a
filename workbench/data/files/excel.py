"""Reading the table on a sheet, with each number as the sheet shows it."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CellError

from workbench.data.codebook import Entry
from workbench.data.dataset import Reading
from workbench.data.files.cells import EXACT_BELOW, TEXT, Cells, as_cells
from workbench.data.files.declared import follow_header
from workbench.data.files.error_cells import ERRORS
from workbench.data.files.head import HEAD_ROWS, Row
from workbench.data.files.header import find_header
from workbench.data.files.layout import ROW_NAME, Body, find_body
from workbench.data.files.opened import Mend, Mends, Opened
from workbench.data.files.sheet_state import Format, SheetState
from workbench.data.files.workbook import Chosen, choose_sheet
from workbench.data.units import same_unit
from workbench.errors import WorkbenchError

NUMBERS = {float, int}
EMPTY = type(None)
MERGED = Mend("merged-cells", "acted", "Some cells are merged over several rows", "Each of those rows got the value.")
PERCENT = Mend(
    "percent-format", "acted", "The sheet shows numbers of {columns} as percentages", "A cell shown as 10% is 10."
)
TWO_UNITS = Mend(
    "mixed-units", "warning", "The sheet shows numbers of {columns} in more than one unit",
    "They were read as they stand. Give every number in one unit in the file.",
)  # fmt: skip
UNCALCULATED = Mend(
    "uncalculated-formulas", "warning", "Some formulas in {columns} were saved without their values",
    "They were read as missing. Open the workbook in a spreadsheet, recalculate all of it, and save it.",
)  # fmt: skip
HIDES = "The sheet hides some rows, or filters them out"
FILTERS = "The sheet has a filter on {columns}, and hides some rows"
OPEN_CHOICE = "They were read like the rest for now. Choose whether to use them or leave them out (--hidden-rows)."
HIDDEN_ROWS = {
    None: Mend("hidden-rows", "warning", HIDES, OPEN_CHOICE),
    "use": Mend("hidden-rows", "note", HIDES, "The analyst chose to use them."),
    "leave-out": Mend("hidden-rows", "acted", HIDES, "They were left out."),
}
HIDDEN_COLUMNS = Mend(
    "hidden-columns", "warning", "The sheet hides some columns: {columns}", "They were read like the rest."
)


@dataclass(frozen=True, eq=False)
class _Grid:
    """Rows of a sheet, each with its number in `places`. `left` is the sheet's column for the first of the cells."""

    cells: np.ndarray
    places: np.ndarray
    left: int

    def take(self, rows: np.ndarray | slice) -> "_Grid":
        return _Grid(self.cells[rows], self.places[rows], self.left)

    def located(self, marked: Mapping[int, Sequence[int]]) -> dict[int, np.ndarray]:
        """Where the cells of a SheetState lie here."""
        inside = (column for column in sorted(marked) if 0 <= column - self.left < self.cells.shape[1])
        return {column - self.left: np.flatnonzero(np.isin(self.places - 1, marked[column])) for column in inside}


def read_excel(content: bytes, reading: Reading, mends: Mends) -> Opened:
    mends.unit = "row"
    chosen = choose_sheet(content, reading.sheet, mends)
    grid, state = _grid(chosen), chosen.state
    head = _head(grid, state, reading.header_row or 0)
    header = find_header(head, reading.header_row, mends)
    grid = grid.take(slice(np.searchsorted(grid.places, head[header.first_row].place), None))
    errors = _empty_errors(grid)
    for at, rows in grid.located(state.formats.get(Format(percent=True), {})).items():
        grid.cells[rows, at] = [_Percent.of(cell) if type(cell) in NUMBERS else cell for cell in grid.cells[rows, at]]
    texts = [_text(column) for column in grid.cells.T]
    formulas = Counter({row + 1: count for row, count in state.summing.items()})
    body = find_body(header.names, texts, grid.places, mends, formulas)
    body.report(ERRORS, errors, grid.places, mends)
    body.report(UNCALCULATED, grid.located(state.uncalculated), grid.places, mends)
    grid, rows = grid.take(body.rows), body.rows
    hidden = np.isin(grid.places - 1, state.hidden_rows)
    _report_hidden(state, grid, body, hidden, HIDDEN_ROWS[reading.hidden_rows], mends)
    changed = _fill_merged(state, grid, mends)  # first, since the row that holds the value may be hidden
    if reading.hidden_rows == "leave-out":
        if hidden.all():
            raise WorkbenchError("all its rows are hidden. Clear the sheet's filter, or use them (--hidden-rows).")
        grid, rows = grid.take(~hidden), rows[~hidden]

    opened = Opened({}, grid.places, mends, {"sheet": chosen.sheet.name, "header_row": header.place}, None)
    opened.sheets = chosen.among
    opened.guessed["hidden_rows"] = (reading.hidden_rows or "use") if hidden.any() else None
    for at, name in body.names.items():
        cells = grid.cells[:, at]
        types = set(map(type, cells)) - {EMPTY}
        opened.columns[name] = _column(cells, types, _text(cells) if at in changed else texts[at].take(rows), name)
        if _Percent in types:
            mends.add(PERCENT, name)
            if sum(type(cell) is _Percent for cell in cells) >= sum(type(cell) in NUMBERS for cell in cells):
                opened.note(name, unit="%", stored_as_fraction=True)
    _follow_formats(state, grid, body, opened)
    return follow_header(opened, header, body)


def sheets_as_text(content: bytes) -> Iterator[Iterator[Row]]:
    """The rows of every sheet that has any, with nothing guessed about them."""
    for name in choose_sheet(content, None, Mends()).among:
        try:
            grid = _grid(choose_sheet(content, name, Mends()))
        except WorkbenchError:
            continue  # it is empty
        yield map(Row, grid.places.tolist(), (list(map(_spelled, cells)) for cells in grid.cells))


def _follow_formats(state: SheetState, grid: _Grid, body: Body, opened: Opened) -> None:
    """Keep the units and the leading zeros that only a cell's format holds."""
    for form, marked in state.formats.items():
        for at, rows in grid.located(marked).items() if form.unit or form.digits else ():
            cells, name = grid.cells[:, at], body.names.get(at)
            if name is None or not (numbers := [row for row in rows.tolist() if type(cells[row]) in NUMBERS]):
                continue
            if form.digits:
                given = as_cells(opened.spelled.get(name, opened.columns[name]))
                text = given.text.to_pylist()
                for row in (row for row in numbers if cells[row] >= 0 and cells[row] % 1 == 0):
                    text[row] = form.padded(int(cells[row]))
                opened.spelled[name] = replace(given, text=pa.array(text, TEXT))
            elif not (unit := opened.entries.get(name, Entry()).unit):
                opened.note(name, unit=form.unit)
            elif not same_unit(unit, form.unit):
                opened.note(name, unit=f"{unit} and {form.unit}")
                opened.mends.add(TWO_UNITS, name)


class _Percent(float):
    """A number that the sheet shows with a percent sign, and stores a hundred times smaller."""

    @classmethod
    def of(cls, fraction: float) -> "_Percent":
        return cls(f"{100 * fraction:.15g}")  # a sheet keeps 15 digits; 100 * 0.07 is a little over 7


def _grid(chosen: Chosen) -> _Grid:
    rows = chosen.sheet.to_python(preserve_errors=True, empty_as_none=True)
    top, left = chosen.sheet.start or (0, 0)
    places = np.array([at for at, row in enumerate(rows) if row.count(None) < len(row)], dtype=int)
    cells = np.array([rows[at] for at in places], dtype=object).reshape(len(places), chosen.sheet.width)
    grid = _Grid(cells, (places + top if chosen.rows is None else chosen.rows[places + top]) + 1, left)
    for at, uncalculated in grid.located(chosen.state.uncalculated).items():
        cells[uncalculated, at] = None
    return grid


def _head(grid: _Grid, state: SheetState, header_row: int) -> list[Row]:
    start = int(np.searchsorted(grid.places, header_row - 1))
    first = grid.take(slice(start, start + HEAD_ROWS))
    merged: dict[int, list[range]] = {place: [] for place in first.places.tolist()}
    for (top, left), (_, right) in sorted(state.merged):
        if top + 1 in merged and grid.left <= left < right:
            merged[top + 1].append(range(left - grid.left, right + 1 - grid.left))
    rows = map(Row, merged, (list(map(_spelled, cells)) for cells in first.cells), merged.values())
    return [row for row in rows if any(map(str.strip, row.cells))]


def _empty_errors(grid: _Grid) -> dict[int, np.ndarray]:
    found = {}
    for at, column in enumerate(grid.cells.T):
        if CellError in set(map(type, column)):
            found[at] = np.flatnonzero([type(cell) is CellError for cell in column])
            column[found[at]] = None
    return found


def _report_hidden(state: SheetState, grid: _Grid, body: Body, hidden: np.ndarray, mend: Mend, mends: Mends) -> None:
    def named(columns: Collection[int]) -> list[str]:
        return [name for at, name in body.names.items() if at + grid.left in columns]

    if hidden.any():
        filtered = named(state.filtered_columns)
        mends.add(replace(mend, seen=FILTERS) if filtered else mend, *filtered, places=grid.places[hidden])
    if names := named({column for span in state.hidden_columns for column in span[: grid.left + grid.cells.shape[1]]}):
        mends.add(HIDDEN_COLUMNS, *names)


def _fill_merged(state: SheetState, grid: _Grid, mends: Mends) -> set[int]:
    """Give each row under a merged cell, such as a patient's number beside several visits, that cell's value."""
    changed = set()
    for (top, column), (bottom, _) in sorted(state.merged):
        (first, end), at = np.searchsorted(grid.places, [top + 1, bottom + 2]), column - grid.left
        if end - first > 1 and grid.places[first] == top + 1 and 0 <= at < grid.cells.shape[1]:
            grid.cells[first:end, at] = [grid.cells[first, at]] * (end - first)
            changed.add(at)
            mends.add(MERGED, places=[top + 1])
    return changed


def _column(cells: np.ndarray, types: set[type], text: pa.Array, name: str) -> Any:
    """Percentages among other values are spelled as a CSV file would have them, and so are read the same way."""
    if name == ROW_NAME:
        return Cells(text, "text")
    if (types <= NUMBERS or types == {_Percent}) and not (np.abs(numbers := cells.astype(float)) >= EXACT_BELOW).any():
        return numbers
    if types and types <= {date, datetime}:
        return cells.astype("datetime64[us]")
    stored = {(type(cell), cell) for cell in cells if type(cell) in NUMBERS or type(cell) is _Percent}
    return Cells(text, exact=frozenset(_spelled(cell) for _, cell in stored))


def _text(cells: np.ndarray) -> pa.Array:
    if set(map(type, cells)) <= {float, EMPTY} and not (np.abs(numbers := cells.astype(float)) >= 1e9).any():
        return pa.array(numbers, from_pandas=True).cast(TEXT).fill_null("")
    return pa.array([cell if type(cell) is str else _spelled(cell) for cell in cells], TEXT)


def _spelled(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        number = repr(cell).removesuffix(".0")
        return f"{number}%" if type(cell) is _Percent else number
    return "" if cell is None or type(cell) is CellError else str(cell)
