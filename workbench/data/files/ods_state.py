"""The state of an OpenDocument sheet."""

from xml.etree import ElementTree
from zipfile import ZipFile

from workbench.data.files.packing import CHUNK
from workbench.data.files.sheet_state import Format, Position, SheetState

TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
MARKS = (b'"percentage"', b":visibility=", b":formula=", b"-spanned=")


def ods_state(book: ZipFile, sheet: str, end: Position) -> SheetState:
    """`end` is the last cell with a value. Empty rows and cells are repeated far beyond it."""
    state = SheetState()
    if not _has_marks(book):
        return state
    row, column, inside = 0, 0, False
    with book.open("content.xml") as file:
        for event, element in ElementTree.iterparse(file, ("start", "end")):
            tag = element.tag
            if tag == f"{TABLE}table":
                if inside:
                    break
                inside = event == "start" and element.get(f"{TABLE}name") == sheet
            elif event == "end" and tag == f"{TABLE}table-row":
                if inside:
                    rows = range(row, row := row + _count(element, "rows-repeated"))
                    _read_row(element, range(rows.start, min(rows.stop, end[0] + 1)), end[1], state)
                element.clear()
            elif event == "end" and inside and tag == f"{TABLE}table-column":
                columns = range(column, column := column + _count(element, "columns-repeated"))
                if _is_hidden(element):
                    state.hidden_columns.append(columns)
    return state


def _has_marks(book: ZipFile) -> bool:
    with book.open("content.xml") as file:
        text = b""
        while more := file.read(CHUNK):
            text = text[-max(map(len, MARKS)) :] + more
            if any(mark in text for mark in MARKS):
                return True
    return False


def _read_row(element: ElementTree.Element, rows: range, last_column: int, state: SheetState) -> None:
    if _is_hidden(element):
        state.hidden_rows += rows
    start = 0
    for cell in element:
        columns = range(start, start := start + _count(cell, "columns-repeated"))
        formula = cell.get(f"{TABLE}formula")
        height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
        for column in range(columns.start, min(columns.stop, last_column + 1)):
            if cell.get(VALUE_TYPE) == "percentage":
                state.formats[Format(percent=True)][column] += rows
            if formula:
                state.add_formula(rows.start, column, formula)
                if not (cell.get(VALUE_TYPE) or len(cell)):
                    state.uncalculated[column] += rows
            if height * width > 1:
                state.merged.append(((rows.start, column), (rows.start + height - 1, column + width - 1)))


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{TABLE}number-{what}", 1))


def _is_hidden(element: ElementTree.Element) -> bool:
    return element.get(f"{TABLE}visibility", "visible") != "visible"
