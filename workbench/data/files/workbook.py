"""Choosing a sheet of a workbook: xlsx, xlsm, xlsb, xls or ods."""

import io
import struct
from dataclasses import dataclass
from xml.etree.ElementTree import ParseError
from zipfile import ZipFile

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum
from python_calamine import SheetVisibleEnum as Visibility

from workbench.data.files import limits
from workbench.data.files.binary_state import xls_state, xlsb_state
from workbench.data.files.header import NO_ROWS
from workbench.data.files.ods_state import ods_state
from workbench.data.files.opened import Mend, Mends
from workbench.data.files.packing import ZIP, check_entries
from workbench.data.files.sheet_state import SheetState
from workbench.data.files.xlsx_gaps import ClosedUp, closed_up
from workbench.data.files.xlsx_state import xlsx_state
from workbench.errors import WorkbenchError, unknown

UNKNOWN_STATE = Mend(
    "unread-formats", "warning", "The sheet's formats could not be read",
    "A cell shown as 10% was read as 0.1, and hidden rows and columns were read like the rest. Save it again as xlsx.",
)  # fmt: skip
CODEBOOK_SHEET = "Codebook"  # of a converted table


@dataclass(frozen=True, eq=False)
class Chosen:
    sheet: CalamineSheet
    state: SheetState
    among: tuple[str, ...]
    rows: np.ndarray | None = None  # where each of the sheet's rows stood, if empty ones were taken out


def choose_sheet(content: bytes, asked: str | None, mends: Mends) -> Chosen:
    """The sheet asked for, or else the first visible one that is not much smaller than the largest."""
    parts = check_entries(content) if content.startswith(ZIP) else []
    is_ods = "content.xml" in parts  # calamine does not give its merged cells
    closed = closed_up(content) if "xl/workbook.xml" in parts else ClosedUp(content)
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(closed.content)) as book:
            tables = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
            names = tuple(each.name for each in tables)
            if asked is not None and asked not in names:
                raise unknown("sheet", asked, names)
            visible = [each.name for each in tables if each.visible == Visibility.Visible]
            sheets: list[CalamineSheet] = []
            for name in [asked] if asked is not None else visible or names:
                limits.check_sheet(*closed.shapes.get(name, (0, 0)))
                sheets.append(book.get_sheet_by_name(name, load_merged_cells=not is_ods))
                limits.check_sheet_cells(sum(sheet.height * sheet.width for sheet in sheets))
    except PasswordError:
        raise WorkbenchError("it is locked by a password. Save a copy without one.") from None
    except (CalamineError, OSError) as error:
        if "limit" in str(error):
            limits.check_sheet_cells(limits.MAX_SHEET_CELLS + 1)
        raise WorkbenchError(f"it is damaged or is not a workbook ({error}). Save it again from Excel.") from None
    sizes = {sheet: sheet.height * sheet.width for sheet in sheets if sheet.height}
    if not sizes:
        raise WorkbenchError(NO_ROWS)
    largest = max((size for sheet, size in sizes.items() if sheet.name != CODEBOOK_SHEET), default=0)
    chosen = next(sheet for sheet, size in sizes.items() if 2 * size >= largest)
    limits.check_sheet(chosen.height, chosen.width)
    if len(sizes) > 1:
        done = f"Only '{chosen.name}' was read. Another can be chosen."
        mends.add(Mend("several-sheets", "note", f"The workbook has {len(sizes)} sheets with something on them", done))
    try:
        state = _state(content, parts, chosen, book.sheet_names.index(chosen.name))
    except (LookupError, ValueError, OSError, RecursionError, ParseError, struct.error):
        mends.add(UNKNOWN_STATE)
        state = SheetState()
    if not is_ods:
        state.merged = chosen.merged_cell_ranges
    return Chosen(chosen, state, names, closed.rows.get(chosen.name))


def _state(content: bytes, parts: list[str], sheet: CalamineSheet, number: int) -> SheetState:
    if not parts:
        return xls_state(content, number)
    with ZipFile(io.BytesIO(content)) as book:
        if "content.xml" in parts:
            return ods_state(book, sheet.name, sheet.end or (0, 0))
        return (xlsb_state if "xl/workbook.bin" in parts else xlsx_state)(book, sheet.name)
