"""Closing the gap between an xlsx sheet's table and a cell far below it.

calamine lays out every cell between the first value and the last, so one stray space can cost gigabytes.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import ParseError
from zipfile import ZipFile

import numpy as np

from workbench.data.files.sheet_state import column_number
from workbench.data.files.xlsx_state import ROW, ROW_NUMBER, pieces, sheet_parts

FEW_CELLS = 500_000
HEAD_BYTES = 4_096
DIMENSION = re.compile(rb"""dimension\s+ref=["'][A-Z]+\d+:([A-Z]{1,3})(\d{1,7})["']""")
VALUE = re.compile(rb"<(?:v|is|f)\b")
FILLED_COLUMN = re.compile(rb"""\sr=["']([A-Z]{1,3})\d[^<>]*+(?<!/)>(?!\s*</c>)""")
NUMBERED = re.compile(rb"""(\sr=["'][A-Z]*)\d+(?=["'][^<>]*>)""")


@dataclass(frozen=True, eq=False)
class ClosedUp:
    """By a sheet's name: its `shapes`, if it was measured, and where its `rows` stood, if they were moved."""

    content: bytes
    shapes: dict[str, tuple[int, int]] = field(default_factory=dict)
    rows: dict[str, np.ndarray] = field(default_factory=dict)


def closed_up(content: bytes) -> ClosedUp:
    try:
        with ZipFile(io.BytesIO(content)) as book:
            return _closed_up(book, content)
    except (LookupError, ValueError, ParseError):
        return ClosedUp(content)  # calamine says what is wrong with it


def _closed_up(book: ZipFile, content: bytes) -> ClosedUp:
    parts, shapes, moved = sheet_parts(book), {}, {}
    for name, part in parts.items():
        if _is_compact(book, part):
            continue
        rows, width = _extent(book, part)
        height = max(rows) - min(rows) + 1 if rows else 0
        if height * width > FEW_CELLS and height > 2 * len(rows) and rows == sorted(set(rows)):
            height, moved[name] = len(rows), np.array(rows)
        shapes[name] = height, width
    if not moved:
        return ClosedUp(content, shapes)
    out, changed = io.BytesIO(), {parts[name] for name in moved}
    with ZipFile(out, "w") as copy:
        for part in dict.fromkeys(book.namelist()):
            copy.writestr(part, b"".join(_renumbered(book, part)) if part in changed else book.read(part))
    return ClosedUp(out.getvalue(), shapes, moved)


def _is_compact(book: ZipFile, part: str) -> bool:
    """By what the sheet says of itself. That also counts cells that have only a format, so it can only acquit."""
    with book.open(part) as file:
        said = DIMENSION.search(file.read(HEAD_BYTES))
    most = max(FEW_CELLS, book.getinfo(part).file_size // 8)
    return said is not None and (column_number(said[1].decode()) + 1) * int(said[2]) <= most


def _extent(book: ZipFile, part: str) -> tuple[list[int], int]:
    """The rows that hold a value, and how many columns the values span."""
    rows, letters, at = [], set(), -1
    for piece in pieces(book, part):
        table = piece.partition(b"</sheetData>")[0]
        for row in ROW.split(table)[1:]:
            at = int(number[1]) - 1 if (number := ROW_NUMBER.search(row, 0, row.index(b">"))) else at + 1
            if VALUE.search(row):
                rows.append(at)
        letters.update(FILLED_COLUMN.findall(table))
    columns = [column_number(each.decode()) for each in letters]
    return rows, max(columns) - min(columns) + 1 if columns else 1


def _renumbered(book: ZipFile, part: str) -> Iterator[bytes]:
    """The XML without the rows that hold no value. Merged cells keep their true places."""
    count = 0
    for piece in pieces(book, part):
        table, end, after = piece.partition(b"</sheetData>")
        before, *rows = ROW.split(table)
        yield before
        for row in filter(VALUE.search, rows):
            count += 1
            yield b"<row" + NUMBERED.sub(rb"\g<1>%d" % count, row)
        yield end + after
