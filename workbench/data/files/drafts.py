"""Deciding what a column of text holds: numbers, dates or words."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from workbench.data.dataset import Kind
from workbench.data.files import bands_as_dates, labels, partial_units
from workbench.data.files.cells import MISSING_AMONG_NUMBERS, TEXT, Cells, Distinct
from workbench.data.files.counted_dates import counted_moments
from workbench.data.files.dates import (
    LIKE_A_CODE,
    NOT_A_DATE,
    Date,
    iso_moments,
    parse_any_date,
    parse_counted_date,
    parse_date,
)
from workbench.data.files.draft_mends import (
    BEYOND_LIMITS,
    BRACKETS,
    FLAGS,
    FRACTIONS,
    KEPT_APART,
    MARKS,
    MERGED,
    MIXED,
    MIXED_UNITS,
    NONE_AS_LABEL,
    NONE_AS_MISSING,
    PAIRS,
    SMALL_BESIDE_PERCENT,
    SOME_UNITS,
    STRAYS,
    SYNONYMS,
    UNITS,
)
from workbench.data.files.identities import labels_are_identifiers, numbers_are_identifiers
from workbench.data.files.many_dates import parse_dates
from workbench.data.files.numbers import CODE, NOT_A_NUMBER, ParsedNumber, flagged_numbers, parse_number
from workbench.data.files.opened import Mend, Mends, PlacedError, excerpt
from workbench.data.files.plain_numbers import floats
from workbench.data.spelling import ANSWERS, MISSING_DATA_CODE, NO_ANSWER, label_key
from workbench.data.units import same_unit

SAMPLED = 200
FEW_STRAYS = 0.05
MOST_GRADES = 10
ROWS_A_GRADE = 5
# V45.1 among the numbers of ICD-9, or 1,2,4 among the answers to a question with several.
CODES = re.compile(r"[A-Z]{1,3}\d+(\.\d+)?|\d\d?([,;] ?\d\d?)+")
PAIR = re.compile(r"[1-9]\d{1,2} ?/ ?\d{2,3}(?: ?mm ?Hg)?", re.IGNORECASE)
DIGIT = re.compile(r"\d")
NEGATED = re.compile(r"\(.*\d\).*|.*\d-")
NOTHING = ("none", "nil", "no", "never", "zero")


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
    plain: np.ndarray | None = None  # each row's number, where it is known without its spelling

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
        values = self.column.spread(np.where(np.isnan(chosen), either, chosen), np.nan)
        return values if self.plain is None else np.where(np.isnan(self.plain), values, self.plain)


@dataclass(eq=False)
class Drafter:
    """Reads one column. `kind` is what it must be, or None.

    It is `revised` once a rule has applied that the first edition lacked; see `Codebook.earlier`.
    """

    name: str
    kind: Kind | None
    column: Distinct
    places: np.ndarray
    mends: Mends
    first_edition: bool = False
    revised: bool = False

    def draft(self, cells: Cells, beyond_limits: str) -> Any:
        """A Draft, or a finished column of categories or text."""
        if self.kind in ("category", "text"):
            return (self._categories if self.kind == "category" else labels.as_strings)(self.column)
        if self.kind:
            return self.numbers(cells.exact, beyond_limits) if self.kind == "number" else self._dates()
        if (answered := labels.as_answers(self.column)) is not self.column and self._revising():
            self._report_respelled(SYNONYMS, answered)
            return labels.as_categories(answered)
        if not any(DIGIT.search(word) or parse_number(word) is not NOT_A_NUMBER for word in self._sample()):
            return self._words()
        if (dated := bands_as_dates.dates_among_bands(self.column.words)) is not None and self._revising():
            self.report(bands_as_dates.MADE_DATES, dated)
            return self._categories(self.column)
        found, sample = None, self._sample()
        dates = sum(map(self._is_date, sample))
        # 19.03.2023 is made of what numbers are made of.
        looks_numeric = any(parse_number(word) is not NOT_A_NUMBER for word in sample)
        if looks_numeric and not (2 * dates > len(sample) and self._revising()):
            found = self.numbers(cells.exact, beyond_limits)
        if found is None and dates:
            found = self._dates()
        if found is None and len(sample) > 2 and 2 * sum(bool(PAIR.fullmatch(word)) for word in sample) > len(sample):
            self.mends.add(PAIRS, self.name)
        return self._words() if found is None else found

    def report(self, mend: Mend, spellings: np.ndarray) -> None:
        if spellings.any():
            self.mends.add(mend, self.name, places=self.places[self.column.spread(spellings, False)])

    def refuse(self, spellings: np.ndarray, cause: str) -> PlacedError:
        row = self.column.spread(spellings, False).argmax()
        word = excerpt(self.column.words[self.column.codes[row]])
        return PlacedError(self.places[row], f"{word} in the column '{self.name}' {cause}", self.mends.unit)

    def _sample(self) -> list[str]:
        return self.column.words[:: max(len(self.column.words) // SAMPLED, 1)]

    def _revising(self) -> bool:
        """Asked last in the condition of each rule that the first edition lacked."""
        self.revised = not self.first_edition
        return self.revised

    def _is_date(self, word: str) -> bool:
        return not np.isnan(self._date(word)[:2]).all()

    def _date(self, word: str) -> Date:
        if self.kind:
            return parse_counted_date(word)
        # A few values such as 1.2.10 are more likely codes.
        if self.first_edition or (len(self.column.words) <= MOST_GRADES and LIKE_A_CODE.fullmatch(word)):
            return parse_date(word)
        return parse_any_date(word)

    def numbers(self, exact: frozenset[str], beyond_limits: str) -> Any:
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
        unit, scale = self._unit(parsed, np.fmin(point, comma), has_unit)
        readable = numeric if unit else numeric & ~has_unit
        negated = self._negated(values, readable)
        if self._only_remarks(negated, values, readable) and self._revising():
            readable, negated = readable & ~negated, np.zeros_like(negated)
        marks = self._marks(np.flatnonzero(~numeric))
        strays = ~readable & ~marks
        whole = bool((values[numeric] == np.floor(values[numeric])).all())
        is_count = whole and numeric.any() and 0 < values[numeric].min() <= MOST_GRADES and not unit
        nothing = np.array([is_count and word.lower() in NOTHING for word in words], dtype=bool)

        if not self.kind:
            if not (numeric & ~bounded).any() and len(words) <= MOST_GRADES:
                return None  # bands such as <50 and >50
            bare = values[numeric & ~bounded & ~has_unit & ~flagged]
            if len(np.unique(bare)) < len(bare) and numbers_are_identifiers(self.name, words) and self._revising():
                self.mends.add(KEPT_APART, self.name)
                return labels.as_strings(self.column)
            few = whole and len(words) <= MOST_GRADES
            repeated = few and counts.sum() >= ROWS_A_GRADE * len(words)
            graded = repeated or (few and values[numeric].max() <= MOST_GRADES)
            worded = strays.any() or any(word.lower() == "none" for word in words)
            if repeated and has_unit[numeric].all():
                return None  # doses such as 10 mg and 20 mg
            coded = any(CODES.fullmatch(words[index]) for index in np.flatnonzero(strays))
            as_labels = coded or (graded and worded) or (repeated and bounded.any())
            if as_labels or not self._few(strays, readable):
                if (nothing == ~readable).all() and nothing.any() and numeric.sum() > 1:
                    self.report(NONE_AS_LABEL, nothing)
                    return (
                        self._words() if as_labels or numeric.sum() <= MOST_GRADES else labels.as_strings(self.column)
                    )
                if as_labels:
                    return self._mixed(numeric, ~readable | bounded, measured=False)
                return self._mixed(numeric, strays, True, MIXED_UNITS if (strays <= has_unit).all() else MIXED)

        self._report_unread(readable, marks, "a number", nothing)
        self.report(NONE_AS_MISSING, nothing)
        if unit:
            self._report_unit(unit, np.fmin(point, comma), has_unit, scale)
        self.report(FLAGS, flagged & readable)
        self.report(BEYOND_LIMITS[beyond_limits], bounded & readable)
        self.report(BRACKETS, negated)
        factor = np.where(readable, scale, np.nan)
        ways = {".": point * factor, ",": comma * factor}
        for way in ways.values():
            way[scale > 1] = way[scale > 1].round(10)  # 100 * 0.07 is a little over 7
        bounds = (side * readable, inclusive) if (bounded & readable).any() else None
        return Draft("number", self.column, ways, unit=unit, bounds=bounds)

    def _negated(self, values: np.ndarray, readable: np.ndarray) -> np.ndarray:
        """The spellings such as (37) and 37-, which accounts use for a negative number."""
        negated, words = readable & (values <= 0), self.column.words
        negated[negated] = [bool(NEGATED.fullmatch(words[at][:80])) for at in np.flatnonzero(negated)]
        return negated

    def _only_remarks(self, negated: np.ndarray, values: np.ndarray, readable: np.ndarray) -> bool:
        """A few of them, where nothing else is negative, more likely mark a doubtful measurement."""
        plain = readable & ~negated
        return bool(negated.any() and self._few(negated, plain) and (values[plain] >= 0).all())

    def _unit(self, parsed: list[ParsedNumber], values: np.ndarray, has_unit: np.ndarray) -> tuple[str, np.ndarray]:
        """The unit that all the numbers share, if there is one, and what each is multiplied by to be in it."""
        scale, counts = np.ones(len(values)), self.column.counts
        shown = {number.unit for number in parsed} - {""}
        if 1 < len(shown) <= MOST_GRADES and all(same_unit(unit, min(shown)) for unit in shown) and self._revising():
            shown = {min(shown)}
        if len(shown) != 1 or not has_unit.any():
            return "", scale
        unit, bare = shown.pop(), ~np.isnan(values) & ~has_unit
        marked, small = np.repeat(values[has_unit], counts[has_unit]), _could_be_fractions(unit, values, bare)
        if (
            small.any()
            and partial_units.are_fractions(marked, np.repeat(values[small], counts[small]))
            and self._revising()
        ):
            scale[small] = 100
        if counts[has_unit].sum() > counts[bare].sum() or (scale > 1).any():
            return unit, scale
        alike = self.kind == "number" and counts[bare].sum() < partial_units.FEWEST_TO_JUDGE
        alike = alike or partial_units.shares_the_unit(unit, marked, np.repeat(values[bare], counts[bare]))
        return unit if alike and self._revising() else "", scale

    def _report_unit(self, unit: str, values: np.ndarray, has_unit: np.ndarray, scale: np.ndarray) -> None:
        bare, counts = ~np.isnan(values) & ~has_unit, self.column.counts
        if (small := _could_be_fractions(unit, values, bare)).any():
            self.report(FRACTIONS if (scale > 1).any() else SMALL_BESIDE_PERCENT, small)
        elif counts[has_unit].sum() > counts[bare].sum():
            self.mends.add(UNITS, self.name)
        else:
            self.report(SOME_UNITS, has_unit)

    def _dates(self) -> Any:
        words = self.column.words
        if iso_moments(words[:1]) is not None and (moments := iso_moments(words)) is not None:
            return Draft("date", self.column, {"day-first": moments, "month-first": moments})
        parsed = parse_dates(words)
        unread = np.flatnonzero(np.isnan(parsed[:, :2]).all(axis=1))
        parsed[unread] = np.array([self._date(words[at]) for at in unread], dtype=float).reshape(-1, 4)
        day_first, month_first, short, maybe_year_first = parsed.T
        if self.kind:  # numbers are judged together, since 220818 alone does not show its form
            counted = counted_moments(floats(pa.array(words, TEXT)))
            day_first, month_first = np.where(np.isnan(counted), [day_first, month_first], counted)
        readable, marks = ~np.isnan(np.fmax(day_first, month_first)), self._marks(unread)
        if not self.kind and not self._few(~readable & ~marks, readable):
            if all(parse_date(word) is NOT_A_DATE for word in words):
                return None  # some codes, such as 2011-12, fit a less usual form by chance
            return self._mixed(readable, ~readable & ~marks, measured=True)
        if not self.kind and any(np.isnan(parse_date(words[at])[:2]).all() for at in unread[readable[unread]]):
            self._revising()
        self._report_unread(readable, marks, "a date")
        ways = {"day-first": day_first, "month-first": month_first}
        return Draft("date", self.column, ways, shows_convention=not maybe_year_first.any(), short_years=short.any())

    def _words(self) -> Any:
        column = labels.merged(self.column)
        if not labels.are_categories(column):
            return labels.as_strings(self.column)
        if column is not self.column:
            if labels_are_identifiers(self.name, self.column.words) and self._revising():
                self._report_respelled(KEPT_APART, column)
                return labels.as_categories(self.column)
            self._report_respelled(MERGED, column)
        return self._categories(column)

    def _categories(self, column: Distinct) -> Any:
        found = labels.as_categories(column)
        order = labels.in_band_order(named := found.categories.tolist())
        return found.reorder_categories(order) if order != named and self._revising() else found

    def _report_respelled(self, mend: Mend, column: Distinct) -> None:
        kept = set(column.words)
        self.report(mend, np.array([word not in kept for word in self.column.words]))

    def _mixed(self, values: np.ndarray, others: np.ndarray, measured: bool, mend: Mend = MIXED) -> Any:
        """Measurements among many words are left as text, so that no learner takes each for a category."""
        many = values.sum() > MOST_GRADES
        if many or 2 * self.column.counts[values].sum() >= self.column.counts.sum():
            self.report(mend, others)
        return labels.as_strings(self.column) if many and measured else self._words()

    def _marks(self, unread: np.ndarray) -> np.ndarray:
        words, marks = self.column.words, np.zeros(len(self.column.words), dtype=bool)
        marks[unread] = [words[at].lower() in MISSING_AMONG_NUMBERS for at in unread.tolist()]
        coded = [at for at in unread.tolist() if words[at][:1].isupper() and MISSING_DATA_CODE.fullmatch(words[at])]
        if coded and self._revising():
            marks[coded] = True
        return marks

    def _few(self, strays: np.ndarray, readable: np.ndarray) -> bool:
        odd, good = self.column.counts[strays].sum(), self.column.counts[readable].sum()
        return bool(odd < good and odd <= max(1, FEW_STRAYS * (odd + good)))

    def _report_unread(self, readable: np.ndarray, marks: np.ndarray, wanted: str, told: Any = np.False_) -> None:
        strays = ~readable & ~marks & ~told
        if strays.any() and not readable.any():
            self._refuse_other_type(strays, wanted)
        self.report(MARKS, marks & ~told)
        self.report(STRAYS, strays)

    def _refuse_other_type(self, strays: np.ndarray, wanted: str) -> None:
        """A few patients may all still wait for a result. Several words, or digits, show another kind of column."""
        words = [self.column.words[at] for at in np.flatnonzero(strays)]
        keys = set(map(label_key, words)) - NO_ANSWER
        if len(keys) > 1 or any(key in ANSWERS or DIGIT.search(key) for key in keys):
            advice = "Correct it, or choose another type for the column."
            if PAIR.fullmatch(words[0]):
                advice = "Derive a column of its own for each of its two numbers (--derive)."
            elif parse_number(words[0]).unit:
                advice = "Give every number in one unit in the file."
            raise self.refuse(strays, f"is not {wanted}, nor is any other value there. {advice}")


def _could_be_fractions(unit: str, values: np.ndarray, bare: np.ndarray) -> np.ndarray:
    small = bare & (values > 0) & (values < 1) & (unit == "%")
    return small | (bare & (values == 1) & small.any() & (values[bare] <= 1).all())
