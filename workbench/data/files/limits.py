"""How large a table may be. Each limit is checked before the memory for it is asked for."""

from workbench.errors import WorkbenchError
from workbench.memory import check_memory

MAX_BYTES = 2 * 1024**3
MAX_ROWS = 10_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 300_000_000
MAX_SHEET_CELLS = 30_000_000
MAX_LINE_BYTES = 16 * 1024**2
MOST_BYTES_KEPT = 16 * 1024**2  # of a text file that can be read from the disk again
SPARE_LINES = 1_000  # titles, comments and empty lines, which are not yet told from rows when lines are counted


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise WorkbenchError(
            f"it holds more than the limit of {MAX_BYTES / 1024**3:g} GB, unpacked. Export fewer rows or columns."
        )


def check_shape(rows: int, columns: int) -> None:
    for count, limit, what in (
        (columns, MAX_COLUMNS, "columns"),
        (rows, MAX_ROWS, "rows"),
        (rows * columns, MAX_CELLS, "cells (rows times columns)"),
    ):
        if count > limit:
            raise WorkbenchError(f"it has more than the limit of {limit:,} {what}. Export fewer rows or columns.")


def check_room(rows: int, columns: int, free: int | None = None) -> None:
    """For a table that is still to be built."""
    check_shape(rows, columns)
    check_memory(rows, columns, "opening it", free)


def check_lines(lines: int, columns: int) -> None:
    check_room(max(lines - min(SPARE_LINES, MAX_COLUMNS * 10 // columns), 0), columns)


def check_sheet_cells(cells: int) -> None:
    if cells > MAX_SHEET_CELLS:
        raise WorkbenchError(
            f"it spans more than the limit of {MAX_SHEET_CELLS:,} cells for a workbook. "
            "Delete any stray cell far from the table, choose one sheet, or save it as CSV."
        )


def check_sheet(rows: int, columns: int) -> None:
    check_sheet_cells(rows * columns)
    check_memory(rows, columns, "laying out its sheet, with any stray cells far from the table,")
