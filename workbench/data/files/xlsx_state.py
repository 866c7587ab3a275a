"""The state of an xlsx sheet. Its XML is searched, since openpyxl takes ten times as long as calamine to parse it."""

import posixpath
import re
from collections.abc import Iterator
from xml.etree import ElementTree
from zipfile import ZipFile

from workbench.data.files.packing import CHUNK
from workbench.data.files.sheet_state import Format, Position, SheetState, column_number, telling_styles

HIDDEN = re.compile(rb"""hidden=["'][1t]""")
PREFIX = re.compile(rb"<(\w+:)?worksheet\b")
ROW = re.compile(rb"<row(?=[\s/>])")
ROW_NUMBER = re.compile(rb"""\sr=["'](\d+)""")
REFERENCE = re.compile(rb"""\s(?:r|ref)=["']\$?([A-Z]+)""")
CELL = re.compile(rb"<c[\s/>][^<]*")
FORMULA = re.compile(rb"<f(\s[^>]*?)?(?:/>|>([^<]*)</f>)\s*(?:<v(?:\s[^>]*)?>([^<]*)|(<is))?")
FILLED_DOWN = re.compile(rb"""ref=["'][A-Z]+(\d+):[A-Z]+(?!\1\b)\d""")
TEXT_RESULT = re.compile(rb"""\st=["']str""")


def xlsx_state(book: ZipFile, sheet: str) -> SheetState:
    workbook = ElementTree.fromstring(book.read("xl/workbook.xml"))
    part = sheet_parts(book)[sheet]
    scan = _Scan(_telling_styles(book))
    if any(scan.has_marks(piece) for piece in pieces(book, part)):
        for piece in pieces(book, part):
            scan.read(piece)
    # A program that cannot calculate stores 0 for every formula, and asks for them to be worked out on opening.
    if not scan.calculated and any(each.get("fullCalcOnLoad") in ("1", "true") for each in workbook):
        for row, column in scan.zeros:
            scan.state.uncalculated[column].append(row)
    if scan.state.hidden_rows:
        for table in linked_parts(book, part).values():
            if table.startswith("xl/tables/"):
                scan.read_filter(book.read(table))
    return scan.state


def sheet_parts(book: ZipFile) -> dict[str, str]:
    """Where each sheet lies in the zip file, by its name."""
    parts, found = linked_parts(book, "xl/workbook.xml"), {}
    for listed in ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"):
        if (link := {key.rpartition("}")[2]: value for key, value in listed.items()}.get("id")) in parts:
            found[listed.attrib["name"]] = parts[link]
    return found


def linked_parts(book: ZipFile, part: str) -> dict[str, str]:
    """The parts that one part refers to, by the id of each link."""
    folder, name = posixpath.split(part)
    spelled = {entry.lower(): entry for entry in book.namelist()}
    listing = spelled.get(f"{folder}/_rels/{name}.rels".lower())
    links = ElementTree.fromstring(book.read(listing)) if listing else ()
    paths = {link.attrib["Id"]: posixpath.normpath(posixpath.join(folder, link.attrib["Target"])) for link in links}
    return {link: spelled.get(path.lstrip("/").lower(), path) for link, path in paths.items()}


def _telling_styles(book: ZipFile) -> dict[int, Format]:
    if "xl/styles.xml" not in book.namelist():
        return {}
    styles = ElementTree.fromstring(book.read("xl/styles.xml"))
    formats = {int(each.attrib["numFmtId"]): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")}
    return telling_styles((int(each.get("numFmtId", 0)) for each in styles.iterfind("{*}cellXfs/*")), formats)


def pieces(book: ZipFile, part: str) -> Iterator[bytes]:
    """The XML in pieces that cut no row, without the prefix that some programs put on each tag."""
    with book.open(part) as file:
        pending = file.read(CHUNK)
        prefix = (found[1] or b"") if (found := PREFIX.search(pending)) else b""
        while pending:
            more = file.read(max(CHUNK, len(pending)))
            end = max(pending.rfind(b"<%srow" % prefix), 0) if more else len(pending)
            piece, pending = pending[:end], pending[end:] + more
            yield piece.replace(b"<" + prefix, b"<").replace(b"</" + prefix, b"</") if prefix else piece


class _Scan:
    def __init__(self, styles: dict[int, Format]) -> None:
        self.state = SheetState()
        self.styled = re.compile(rb"""s=["'](%s)["']""" % b"|".join(b"%d" % style for style in styles))
        self.styles = styles
        self.row = -1
        self.zeros: list[Position] = []
        self.calculated = False

    def has_marks(self, piece: bytes) -> bool:
        return bool(HIDDEN.search(piece) or b"</f>" in piece or (self.styles and self.styled.search(piece)))

    def read(self, piece: bytes) -> None:
        before, *rows = ROW.split(piece)
        for tag in filter(HIDDEN.search, re.findall(rb"<col\s[^>]*", before)):
            ends = dict(re.findall(rb"""\b(min|max)=["'](\d+)""", tag))
            self.state.hidden_columns.append(range(int(ends[b"min"]) - 1, int(ends[b"max"])))
        for row in rows:
            cells = row.index(b">")
            self.row = int(number[1]) - 1 if (number := ROW_NUMBER.search(row, 0, cells)) else self.row + 1
            if HIDDEN.search(row, 0, cells):
                self.state.hidden_rows.append(self.row)
            for found in self.styled.finditer(row, cells) if self.styles else ():
                tag = CELL.match(row, row.rfind(b"<", 0, found.start()))
                if tag:
                    self.state.formats[self.styles[int(found[1])]][_column(tag)].append(self.row)
            for found in FORMULA.finditer(row, cells, row.find(b"</row>") + 1):
                self._read_formula(found)
        self.read_filter(piece)

    def read_filter(self, xml: bytes) -> None:
        found = re.search(rb"<autoFilter(\s[^>]*[^/])>(.*?)</autoFilter>", xml, re.DOTALL)
        if found and (first := REFERENCE.search(found[1])):
            used = re.findall(rb"""<filterColumn[^>]*colId=["'](\d+)[^>/]*>""", found[2])
            self.state.filtered_columns += [column_number(first[1].decode()) + int(at) for at in used]

    def _read_formula(self, found: re.Match[bytes]) -> None:
        attributes, formula, value, inline = found.groups(b"")
        tag = CELL.match(found.string, found.string.rfind(b"<", 0, found.start()))
        if tag is None:
            return
        if not (value or inline or TEXT_RESULT.search(tag[0])):
            self.state.uncalculated[_column(tag)].append(self.row)
        elif value != b"0":
            self.calculated = True
        elif not self.calculated:
            self.zeros.append((self.row, _column(tag)))
        if (b":" in formula or b"[" in formula) and not FILLED_DOWN.search(attributes):
            self.state.add_formula(self.row, _column(tag), formula.decode(errors="replace"))


def _column(cell: re.Match[bytes]) -> int:
    """A cell that does not give its column follows the one before it."""
    if named := REFERENCE.search(cell[0]):
        return column_number(named[1].decode())
    column = -1
    for tag in CELL.findall(cell.string, 0, cell.end()):
        column = column_number(named[1].decode()) if (named := REFERENCE.search(tag)) else column + 1
    return column
