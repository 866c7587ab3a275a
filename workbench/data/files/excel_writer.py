"""Writing a table as an Excel workbook, in which text is never a formula."""

import io
import math
from collections.abc import Mapping
from datetime import datetime

import pandas as pd
import xlsxwriter

from workbench.data.files.dates import iso_unit
from workbench.errors import WorkbenchError

MOST_ROWS, MOST_COLUMNS, LONGEST_TEXT = 1_048_576, 16_384, 32_767
FIRST_DATE = datetime(1900, 3, 1)  # Excel has no dates before 1900, and counts a 29 February in that year


def excel_bytes(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    out = io.BytesIO()
    # Held in memory, so that no patient's row is left in a temporary file.
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        for title, frame in sheets.items():
            _add_sheet(book, title, frame)
    return out.getvalue()


def _add_sheet(book: xlsxwriter.Workbook, title: str, frame: pd.DataFrame) -> None:
    if len(frame) >= MOST_ROWS or frame.shape[1] > MOST_COLUMNS:
        raise WorkbenchError(
            f"The table has {len(frame):,} rows and {frame.shape[1]:,} columns, but a sheet of Excel holds "
            f"{MOST_ROWS - 1:,} and {MOST_COLUMNS:,}. Write CSV or ARFF."
        )
    sheet = book.add_worksheet(title)
    sheet.freeze_panes(1, 0)
    bold = book.add_format({"bold": True})
    day, moment = (book.add_format({"num_format": form}) for form in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"))
    for index, (name, column) in enumerate(frame.items()):
        sheet.write_string(0, index, name, bold)
        timed = column.dtype.kind == "M" and iso_unit(column.to_numpy()) != "D"
        sheet.set_column(index, index, 20 if timed else min(max(len(name) + 2, 12), 40))
        for row, value in enumerate(column.astype(object).tolist(), 1):
            if value is pd.NaT or (isinstance(value, float) and math.isnan(value)):
                continue
            if isinstance(value, float | int):
                sheet.write_number(row, index, value)
            elif isinstance(value, datetime) and value >= FIRST_DATE:
                sheet.write_datetime(row, index, value, moment if timed else day)
            elif sheet.write_string(row, index, str(value)):
                raise WorkbenchError(
                    f"Row {row:,} of '{name}' has more than Excel's {LONGEST_TEXT:,} letters. Write CSV or ARFF."
                )
