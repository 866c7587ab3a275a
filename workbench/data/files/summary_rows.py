"""Rows of totals, means and the like at the foot of a table, found by their values.

Each row is scored by how unlikely a patient would be to match the statistics of the rows above so well, and to differ
from those rows in form. A score is minus the logarithm of that chance.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from math import comb, log
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.files.cells import MISSING, MISSING_AMONG_NUMBERS, encoded
from workbench.data.files.head import VALUE, shape
from workbench.data.files.plain_numbers import floats

FOOT_ROWS = 20
FEWEST_ABOVE = 3
SAMPLED = 200
LONG_TABLE = 2_000
FEW_VALUES = 10
MOST_GROUPS, GROUPINGS = 5, 4
LARGEST = 1e100  # whose square still fits
QUARTERS = np.linspace(0, 1, 5)
RAREST = 1e-3  # no one cell settles it
LIKELY, SURE, SURE_BY_VALUES_ALONE = log(1e3), log(1e5), log(1e8)
LEADING_NUMBER = re.compile(r"(?:[nN] ?= ?)?(-?(?:\d[\d.,]*)?\d)(?: ?%|\s*[±(\[/].*|\s*\+/?-.*| ?[-–] ?\d.*)?")
COMPUTED = ("sum", "mean", "spread", "count")
FAMILIES = (*((name,) for name in (*COMPUTED, "median", "quartile", "least", "most")), COMPUTED, (*COMPUTED, "median"))


class Summaries(NamedTuple):
    """Positions among the rows."""

    sure: list[int]
    doubtful: list[int]


class _Block(NamedTuple):
    score: float
    summaries: Summaries


NO_BLOCK = _Block(0, Summaries([], []))
Statistics = dict[str, list[float]]


class _Above(NamedTuple):
    """Rows that may be summed up, with those of their columns' statistics that have been needed."""

    rows: np.ndarray
    statistics: dict[int, Statistics]


class _Row(NamedTuple):
    """`signs` counts the ways in which a row differs in form from every patient's."""

    cells: list[str]
    is_patient: bool
    has_label: bool = False
    has_odd_numbers: bool = False
    signs: int = 0


class _Shown(NamedTuple):
    """A cell's number, and how far rounding may have moved it."""

    value: float
    slack: float


@dataclass(eq=False)
class _Column:
    text: pa.Array
    rows: np.ndarray
    start: int  # where the foot starts among the rows

    def cells(self, positions: np.ndarray) -> list[str]:
        cells = (cell.strip()[:100].replace("−", "-") for cell in self.text.take(self.rows[positions]).to_pylist())
        return ["" if cell in MISSING or cell.lower() in MISSING_AMONG_NUMBERS else cell for cell in cells]

    @cached_property
    def foot(self) -> list[str]:
        return self.cells(np.arange(self.start, len(self.rows)))

    @cached_property
    def form(self) -> "_Form":
        return _Form(Counter(self.cells(np.arange(0, self.start, -(-self.start // SAMPLED)))))

    @cached_property
    def numbers(self) -> np.ndarray:
        text = pc.utf8_trim(self.text.take(self.rows), " %")
        return floats(pc.replace_substring(text, ",", "."))

    @cached_property
    def codes(self) -> np.ndarray:
        """A number from 1 for each different cell, and 0 for a gap."""
        spellings, codes = encoded(self.text.take(self.rows))
        return np.array([0 if cell in MISSING else at for at, cell in enumerate(spellings, 1)])[codes]

    def statistics(self, rows: np.ndarray) -> Statistics:
        """Of some rows. A count may be of all values, of the gaps or of one value, or be a share."""
        end, numbers = len(rows), self.numbers[rows]
        gaps, *counts = np.bincount(self.codes[rows]).tolist()
        counts = list(filter(None, counts)) if len(counts) <= FEW_VALUES else []
        shares = [whole * count / (end - gaps) for count in counts for whole in (1, 100)]
        found: Statistics = {"count": [end, end - gaps, gaps, *counts, *shares]}
        values = np.sort(numbers[np.abs(numbers) < LARGEST])
        if (count := len(values)) >= max(2, (end - gaps) / 2):
            least, lower, median, upper, most = np.interp(QUARTERS * (count - 1), np.arange(count), values).tolist()
            total, deviation = float(values.sum()), float(values.std(ddof=1))
            found |= {
                "sum": [total],
                "mean": [total / count],
                "spread": [deviation, deviation * (1 - 1 / count) ** 0.5, deviation**2, deviation / count**0.5],
                "median": [median],
                "quartile": [lower, upper, upper - lower, most - least],
                "least": [least],
                "most": [most],
            }
        return found


class _Form:
    """What the patients' cells in one column look like."""

    def __init__(self, cells: Counter[str]) -> None:
        self.is_full = not cells.pop("", 0)
        self.seen = cells
        numbers = sum(count for cell, count in cells.items() if VALUE.fullmatch(cell))
        self.is_numeric = 2 * numbers > cells.total()
        self.is_labels = not self.is_numeric and 2 * len(cells) <= cells.total()
        self.shapes = set(shape("\0".join(cells)).split("\0"))
        self.longest = max(map(len, cells), default=0)

    def is_patients(self, cell: str) -> bool:
        """Whether this is a label that patients have, or an identifier like theirs."""
        if self.is_numeric or not cell or VALUE.fullmatch(cell):
            return False
        return cell in self.seen or (len(self.shapes) < 3 and shape(cell) in self.shapes and "9" in shape(cell))

    def is_label(self, cell: str) -> bool:
        """Whether these are words where no patient has any like them."""
        is_alien = self.is_labels or (len(self.shapes) < FEW_VALUES and shape(cell) not in self.shapes)
        return is_alien and "a" in shape(cell) and not LEADING_NUMBER.fullmatch(cell)

    def is_odd_number(self, cell: str) -> bool:
        """As a fraction among whole numbers, one far longer than any, 58 ± 11, or a count under labels."""
        if cell in self.seen or not self.seen or not LEADING_NUMBER.fullmatch(cell):
            return False
        if cell.isdecimal() and self.is_numeric:
            return len(cell) > self.longest + 1
        return self.shapes.isdisjoint((shape(cell), shape(cell.lstrip("-"))))


def find_summaries(
    columns: Sequence[pa.Array], rows: np.ndarray, places: np.ndarray, formulas: Counter[int]
) -> Summaries:
    """`formulas` counts, by place, those that sum up the cells above them."""
    start = max(len(rows) - FOOT_ROWS, FEWEST_ABOVE, len(rows) // 4)
    if start >= len(rows):
        return Summaries([], [])
    foot = _Foot([_Column(column, rows, start) for column in columns], places[rows], start, formulas)
    return max(map(foot.block_from, foot.possible_starts()), key=lambda block: block.score, default=NO_BLOCK).summaries


class _Foot:
    def __init__(self, columns: list[_Column], places: np.ndarray, start: int, formulas: Counter[int]) -> None:
        self.columns, self.places, self.start = columns, places, start
        # Where most rows have such a formula it is part of the table, as a running number is.
        is_running = np.isin(places[:start], list(formulas)).sum() > start / 2
        self.formulas = Counter[int]() if is_running else formulas
        self.rows = {row: self._row(row) for row in range(start, len(places))}

    def possible_starts(self) -> list[int]:
        """A long table is spared the sums unless some row stands out."""
        odd = [at for at, row in self.rows.items() if row.signs or self.places[at] in self.formulas]
        if len(self.places) >= LONG_TABLE:
            return sorted({*odd, *(at - 1 for at in odd if at > self.start)})
        return [at for at, row in self.rows.items() if at in odd or self._may_tell(row)]

    def block_from(self, first: int) -> _Block:
        """The summaries of the rows before `first`, if that row is one."""
        everyone = _Above(np.arange(first), {})
        groups = cache(lambda: self._groups(first))

        def judged(at: int) -> float:
            """A row that stands out may sum up one group, such as the controls."""
            score = self._score(at, first, everyone)
            tried = groups() if score < SURE and self.rows[at].signs and self.rows[first].signs else []
            return max([score, *(self._score(at, first, group) - log(len(tried)) for group in tried)])

        scores, opening = {first: judged(first)}, self.rows[first]
        if scores[first] < LIKELY:
            is_labelled = scores[first] and opening.has_label and sum(map(bool, opening.cells)) > 3
            is_doubtful = (opening.signs + opening.has_label > 2 and opening.has_odd_numbers) or (
                is_labelled and self.columns[0].form.is_numeric and opening.cells[0] and first == len(self.places) - 1
            )
            return _Block(1, Summaries([], [first])) if is_doubtful else NO_BLOCK
        scores |= {at: judged(at) for at in self.rows if at > first}
        sure = [at for at, score in scores.items() if score >= (SURE if self.rows[at].signs else SURE_BY_VALUES_ALONE)]
        if not sure:
            doubtful = [at for at, score in scores.items() if score >= (LIKELY if self.rows[at].signs else SURE)]
            is_foot = all(at in doubtful or self.rows[at].signs for at in scores)
            return _Block(2, Summaries([], doubtful)) if doubtful and is_foot else NO_BLOCK
        # Under a sure summary, less is enough: a row may hold a statistic that is not tried here.
        block = [
            at
            for at, score in scores.items()
            if score >= LIKELY or (at > sure[0] and (score > 0 or self.rows[at].signs > 1 or self.rows[at].has_label))
        ]
        if first not in sure and not opening.signs:
            return NO_BLOCK
        return _Block(sum(scores[at] for at in block), Summaries(block, []))

    def _groups(self, end: int) -> list[_Above]:
        """The rows that share a value of a column with very few, those nearest the table's sides first."""
        few = [each for each in self.columns if 1 < len(each.form.seen) <= MOST_GROUPS]
        codes = (each.codes[:end] for each in dict.fromkeys([*few[-GROUPINGS:], *few[:GROUPINGS]]))
        groups = (np.flatnonzero(each == code) for each in codes for code in np.unique(each)[: MOST_GROUPS + 1])
        return [_Above(rows, {}) for rows in groups if len(rows) >= FEWEST_ABOVE]

    def _row(self, row: int) -> _Row:
        cells, forms = [each.foot[row - self.start] for each in self.columns], [each.form for each in self.columns]
        first, cell = next((pair for pair in zip(self.columns, cells, strict=True) if pair[1]), (self.columns[0], ""))
        # In a sorted table, the last group's label may be met only at the foot.
        has_label = first.form.is_label(cell) and not (first.form.is_labels and first.foot.count(cell) > 1)
        # Words in place of an identifier outweigh a label that patients have, which may name the group.
        is_titled = has_label and not first.form.is_labels and not any(map(str.isdigit, cell))
        if self._counts_on(row) or (not is_titled and any(map(_Form.is_patients, forms, cells))):
            return _Row([], is_patient=True)
        has_odd_numbers = any(map(_Form.is_odd_number, forms, cells))
        lacks = any(not cells[at] and form.is_full and not (at and form.is_numeric) for at, form in enumerate(forms))
        gaps = np.diff(self.places[max(row - SAMPLED, 0) : row + 1]) > 1
        signs = sum((has_label, has_odd_numbers, lacks, bool(gaps[-1] and gaps.sum() == 1)))
        return _Row(cells, False, has_label, has_odd_numbers, signs)

    def _may_tell(self, row: _Row) -> bool:
        """Whether a row has several values that are not just codes which patients have."""
        pairs = zip((column.form for column in self.columns), row.cells, strict=False)
        return sum(bool(cell) and (len(form.seen) > FEW_VALUES or cell not in form.seen) for form, cell in pairs) > 1

    def _counts_on(self, row: int) -> bool:
        """Whether the first column numbers the patients, and this row has the next number."""
        cells = self.columns[0].cells(np.arange(row - FEWEST_ABOVE, row + 1))
        counted = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 16]
        return len(counted) == len(cells) and set(np.diff(counted)) == {1}

    def _score(self, at_row: int, end: int, above: _Above) -> float:
        """0 unless nearly all the row's numbers are statistics of these rows, which lie before `end`."""
        statistics = above.statistics
        row, formulas = self.rows[at_row], self.formulas[self.places[at_row]]
        numbers = [at for at, cell in enumerate(row.cells) if LEADING_NUMBER.fullmatch(cell)]
        if not row.is_patient and 2 * formulas >= len(numbers) and formulas > (not row.signs):
            return SURE_BY_VALUES_ALONE
        spare, misses, shown = len(numbers) // 4, dict.fromkeys(FAMILIES, 0), {}
        for at in numbers:
            shown[at] = _readings(row.cells[at])
            if at not in statistics:
                statistics[at] = self.columns[at].statistics(above.rows)
            matched = {name for name, values in statistics[at].items() if _matching(shown[at], values)}
            misses = {family: count + matched.isdisjoint(family) for family, count in misses.items()}
            if min(misses.values()) > min(spare, 2 + len(shown) // 4):
                return 0.0
        fitting = [family for family, count in misses.items() if count <= spare and numbers]
        scores = [self._evidence(shown, end, statistics, family) for family in fitting]
        return (
            max(scores) + row.signs * log(min(end, SAMPLED) + 1)
            if scores and (len(numbers) > 1 or row.signs > 1)
            else 0.0
        )

    def _evidence(
        self, shown: dict[int, list[_Shown]], end: int, statistics: dict[int, Statistics], family: tuple[str, ...]
    ) -> float:
        score, hits, alike = 0.0, 0, np.ones(end, bool)
        for at, readings in shown.items():
            targets = [value for name in family for value in statistics[at].get(name, [])]
            if not (found := _matching(readings, targets)):
                continue
            hits += 1
            values = self.columns[at].numbers[:end]
            same = np.abs(values - found.value) <= found.slack
            alike &= same
            known = np.append(values[np.abs(values) < LARGEST], found.value)
            if same.any() and len(np.unique(known)) <= FEW_VALUES:
                continue  # a 0 or a 1 is any patient's
            low, high = known.min() - found.slack, known.max() + found.slack
            near = sum(low <= target <= high for target in targets)
            width = 2 * found.slack * near / (high - low) if len(known) > 1 else 1 / end
            score -= log(min(max(same.sum() * near / end, width, RAREST), 1))
        if alike.any():  # one patient has all these values, so another may
            score = min(score, log(end / alike.sum()))
        return max(score - log(comb(len(shown), hits)), RAREST)


def _readings(cell: str) -> list[_Shown]:
    """The cell's first number, with a decimal point and with a decimal comma."""
    readings = []
    for mark, group in (".,", ",."):
        whole, _, decimals = LEADING_NUMBER.sub(r"\1", cell, 1).partition(mark)
        if re.fullmatch(rf"-?(?:\d+|\d{{1,3}}(?:[{group}]\d{{3}})+)", whole) and re.fullmatch(r"\d*", decimals):
            value = float(f"{whole.replace(group, '')}.{decimals}")
            readings.append(_Shown(value, 0.5 * 10.0 ** -len(decimals) + 1e-9 * abs(value)))
    return readings


def _matching(readings: Sequence[_Shown], targets: Sequence[float]) -> _Shown | None:
    return next((each for each in readings for target in targets if abs(target - each.value) <= each.slack), None)
