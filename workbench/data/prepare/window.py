"""When each row was recorded, and which rows came early enough to count."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from workbench.data.audit.derivable import BIRTH
from workbench.data.audit.names import words
from workbench.data.dataset import Dataset, kind_of
from workbench.data.prepare.entries import Entries, comparable
from workbench.data.prepare.taking import NONE, Taking
from workbench.errors import Finding, WorkbenchError, counted, listing

DAY = 86_400e6
NUMBERED_LABEL = re.compile(r"(\D*?)(-?\d+)(\D*)")
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?")
NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
LIFETIME_DAYS = 3_650
JUDGED, ANSWERS = 10_000, 4


@dataclass(frozen=True, eq=False)
class Times:
    """A column of dates, in microseconds, or of numbers such as a visit's."""

    name: str
    values: np.ndarray
    is_dated: bool

    @classmethod
    def of(cls, table: Dataset, name: str) -> "Times":
        column = table.column(name)
        kind = kind_of(column.dtype)
        if kind in ("number", "date"):
            return cls(name, comparable(column), kind == "date")
        codes, labels = pd.factorize(column)
        parts = [NUMBERED_LABEL.fullmatch(str(label)) for label in labels]
        if all(parts) and len({part.group(1, 3) for part in parts if part}) < 2:  # V1, V2 and V10
            return cls(name, np.array([*(float(part[2]) for part in parts if part), np.nan])[codes], False)
        why = "it holds neither dates nor numbers. Name another column, or set its type (--type)."
        if table.has_finding(name, "ambiguous-dates"):
            why = "its dates could have the day or the month first. "
            why += "Set the dates to day-first or month-first (--dates)."
        raise WorkbenchError(f"{name} of {table.source.name} cannot put rows in order, since {why}")

    @classmethod
    def limit(cls, table: Dataset, until: str) -> "Times":
        """A column of the table, or else one date or number for all its rows."""
        if until not in table.frame.columns:
            if NUMBER.fullmatch(until):
                return cls(until, np.full(len(table.frame), float(until)), False)
            if ISO_DATE.fullmatch(until) and pd.notna(moment := pd.to_datetime(until, errors="coerce")):
                return cls(until, comparable(pd.Series([moment])).repeat(len(table.frame)), True)
        return cls.of(table, until)

    @property
    def has_hours(self) -> bool:
        """Whether most have a time of day. An export that has none may still write 00:00."""
        some = self.values[:: len(self.values) // JUDGED + 1]
        return self.is_dated and bool(2 * np.count_nonzero(some % DAY > 0) > np.count_nonzero(~np.isnan(some)))


def date_columns(table: Dataset) -> list[str]:
    return [str(name) for name, dtype in table.frame.dtypes.items() if kind_of(dtype) == "date"]


def up_to(entries: Entries, order: Times, limits: Times, taking: Taking, file: str) -> tuple[Entries, list[Finding]]:
    """The entries that lie in their slot's window. `limits` has a value for each slot."""
    if order.is_dated != limits.is_dated:
        dated, other = (order, limits) if order.is_dated else (limits, order)
        raise WorkbenchError(
            f"{dated.name} is a date and {other.name} is a number, so one cannot be compared with the other. "
            "Name two dates or two numbers as order and until, or set a column's type (--type)."
        )
    assert entries.time is not None
    time, ends, findings = entries.time, limits.values, []
    hours = [each.name for each in (order, limits) if each.has_hours]
    by_day = order.is_dated and len(hours) < 2
    if by_day:
        time, ends = np.floor(time / DAY), np.floor(ends / DAY)
    before = ends[entries.slot] - time
    # Until the analyst answers, "up to admission" takes in its day, unless one side's times show that hours matter.
    same_day = not by_day or (not hours if taking.same_day is None else taking.same_day)
    counts = before >= 0 if same_day else before > 0
    if taking.within is not None:
        counts &= before <= taking.within * (DAY if order.is_dated and not by_day else 1)
    if by_day and taking.same_day is None and (doubtful := int((before == 0).sum())):
        lacking = listing(each.name for each in (order, limits) if each.name not in hours)
        seen = f"In {file}, the very day of {limits.name} has {counted(doubtful, 'row')}, with no times in {lacking}."
        done = (
            f"Some may have come later. They were {'used' if same_day else 'left out'} for now. "
            f"Add same_day=no, or same_day=yes if all were known in time ({taking.name})."
        )
        remedies = [taking.remedy("Leave that day out", same_day=False), taking.remedy("Use that day", same_day=True)]
        findings.append(Finding("same-day", "warning", seen, done).offering(*remedies))
    if undated := int(np.isnan(time).sum()):
        seen = f"In {file}, {order.name} is missing in {counted(undated, 'row')}."
        findings.append(Finding("undated-rows", "warning", seen, "They may have come later, so they were not used."))
    if endless := int(np.isnan(ends[entries.known]).sum()):
        seen = f"{limits.name} is missing for {counted(endless, 'patient')}."
        done = f"No row of {file} is known to come before it, so their values from there are missing."
        findings.append(Finding("no-until", "warning", seen, done))
    return replace(entries.where(counts), known=entries.known & ~np.isnan(ends)), findings


def later_rows(entries: Entries, order: Times, limits: list[Times], taking: Taking, file: str) -> list[Finding]:
    """For dated rows that are reduced with no `until`. `limits` are the dates that might have served, by slot."""
    assert entries.time is not None
    days = np.floor(entries.time / DAY)
    later = {each.name: np.count_nonzero(days > np.floor(each.values / DAY)[entries.slot]) for each in limits}
    usable = [each.name for each in limits if not _is_birth(each, entries)]
    if usable and not any(later[name] for name in usable):
        return []
    offered = sorted(usable, key=lambda name: -later[name])[:ANSWERS]
    risk = "What was recorded after the moment of prediction would flatter every score."
    everything = taking.remedy("All were known in time", until=NONE)
    example = "a date such as that of admission" if order.is_dated else f"a column or a number, and order={order.name}"
    if not offered:
        seen = f"Rows of {file} were used whatever their {order.name}. {risk}"
        done = f"Add until=COL, naming {example}; or until=none, if all were known in time."
        return [Finding("any-date", "warning", seen, done, remedy=everything)]
    after = listing(f"{later[name]:,} after {name}" for name in offered)
    seen = f"Up to which date do the rows of {file} count? By {order.name}, there are {after}. {risk}"
    done = f"Add until={offered[0]}, or until=none if all were known in time ({taking.name})."
    remedies = [taking.remedy(f"Only up to {name}", until=name, order=order.name) for name in offered]
    return [Finding("later-rows", "warning", seen, done).offering(*remedies, everything)]


def _is_birth(dates: Times, entries: Entries) -> bool:
    """Whether the rows came years after it, or after it and it is named so."""
    step = len(entries.row) // JUDGED + 1
    assert entries.time is not None
    days = pd.Series(entries.time[::step] - dates.values[entries.slot[::step]]).dropna() / DAY
    return days.empty or days.quantile(0.1) > (-1 if BIRTH.search(words(dates.name)) else LIFETIME_DAYS)
