"""The document as a workbook: its text on the first sheet, then a sheet for each table and each figure's numbers."""

import io
import math
import re
from collections.abc import Callable
from numbers import Real
from textwrap import wrap
from typing import Any

import numpy as np
import pandas as pd
from xlsxwriter import Workbook

from workbench.report.document import Document, printable
from workbench.views.kit.blocks import Exhibit, Paragraph, Supplement, Verbatim

TEXT_COLUMN = 100  # widths are in characters
WIDEST_COLUMN = 60
LINE_HEIGHT = 15.0
LONGEST_CELL = 2_500  # the most that Excel's tallest row shows
LONGEST_SHEET_NAME = 31
HEADER_ROW = 3
FORMATS: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 16, "text_wrap": True},
    "heading": {"bold": True, "font_size": 13, "font_color": "#1F3A5F"},
    "caption": {"bold": True},
    "note": {"font_color": "#444444", "font_size": 9},
    "text": {"text_wrap": True, "valign": "top", "align": "left"},
    "verbatim": {"font_name": "Courier New", "font_size": 9},
    "link": {"font_color": "#1F3A5F", "underline": 1},
    "text header": {"bold": True, "top": 1, "bottom": 1, "text_wrap": True},
    "number header": {"bold": True, "top": 1, "bottom": 1, "text_wrap": True, "align": "right"},
    "whole": {"num_format": "#,##0", "valign": "top"},
    "decimal": {"num_format": "0.000", "valign": "top"},
    "tiny": {"num_format": "0.0E+00", "valign": "top"},
}


def excel_bytes(document: Document) -> bytes:
    def write(book: Any) -> None:
        book.set_properties({"title": document.title[:255]})
        formats = {name: book.add_format(style) for name, style in FORMATS.items()}
        _write_text(book.add_worksheet("Report"), document, formats)
        for exhibit in document.exhibits():
            _write_exhibit(book.add_worksheet(_sheet_name(exhibit)), exhibit, formats)
            if isinstance(exhibit, Supplement) and exhibit.sheets:
                exhibit.sheets(book)

    return workbook_bytes(write)


def workbook_bytes(write: Callable[[Any], None]) -> bytes:
    out = io.BytesIO()
    # In memory, so that no draft is left in a shared temporary folder.
    with Workbook(out, {"in_memory": True}) as book:
        write(book)
    return out.getvalue()


def _sheet_name(exhibit: Exhibit) -> str:
    return f"{exhibit.label} {re.sub('[^a-z]+', ' ', exhibit.key)}"[:LONGEST_SHEET_NAME].strip()


def _write_text(sheet: Any, document: Document, formats: dict[str, Any]) -> None:
    lines: list[tuple[str, str, str]] = [(document.title, "title", ""), (document.subtitle, "note", "")]
    for section in document.sections:
        lines += [("", "text", ""), (section.title, "heading", "")]
        for block in section.blocks:
            if isinstance(block, Paragraph):
                whole = f"{block.lead} {block.text}".strip()
                pieces = re.findall(rf".{{1,{LONGEST_CELL}}}(?:\s|$)|.{{{LONGEST_CELL}}}", whole, re.DOTALL)
                lines += [(piece, "text", "") for piece in pieces]
            elif isinstance(block, Verbatim):
                lines += [(line, "verbatim", "") for line in block.text.splitlines()]
            else:
                lines.append((f"{block.label}. {block.caption}", "link", _sheet_name(block)))
    _set_page(sheet)
    sheet.set_column(0, 0, TEXT_COLUMN)
    for row, (text, style, target) in enumerate(lines):
        if target:
            sheet.write_url(row, 0, f"internal:'{target}'!A1", formats[style], "")
        write_string(sheet, row, 0, text, formats[style])
        if style == "text":
            sheet.set_row(row, LINE_HEIGHT * _lines(text) + 4)


def _write_exhibit(sheet: Any, exhibit: Exhibit, formats: dict[str, Any]) -> None:
    frame = exhibit.frame()
    _set_page(sheet)
    write_string(sheet, 0, 0, f"{exhibit.label}. {exhibit.caption}", formats["caption"])
    write_string(sheet, 1, 0, exhibit.note, formats["note"])
    for column, (name, series) in enumerate(frame.items()):
        numeric = pd.api.types.is_numeric_dtype(series) and not pd.api.types.is_bool_dtype(series)
        values = series.astype(object).where(series.notna(), None).tolist()
        numbers = [value for value in values if _is_number(value)]
        style = formats["whole" if all(value == round(value) for value in numbers) else "decimal"]
        write_string(sheet, HEADER_ROW, column, str(name), formats["number header" if numeric else "text header"])
        for row, value in enumerate(values, HEADER_ROW + 1):
            if _is_number(value):
                sheet.write_number(row, column, value, formats["tiny"] if 0 < abs(value) < 0.0005 else style)
            elif isinstance(value, bool | np.bool_):
                write_string(sheet, row, column, "yes" if value else "no", formats["text"])
            elif value is not None:
                write_string(sheet, row, column, str(value), formats["text"])
        longest = 0 if numeric else max((len(str(value)) for value in values if value is not None), default=0)
        sheet.set_column(column, column, min(WIDEST_COLUMN, max(9, longest, min(len(str(name)), 22)) + 2))
    sheet.freeze_panes(HEADER_ROW + 1, 1)
    sheet.repeat_rows(HEADER_ROW)


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def write_string(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    """Always as a string: `write` would make a formula of `=1+1`, and a link of an address."""
    text = printable(text)
    # XlsxWriter takes a string of this shape for ready-made XML.
    if text.startswith("<r>") and text.endswith("</r>"):
        text += " "
    if text:
        sheet.write_string(row, column, text, style)


def _set_page(sheet: Any) -> None:
    sheet.hide_gridlines(2)
    sheet.set_paper(9)  # A4
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)


def _lines(text: str) -> int:
    return sum(max(1, len(wrap(line, TEXT_COLUMN))) for line in text.split("\n"))
