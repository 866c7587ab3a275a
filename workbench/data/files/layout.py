"""Finding the table under a header: which rows and columns are not part of it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.files.cells import MISSING, TEXT
from workbench.data.files.head import HEAD_COLUMNS, VALUE, shape
from workbench.data.files.header import NO_ROWS as NO_ROWS
from workbench.data.files.opened import Mend, Mends, PlacedError, unique_names
from workbench.data.files.summary_rows import FOOT_ROWS, find_summaries
from workbench.errors import WorkbenchError

ROW_NAME = "row_name"
SUMMARY = re.compile(
    r"(?:(?:grand |sub)?totals?|sum|mean|average|median|sd|σ[υύ]νολο|summe|gesamt|totale?|totaal):?", re.IGNORECASE
)
# What a database's console, or a pasted block of Markdown, leaves right under the last row.
LAST_LINE = re.compile(r"\(?\d+ rows?(?:\(s\))?(?: affected| selected| in set.*)?[).]?|```")

HEADER_AGAIN = Mend(
    "repeated-header", "acted", "The column names come again among the rows", "Those rows were skipped."
)
FOOTER = Mend("footer-rows", "acted", "There are totals or notes under the table", "They were skipped.")
MAYBE_FOOTER = Mend(
    "doubtful-rows", "warning", "At the foot of the table, some rows look like totals or means",
    "They were read as patients. If they are not, delete them from the file.",
)  # fmt: skip
ASIDE = Mend(
    "notes-beside", "warning", "Beyond the last named column, a few rows have something in {columns}",
    "It is not used. Check that the values of those rows have not slipped. To use the column, name it in the file.",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Body:
    """The rows that are patients, and the name of each column that is kept, by position.

    `asides` are the columns that only hold a few notes beside the table.
    """

    rows: np.ndarray
    names: dict[int, str]
    asides: list[int]

    def report(self, mend: Mend, marked: Mapping[int, np.ndarray], places: np.ndarray, mends: Mends) -> None:
        """Tell of those marked cells, given as rows by column, that are in the table."""
        for at, rows in marked.items():
            if at in self.names and len(inside := rows[np.isin(rows, self.rows)]):
                mends.add(mend, self.names[at], places=places[inside])


def find_body(
    names: Sequence[str],
    columns: Sequence[pa.Array],
    places: np.ndarray,
    mends: Mends,
    formulas: Counter[int] | None = None,
) -> Body:
    """Leave out empty rows, repeated headers, totals and notes, and columns with neither name nor values."""
    kept = filled_rows(columns)
    if len(columns) > 1 and len(again := _rows_equal_to(names, columns)) and any(names):
        mends.add(HEADER_AGAIN, places=places[again])
        kept[again] = False
    rows = _without_foot(columns, np.flatnonzero(kept), places, formulas or Counter(), mends)
    if not len(rows):
        raise WorkbenchError(NO_ROWS)
    used = [at for at, name in enumerate(names) if name or not blank(columns[at].take(rows)).all()]
    given = [names[at] for at in used]
    if len(used) > 1 and not given[0] and are_row_names(columns[used[0]].take(rows)):
        given[0] = ROW_NAME
    body = Body(rows, dict(zip(used, unique_names(given, mends), strict=True)), [])
    last = max((at for at in used if names[at]), default=used[-1])
    for at in used[used.index(last) + 1 :]:
        filled = np.flatnonzero(~blank(columns[at].take(rows)))
        if len(filled) < len(rows) and at == last + 1 and mends.unit == "line":  # no separator moves a sheet's cells
            _refuse_slipped(columns[last].take(rows), columns[at].take(rows), filled, places[rows])
        if 2 * len(filled) < len(rows):
            mends.add(ASIDE, body.names[at], places=places[rows[filled]])
            body.asides.append(at)
    return body


def _refuse_slipped(last: pa.Array, beyond: pa.Array, filled: np.ndarray, places: np.ndarray) -> None:
    """A row has slipped if what stands beyond the last named column is what other rows have in it."""
    others = np.delete(np.arange(len(last)), filled)
    usual = {cell.strip() for cell in last.take(others).unique().to_pylist()} - MISSING
    are_numbers = bool(usual) and 2 * len(filled) < len(last) and all(map(VALUE.fullmatch, usual))
    for row, cell in zip(filled, map(str.strip, beyond.take(filled).to_pylist()), strict=True):
        is_displaced = 2 * len(filled) < len(last) or (VALUE.fullmatch(last[row].as_py()) and not VALUE.fullmatch(cell))
        if (cell in usual and is_displaced) or (are_numbers and VALUE.fullmatch(cell)):
            raise PlacedError(
                places[row],
                "there is a value beyond the last named column, so the row's values may have slipped. "
                "Move them back, and quote any value that holds the separator. "
                "If they are in place, give that column a name.",
            )


def _without_foot(
    columns: Sequence[pa.Array], rows: np.ndarray, places: np.ndarray, formulas: Counter[int], mends: Mends
) -> np.ndarray:
    if len(columns) < 2:
        return rows
    summaries = find_summaries(columns[:HEAD_COLUMNS], rows, places, formulas)
    kept = np.delete(rows, summaries.sure)
    kept = kept[: len(kept) - _footer_length(columns, kept, places)]
    if len(kept) < len(rows):
        mends.add(FOOTER, places=places[np.setdiff1d(rows, kept, assume_unique=True)])
    if len(doubtful := np.intersect1d(rows[summaries.doubtful], kept[-FOOT_ROWS:])):
        mends.add(MAYBE_FOOTER, places=places[doubtful])
    return kept


def filled_rows(columns: Sequence[pa.Array]) -> np.ndarray:
    filled = np.ones(len(columns[0]), bool)
    filled[_rows_equal_to([""] * len(columns), columns)] = False
    return filled


def are_row_names(column: pa.Array) -> bool:
    """As R and pandas write them: all different, and not measurements."""
    fractions = pc.all(pc.match_substring_regex(column, r"^\s*-?\d*[.,]\d+$")).as_py()
    return len(pc.utf8_trim_whitespace(column).unique()) == len(column) and not (fractions or blank(column).any())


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
    if not len(last):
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
        if "9" in shape(first) and shape(first) == shape(top[at]):
            break  # a patient's identifier, with results that are still awaited
        among_numbers = among_numbers or any(VALUE.fullmatch(top[at]) for at, _ in filled)
        if among_numbers or places[rows[-back]] - places[rows[-back - 1]] > 1 or LAST_LINE.fullmatch(first):
            length = back
    return length
