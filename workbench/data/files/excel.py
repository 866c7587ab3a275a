"""Reading a sheet of a workbook: xlsx, xlsm, xlsb, xls or ods."""

import io
from datetime import date, datetime
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum
from python_calamine import SheetVisibleEnum as Visibility

from workbench.data.dataset import Reading
from workbench.data.files import limits
from workbench.data.files.cells import EXACT_BELOW, TEXT, Cells
from workbench.data.files.layout import HEAD_ROWS, NO_ROWS, ROW_NAME, Row, find_body, find_header
from workbench.data.files.opened import Mend, Mends, Opened
from workbench.data.files.packing import ZIP, check_entries
from workbench.errors import WorkbenchError, unknown

NUMBERS = {float, int}
EMPTY = type(None)
MERGED = Mend("merged-cells", "acted", "Some cells are merged over several rows", "Each of those rows got the value.")


def read_excel(content: bytes, reading: Reading, mends: Mends) -> Opened:
    mends.unit = "row"
    if content.startswith(ZIP):
        check_entries(content)
    sheet, sheets = _sheet(content, reading.sheet, mends)
    rows = sheet.to_python(empty_as_none=True)
    top, left = sheet.start or (0, 0)
    places = np.array([at for at, row in enumerate(rows) if row.count(None) < len(row)], dtype=int)
    grid = np.array([rows[at] for at in places], dtype=object).reshape(len(places), sheet.width)
    places += top + 1
    del rows

    start = int(np.searchsorted(places, (reading.header_row or 0) - 1))
    head = [Row(int(places[at]), list(map(_spelled, grid[at]))) for at in range(start, len(places))[:HEAD_ROWS]]
    head = [row for row in head if any(map(str.strip, row.cells))]
    header = find_header(head, reading.header_row, mends)
    if header.first_row == len(head):
        raise WorkbenchError(NO_ROWS)
    below = places >= head[header.first_row].place
    grid, places = grid[below], places[below]
    texts = [_text(column) for column in grid.T]
    body = find_body(header.names, texts, places, mends)
    grid, places = grid[body.rows], places[body.rows]
    changed = _fill_merged(sheet, grid, places, left, mends)
    columns = {
        name: _column(grid[:, at], _text(grid[:, at]) if at in changed else texts[at].take(body.rows), name)
        for at, name in body.names.items()
    }
    return Opened(columns, places, mends, {"sheet": sheet.name, "header_row": header.place}, None, sheets=sheets)


def _sheet(content: bytes, asked: str | None, mends: Mends) -> tuple[CalamineSheet, tuple[str, ...]]:
    """The sheet asked for, or else the first visible one that is not much smaller than the largest."""
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            tables = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
            names = tuple(each.name for each in tables)
            if asked is not None and asked not in names:
                raise unknown("sheet", asked, names)
            visible = [each.name for each in tables if each.visible == Visibility.Visible]
            is_ods = b"opendocument" in content[:100]  # its merged cells are not to be had
            sheets = []
            for name in [asked] if asked is not None else visible or names:
                sheets.append(book.get_sheet_by_name(name, load_merged_cells=not is_ods))
                limits.check_sheet_cells(sum(sheet.height * sheet.width for sheet in sheets))
    except PasswordError:
        raise WorkbenchError("it is locked by a password. Save a copy without one.") from None
    except CalamineError as error:
        if "limit" in str(error):
            limits.check_sheet_cells(limits.MAX_SHEET_CELLS + 1)
        raise WorkbenchError(f"it is damaged or is not a workbook ({error}). Save it again from Excel.") from None
    sizes = {sheet: sheet.height * sheet.width for sheet in sheets if sheet.height}
    if not sizes:
        raise WorkbenchError(NO_ROWS)
    chosen = next(sheet for sheet, size in sizes.items() if 2 * size >= max(sizes.values()))
    if len(sizes) > 1:
        done = f"Only '{chosen.name}' was read. Another can be chosen."
        mends.add(Mend("several-sheets", "note", f"The workbook has {len(sizes)} sheets with something on them", done))
    return chosen, names


def _fill_merged(sheet: CalamineSheet, grid: np.ndarray, places: np.ndarray, left: int, mends: Mends) -> set[int]:
    """Give each row under a merged cell, such as a patient's number beside several visits, that cell's value."""
    changed = set()
    try:
        ranges = sheet.merged_cell_ranges
    except CalamineError:
        ranges = []
    for (top, column), (bottom, _) in sorted(ranges):
        first, end = np.searchsorted(places, [top + 1, bottom + 2])
        if end - first > 1 and places[first] == top + 1 and 0 <= column - left < grid.shape[1]:
            grid[first:end, column - left] = grid[first, column - left]
            changed.add(column - left)
            mends.add(MERGED, places=[top + 1])
    return changed


def _column(cells: np.ndarray, text: pa.Array, name: str) -> Any:
    types = set(map(type, cells)) - {EMPTY}
    if name == ROW_NAME:
        return Cells(text, "text")
    if types <= NUMBERS and not (np.abs(numbers := cells.astype(float)) >= EXACT_BELOW).any():
        return numbers
    if types and types <= {date, datetime}:
        return cells.astype("datetime64[us]")
    return Cells(text, exact=frozenset(_spelled(cell) for cell in set(cells) if type(cell) in NUMBERS))


def _text(cells: np.ndarray) -> pa.Array:
    if set(map(type, cells)) <= {float, EMPTY} and not (np.abs(numbers := cells.astype(float)) >= 1e9).any():
        return pa.array(numbers, from_pandas=True).cast(TEXT).fill_null("")
    return pa.array([cell if type(cell) is str else _spelled(cell) for cell in cells], TEXT)


def _spelled(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return "" if cell is None else str(cell)
