"""The header of a sheet or text file: its rows, and each column's name, unit and label."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from workbench.data.files.cells import tidied
from workbench.data.files.head import DASHES, MOST_ABOVE, SCALE, VALUE, Head, Row
from workbench.data.files.opened import Mend, Mends
from workbench.data.files.orange import Declared, declaring_rows, flagged_names
from workbench.data.files.unit_names import bare, is_plainly_unit, is_unit
from workbench.errors import WorkbenchError

MOST_BELOW = 3
NO_ROWS = "it has no rows of data. Check that the export finished, and that the header row is right."

TITLE = Mend("title-rows", "acted", "There is text above the column names", "It was skipped.")
SUBHEADER = Mend(
    "units-row", "acted", "The row under the column names holds units or more names", "It is not a patient."
)
MAYBE_NAMES = Mend(
    "doubtful-names", "warning", "The row under the column names has a different word in each column, and no number",
    "It was read as more names. If it is a patient, empty the cells that have no result.",
)  # fmt: skip
JOINED = Mend(
    "header-rows", "acted", "The names of the columns take up several rows",
    "Each title was put before the names under it. To use one row's names, set the header row to the lowest.",
)  # fmt: skip
DECLARED = Mend("declared-columns", "acted", "The header gives types and roles, as Orange does", "They were followed.")
NO_HEADER = Mend(
    "no-header", "warning", "The first row looks like a patient, not like column names",
    "It was read as a patient, and the columns are named after their positions. If that is wrong, set the header row.",
)  # fmt: skip


@dataclass(frozen=True)
class Header:
    """`place` is the first line or row of the names, or 0. The data starts at `first_row`, a position in the head."""

    names: list[str]
    place: int
    first_row: int
    units: dict[int, str] = field(default_factory=dict)
    labels: dict[int, str] = field(default_factory=dict)
    declared: dict[int, Declared] = field(default_factory=dict)
    unjoined: Sequence[str] = ()  # the names as files of format 1 know them: one row's, with its gaps filled


def find_header(rows: Sequence[Row], asked: int | None, mends: Mends) -> Header:
    """The header among the first rows that are not empty. There is at least one row under it."""
    if asked and all(row.place != asked for row in rows):
        raise WorkbenchError(f"{mends.unit} {asked} is empty or past the end, so it is no header. Choose another.")
    if not rows:
        raise WorkbenchError(NO_ROWS)
    header = _no_header(rows, 0) if asked == 0 else _header(rows, asked, mends)
    if header.first_row == len(rows):
        raise WorkbenchError(NO_ROWS)
    return header


def _header(rows: Sequence[Row], asked: int | None, mends: Mends) -> Header:
    index = [row.place for row in rows].index(asked) if asked else 0
    count, declared = declaring_rows(rows[index:])
    if count:
        mends.add(DECLARED)
        return Header(list(_tidy(rows[index]).cells), rows[index].place, index + 1 + count, declared=declared)
    head = Head(rows)
    if not asked:
        index, is_header = head.likely_header()
        if not is_header:
            if index:
                mends.add(TITLE, places=[row.place for row in rows[:index]])
            mends.add(NO_HEADER)
            return _no_header(rows, index)
    stack = _Stack(rows, head, index)
    stack.take_rows_below(mends)
    stack.take_rows_above(may_join=not asked)
    if not asked and stack.top:
        mends.add(TITLE, places=[row.place for row in rows[: stack.top]])
    if len(stack.tiers) > 1:
        mends.add(JOINED, places=[row.place for row in stack.tiers])
    names, declared = flagged_names(stack.names())
    if declared:
        mends.add(DECLARED)
    unjoined = _tidy(rows[index], len(names))
    for tier in sorted(stack.tiers, key=lambda tier: abs(tier.place - rows[index].place)):
        unjoined = _filled(unjoined, tier)
    return Header(names, rows[stack.top].place, stack.end, stack.units, stack.labels, declared, unjoined.cells)


class _Stack:
    """A header as it grows from one row. `tiers` are its rows of names, from the top."""

    def __init__(self, rows: Sequence[Row], head: Head, index: int) -> None:
        self.rows, self.head, self.top, self.end = rows, head, index, index + 1
        self.tiers = [_tidy(rows[index])]
        self.units: dict[int, str] = {}
        self.labels: dict[int, str] = {}

    def names(self) -> list[str]:
        return _joined(self.tiers)

    def take_rows_below(self, mends: Mends) -> None:
        """A row is a patient unless something shows that it is not."""
        head, is_described = self.head, False
        while self.end - self.top <= MOST_BELOW and (at := self.end) + 1 < len(self.rows):
            if head.may_be_names(at) and len(self.rows[at].cells) == len(self.rows[at + 1].cells):
                width = max(len(self.tiers[0].cells), len(self.rows[at].cells))  # a line of titles may stop short
                self.tiers = [_tidy(tier, width) for tier in self.tiers]
            row, names = _tidy(self.rows[at], len(self.tiers[0].cells)), self.names()
            mend = SUBHEADER
            if head.is_units(at):
                self._take_units(row)
            elif (head.may_be_names(at) or head.are_times(at, names)) and self._is_completed_by(row):
                self.tiers.append(row)
            elif (is_sure := self._describes(row, names, is_described)) or head.is_all_names(at):
                is_described, mend = True, SUBHEADER if is_sure else MAYBE_NAMES
                self.labels = {column: cell for column, cell in enumerate(row.cells) if cell} | self.labels
            elif not head.is_numbering(at):
                break
            if self.tiers[-1].place != row.place:
                mends.add(mend, places=[row.place])
            self.end += 1

    def take_rows_above(self, may_join: bool) -> None:
        """Titles join the names only where those need them. Otherwise they are the columns' labels."""
        while self.top and len(self.tiers) <= MOST_ABOVE and self.rows[self.top - 1].place + 1 == self.tiers[0].place:
            row, names = _tidy(self.rows[self.top - 1], len(self.tiers[0].cells)), self.names()
            titles = [cell for cell in row.cells if cell]
            if len(set(titles)) == len(titles) > 2 and not row.merged and all(map(VALUE.fullmatch, titles)):
                has_gaps = "" in row.cells[row.cells.index(titles[0]) : row.cells.index(titles[-1])]
                if not has_gaps:
                    return  # the columns' numbers or totals
            joined = _joined([row, *self.tiers])
            gaps = [at for at, name in enumerate(names) if row.cells[at] and not name] if len(titles) > 1 else []
            if gaps and not may_join:
                self.tiers[0] = _filled(self.tiers[0], row)
            if not may_join:
                return
            if self.head.is_units(self.top - 1) and all(map(is_unit, titles)):
                self.units = {at: bare(cell) for at, cell in enumerate(row.cells) if cell} | self.units
                return
            is_upper_tier = len(self.tiers) > 1 and len(row.merged) > 1
            if gaps == [self.head.left] and len(titles) == 2 and not row.merged and len(set(names)) == len(names):
                return  # a title of two cells, over a table whose row names have no name
            if not (gaps or is_upper_tier or len(set(joined)) > len(set(names))):
                if len(titles) > 1 or (row.merged and row.merged[0].start > self.head.left):
                    self.labels = {at: each for at, each in enumerate(joined) if each != names[at]} | self.labels
                return
            self.tiers.insert(0, row)
            self.top -= 1

    def _take_units(self, row: Row) -> None:
        """A row of units may also hold what tells two columns apart: high and low, or % and a count."""
        words = [
            cell if not (DASHES.fullmatch(cell) or SCALE.fullmatch(cell) or "=" in cell) else "" for cell in row.cells
        ]
        apart = _titles(self.tiers[-1], row)
        shared = Counter(apart)
        needed = [word if shared[title] > 1 or not title else "" for word, title in zip(words, apart, strict=True)]
        lower = row._replace(cells=needed)
        is_tier = self._is_completed_by(lower)
        if is_tier:
            self.tiers.append(lower)
        for at, word in enumerate(words):
            is_name = is_tier and needed[at] and not is_plainly_unit(word)
            if word and not is_name and (is_plainly_unit(word) or at - self.head.left in self.head.numeric):
                self.units[at] = bare(word)

    def _is_completed_by(self, row: Row) -> bool:
        """Whether this row names columns that had no name, or the same one."""
        names, joined = self.names(), _joined([*self.tiers, row])
        columns = [at for at, cell in enumerate(row.cells) if cell]
        if columns and columns[0] == self.head.left and not names[columns[0]] and 0 not in self.head.numeric:
            del columns[0]  # row names have no name
        before, after = {names[at] for at in columns} - {""}, {joined[at] for at in columns}
        if len(self.tiers) == 1 and len(set(row.cells) - {""}) <= 1:
            return False
        return len(after) > len(before) and (len(after) == len(columns) or 2 * len(before) <= len(after))

    def _describes(self, row: Row, names: list[str], under_another: bool) -> bool:
        """Whether the next row words the names anew. Under another such row, a word for each name is enough."""
        if self.head.echoes(self.end, names):
            return True
        is_as_long = len(set(row.cells) - {""}) == len(set(names) - {""})
        return under_another and is_as_long and self.head.may_be_names(self.end)


def _tidy(row: Row, width: int | None = None) -> Row:
    cells = [" ".join(tidied(cell).split()) for cell in row.cells]
    return row._replace(cells=cells if width is None else (cells + [""] * width)[:width])


def _filled(row: Row, other: Row) -> Row:
    return row._replace(cells=[name or spare for name, spare in zip(row.cells, other.cells, strict=True)])


def _joined(tiers: Sequence[Row]) -> list[str]:
    """Each column's titles and name, from the top."""
    if len(tiers) == 1:
        return list(tiers[0].cells)
    spread: list[list[str]] = []
    for at, tier in enumerate(tiers[:-1]):
        below = [" ".join(filter(None, cells)) for cells in zip(*(row.cells for row in tiers[at + 1 :]), strict=True)]
        spread.append(_titles(tier, tiers[-1], below, spread[-1] if spread else ()))
    return [" ".join(dict.fromkeys(filter(None, parts))) for parts in zip(*spread, tiers[-1].cells, strict=True)]


def _titles(row: Row, lowest: Row, below: Sequence[str] = (), above: Sequence[str] = ()) -> list[str]:
    """The title over each column. Where no merged cell shows it, a title reaches as far as the next one."""
    titles, below = list(row.cells), below or lowest.cells
    for span in row.merged:
        for at in range(span.start + 1, min(span.stop, len(titles))):
            titles[at] = titles[span.start]
    if row.merged:
        return titles
    for at in range(1, _end_of_last(row, lowest)):
        if not titles[at] and below[at] and below[at - 1] and (not above or above[at] == above[at - 1]):
            titles[at] = titles[at - 1]
    return titles


def _end_of_last(row: Row, lowest: Row) -> int:
    """The last title ends with the names that other titles have too, or else before the last column."""
    start = max((at for at, cell in enumerate(row.cells) if cell), default=0)
    end = max((at for at, cell in enumerate(lowest.cells) if cell), default=0)
    earlier = set(lowest.cells[:start]) - {""}
    repeated = (at for at in range(start, end + 1) if lowest.cells[at] in earlier)
    return 1 + max(repeated, default=max(end - 1, min(start + 1, end)))


def _no_header(rows: Sequence[Row], first_row: int) -> Header:
    cells = rows[first_row].cells
    width = max(
        at for row in rows[first_row:] for at, cell in enumerate(row.cells[: len(cells)]) if cell.strip() or not at
    )
    return Header([f"column_{at + 1}" if at <= width else "" for at in range(len(cells))], 0, first_row)
