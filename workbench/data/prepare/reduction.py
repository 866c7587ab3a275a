"""A table's rows, reduced to one for each patient. Joins, repeated visits and REDCap's forms all come here."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from workbench.data.codebook import Entry
from workbench.data.dataset import Dataset, kind_of
from workbench.data.pixels import Pixels
from workbench.data.prepare.entries import Entries, any_value, any_yes, count, extreme, mean
from workbench.data.prepare.long_tables import LongForm, by_test, long_form, test_names
from workbench.data.prepare.pieces import Piece
from workbench.data.prepare.taking import IN_WORDS, NONE, Take, Taking
from workbench.data.prepare.window import Times, date_columns
from workbench.errors import Finding, Level, Question, Remedy, WorkbenchError, counted, listing, unknown

OFFERED: tuple[Take, ...] = ("first", "last", "mean", "max")
SUITED = {"mean": ("number",), "min": ("number", "date"), "max": ("number", "date")}
# What was seen in some columns, and what was done.
NOTICES: dict[str, tuple[Level, str, str]] = {
    "tied-rows": (
        "warning", "some patients have rows with the same {order} and different values of {columns}",
        "Their order in the file decided. A time of day would settle it, and so would the mean.",
    ),
    "file-order": (
        "warning", "nothing tells the order of a patient's rows, which differ in {columns}",
        "Their order in the file was taken for it. To go by a date or a number, add order=COL.",
    ),
    "not-averaged": (
        "acted", "there is no mean, lowest or highest of the labels or dates in {columns}",
        "The last value was taken. To choose, name them as in first=COL or any=COL.",
    ),
    "averaged-limits": (
        "warning", "the means of {columns} take in values that are given as below or above a limit",
        "Each counted as it was read: as the limit, unless that is set otherwise (--beyond-limits).",
    ),
    "labelled-missing": (
        "acted", "some results of {columns} are codes with a label such as 'unknown'", "They were read as missing."
    ),
    "gaps-kept": (
        "acted", "some patients lack {columns} in their first row, but not in a later one",
        "They stay empty, so that nothing later is used. To fill them, add gaps=skip.",
    ),
}  # fmt: skip


class ManyRows(Question):
    """A patient has several rows, and nothing says what to take."""


@dataclass(eq=False)
class Reduction:
    """Gathers columns with a value for each slot. `of` says from which of the table's columns or tests each came.

    `varying` are those in which a patient's rows differ, and for which the analyst has named no take of their own.
    """

    table: Dataset
    taking: Taking
    what: str  # the file or form, for messages
    keeps_gaps: bool = False
    asked: Taking | None = None  # the whole line, where `taking` has only what applies to these rows
    order: Times | None = None
    form: LongForm | None = None
    pieces: dict[str, Piece] = field(default_factory=dict)
    of: dict[str, str] = field(default_factory=dict)
    varying: list[str] = field(default_factory=list)
    has_reduced: bool = False
    _findings: list[Finding] = field(default_factory=list)
    _noticed: dict[str, dict[str, None]] = field(default_factory=dict)

    def timed(self, entries: Entries, dates: Sequence[str] | None = None) -> Entries:
        """The entries with their times: by `order`, or else by the one column of `dates`, where there is but one."""
        taking, name = self.taking, self.taking.order
        if name is None:
            dates = [each for each in (date_columns(self.table) if dates is None else dates) if each != taking.until]
            by_time = {"first", "last"} & taking.takes
            if len(dates) > 1 and (taking.limit or (by_time and entries.counts.max(initial=0) > 1)):
                raise Question(
                    f"Which date puts the rows of {self.what} in order: {listing(dates, last='or')}? "
                    f"Add order=COL ({taking.name}). The date on which a result became known is the safest.",
                    [self._line.remedy(f"Order by {each}", order=each) for each in dates[: len(OFFERED)]],
                )
            if taking.limit and not dates:
                raise WorkbenchError(f"Say when each row of {self.what} was recorded: add order=COL ({taking.name}).")
            name = next(iter(dates), None)
        self.order = None if name is None else Times.of(self.table, name)
        return entries if self.order is None else replace(entries, time=self.order.values[entries.row])

    def find_tests(self, names: Collection[str], entries: Entries) -> None:
        if (taking := self.taking).tests != NONE:
            others = [name for name in names if not self.order or name != self.order.name]
            self.form = long_form(self.table, others, entries, taking.tests, taking.value, taking.unit)

    def check_names(self, names: Iterable[str]) -> None:
        """Refuse what is neither a column nor a test."""
        known = [*(test_names(self.table, self.form.tests) if self.form else ()), *self.table.frame.columns]
        for name in set(names).difference(known):
            raise unknown(f"{'test or ' if self.form else ''}column of {self.what} called", name, known)

    def add_tests(self, entries: Entries, wanted: Collection[str] = ()) -> None:
        assert self.form
        before = len(self.pieces)
        for name, column, own in by_test(self.table, self.form, entries, wanted, self._findings):
            if (measured := column.without(self.table.codebook.missing_codes.get(name, ()))) is not column:
                self._notice("labelled-missing", name)
            self.add(name, measured, own)
        seen = f"In {self.what} each row is a test, named in {self.form.tests}, with its result in {self.form.value}."
        done = f"That made {counted(len(self.pieces) - before, 'column')}."
        undo = None if self.taking.tests else self._line.remedy("Those are not tests", tests=NONE)
        self._findings.insert(0, Finding("long-table", "acted", seen, done, remedy=undo))

    def add(self, name: str, column: Piece, entries: Entries, takes: Sequence[Take] = ()) -> None:
        """A column, once for each way in which it is taken."""
        named = self.taking.by_column.get(name) or takes
        filled = entries.filled(column)
        if not (takes := named or self.taking.take):
            chosen = filled.end(last=False)
            if filled.differing(column, chosen):
                raise self._many_rows(entries)
            self.keep(name, name, column.at(chosen))
            return
        is_single = entries.counts.max(initial=0) < 2
        self.has_reduced |= not is_single
        if tuple(takes) not in (("first",), ("last",)) and name in self._pixels:
            raise Question(
                f"The rows of {self.what} are images, and {listing(IN_WORDS[take] for take in takes)} of each pixel "
                f"would be no picture of the patient. Which image is to be taken? Use take=first or take=last, and "
                f"name other columns as in mean=COL ({self.taking.name}).",
                [self._line.remedy(f"Take the {end} image", take=(end,)) for end in ("first", "last")],
            )
        kind = kind_of(column.values.dtype)
        if unsuited := [take for take in takes if kind not in SUITED.get(take, (kind,))]:
            if named:
                raise WorkbenchError(
                    f"{name} of {self.what} holds {'dates' if kind == 'date' else 'words'}, which have no "
                    f"{unsuited[0]}. Take its first, last, count or any, or set its type (--type)."
                )
            takes = [take for take in takes if take not in unsuited] or ["last"]
            if takes == ["last"] and filled.differing(column, filled.last[0]):
                self._notice("not-averaged", name)
        for take in dict.fromkeys(takes):
            piece, is_renamed = self._taken(name, column, entries, filled, take)
            own = f"{name}_{take}" if is_renamed or len(set(takes)) > 1 else name
            if own != name and piece.entry and piece.entry.label:
                piece = replace(piece, entry=piece.entry.changed(label=f"{piece.entry.label} ({take})"))
            own = self.keep(own, name, piece)
            if own == name and not (named or is_single or self.taking.option == "join"):
                gaps = piece.values.isna().to_numpy() & (filled.counts > 0)
                if gaps.any() or filled.differing(column, filled.last[0]):
                    self.varying.append(own)

    def add_order(self, entries: Entries) -> None:
        """The date of the row that was taken. A mean has none, and a row's number may tell how long follow-up was."""
        assert self.order
        name, takes = self.order.name, self.taking.take
        if entries.counts.max(initial=0) < 2:
            self.keep(name, name, Piece.of(self.table, name).at(entries.end(last=False)))
        elif takes in (("first",), ("last",)) and not self.form:
            piece = Piece.of(self.table, name).at((entries.first if takes == ("first",) else entries.last)[0])
            tells_follow_up = takes == ("last",) and not (self.order.is_dated or self.taking.until)
            self.keep(name, name, as_later(piece) if tells_follow_up else piece)

    def add_rows(self, name: str, entries: Entries) -> None:
        """For a table with nothing but keys and dates, the rows themselves are counted."""
        for take in self.taking.take or ("any",):
            if take in ("count", "any"):
                self.keep(f"{name}_{take}", name, Piece(count(entries) if take == "count" else any_value(entries)))
                self.has_reduced = True

    def findings(self) -> Iterator[Finding]:
        yield from self._findings
        for code, names in self._noticed.items():
            level, seen, done = NOTICES[code]
            seen = seen.format(columns=listing(names), order=self.order and self.order.name)
            fill = self._line.remedy("Fill them from later rows", gaps="skip") if code == "gaps-kept" else None
            yield Finding(code, level, f"In {self.what}, {seen}.", done, remedy=fill)

    def method(self) -> str:
        tests = f"Each test in {self.form.tests} became a column. " if self.form else ""
        order = self.order
        return tests + self.taking.method(order.name if order else None, bool(order and order.is_dated))

    @cached_property
    def _pixels(self) -> set[str]:
        pixels = Pixels.of(self.table)
        return set(pixels.columns if pixels else ())

    @property
    def _line(self) -> Taking:
        return self.asked or self.taking

    def _taken(self, name: str, column: Piece, entries: Entries, filled: Entries, take: Take) -> tuple[Piece, bool]:
        """The new column, and whether it measures something else than the old one did."""
        if take in ("count", "any"):
            if take == "any" and (answer := any_yes(column, filled)):
                return answer, False
            label = column.entry and column.entry.label
            return Piece((count if take == "count" else any_value)(filled), Entry(label=label or "")), True
        if take in ("min", "max"):
            return extreme(column, filled, take), False
        if take == "mean":
            if column.beyond is not None and column.beyond.side[filled.row].any():
                self._notice("averaged-limits", name)
            return mean(column, filled), False
        keeps_gaps = self.taking.gaps == "keep" if self.taking.gaps else self.keeps_gaps and take == "first"
        among = entries if keeps_gaps else filled
        chosen, tied = among.first if take == "first" else among.last
        if tied.differing(column, chosen):
            self._notice("tied-rows" if self.order else "file-order", name)
        piece = column.at(chosen)
        if keeps_gaps and not self.taking.gaps and (piece.values.isna().to_numpy() & (filled.counts > 0)).any():
            self._notice("gaps-kept", name)
        return piece, False

    def keep(self, name: str, origin: str, piece: Piece) -> str:
        name = unused_name(name, self.pieces)
        if isinstance(piece.values.dtype, pd.CategoricalDtype) and len(piece.values.cat.categories) > 2:
            piece = replace(piece, values=piece.values.cat.remove_unused_categories())
        self.pieces[name], self.of[name] = piece, origin
        return name

    def _notice(self, code: str, name: str) -> None:
        self._noticed.setdefault(code, {})[name] = None

    def _many_rows(self, entries: Entries) -> ManyRows:
        several = counted(int(np.count_nonzero(entries.counts > 1)), "patient")
        return ManyRows(
            f"In {self.what} there are several rows{' of a test' if self.form else ''} for {several}. "
            f"What is to be taken? Add take=first, last, mean, min, max, count or any ({self.taking.name}).",
            offered_takes(self._line)[: 2 if self._pixels else None],
        )


def as_later(piece: Piece) -> Piece:
    """A column that can be the outcome, and is no predictor unless the analyst keeps it."""
    entry = piece.entry or Entry()
    return replace(piece, entry=entry.changed(is_later=True))


def offered_takes(taking: Taking) -> list[Remedy]:
    return [taking.remedy(f"Take {IN_WORDS[take]}", take=(take,)) for take in OFFERED]


def unused_name(name: str, taken: Collection[str]) -> str:
    fresh, copies = name, 1
    while fresh in taken:
        copies += 1
        fresh = f"{name}_{copies}"
    return fresh
