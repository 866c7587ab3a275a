"""The state of a sheet in Excel's binary formats. The names of the records are those of [MS-XLS] and [MS-XLSB]."""

import io
import re
from collections.abc import Iterator
from struct import unpack_from
from zipfile import ZipFile

from workbench.data.files.sheet_state import SheetState, telling_styles
from workbench.data.files.xlsx_state import linked_parts

EOF, BOUND_SHEET, FORMAT, XF, COL_INFO, ROW, MUL_RK = 0x0A, 0x85, 0x41E, 0xE0, 0x7D, 0x208, 0xBD
NUMBER_CELLS = (0x203, 0x27E, 0x06)  # Number, RK and Formula
BIFF8 = b"\x00\x06"
BRT_ROW, BRT_FORMAT, BRT_XF, BRT_COL_INFO, BRT_SHEET, BRT_BEGIN_CELL_XFS = 0x00, 0x2C, 0x2F, 0x3C, 0x9C, 0x269
BRT_CELLS, BRT_SHORT_CELLS = range(0x01, 0x0C), range(0x0C, 0x13)  # a short cell follows the one before it
# Bytes that may be the record of a hidden row. Without them and without telling formats, the cells need not be walked.
HIDDEN_ROW = re.compile(rb"\x08\x02\x10\x00.{12}[\x20-\x3f\x60-\x7f\xa0-\xbf\xe0-\xff]", re.DOTALL)
BRT_HIDDEN_ROW = re.compile(
    rb"\x00\x00...[\x10-\x1f\x30-\x3f\x50-\x5f\x70-\x7f\x90-\xff].[\x00-\x10]\x00{3}", re.DOTALL
)


def xls_state(content: bytes, sheet: int) -> SheetState:
    import olefile

    with olefile.OleFileIO(io.BytesIO(content)) as container:
        stream = container.openstream("Workbook" if container.exists("Workbook") else "Book").read()
    starts, styles, formats = [], [], {}
    for kind, record in _xls_records(stream, 0):
        if kind == BOUND_SHEET:
            starts.append(unpack_from("<I", record)[0])
        elif kind == XF:
            number, flags = unpack_from("<2xHH", record)
            styles.append(0 if flags & 4 else number)  # no cell has a named style itself, and every file has Percent
        elif kind == FORMAT:
            wide, code = (record[4] & 1, record[5:]) if stream[4:6] == BIFF8 else (0, record[3:])
            formats[unpack_from("<H", record)[0]] = code.decode("utf-16-le" if wide else "latin-1", "replace")
    state, telling = SheetState(), telling_styles(styles, formats)
    is_plain = not telling and not HIDDEN_ROW.search(stream, starts[sheet])
    for kind, record in _xls_records(stream, starts[sheet]):
        if kind == COL_INFO and record[8] & 1:
            first, last = unpack_from("<HH", record)
            state.hidden_columns.append(range(first, last + 1))
        elif kind == ROW and record[12] & 0x20:
            state.hidden_rows.append(unpack_from("<H", record)[0])
        elif kind == MUL_RK or kind in NUMBER_CELLS:
            if is_plain:
                break
            row, first = unpack_from("<HH", record)
            used = unpack_from("<" + "H4x" * (len(record) // 6 - 1) if kind == MUL_RK else "<H", record, 4)
            for column, style in enumerate(used, first):
                if style in telling:
                    state.formats[telling[style]][column].append(row)
    return state


def xlsb_state(book: ZipFile, sheet: str) -> SheetState:
    links = {}
    for kind, record in _xlsb_records(book.read("xl/workbook.bin")):
        if kind == BRT_SHEET:
            link = _wide_text(record, 8)
            links[_wide_text(record, 12 + 2 * len(link))] = link
    styles: list[int] = []
    formats = {}
    for kind, record in _xlsb_records(book.read("xl/styles.bin") if "xl/styles.bin" in book.namelist() else b""):
        if kind == BRT_FORMAT:
            formats[unpack_from("<H", record)[0]] = _wide_text(record, 2)
        elif kind == BRT_BEGIN_CELL_XFS:
            styles.clear()  # those so far were named styles
        elif kind == BRT_XF:
            styles.append(unpack_from("<2xH", record)[0])
    stream = book.read(linked_parts(book, "xl/workbook.bin")[links[sheet]])
    state, telling, row, column = SheetState(), telling_styles(styles, formats), 0, 0
    is_plain = not telling and not BRT_HIDDEN_ROW.search(stream)
    for kind, record in _xlsb_records(stream):
        if kind in BRT_CELLS or kind in BRT_SHORT_CELLS:
            column, style = (
                unpack_from("<IH", record) if kind in BRT_CELLS else (column + 1, *unpack_from("<H", record))
            )
            if style in telling:
                state.formats[telling[style]][column].append(row)
        elif kind == BRT_ROW:
            if is_plain:
                break
            row = unpack_from("<I", record)[0]
            if record[11] & 0x10:
                state.hidden_rows.append(row)
        elif kind == BRT_COL_INFO and record[16] & 1:
            first, last = unpack_from("<II", record)
            state.hidden_columns.append(range(first, last + 1))
    return state


def _xls_records(stream: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    while True:
        kind, size = unpack_from("<HH", stream, at)
        if kind == EOF:
            return
        yield kind, stream[at + 4 : (at := at + 4 + size)]


def _xlsb_records(stream: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(stream):
        kind, at = _seven_bits_a_byte(stream, at)
        size, at = _seven_bits_a_byte(stream, at)
        yield kind, stream[at : (at := at + size)]


def _seven_bits_a_byte(stream: bytes, at: int) -> tuple[int, int]:
    """A number, and where it ends."""
    if stream[at] < 0x80:
        return stream[at], at + 1
    rest, end = _seven_bits_a_byte(stream, at + 1)
    return stream[at] & 0x7F | rest << 7, end


def _wide_text(record: bytes, at: int) -> str:
    return record[at + 4 : at + 4 + 2 * unpack_from("<I", record, at)[0]].decode("utf-16-le", "replace")
