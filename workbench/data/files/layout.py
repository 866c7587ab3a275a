"""Finding the table in a sheet or text file: its header, and which rows and columns are not part of it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.files.cells import MISSING, MISSING_AMONG_NUMBERS, TEXT, tidied
from workbench.data.files.opened import Mend, Mends, unique_names
from workbench.errors import WorkbenchError

HEAD_ROWS = 80
HEAD_COLUMNS = 100
FOOT_ROWS = 12
MOST_SUBHEADERS = 2
ROW_NAME = "row_name"
VALUE = re.compile(r"[<>≤≥=$€£(+\-−\s]*[.,]?\d[\d.,:/'\s)%+\-]*(?:[eET][\d:.+\-Z]+)?")  # a number, or a date in digits
SUMMARY = re.compile(
    r"(?:(?:grand |sub)?totals?|sum|mean|average|median|sd|σ[υύ]νολο|summe|gesamt|totale?|totaal):?", re.IGNORECASE
)
# What a database's console, or a pasted block of Markdown, leaves right under the last row.
LAST_LINE = re.compile(r"\(?\d+ rows?(?:\(s\))?(?: affected| selected| in set.*)?[).]?|```")

TITLE = Mend("title-rows", "acted", "There is text above the column names", "It was skipped.")
SUBHEADER = Mend(
    "units-row", "acted", "The row under the column names holds units or more names", "It is not a patient."
)
NO_HEADER = Mend(
    "no-header", "warning", "The first row looks like a patient, not like column names",
    "It was read as a patient, and the columns are named after their positions. If that is wrong, set the header row.",
)  # fmt: skip
HEADER_AGAIN = Mend(
    "repeated-header", "acted", "The column names come again among the rows", "Those rows were skipped."
)
FOOTER = Mend("footer-rows", "acted", "There are totals or notes under the table", "They were skipped.")
NO_ROWS = "it has no rows of data. Check that the export finished, and that the header row is right."


class Row(NamedTuple):
    place: int
    cells: Sequence[str]


@dataclass(frozen=True)
class Header:
    """`place` is the line or row of the names, or 0. The data starts at `first_row`, a position in the head."""

    names: list[str]
    place: int
    first_row: int


@dataclass(frozen=True, eq=False)
class Body:
    """The rows that are patients, and the name of each column that is kept, by position."""

    rows: np.ndarray
    names: dict[int, str]

    def report(self, mend: Mend, marked: Mapping[int, np.ndarray], places: np.ndarray, mends: Mends) -> None:
        """Tell of those marked cells, given as rows by column, that are in the table."""
        for at, rows in marked.items():
            if at in self.names and len(inside := rows[np.isin(rows, self.rows)]):
                mends.add(mend, self.names[at], places=places[inside])


def find_header(head: Sequence[Row], asked: int | None, mends: Mends) -> Header:
    """The header among the first rows that are not empty."""
    if asked and all(row.place != asked for row in head):
        raise WorkbenchError(f"{mends.unit} {asked} is empty or past the end, so it is no header. Choose another.")
    if not head:
        raise WorkbenchError(NO_ROWS)
    if asked == 0:
        return _no_header(head, 0)
    sample = _Sample(head)
    if asked is None:
        index, is_header = sample.likely_header()
        if index:
            mends.add(TITLE, places=[row.place for row in head[:index]])
        if not is_header:
            mends.add(NO_HEADER)
            return _no_header(head, index)
    else:
        index = [row.place for row in head].index(asked)

    names = [" ".join(tidied(cell).split()) for cell in head[index].cells]
    spare = [head[index - 1]] if index and head[index - 1].place + 1 == head[index].place else []
    spare = [row for row in spare if len(sample.filled[index - 1]) > 1]
    first_row = index + 1
    while first_row <= index + MOST_SUBHEADERS and sample.is_subheader(first_row):
        mends.add(SUBHEADER, places=[head[first_row].place])
        spare.append(head[first_row])
        first_row += 1
    for row in spare:  # a header of two rows leaves gaps in each
        names = [name or tidied(other) for name, other in zip_longest(names, row.cells[: len(names)], fillvalue="")]
    return Header(names, head[index].place, first_row)


def find_body(names: Sequence[str], columns: Sequence[pa.Array], places: np.ndarray, mends: Mends) -> Body:
    """Leave out empty rows, repeated headers, totals and notes, and columns with neither name nor values."""
    kept = filled_rows(columns)
    if len(columns) > 1 and len(again := _rows_equal_to(names, columns)) and any(names):
        mends.add(HEADER_AGAIN, places=places[again])
        kept[again] = False
    rows = np.flatnonzero(kept)
    if footer := _footer_length(columns, rows, places):
        mends.add(FOOTER, places=places[rows[-footer:]])
        rows = rows[:-footer]
    if not len(rows):
        raise WorkbenchError(NO_ROWS)
    used = [at for at, name in enumerate(names) if name or not blank(columns[at].take(rows)).all()]
    given = [names[at] for at in used]
    if len(used) > 1 and not given[0] and are_row_names(columns[used[0]].take(rows)):
        given[0] = ROW_NAME
    return Body(rows, dict(zip(used, unique_names(given, mends), strict=True)))


def filled_rows(columns: Sequence[pa.Array]) -> np.ndarray:
    filled = np.ones(len(columns[0]), bool)
    filled[_rows_equal_to([""] * len(columns), columns)] = False
    return filled


def are_row_names(column: pa.Array) -> bool:
    """As R and pandas write them: all different, and not measurements."""
    fractions = pc.all(pc.match_substring_regex(column, r"^\s*-?\d*[.,]\d+$")).as_py()
    return len(pc.utf8_trim_whitespace(column).unique()) == len(column) and not (fractions or blank(column).any())


def _no_header(head: Sequence[Row], first_row: int) -> Header:
    cells = head[first_row].cells
    width = max(
        at for row in head[first_row:] for at, cell in enumerate(row.cells[: len(cells)]) if cell.strip() or not at
    )
    return Header([f"column_{at + 1}" if at <= width else "" for at in range(len(cells))], 0, first_row)


class _Sample:
    """The first rows, to tell names from values: a value is a number among numbers, or comes again in its column."""

    def __init__(self, head: Sequence[Row]) -> None:
        start = min(next(at for at, cell in enumerate(row.cells) if cell.strip()) for row in head)
        rows = [[cell.strip() for cell in row.cells[start : start + HEAD_COLUMNS]] for row in head]
        self.filled = [{at: cell for at, cell in enumerate(row) if cell not in MISSING} for row in rows]
        self.numbers = [{at for at, cell in row.items() if VALUE.fullmatch(cell)} for row in self.filled]
        lower = len(rows) // 2
        filled = Counter(at for row in self.filled[lower:] for at in row)
        numbers = Counter(at for row in self.numbers[lower:] for at in row)
        self.numeric = {at for at, count in numbers.items() if 2 * count >= filled[at]}
        # A header that comes again, as where files were joined, must not make its names look like values.
        self.seen = Counter(cell for row in {tuple(row.items()) for row in self.filled} for cell in row)

    def likely_header(self) -> tuple[int, bool]:
        """The row where the table starts, and whether that row holds names."""
        data = [at for at in range(len(self.filled)) if self._is_data(at)]
        # A line such as "Exported, 2024-03-09" looks like data, but is narrow.
        start = next((at for at in data if len(self.filled[at]) > 2), data[0] if data else len(self.filled))
        sizes = {at: len(set(self.filled[at].values())) for at in range(start) if at not in data}
        most = max(sizes.values(), default=0)
        if not data or (sizes and self._is_named_above(start, most)):
            # Without numbers, a patient may pass for a header; so one gap among the names is forgiven.
            enough = most if self.numeric or most < 3 else most - 1
            return next(at for at, size in sizes.items() if size >= enough), True
        if self._is_header(start):
            return start, True
        while start - 1 in data:  # patients with few values
            start -= 1
        return start, False

    def is_subheader(self, at: int) -> bool:
        if at + 1 >= len(self.filled) or self.numbers[at] or self._repeats(at):
            return False
        words = {column for column, cell in self.filled[at].items() if cell.lower() not in MISSING_AMONG_NUMBERS}
        dashes = {column for column, cell in self.filled[at].items() if cell in "--–—"}
        units = (words | dashes) & self.numeric
        return len(words & self.numeric) > 1 or 0 < len(units) == len(self.filled[at])

    def _is_data(self, at: int) -> bool:
        return bool(self.numbers[at] & self.numeric) or 2 * self._repeats(at) > len(self.filled[at])

    def _repeats(self, at: int) -> int:
        return sum(self.seen[cell] > 1 for cell in self.filled[at].items() if cell[0] not in self.numbers[at])

    def _is_named_above(self, start: int, most: int) -> bool:
        """Whether the widest row above the data, with `most` names, is a header and not a title."""
        if 2 * most > len(self.filled[start]) or (most > 1 and not self._is_header(start)):
            return True
        measured = self.numeric - {0}  # the first column may hold row names, and then has no name
        return bool(measured) and measured <= self.filled[start - 1].keys() - self.numbers[start - 1]

    def _is_header(self, at: int) -> bool:
        """For a row that looks like data: names may be years, hours, probes or pandas' 0, 1, 2."""
        if not self.numbers[at]:
            return not self.numeric or bool(self.filled[at].keys() & self.numeric)
        if self._repeats(at):
            return False
        repeating = {column for (column, _), count in self.seen.items() if count > 1}
        words = self.filled[at].keys() - self.numbers[at]
        if words & (self.numeric | repeating) or len(words) > len(self.numbers[at]):
            return True
        counted, below = self._whole_numbers(at), self._whole_numbers(at + 1)
        rising = len(counted) > 3 and (np.diff(counted) > 0).all() and not (np.diff(below) > 0).all()
        over_fractions = len(set(counted)) == len(counted) > len(below) + 3 and at + 1 < len(self.filled)
        return len(counted) == len(self.numbers[at]) and bool(set(np.diff(counted)) == {1} or rising or over_fractions)

    def _whole_numbers(self, at: int) -> list[int]:
        cells = self.filled[at].values() if at < len(self.filled) else ()
        return [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 12]


def blank(column: pa.Array) -> np.ndarray:
    return _equal(column, "")


def _equal(column: pa.Array, cell: str) -> np.ndarray:
    return pc.equal(pc.utf8_trim_whitespace(column), pa.scalar(cell, TEXT)).to_numpy(zero_copy_only=False)


def _rows_equal_to(cells: Sequence[str], columns: Sequence[pa.Array]) -> np.ndarray:
    rows = np.flatnonzero(_equal(columns[0], cells[0]))
    for cell, column in zip(cells[1:], columns[1:], strict=True):
        if not len(rows):
            break
        rows = rows[_equal(column.take(rows), cell)]
    return rows


def _footer_length(columns: Sequence[pa.Array], rows: np.ndarray, places: np.ndarray) -> int:
    """How many of the last rows are totals or notes. A note stands apart, or has words where numbers belong."""
    last = rows[1:][-FOOT_ROWS:]
    if len(columns) < 2 or not len(last):
        return 0
    foot = list(zip(*(column.take(last).to_pylist() for column in columns[:HEAD_COLUMNS]), strict=True))
    top = [column[int(rows[0])].as_py().strip() for column in columns[:HEAD_COLUMNS]]
    length, among_numbers = 0, False
    for back, cells in enumerate(reversed(foot), 1):
        filled = [(at, cell.strip()) for at, cell in enumerate(cells) if cell.strip()]
        if not filled:
            break
        at, first = filled[0]
        if SUMMARY.fullmatch(first) and all(VALUE.fullmatch(cell) or cell in MISSING for _, cell in filled[1:]):
            above = columns[at].take(rows[:-back])
            # 'Total' may be a label, as of a kind of operation: then it is used above, or its row is complete.
            is_label = len(filled) == len(cells) and (len(above) < 3 or 2 * len(above.unique()) <= len(above))
            if _equal(above, first).any() or (is_label and not VALUE.fullmatch(above[0].as_py())):
                break
            length = back
            continue
        if len(filled) > 1 + (len(cells) > 4) or any(VALUE.fullmatch(cell) or cell in MISSING for _, cell in filled):
            break
        among_numbers = among_numbers or any(VALUE.fullmatch(top[at]) for at, _ in filled)
        if among_numbers or places[rows[-back]] - places[rows[-back - 1]] > 1 or LAST_LINE.fullmatch(first):
            length = back
    return length
