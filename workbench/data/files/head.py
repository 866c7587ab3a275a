"""The first rows of a sheet or text file, and which of them hold names and which hold patients."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.data.files.cells import MISSING, MISSING_AMONG_NUMBERS
from workbench.data.files.unit_names import is_plainly_unit, is_unit

HEAD_ROWS = 80
HEAD_COLUMNS = 100
MOST_ABOVE = 2
VALUE = re.compile(r"[<>≤≥=$€£(+\-−\s]*[.,]?\d[\d.,:/'\s)%+\-]*(?:[eET][\d:.+\-Z]+)?")  # a number, or a date in digits
SCALE = re.compile(r"\(?\d\d? ?[-/] ?\d{1,3}\)?")  # 0/1 or 0-10, among units
DASHES = re.compile(r"[-–—=:]+")
WORD = re.compile(r"[^\W_]{2,}")
DIGITS, LETTERS = re.compile(r"\d+"), re.compile(r"[^\W\d]+")
MANY_WORDS = 5


class Row(NamedTuple):
    """`merged` holds the columns of each cell that is merged sideways."""

    place: int
    cells: Sequence[str]
    merged: Sequence[range] = ()


def shape(cell: str) -> str:
    """What identifiers of one column have in common: P001 and P17 are both a9."""
    return DIGITS.sub("9", LETTERS.sub("a", cell))


class Head:
    """Tells names from values: a value is a number among numbers, or comes again in its column."""

    def __init__(self, head: Sequence[Row]) -> None:
        self.left = min(next(at for at, cell in enumerate(row.cells) if cell.strip()) for row in head)
        rows = [[cell.strip() for cell in row.cells[self.left : self.left + HEAD_COLUMNS]] for row in head]
        self.filled = [{at: cell for at, cell in enumerate(row) if cell not in MISSING} for row in rows]
        self.numbers = [{at for at, cell in row.items() if VALUE.fullmatch(cell)} for row in self.filled]
        lower = len(rows) // 2
        filled = Counter(at for row in self.filled[lower:] for at in row)
        numbers = Counter(at for row in self.numbers[lower:] for at in row)
        self.numeric = {at for at, count in numbers.items() if 2 * count >= filled[at]}
        # A header that comes again, as where files were joined, must not make its names look like values.
        self.seen = Counter(cell for row in {tuple(row.items()) for row in self.filled} for cell in row)
        self.repeating = {column for (column, _), count in self.seen.items() if count > 1}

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
            index = next(at for at, size in sizes.items() if size >= enough)
            # Names that repeat under their titles may be fewer than the words of a row of units or a first patient.
            while index - 1 in sizes and self._is_named_by(index - 1, index):
                index -= 1
            return index, True
        for below in range(start + 1, min(start + 1 + MOST_ABOVE, len(self.filled) - 1)):
            if self._are_names_under_numbers(below):
                return below, True
        if self._is_header(start):
            return start, True
        while start - 1 in data:  # patients with few values
            start -= 1
        return start, False

    def is_units(self, at: int) -> bool:
        """Whether a row holds units. No patient's result is mg/L, but any may be `pending`."""
        row = self.filled[at]
        if self._repeats(at) or not all(SCALE.fullmatch(row[column]) for column in self.numbers[at]):
            return False
        if any(is_plainly_unit(row[column]) for column in row.keys() & self.numeric):
            return True
        # Dashes and letters such as y or m: a patient with no results would have the same one throughout.
        letters = [cell for cell in row.values() if not DASHES.fullmatch(cell)]
        are_units = all(len(cell) == 1 and cell.islower() and is_unit(cell) for cell in letters)
        is_partial = at + 1 < len(self.filled) and len(row) < len(self.filled[at + 1])
        is_uniform = len(set(row.values())) == 1 and len(min(row.values())) == 1 and not is_partial
        return are_units and bool(row.keys() & self.numeric) and not is_uniform

    def is_numbering(self, at: int) -> bool:
        """Whether a row numbers the columns, those of words too."""
        counted = self._whole_numbers(at)
        is_count = len(counted) == len(self.filled[at]) > 2 and counted[0] < 2 and set(np.diff(counted)) == {1}
        return is_count and not self._repeats(at) and bool(self._unlike_labels(at))

    def are_times(self, at: int, names: Sequence[str]) -> bool:
        """Whether a row has only rising numbers, such as hours, and those only where a title spans unnamed columns."""
        row, names = self.filled[at], [*names[self.left :], ""]
        spanned = {column for column in row if column + 1 < len(names) and not (names[column] and names[column + 1])}
        counted = self._whole_numbers(at)
        is_spanned = len(spanned) == len(row) == len(counted) > 1 and not all(names[column] for column in row)
        return is_spanned and len(row) < len(self.filled[at + 1]) and counted[0] < counted[1] and bool(names[min(row)])

    def may_be_names(self, at: int) -> bool:
        """Whether a row has different words where numbers belong, and nothing that a patient would have."""
        is_patient = self.numbers[at] or self._repeats(at) or self._has_identifier(at)
        words = {*self._words(at).values(), *(self.filled[at][column] for column in self._unlike_labels(at))}
        return not is_patient and len(words) > 1

    def echoes(self, at: int, names: Sequence[str]) -> bool:
        """Whether such a row words the columns anew, as "Your age" does under "age"."""
        words, names = self._words(at), names[self.left :]
        echoes = [
            column for column in words if column < len(names) and _words_in(names[column]) & _words_in(words[column])
        ]
        return self.may_be_names(at) and len(echoes) >= max(len(words) / 2, 2)

    def is_all_names(self, at: int) -> bool:
        """Whether such a row has more different words than a patient would, one for each column."""
        words, row = self._words(at), self.filled[at]
        is_whole = self.may_be_names(at) and self.numeric <= words.keys() and len(set(row.values())) == len(row)
        return is_whole and len(words) + 2 * len(self._unlike_labels(at)) >= MANY_WORDS

    def _words(self, at: int) -> dict[int, str]:
        row = self.filled[at]
        columns = sorted(row.keys() & self.numeric - self.numbers[at])
        return {column: row[column] for column in columns if row[column].lower() not in MISSING_AMONG_NUMBERS}

    def _unlike_labels(self, at: int) -> list[int]:
        """The columns of labels in which this row has a label of its own."""
        columns = self.filled[at].keys() & self.repeating - self.numeric
        return [column for column in columns if self.seen[column, self.filled[at][column]] == 1]

    def _has_identifier(self, at: int) -> bool:
        below = self.filled[at + 1] if at + 1 < len(self.filled) else {}
        shapes = ((shape(cell), column) for column, cell in self.filled[at].items() if column not in self.numeric)
        return any("9" in own and own == shape(below.get(column, "")) for own, column in shapes)

    def _is_named_by(self, upper: int, at: int) -> bool:
        if len(set(self._words(upper).values())) < 2 or self.is_units(upper):
            return False
        is_patient = bool(self._repeats(at)) or self._has_identifier(at)
        is_units = self.is_units(at) and 2 * sum(map(is_unit, self.filled[at].values())) > len(self.filled[at])
        return is_units or (is_patient and self.numeric <= self.filled[upper].keys())

    def _are_names_under_numbers(self, at: int) -> bool:
        words, above = self._words(at), self.filled[at - 1]
        is_whole = self.numeric - {0} <= words.keys() and self.may_be_names(at) and not self.is_units(at)
        # Words under a row of names are a patient's, unless that row is all numbers but for its label.
        return is_whole and len(above) <= len(self.numbers[at - 1]) + 1 and not self._repeats(at - 1)

    def _is_data(self, at: int) -> bool:
        return bool(self.numbers[at] & self.numeric) or 2 * self._repeats(at) > len(self.filled[at])

    def _repeats(self, at: int) -> int:
        return sum(self.seen[cell] > 1 for cell in self.filled[at].items() if cell[0] not in self.numbers[at])

    def _is_named_above(self, start: int, most: int) -> bool:
        """Whether the widest row above the data, with `most` names, is a header and not a title."""
        if 2 * most > len(self.filled[start]) or (most > 1 and not self._is_header(start)):
            return True
        if most > 1 and not self.numbers[start] and len(self.filled[start - 1]) >= len(self.filled[start]):
            return True  # names that repeat, over a table of words
        measured = self.numeric - {0}  # the first column may hold row names, and then has no name
        return bool(measured) and measured <= self.filled[start - 1].keys() - self.numbers[start - 1]

    def _is_header(self, at: int) -> bool:
        """For a row that looks like data: names may be years, hours, probes or pandas' 0, 1, 2."""
        if not self.numbers[at]:
            return not self.numeric or bool(self.filled[at].keys() & self.numeric)
        if self._repeats(at):
            return False
        words = self.filled[at].keys() - self.numbers[at]
        if words & (self.numeric | self.repeating) or len(words) > len(self.numbers[at]):
            return True
        counted, below = self._whole_numbers(at), self._whole_numbers(at + 1)
        rising = len(counted) > 3 and (np.diff(counted) > 0).all() and not (np.diff(below) > 0).all()
        over_fractions = len(set(counted)) == len(counted) > len(below) + 3 and at + 1 < len(self.filled)
        return len(counted) == len(self.numbers[at]) and bool(set(np.diff(counted)) == {1} or rising or over_fractions)

    def _whole_numbers(self, at: int) -> list[int]:
        cells = self.filled[at].values() if at < len(self.filled) else ()
        return [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 12]


def _words_in(text: str) -> set[str]:
    return set(WORD.findall(text.casefold()))
