"""Which rows a Study includes, and the flow of those that it leaves out."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.data.coding import has_outcome
from workbench.data.dataset import Dataset
from workbench.data.filters import Filter, filter_line, parse_filter
from workbench.data.pixels import without_image
from workbench.data.sides import by_code
from workbench.data.target import BLANK
from workbench.errors import Finding, Remedy, WorkbenchError, counted
from workbench.study.cohort import Exclusion
from workbench.study.study import Study

DROPPED = re.compile(r"drop rows (?P<spans>none|[\d,-]+) of table (?P<table>[0-9a-f]{12}) by (?P<column>.+)", re.DOTALL)
DECIMAL_COMMA = re.compile(r"\s(-?\d+),(\d+)\s*$")


@dataclass(frozen=True)
class DroppedRows:
    """A filter as the rows that it left out of one table, in `spans` of first and last. Rows count from 1."""

    column: str
    table: str
    spans: tuple[tuple[int, int], ...]

    @classmethod
    def of(cls, column: str, dataset: Dataset, kept: np.ndarray) -> Self:
        edges = np.flatnonzero(np.diff(~kept, prepend=False, append=False))
        return cls(
            column, table_mark(dataset), tuple(zip((edges[::2] + 1).tolist(), edges[1::2].tolist(), strict=True))
        )

    @classmethod
    def parse(cls, line: str) -> Self | None:
        if not (parts := DROPPED.fullmatch(line.strip())):
            return None
        spans = re.findall(r"(\d{1,12})(?:-(\d{1,12}))?", parts["spans"])
        return cls(parts["column"], parts["table"], tuple((int(first), int(last or first)) for first, last in spans))

    def line(self) -> str:
        spans = ",".join(str(first) if first == last else f"{first}-{last}" for first, last in self.spans)
        return f"drop rows {spans or 'none'} of table {self.table} by {self.column}"

    def holds(self, dataset: Dataset) -> np.ndarray:
        kept = np.ones(len(dataset.frame), dtype=bool)
        for first, last in self.spans:
            kept[max(first - 1, 0) : last] = False
        return kept


def in_words(line: str) -> str:
    """A filter for a reader, who has no use for a list of rows."""
    dropped = DroppedRows.parse(line)
    return f"{dropped.column} not in [withheld]" if dropped else line.strip()


@dataclass(frozen=True, eq=False)
class Inclusion:
    """Positions in the frame: the rows that are used, and those that met the filters but have no outcome.

    So many others are `untimed`: they have an outcome, but lack their follow-up time.
    """

    rows: np.ndarray
    unlabelled: np.ndarray
    exclusions: tuple[Exclusion, ...]
    untimed: int = 0


def include(dataset: Dataset, study: Study, target: str | None, is_test: bool = False) -> Inclusion:
    """Apply the filters in turn, and then leave out the rows with no outcome."""
    file = dataset.source.name
    kept, exclusions = np.ones(len(dataset.frame), dtype=bool), []
    if not len(kept):
        raise WorkbenchError(f"{file} names its columns, but has no rows.")
    if (absent := without_image(dataset)).any():
        kept, exclusions = ~absent, [Exclusion("No image could be read", int(absent.sum()))]
    for line, meets in _conditions(dataset, study, is_test):
        exclusions.append(Exclusion(f"Did not meet the filter {in_words(line)}", int((kept & ~meets).sum())))
        kept &= meets
        if not kept.any():
            earlier = " after the filters before it" if len(exclusions) > 1 else ""
            raise WorkbenchError(f"No row of {file} meets the filter '{line}'{earlier}. Loosen or remove it.")
    labelled = kept if target is None or BLANK in study.merge else kept & _known(dataset, study, target)
    if not labelled.any():
        raise WorkbenchError(f"In {file}, the outcome {target} is missing in all {counted(kept.sum(), 'row')}.")
    unlabelled = np.flatnonzero(kept & ~labelled)
    if len(unlabelled):
        exclusions.append(Exclusion("No outcome was recorded", len(unlabelled)))
    rows, untimed = np.flatnonzero(labelled), 0
    if target is not None and (timing := study.timing):
        timed = np.isfinite(timing.times(dataset, rows))
        if not timed.any():
            raise WorkbenchError(f"In {file}, {timing.called} is missing in all {counted(len(rows), 'row')}.")
        rows, untimed = rows[timed], int((~timed).sum())
        exclusions += [Exclusion("No follow-up time was recorded", untimed)] if untimed else []
    return Inclusion(rows, unlabelled, tuple(exclusions), untimed)


def _known(dataset: Dataset, study: Study, target: str) -> np.ndarray:
    """A category such as 9=unknown has no place on a scale."""
    is_scale = study.cut is not None or study.task == "number"
    return has_outcome(by_code(dataset, target) if is_scale else dataset.column(target))


def _conditions(dataset: Dataset, study: Study, is_test: bool) -> Iterator[tuple[str, np.ndarray]]:
    """Each filter that bears on this table, with the rows that meet it. A test file has row numbers of its own."""
    parsed = [(line, DroppedRows.parse(line)) for line in study.filters]
    mark = table_mark(dataset)
    here = {dropped.column for _, dropped in parsed if dropped and dropped.table == mark}
    for line, dropped in parsed:
        if dropped is None:
            yield line, parse_filter(line, dataset.frame.columns).holds(dataset, is_new=is_test)
        elif dropped.table == mark:
            yield line, dropped.holds(dataset)
        elif dropped.column not in here:
            raise WorkbenchError(
                f"The filter on {dropped.column} was kept as row numbers, so that no identifier is saved. "
                f"{dataset.source.name} is not the table that they belong to, or has changed since. Give the "
                "original file, or make a new comparison and type the filter again."
            )


def filtered_columns(dataset: Dataset, study: Study) -> set[str]:
    return {condition.column for _, condition in _written(dataset, study)}


def unmatched_values(dataset: Dataset, study: Study) -> list[Finding]:
    """A warning for each filter that lists a value which no row has. It is not named: it may be an identifier."""
    findings = []
    for line, condition in _written(dataset, study):
        if not (count := condition.unmatched(dataset)):
            continue
        name, listed = condition.column, len(condition.values)
        seen = f"The filter on {name} lists {counted(listed, 'value')}, and no row has {count:,} of them."
        done, without = "Check it for a slip.", (("filters", line),)
        remedy = Remedy("Remove the filter", without=without) if count == listed else None
        if listed == 2 and (halves := DECIMAL_COMMA.search(line)):
            done = "A comma separates values here, so write a decimal with a point."
            meant = filter_line(name, condition.operator, ".".join(halves.groups()))
            remedy = Remedy("Read it as one number", filters=(meant,), without=without)
        seen = seen if listed > 1 else f"No row has the value that the filter on {name} names."
        findings.append(Finding("unmatched-filter", "warning", seen, done, (name,), remedy))
    return findings


def dropping_from_test(
    training: Dataset, test: Dataset, rows: np.ndarray, column: str, unwanted: np.ndarray
) -> Remedy | None:
    """The filters that leave out the `unwanted` among these rows of a test file, unless no row would be left."""
    if unwanted.all() or table_mark(training) == table_mark(test):
        return None
    kept = np.ones(len(test.frame), dtype=bool)
    kept[rows[unwanted]] = False
    both = DroppedRows(column, table_mark(training), ()), DroppedRows.of(column, test, kept)
    return Remedy("Leave them out of the test file", filters=tuple(each.line() for each in both))


def _written(dataset: Dataset, study: Study) -> list[tuple[str, Filter]]:
    return [(line, parse_filter(line, dataset.frame.columns)) for line in study.filters if not DroppedRows.parse(line)]


def table_mark(dataset: Dataset) -> str:
    """Tells apart tables whose rows are numbered differently: other bytes, or another sheet or header of the same."""
    read = dataset.guessed or dataset.source.reading
    facts = dataset.source.sha256, read.sheet, read.header_row, len(dataset.frame), *dataset.source.row_changes
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:12]
