"""Deciding what a column of text holds: numbers, dates or words."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.data.dataset import Kind
from workbench.data.files import labels
from workbench.data.files.cells import MISSING_AMONG_NUMBERS, Cells, Distinct
from workbench.data.files.dates import NOT_A_DATE, iso_moments, parse_counted_date, parse_date
from workbench.data.files.numbers import CODE, NOT_A_NUMBER, flagged_numbers, parse_number
from workbench.data.files.opened import Mend, Mends, PlacedError, excerpt

SAMPLED = 200
FEW_STRAYS = 0.05
MOST_GRADES = 10
ROWS_A_GRADE = 5
# V45.1 among the numbers of ICD-9, or 1,2,4 among the answers to a question with several.
CODES = re.compile(r"[A-Z]{1,3}\d+(\.\d+)?|\d\d?([,;] ?\d\d?)+")

MARKS = Mend(
    "missing-words", "acted", "In {columns}, a dash or a word such as 'unknown' stands in for a value",
    "These were read as missing.",
)  # fmt: skip
STRAYS = Mend(
    "unreadable-values", "warning", "Some values of {columns} are not numbers or dates like the rest",
    "They were read as missing. Correct them in the file, or set the column's type to category to keep them.",
)  # fmt: skip
MIXED = Mend(
    "mixed-column", "warning", "In {columns}, numbers or dates are mixed with other values",
    "All were kept as they are spelled. Set the column's type to number or date to read the others as missing.",
)  # fmt: skip
FLAGS = Mend("lab-flags", "acted", "Some numbers in {columns} carry a flag such as H, L or *", "It was left off.")
UNITS = Mend("units", "acted", "The numbers in {columns} are written with a unit", "The unit was left off.")
MERGED = Mend(
    "merged-labels", "acted", "In {columns}, some labels differ only in case, spaces or punctuation, or as Y and Yes",
    "They were read as one label, with its commonest spelling.",
)  # fmt: skip
BEYOND_LIMITS = {
    rule: Mend("beyond-limits", "warning", "Some values of {columns} are given as below or above a limit", done)
    for rule, done in {
        "limit": "Each was read as the limit itself. Reading them as half the limit or as missing can be chosen.",
        "half": "Those below were read as half the limit, and those above as the limit.",
        "missing": "They were read as missing.",
    }.items()
}


@dataclass(frozen=True, eq=False)
class Draft:
    """Numbers or dates that wait for the file's convention. `ways` holds each spelling's value under each."""

    kind: Kind
    column: Distinct
    ways: dict[str, np.ndarray]
    shows_convention: bool = True
    short_years: bool = False
    unit: str = ""
    bounds: tuple[np.ndarray, np.ndarray] | None = None  # each spelling's side, and whether it is inclusive

    @property
    def evidence(self) -> set[str]:
        """The conventions that some value needs."""
        (one, first), (other, second) = self.ways.items()
        needs = {one: ~np.isnan(first) & np.isnan(second), other: np.isnan(first) & ~np.isnan(second)}
        return {way for way, values in needs.items() if values.any() and self.shows_convention}

    @property
    def doubtful(self) -> np.ndarray:
        first, second = self.ways.values()
        return (first < second) | (first > second) if self.shows_convention else ~np.isnan(np.fmax(first, second))

    def read(self, way: str | None) -> np.ndarray:
        either = np.fmax(*self.ways.values())
        chosen = self.ways.get(way or "", either)
        return self.column.spread(np.where(np.isnan(chosen), either, chosen), np.nan)


@dataclass(frozen=True, eq=False)
class Drafter:
    """Reads one column. `kind` is what it must be, or None."""

    name: str
    kind: Kind | None
    column: Distinct
    places: np.ndarray
    mends: Mends

    def draft(self, cells: Cells, beyond_limits: str) -> Any:
        """A Draft, or a finished column of categories or text."""
        if self.kind in ("category", "text"):
            return (labels.as_categories if self.kind == "category" else labels.as_strings)(self.column)
        found = None
        if self.kind == "number" or (not self.kind and self._any(parse_number, NOT_A_NUMBER)):
            found = self._numbers(cells.exact, beyond_limits)
        if self.kind == "date" or (not self.kind and found is None and self._any(parse_date, NOT_A_DATE)):
            found = self._dates()
        return self._words() if found is None else found

    def report(self, mend: Mend, spellings: np.ndarray) -> None:
        if spellings.any():
            self.mends.add(mend, self.name, places=self.places[self.column.spread(spellings, False)])

    def refuse(self, spellings: np.ndarray, cause: str) -> PlacedError:
        row = self.column.spread(spellings, False).argmax()
        word = excerpt(self.column.words[self.column.codes[row]])
        return PlacedError(self.places[row], f"{word} in the column '{self.name}' {cause}", self.mends.unit)

    def _any(self, parse: Callable[[str], tuple], nothing: tuple) -> bool:
        words = self.column.words
        return any(parse(word) is not nothing for word in words[:: max(len(words) // SAMPLED, 1)])

    def _numbers(self, exact: frozenset[str], beyond_limits: str) -> Any:
        words, counts = self.column.words, self.column.counts
        if not self.kind and any(CODE.fullmatch(word) for word in words if word not in exact):
            return None
        parsed, flagged = list(map(parse_number, words)), np.zeros(len(words), dtype=bool)
        if len(words) > MOST_GRADES or self.kind:  # among a few grades, the L of 2L is part of the label
            for at, number in flagged_numbers(words, parsed).items():
                parsed[at], flagged[at] = number, True
        point, typed, side, inclusive = np.array([number[:4] for number in parsed], dtype=float).reshape(-1, 4).T
        comma = np.array(np.where([word in exact for word in words], point, typed))
        values, bounded = np.fmax(point, comma), side != 0
        numeric = ~np.isnan(values)
        has_unit = numeric & np.array([bool(number.unit) for number in parsed], dtype=bool)
        one_unit = (
            len({number.unit for number in parsed} - {""}) == 1 and 2 * counts[has_unit].sum() > counts[numeric].sum()
        )
        readable = numeric if one_unit else numeric & ~has_unit
        marks = self._marks()
        strays = ~readable & ~marks

        if not self.kind:
            if not (numeric & ~bounded).any() and len(words) <= MOST_GRADES:
                return None  # bands such as <50 and >50
            whole = len(words) <= MOST_GRADES and bool((values[numeric] == np.floor(values[numeric])).all())
            repeated = whole and counts.sum() >= ROWS_A_GRADE * len(words)
            graded = repeated or (whole and values[numeric].max() <= MOST_GRADES)
            worded = strays.any() or any(word.lower() == "none" for word in words)
            if repeated and has_unit[numeric].all():
                return None  # doses such as 10 mg and 20 mg
            coded = any(CODES.fullmatch(words[index]) for index in np.flatnonzero(strays))
            if coded or (graded and worded) or (repeated and bounded.any()):
                return self._mixed(numeric, ~readable | bounded, measured=False)
            if not self._few(strays, readable):
                return self._mixed(numeric, strays, measured=True)

        self._report_unread(readable, marks, "a number")
        if one_unit:
            self.mends.add(UNITS, self.name)
        self.report(FLAGS, flagged & readable)
        self.report(BEYOND_LIMITS[beyond_limits], bounded & readable)
        factor = np.where(readable, 1.0, np.nan)
        bounds = (side * readable, inclusive) if (bounded & readable).any() else None
        unit = max(number.unit for number in parsed) if one_unit else ""
        return Draft("number", self.column, {".": point * factor, ",": comma * factor}, unit=unit, bounds=bounds)

    def _dates(self) -> Any:
        words = self.column.words
        if iso_moments(words[:1]) is not None and (moments := iso_moments(words)) is not None:
            return Draft("date", self.column, {"day-first": moments, "month-first": moments})
        parsed = list(map(parse_counted_date if self.kind else parse_date, words))
        day_first, month_first, short, maybe_year_first = np.array(parsed, dtype=float).reshape(-1, 4).T
        readable, marks = ~np.isnan(np.fmax(day_first, month_first)), self._marks()
        if not self.kind and not self._few(~readable & ~marks, readable):
            return self._mixed(readable, ~readable & ~marks, measured=True)
        self._report_unread(readable, marks, "a date")
        ways = {"day-first": day_first, "month-first": month_first}
        return Draft("date", self.column, ways, shows_convention=not maybe_year_first.any(), short_years=short.any())

    def _words(self) -> Any:
        column = labels.merged(self.column)
        if not labels.are_categories(column):
            return labels.as_strings(self.column)
        if column is not self.column:
            kept = set(column.words)
            self.report(MERGED, np.array([word not in kept for word in self.column.words]))
        return labels.as_categories(column)

    def _mixed(self, values: np.ndarray, others: np.ndarray, measured: bool) -> Any:
        """Measurements among many words are left as text, so that no learner takes each for a category."""
        many = values.sum() > MOST_GRADES
        if many or 2 * self.column.counts[values].sum() >= self.column.counts.sum():
            self.report(MIXED, others)
        return labels.as_strings(self.column) if many and measured else self._words()

    def _marks(self) -> np.ndarray:
        return np.array([word.lower() in MISSING_AMONG_NUMBERS for word in self.column.words], dtype=bool)

    def _few(self, strays: np.ndarray, readable: np.ndarray) -> bool:
        odd, good = self.column.counts[strays].sum(), self.column.counts[readable].sum()
        return bool(odd < good and odd <= max(1, FEW_STRAYS * (odd + good)))

    def _report_unread(self, readable: np.ndarray, marks: np.ndarray, wanted: str) -> None:
        strays = ~readable & ~marks
        if strays.any() and not readable.any():
            raise self.refuse(strays, f"is not {wanted}, nor is any other value there. Choose another type for it.")
        self.report(MARKS, marks)
        self.report(STRAYS, strays)
