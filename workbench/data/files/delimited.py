"""CSV, TSV and their kin, as people and programs save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.dataset import Reading
from workbench.data.files import limits
from workbench.data.files.arff_syntax import unquoted
from workbench.data.files.arrow_csv import is_wide, read_columns
from workbench.data.files.cells import TEXT, Cells, by_column
from workbench.data.files.declared import follow_header
from workbench.data.files.error_cells import ERRORS, empty_errors, may_hold_errors
from workbench.data.files.head import HEAD_ROWS, Row
from workbench.data.files.header import Header, find_header
from workbench.data.files.layout import LAST_LINE, ROW_NAME, are_row_names, blank, filled_rows, find_body
from workbench.data.files.opened import Mends, Opened, PlacedError, excerpt
from workbench.errors import WorkbenchError, counted

SEPARATORS = "\t;|,"  # where two fit as well, the one less often found inside values wins
RARE_SEPARATORS = " ~^:"
SAMPLE_BYTES = 1 << 18
SEPARATOR_LINE = re.compile(rb'"?sep=([\t -~])"?[,;\t]*\n', re.IGNORECASE)
WEKA_QUOTED = re.compile(rb"'(?<![^,\n]')(?:[^'\\\n]|\\.)*+'(?![^,\n])")
WHOLE_LINE_QUOTED = re.compile(rb'"((?:[^"\n]|"")*+)"$', re.MULTILINE)
SURELY_COUNTED = 20
FEW_ROWS = 3


@dataclass(frozen=True)
class Text:
    """UTF-8 text, of which the first `skipped` lines are no part of the table."""

    content: bytes
    separator: str
    skipped: int = 0

    @property
    def body(self) -> memoryview:
        start = 0
        for _ in range(self.skipped):
            start = self.content.index(b"\n", start) + 1
        return memoryview(self.content)[start:]

    def rows(self) -> Iterator[Row]:
        """The rows that are not empty, each with the line on which it starts."""
        lines = islice(io.TextIOWrapper(io.BytesIO(self.content), "utf-8"), self.skipped, None)
        if self.separator == " ":
            lines = (f"{line.strip()}\n" for line in lines)  # type: ignore[assignment]
        pending: list[str] = []
        reader = self._reader(pending.append(line) or line for line in lines)  # type: ignore[func-returns-value]
        place = self.skipped + 1
        try:
            for cells in reader:
                if len(pending) > 1:  # a stray quotation mark must not swallow the rows after it
                    list(self._reader(iter(pending), strict=True))
                if any(map(str.strip, cells)):
                    yield Row(place, cells)
                place += len(pending)
                pending.clear()
        except csv.Error:
            cause = (
                f"a value in {excerpt(pending[0])} opens a quotation mark that is not closed. Close it or remove it."
            )
            raise PlacedError(place, cause) from None

    def _reader(self, lines: Iterator[str], strict: bool = False) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=strict)


def read_delimited(content: bytes, reading: Reading, mends: Mends) -> Opened:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_BYTES))  # Python's own limit is 131,072 letters
    content = _without_weka_quotes(content if reading.separator else _unwrapped(content))
    declared = SEPARATOR_LINE.match(content)
    separator = reading.separator or (declared[1].decode() if declared else _likely_separator(content))
    if separator == '"':
        raise WorkbenchError("a quotation mark cannot be the separator. Save it with commas.")
    text, lines = Text(content, separator, 1 if declared else 0), content.count(b"\n")
    limits.check_lines(lines, 1)
    head = _head(text, reading.header_row or 0)
    header = find_header(head, reading.header_row, mends)
    first = head[header.first_row]
    limits.check_lines(lines, len(header.names))
    text = Text(content, separator, first.place - 1)

    names = header.names
    named = max((at + 1 for at, name in enumerate(names) if name), default=1)
    found = fast_columns(text, len(first.cells), lines) if len(first.cells) >= named else None
    columns, places = found or _careful_columns(text, header, named, max(len(first.cells), named))
    names, columns = _aligned(names, columns, places, text)

    errors = empty_errors(columns) if may_hold_errors(content) else {}
    body = find_body(names, columns, places, mends)
    body.report(ERRORS, errors, places, mends)
    whole = len(body.rows) == len(places)
    cells = {
        name: Cells(columns[at] if whole else columns[at].take(body.rows), "text" if name == ROW_NAME else None)
        for at, name in body.names.items()
    }
    guessed = {"separator": separator, "header_row": header.place}
    opened = Opened(cells, places[body.rows], mends, guessed, usual_decimal="." if separator == "," else None)
    if found and len(content) <= limits.MOST_BYTES_KEPT:
        positions = {name: at for at, name in body.names.items()}
        opened.split_again = partial(_split_again, text, len(first.cells), positions, body.rows)
    return follow_header(opened, header, body)


def _split_again(
    text: Text, width: int, at: dict[str, int], rows: np.ndarray, names: Sequence[str]
) -> dict[str, Cells]:
    columns = read_columns(text.body, [TEXT] * width, text.separator, True, [at[name] for name in names]) or []
    if may_hold_errors(text.content):
        empty_errors(columns)
    return {name: Cells(column.take(rows)) for name, column in zip(names, columns, strict=True)}


def _head(text: Text, header_row: int) -> list[Row]:
    head: list[Row] = []
    for row in text.rows():
        limits.check_shape(1, len(row.cells) - 1)
        if row.place >= header_row - 1:
            head.append(row)
        if len(head) == HEAD_ROWS:
            break
    return head


def _unwrapped(content: bytes) -> bytes:
    """A spreadsheet that failed to split a file's columns saves each whole line as one quoted value."""
    first = WHOLE_LINE_QUOTED.match(content)
    if not first or first[1].count(b",") < 2:
        return content
    lines = [WHOLE_LINE_QUOTED.fullmatch(line) for line in content.splitlines() if line]
    return b"".join(line[1].replace(b'""', b'"') + b"\n" for line in lines if line) if all(lines) else content


def _without_weka_quotes(content: bytes) -> bytes:
    """Weka quotes CSV as it does ARFF. That is taken to be so only where it explains every quotation mark."""
    if b"'" not in content or not WEKA_QUOTED.search(content) or re.search(rb"['\"]", WEKA_QUOTED.sub(b"", content)):
        return content

    @cache
    def requoted(value: bytes) -> bytes:
        return b'"%s"' % unquoted(value.decode()).replace('"', '""').replace("\r", "\n").encode()

    return WEKA_QUOTED.sub(lambda found: requoted(found[0]), content)


def _likely_separator(content: bytes) -> str:
    """The character that splits the most of the first lines into the same number of values."""
    lines = list(islice(io.BytesIO(content), 2 * HEAD_ROWS))
    while len(lines) > 8 and sum(map(len, lines)) > SAMPLE_BYTES:
        del lines[max(len(lines) // 2, 8) :]
    sample = b"".join(lines)

    def fit(separator: str) -> tuple[float, float]:
        widths = []
        if separator.encode() in sample:
            with suppress(PlacedError):  # the sample may end inside quotes
                for row in Text(sample, separator).rows():
                    widths.append(len(row.cells))
        split = [width for width in widths if width > 1]
        if not split:
            return 0, 0
        usual = Counter(split).most_common(1)[0][0]
        # Row names and trailing separators put a row one off.
        near = sum(abs(width - usual) <= 1 for width in split) / max(len(widths), 2)
        return near, split.count(usual) / len(widths)

    fits = {separator: fit(separator) for separator in SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    if fits[best][0] > 0.5:
        return best
    return next((rare for rare in RARE_SEPARATORS if fit(rare)[0] == 1), best if fits[best][0] else ",")


def fast_columns(text: Text, width: int, lines: int) -> tuple[list[pa.Array], np.ndarray] | None:
    """The columns, where each row is one line and all have one width."""
    content = text.content
    height = lines - text.skipped + (not content.endswith(b"\n"))
    if text.separator == " " or is_wide(height, width):
        return None
    if b" " in content and re.search(rb' "(?<=[\n %s] ")' % re.escape(text.separator.encode()), content):
        return None  # pyarrow does not see a quotation mark after a space
    columns = read_columns(text.body, [TEXT] * width, text.separator, quoted=True)
    if columns is None or len(columns[0]) != height:
        return None
    if b'"' in content[content.rfind(b"\n", 0, -1) :] and any(column[-1].as_py().endswith("\n") for column in columns):
        return None  # the last line leaves a quotation open
    return columns, np.arange(height) + text.skipped + 1


def _careful_columns(text: Text, header: Header, named: int, width: int) -> tuple[list[pa.Array], np.ndarray]:
    places: list[int] = []
    width = max(width, len(header.names))
    short_of_first: list[Row] = []
    notes: list[Row] = []
    overflowing: list[Row] = []
    ends_empty = False
    unended: list[Row] = []

    def fitted() -> Iterator[list[str]]:
        nonlocal ends_empty
        for row in text.rows():
            cells = list(row.cells)
            if len(cells) < named:
                apart = places and (notes or row.place > places[-1] + 1 or LAST_LINE.fullmatch(cells[0].strip()))
                if len(cells) > 1 or not apart:
                    raise _ragged(row, named)
                notes.append(row)
            elif notes:  # what looked like a note under the table was inside it
                raise _ragged(notes[0], named)
            elif len(cells) > width and any(map(str.strip, cells[width:])):
                raise _ragged(row, named)
            elif len(cells) > len(header.names):
                overflowing[:] = overflowing or [row]
            else:
                short_of_first[:] = short_of_first or [row]
                ends_empty = ends_empty or not cells[-1].strip()
                if len(cells) < len(header.names) and len(unended) <= FEW_ROWS:
                    unended.append(row)
            places.append(row.place)
            yield cells if len(cells) == width else (cells + [""] * width)[:width]

    columns = by_column(fitted(), width)
    # Where some rows are longer than others and the last value may be missing, a longer row may have slipped.
    if (
        overflowing
        and short_of_first
        and (ends_empty or any(map(str.strip, overflowing[0].cells[len(header.names) :])))
    ):
        raise _ragged(overflowing[0], named)
    # Where every other line ends in a separator, a row that is one short has lost a value.
    if len(unended) <= FEW_ROWS < len(places) - len(unended):
        for row in unended:
            if len(row.cells) == named and not row.cells[-1].strip():
                raise _ragged(row._replace(cells=row.cells[:-1]), named)
    return columns, np.array(places)


def _aligned(
    names: list[str], columns: list[pa.Array], places: np.ndarray, text: Text
) -> tuple[list[str], list[pa.Array]]:
    """As many names as columns. Rows longer than the header end in separators, or start with R's row names."""
    if len(columns) <= len(names):
        while len(columns) > 1 and not names[len(columns) - 1] and blank(columns[-1]).all():
            columns = columns[:-1]
        return names[: len(columns)], columns
    row_names = columns[0].filter(pa.array(filled_rows(columns)))
    # A table from R may have its last column empty.
    least = len(names) + (_counts_rows(row_names) and _quotes_row_names(text))
    while len(columns) > least and blank(columns[-1]).all():
        columns = columns[:-1]
    if len(columns) == len(names):
        return names, columns
    if len(columns) == len(names) + 1 and are_row_names(row_names):
        numbered = pc.all(pc.match_substring_regex(row_names, r"^[\s\d.,+-]*$")).as_py()
        if _quotes_row_names(text) or not numbered or _counts_rows(row_names):
            return ["", *names], columns
    place = places[blank(columns[-1]).argmin()]
    raise _ragged(next(Text(text.content, text.separator, int(place) - 1).rows()), len(names))


def _quotes_row_names(text: Text) -> bool:
    """Whether the first row starts with a quoted value, in a file that does not quote all its numbers."""
    line = next(islice(io.BytesIO(text.content), text.skipped, None))
    return line.startswith(b'"') and bool(re.search(rb"%s ?-?\d" % re.escape(text.separator.encode()), line))


def _counts_rows(column: pa.Array) -> bool:
    """Whether these are rising whole numbers that start at 1, or too many to rise by chance."""
    with suppress(pa.ArrowInvalid):
        numbers = pc.utf8_trim_whitespace(column).cast(pa.int64()).to_numpy()
        return bool((np.diff(numbers) > 0).all() and (numbers[0] == 1 or len(numbers) >= SURELY_COUNTED))
    return False


def _ragged(row: Row, named: int) -> PlacedError:
    advice = (
        "Quote any value that holds the separator." if len(row.cells) > named else "Give every row all its separators."
    )
    count = counted(len(row.cells), "value")
    return PlacedError(row.place, f"{excerpt(' | '.join(row.cells))} has {count}, but the header has {named}. {advice}")
