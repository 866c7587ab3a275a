"""Reading XRFF, which is ARFF as XML. It is spelled as ARFF again, so that the two give the same table."""

import re
from dataclasses import dataclass, field
from typing import NoReturn
from xml.parsers import expat

import numpy as np

from workbench.data.dataset import Reading
from workbench.data.files import limits
from workbench.data.files.arff import read_arff
from workbench.data.files.arff_syntax import quoted
from workbench.data.files.opened import Mends, Opened, PlacedError, excerpt
from workbench.errors import WorkbenchError, counted, listing

TYPES = ("numeric", "nominal", "string", "date", "relational")
CHUNK = 1 << 20
DEEPEST, MOST_DECLARATIONS = 50, 100  # Weka's own files need 7 and 11
AGAIN = "Save it from Weka again."


@dataclass
class _Column:
    name: str
    type: str
    pattern: str
    is_class: bool
    line: int
    labels: list[str] = field(default_factory=list)
    weight: str = "1"

    def declaration(self) -> str:
        kind = {"nominal": f"{{{','.join(map(quoted, self.labels))}}}", "date": f"date {self.pattern}"}
        weight = "" if self.weight in ("1", "1.0") else f" {{{quoted(self.weight)}}}"
        return f"@attribute {quoted(self.name)} {kind.get(self.type, self.type)}{weight}"


def read_xrff(text: bytes, reading: Reading, mends: Mends) -> Opened:
    """`text` is UTF-8, whatever its first line says."""
    found = _Dataset(text)
    if not found.columns:
        raise WorkbenchError(f"it is XML with no <attribute>, so it is not XRFF. {AGAIN}")
    marked = [at for at, column in enumerate(found.columns) if column.is_class]
    head = [f"@relation {quoted(found.name)}", *(column.declaration() for column in found.columns), "@data"]
    lines = np.array([0, 1, *(column.line for column in found.columns), 1, *found.lines])  # by the line of the ARFF
    try:
        opened = read_arff("\n".join([*head, *found.rows]).encode(), reading, mends)
    except PlacedError as error:
        place, _, cause = str(error).partition(": ")
        raise PlacedError(lines[int(place.split()[1])], cause) from None
    opened.places = lines[opened.places]
    for at in marked:
        opened.note(list(opened.columns)[at], role="outcome")
    return opened


class _Dataset:
    """The columns, and each row as a line of ARFF. No entity is expanded, and nothing outside the file is read."""

    def __init__(self, text: bytes) -> None:
        self.name = ""
        self.columns: list[_Column] = []
        self.rows: list[str] = []
        self.lines: list[int] = []
        self._open: list[tuple[str, dict[str, str]]] = []
        self._text: list[str] = []
        self._cells: list[tuple[int, str]] = []
        self._tokens: list[dict[str, str]] = []  # of each column's labels
        self._declarations = 0
        parser = self._parser = expat.ParserCreate("utf-8")
        parser.buffer_text = parser.specified_attributes = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text.append
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._refuse_entity
        parser.StartDoctypeDeclHandler, parser.AttlistDeclHandler = self._doctype, self._declared
        try:
            for start in range(0, len(text), CHUNK):
                # The parser reads an unfinished tag or comment again with each chunk.
                if start - parser.CurrentByteIndex > limits.MAX_LINE_BYTES:
                    self._refuse(f"a tag or comment does not end. {AGAIN}")
                parser.Parse(text[start : start + CHUNK], False)
            parser.Parse(b"", True)
        except expat.ExpatError as error:
            cause = f"the XML is damaged or cut short ({expat.ErrorString(error.code)}). {AGAIN}"
            raise PlacedError(error.lineno, cause) from None

    def _refuse(self, cause: str) -> NoReturn:
        raise PlacedError(self._parser.CurrentLineNumber, cause)

    def _refuse_entity(self, *_: object) -> NoReturn:
        self._refuse(f"it uses XML entities or outside files, which are unsafe and no part of XRFF. {AGAIN}")

    def _doctype(self, name: str, system: str | None, public: str | None, has_own: int) -> None:
        if system or public:
            self._refuse_entity()

    def _declared(self, *_: object) -> None:
        self._declarations += 1  # each one is looked at for every element
        if self._declarations > MOST_DECLARATIONS:
            self._refuse(f"it declares far more than XRFF does. {AGAIN}")

    def _start(self, tag: str, said: dict[str, str]) -> None:
        self._text.clear()
        self._open.append((tag, said))
        if len(self._open) > DEEPEST:
            self._refuse(f"its tags are nested too deeply for XRFF. {AGAIN}")
        if tag == "instance":
            self._cells.clear()
            self.lines.append(self._parser.CurrentLineNumber)
            limits.check_room(len(self.lines), len(self.columns))
        elif tag == "attribute":
            self._add_column(said)
        elif tag == "dataset":
            self.name = said.get("name", "")

    def _add_column(self, said: dict[str, str]) -> None:
        name, kind, pattern = said.get("name", ""), said.get("type", "").lower(), said.get("format")
        if kind not in TYPES or self.lines:
            self._refuse(f"{excerpt(name)} must come before the rows, with the type numeric, nominal, string or date.")
        if kind == "relational":
            self._refuse(f"{excerpt(name)} is relational, a table within each row. Flatten it in Weka first.")
        line, is_class = self._parser.CurrentLineNumber, said.get("class") == "yes"
        self.columns.append(_Column(name, kind, quoted(pattern) if pattern else "", is_class, line))
        self._tokens.append({})
        limits.check_shape(1, len(self.columns))

    def _end(self, tag: str) -> None:
        said, text = self._open.pop()[1], "".join(self._text).strip()
        within, outer = self._open[-1] if self._open else ("", {})
        if tag == "value" and within == "instance":
            at = self._position(said, outer.get("type") == "sparse")
            self._cells.append((at, "?" if said.get("missing") == "yes" else self._token(at, text)))
        elif tag == "instance":
            if within != "instances" or len(self.lines) != len(self.rows) + 1:
                self._refuse(f"an <instance> is out of place. {AGAIN}")
            self.rows.append(self._row(said))
        elif tag == "label" and within == "labels" and self.columns:
            self.columns[-1].labels.append(text)
            self._tokens[-1][text] = quoted(text)
        elif tag == "property" and said.get("name") == "weight" and self.columns:
            self.columns[-1].weight = text

    def _position(self, said: dict[str, str], sparse: bool) -> int:
        width, index = len(self.columns), said.get("index", "")
        if len(self._cells) == width:
            self._refuse(f"a row has more values than the {counted(width, 'attribute')}. Remove those too many.")
        if not sparse:
            return len(self._cells)
        if not (re.fullmatch("[0-9]{1,9}", index) and 1 <= int(index) <= width):
            self._refuse(f"a sparse row has the index {excerpt(index)}. Each value needs one from 1 to {width}.")
        return int(index) - 1

    def _token(self, at: int, text: str) -> str:
        column = self.columns[at]
        if token := self._tokens[at].get(text):
            return token
        if text in ("", "?") and column.type != "string":
            return "?"
        if column.type == "nominal":
            self._refuse(
                f"{excerpt(text)} is not a label of {excerpt(column.name)}, which declares "
                f"{listing(column.labels) or 'none'}. Correct it, or add a <label> for it."
            )
        return quoted(text)

    def _row(self, said: dict[str, str]) -> str:
        weight = f",{{{quoted(said['weight'].strip())}}}" if "weight" in said else ""
        if said.get("type") == "sparse":
            if len(dict(self._cells)) < len(self._cells):
                self._refuse("a sparse row has two values with one index. Remove one.")
            return f"{{{','.join(f'{at} {token}' for at, token in sorted(self._cells))}}}{weight}"
        if len(self._cells) < len(self.columns):
            counts = f"{counted(len(self._cells), 'value')}, but there are {len(self.columns)} attributes"
            self._refuse(f'a row has {counts}. Write <value missing="yes"/> for a gap.')
        return ",".join(token for _, token in self._cells) + weight
