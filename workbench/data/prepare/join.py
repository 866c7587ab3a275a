"""Adding the columns of another file or sheet. The table keeps its rows: none is lost, and none is multiplied."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product
from pathlib import PurePath
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, PrivateAttr

from workbench.choices import PREPARING, READING_OPTIONS
from workbench.data.audit.names import names_identifier, names_later_event
from workbench.data.dataset import Change, Dataset, Reading
from workbench.data.prepare.entries import Entries
from workbench.data.prepare.keys import LOOSENINGS, Key, first_rows, numbered, paired, present
from workbench.data.prepare.long_tables import LOST_CELLS, test_names
from workbench.data.prepare.one_row import likely_order
from workbench.data.prepare.other_files import Files, file_and_options, with_file
from workbench.data.prepare.pieces import Piece, with_pieces
from workbench.data.prepare.redcap_layout import Layout, folding_line
from workbench.data.prepare.redcap_rows import folded
from workbench.data.prepare.reduction import Reduction, unused_name
from workbench.data.prepare.taking import NONE, OF_ROWS, TAKES, Folding
from workbench.data.prepare.window import Times, date_columns, later_rows, up_to
from workbench.data.read import check_kinds
from workbench.errors import Finding, Question, Remedy, WorkbenchError, counted, listing
from workbench.options import settings, split_list

MOST_PAIRS = 100_000_000
KEYS_TRIED, KEYS_OFFERED = 12, 3
READ_WITH = [name for name in READING_OPTIONS if name not in (*PREPARING, "kinds")]


class Join(Folding):
    """Besides these, a line takes the options for reading a file, such as `sheet=Labs` and `type=ward=category`."""

    name: ClassVar[str] = "--join"
    option: ClassVar[str] = "join"
    title: ClassVar[str] = "Join"

    key: tuple[str, ...] = Field((), description="What the other file calls the key, if not the same.")
    loose: tuple[Literal["zeros", "case"], ...] = Field((), description="What keys may differ in, and still match.")
    columns: tuple[str, ...] = Field((), description="The columns or tests to add. By default, all.")
    called: str | None = Field(None, description="What stands for the file in a new column's name, as in age_labs.")

    _file: str = PrivateAttr("")
    _reading: Reading = PrivateAttr(default_factory=Reading)
    _line: str = PrivateAttr("")

    @classmethod
    def parse(cls, line: str) -> Self:
        file, options = file_and_options(line)
        words = {key.casefold().replace("-", "_"): text for key, text in settings(f"{cls.name} {options}").items()}
        reading = {key: READING_OPTIONS[key].parsed(words.pop(key)) for key in READ_WITH if key in words}
        reading["kinds"] = READING_OPTIONS["kinds"].parsed(split_list(words.pop("type", "")))
        join = cls.from_words(words)
        join._file, join._reading, join._line = file, Reading.checked(reading, cls.name), line
        return join

    def changed(self, **values: Any) -> Self:
        join = super().changed(**values)
        join._file, join._reading, join._line = self._file, self._reading, self._line
        return join

    def remedy(self, label: str, **changes: object) -> Remedy:
        own = settings(f"{self.name} {file_and_options(self._line)[1]}")
        reading = [(key, text) for key, text in own.items() if self.field_name(key) not in type(self).model_fields]
        options = [self.changed(**changes).written(), *(f"{key}={shlex.quote(text)}" for key, text in reading)]
        return Remedy(label, reading=(("join", with_file(self._file, " ".join(options))),), instead_of=self._line)

    def opened(self, dataset: Dataset, files: Files) -> Dataset:
        """The other table. What was said of the first one's values holds for it too, unless its own line differs."""
        first, own = dataset.source.reading, self._reading
        shared = {key: getattr(own, key) or getattr(first, key) for key in ("decimal", "dates", "beyond_limits")}
        if not (self._file or own.sheet):
            raise WorkbenchError(f"Start {self.name} with the file to join, or name another sheet, as in sheet=Labs.")
        other = files.table(self._file, own.changed(**shared, kinds=first.kinds | own.kinds))
        check_kinds(other, own.kinds)
        name = self._file if not own.sheet else f"the sheet {own.sheet}" + (f" of {self._file}" if self._file else "")
        return replace(other, source=other.source.changed(name=name))

    def their_keys(self, other: Dataset) -> list[str]:
        return list(self.changed(key=self.key or self.on).spelled_as(other.frame.columns.tolist(), "key").key)

    @property
    def stem(self) -> str:
        called = self.called or self._reading.sheet or PurePath(self._file).stem
        return re.sub(r"\W+", "_", called).strip("_") or "joined"


def joined(dataset: Dataset, line: str, files: Files) -> tuple[Dataset, Change]:
    join = Join.parse(line)
    other = join.opened(dataset, files)
    join = join.spelled_as(dataset.frame.columns.tolist(), "on", "until")
    join = join.spelled_as(other.frame.columns.tolist(), "columns", "outcome", *OF_ROWS)
    # With a limit from the table, an export's rows go by their dates, as those of any other file do.
    is_limited = join.limit in dataset.frame.columns or join.limit not in (None, *other.frame.columns)
    if (layout := Layout.of(other)) and folding_line(other) and len(join.on) == 1 and not is_limited:
        other, folding = folded(other, join, layout)
        kept = {option: getattr(join, option) for option in ("on", "key", "loose", "columns", "called")}
        plain = join.changed(**dict(Join(**kept, tests=NONE, until=join.until and NONE)))
        dataset, change = join_tables(dataset, other, plain, asked=join)
        return dataset, change.changed(method=f"{change.method} {folding.method}")
    if join.outcome or join.baseline or join.later:
        raise WorkbenchError(
            f"{join.name}: outcome, baseline and later are for a REDCap export that is folded by its events. "
            "Leave them out, or leave out until."
        )
    return join_tables(dataset, other, join)


def join_tables(dataset: Dataset, other: Dataset, join: Join, asked: Join | None = None) -> tuple[Dataset, Change]:
    """`asked` is the whole line, where `join` has only what is left to do."""
    file, keys = other.source.name, join.their_keys(other)
    ours, theirs, findings = _matched(dataset, other, asked or join)
    limit = Times.limit(dataset, join.limit) if join.limit else None
    # Rows with one key and one limit get the same values. A row with no key has a slot of its own, with no entry.
    slot_of = ours if limit is None else paired(ours, pd.factorize(limit.values, use_na_sentinel=False)[0])
    slot_of = pd.factorize(slot_of)[0]
    firsts = first_rows(slot_of)
    matched = _entries(ours[firsts], theirs, file)

    reduction = Reduction(other, join, file)
    names = [name for name in other.frame.columns.tolist() if name not in keys]
    entries = reduction.timed(matched, [name for name in date_columns(other) if name not in keys])
    reduction.find_tests(names, entries)
    if reduction.form:
        reduction.taking = join = join.spelled_as([*test_names(other, reduction.form.tests), *names], "columns", *TAKES)
    reduction.check_names([*join.columns, *join.by_column])
    if limit and reduction.order:
        entries, seen = up_to(entries, reduction.order, replace(limit, values=limit.values[firsts]), join, file)
        findings += seen
    unused = _reduce(reduction, names, entries, join)
    named = _names(dataset, reduction, join)
    if not join.until:
        dates = (Times.of(dataset, name) for name in date_columns(dataset))
        limits = [replace(each, values=each.values[firsts]) for each in dates]
        findings += _too_late(reduction, entries, limits, asked or join, tuple(named.values()))
    pieces = {named[name]: piece.at(slot_of) for name, piece in reduction.pieces.items()}
    findings += [*_renamings(named, file), *unused, *_of_other(other, reduction, named)]
    sources = tuple(name for name in (*join.on, join.limit) if name in dataset.frame.columns)
    change, told = _account(dataset, reduction, join, (ours, theirs), entries, slot_of)
    dataset = replace(with_pieces(dataset, pieces), findings=(*dataset.findings, *told, *findings))
    return dataset, change.changed(made=dict.fromkeys(pieces, sources))


def likely_keys(dataset: Dataset, other: Dataset) -> list[tuple[str, str]]:
    """Pairs of columns that share many values, the likeliest key first."""

    def candidates(table: Dataset) -> dict[str, set[str]]:
        names = sorted(
            table.frame.columns.difference(date_columns(table), sort=False), key=lambda n: not names_identifier(n)
        )
        keys = {name: Key.of(table, name) for name in names[:KEYS_TRIED] if not _has_fractions(table.frame[name])}
        return {name: set(key.loosened(LOOSENINGS).dropna()) for name, key in keys.items()}

    ours, theirs, scores = candidates(dataset), candidates(other), {}
    for (name, own), (key, its) in product(ours.items(), theirs.items()):
        if shared := len(own & its):
            by_name = (name.casefold() == key.casefold()) + names_identifier(name) + names_identifier(key)
            scores[name, key] = shared / len(dataset.frame) * shared / len(its) * (1 + by_name)
    return sorted(scores, key=lambda pair: -scores[pair])[:KEYS_OFFERED]


def _has_fractions(column: pd.Series) -> bool:
    return column.dtype.kind == "f" and bool((column.iloc[:1000] % 1 > 0).any())


def _matched(dataset: Dataset, other: Dataset, join: Join) -> tuple[np.ndarray, np.ndarray, list[Finding]]:
    """The patient of each row of either table."""
    table, file = dataset.source.name, other.source.name
    if not join.on:
        pairs = likely_keys(dataset, other)
        on, key = pairs[0] if pairs else ("id", "id")
        example = f"on={on}" if on == key else f"on={on} key={key}"
        raise Question(
            f"Which column holds the patient's number in {table} and {file}? Add it, as in {example} ({join.name}).",
            [join.remedy(f"Match {on} with {key}", on=(on,), key=() if on == key else (key,)) for on, key in pairs],
        )
    if len(join.key) not in (0, len(join.on)):
        raise WorkbenchError(f"{join.name}: on names {counted(len(join.on), 'column')}, so key must name as many.")
    keys = [[Key.of(dataset, name) for name in join.on]]
    try:
        keys.append([Key.of(other, name) for name in join.their_keys(other)])
    except WorkbenchError as error:
        raise WorkbenchError(f"{error} Where the two names differ, write on={join.on[0]} key=COL.") from None
    ours, theirs = numbered(keys, join.loose)
    matches = int(present(ours, theirs).sum())
    near = _near_misses(keys, matches, join) if matches < np.count_nonzero(ours >= 0) else None
    if not matches:
        seen = f"No {listing(join.on)} of {table} is in {listing(join.key or join.on)} of {file}."
        if near:
            raise Question(f"{seen} {near.text}", near.remedies)
        raise WorkbenchError(f"{seen} Check that both hold the patient's number, written the same way.")
    return ours, theirs, [near] if near else []


def _near_misses(keys: list[list[Key]], matches: int, join: Join) -> Finding | None:
    if len(keys[1]) == 1:  # each spelling once is enough, however many rows have it
        keys = [keys[0], [Key(np.arange(len(keys[1][0].words)), keys[1][0].words)]]

    def gain(loose: tuple[str, ...]) -> int:
        ours, theirs = numbered(keys, {*join.loose, *loose})
        return int(present(ours, theirs).sum()) - matches

    if (most := gain(tuple(LOOSENINGS))) <= 0:
        return None
    loose = next(each for size in (1, 2) for each in combinations(LOOSENINGS, size) if gain(each) == most)
    cause, wider = listing(LOOSENINGS[each] for each in loose), (*join.loose, *loose)
    example = "0007 and 7" if "zeros" in loose else "AB12 and ab12"
    seen = f"But for {cause}, as in {example}, {most:,} more of the table's rows would match."
    done = f"Keys match only as they are written. If those are the same patients, add loose={','.join(wider)}."
    return Finding("near-keys", "warning", seen, done, remedy=join.remedy(f"Disregard {cause}", loose=wider))


def _entries(patients: np.ndarray, theirs: np.ndarray, file: str) -> Entries:
    """Each row of the other table, once for each slot of its patient."""
    known, rows = patients >= 0, np.flatnonzero(present(theirs, patients))
    slots = pd.Series(np.flatnonzero(known), index=patients[known])
    if slots.index.is_unique:
        slot_of = np.zeros(patients.max() + 1, dtype=np.intp)
        slot_of[slots.index] = slots
        return Entries(rows, slot_of[theirs[rows]], None, known)
    if np.bincount(slots.index)[theirs[rows]].sum() > MOST_PAIRS:
        raise WorkbenchError(
            f"The table's rows and those of {file} make more than the limit of {MOST_PAIRS:,} pairs. "
            "Match on the admission's number as well, as in on=id,admission."
        )
    pairs = pd.DataFrame({"row": rows}, index=theirs[rows]).join(slots.rename("slot"), how="inner")
    return Entries(pairs["row"].to_numpy(), pairs["slot"].to_numpy(), None, known)


def _reduce(reduction: Reduction, names: list[str], entries: Entries, join: Join) -> list[Finding]:
    """Add each column or test. Gives what there is to say of those that are not added."""
    other, form, order = reduction.table, reduction.form, reduction.order and reduction.order.name
    asked = {*join.columns, *join.by_column}
    unused = []
    if form:
        reduction.add_tests(entries, asked if join.columns else ())
    for name in names:
        if name in asked or not (join.columns or form or name == order):
            reduction.add(name, Piece.of(other, name), entries)
        elif form and not join.columns and name not in (*form.columns, order):
            unused.append(name)
    if not reduction.pieces and not form:
        reduction.add_rows(join.stem, entries)
    if order and order not in asked and not (join.columns or form):
        reduction.add_order(entries)
    if not reduction.pieces:
        raise WorkbenchError(f"There is nothing to add from {reduction.what} but its key. Use take=count or take=any.")
    seen = f"In {reduction.what}, each single result also has {listing(unused)}."
    return [Finding("columns-not-joined", "note", seen, "They were not added.")] if unused else []


def _too_late(
    reduction: Reduction, entries: Entries, limits: list[Times], join: Join, added: tuple[str, ...]
) -> list[Finding]:
    """For a join with no `until`. Even a patient's only row may have come after the moment of prediction."""
    other, order, file = reduction.table, reduction.order, reduction.what

    def by(times: Times) -> list[Finding]:
        timed = replace(entries, time=times.values[entries.row])
        return later_rows(timed, times, limits if times.is_dated else [], join, file)

    if reduction.has_reduced or reduction.form or reduction.taking.take:
        if not order and reduction.has_reduced and (counting := likely_order(other, join.their_keys(other)[0])):
            order = Times.of(other, counting)
        return by(order) if order else []
    dates = [name for name in date_columns(other) if not other.codebook.entry(name).is_later]
    recorded = [name for name in dates if not names_later_event(name)]
    if not recorded and len(added) <= len(dates) + 1:
        return []  # an outcome and its date
    for name in [join.order] if join.order else recorded or dates:
        if name in other.frame and (
            doubts := [each for each in by(Times.of(other, name)) if each.code == "later-rows"]
        ):
            return [replace(each, columns=added) for each in doubts]
    return []


def _names(dataset: Dataset, reduction: Reduction, join: Join) -> dict[str, str]:
    """Each new column's name in the table. One that is there already gets the file's name after it."""
    ours = {name.casefold() for name in dataset.frame.columns.tolist()}
    taken, named = {*dataset.frame.columns.tolist(), *reduction.pieces}, {}
    for name in reduction.pieces:
        named[name] = unused_name(f"{name}_{join.stem}", taken) if name.casefold() in ours else name
        taken.add(named[name])
    return named


def _renamings(named: dict[str, str], file: str) -> Iterator[Finding]:
    if moved := {old: new for old, new in named.items() if old != new}:
        seen = f"The table and {file} both have {listing(moved)}."
        yield Finding("same-names", "acted", seen, f"Both were kept, the new as {listing(moved.values())}.")


def _of_other(other: Dataset, reduction: Reduction, named: dict[str, str]) -> Iterator[Finding]:
    """What was noticed in reading and reducing the other file, under its columns' new names."""
    form, now = reduction.form, dict[str, list[str]]()
    for name, origin in reduction.of.items():
        now.setdefault(origin, []).append(named[name])
    retyped = form and any(form.value in each.columns and each.code in LOST_CELLS for each in other.findings)
    for each in other.findings:
        if not (form and retyped and each.columns == (form.value,)):
            columns = tuple(new for name in each.columns for new in now.get(name, ()))
            # Its header is set in its own line, so the remedy for the table's would not mend it.
            code = "joined-header" if each.code == "no-header" else each.code
            yield replace(each, code=code, seen=f"In {other.source.name}: {each.seen}", columns=columns)
    for each in reduction.findings():
        yield replace(each, columns=tuple(new for name in each.columns for new in now.get(name, ())))


def _account(
    dataset: Dataset,
    reduction: Reduction,
    join: Join,
    patients: tuple[np.ndarray, np.ndarray],
    entries: Entries,
    slot_of: np.ndarray,
) -> tuple[Change, list[Finding]]:
    """How many rows matched, on both sides."""
    (ours, theirs), file, on = patients, reduction.what, listing(join.on)
    rows, found, belong = len(ours), int(present(ours, theirs).sum()), int(present(theirs, ours).sum())
    in_time, used = int(np.count_nonzero(entries.counts[slot_of])), int(np.count_nonzero(np.bincount(entries.row)))
    keyless, their_keyless = int((ours < 0).sum()), int((theirs < 0).sum())
    counts = {
        f"Rows with a match in {file}": found,
        f"Rows with no {on}": keyless,
        "Rows with no match": rows - found - keyless,
        f"Rows with no match up to {join.limit}": found - in_time,
        f"Rows of {file} that were used": used,
        f"Rows of {file} with no {listing(join.key or join.on)}": their_keyless,
        f"Rows of {file} for other patients": len(theirs) - belong - their_keyless,
        f"Rows of {file} that were too late, too early or undated": belong - used,
    }
    seen = f"{found:,} of the table's {counted(rows, 'row')} matched {file} by {on}"
    seen += f", and {in_time:,} have a row there up to {join.limit}. " if in_time < found else ". "
    seen += f"Of its {counted(len(theirs), 'row')}, {belong:,} matched" + (
        f", and {used:,} were used." if used < belong else "."
    )
    if keyless or their_keyless:
        seen += f" A missing key matches nothing: there are {keyless:,} in the table and {their_keyless:,} there."
    done = "No row of the table was lost or repeated." + (" Those with no match have gaps." if in_time < rows else "")
    findings = [Finding("join", "warning" if 2 * in_time < rows else "acted", seen, done)]
    if not join.limit and (shared := int(pd.Series(ours[present(ours, theirs)]).duplicated(keep=False).sum())):
        seen = f"{shared:,} rows of the table share their {on} with another."
        findings.append(Finding("shared-keys", "acted", seen, f"Each got the same values from {file}."))
    method = f"Columns of {file} were joined by {on}, keeping every row of the table. {reduction.method()}".strip()
    counts = {label: count for at, (label, count) in enumerate(counts.items()) if count or not at}
    title = f"Joined {file}"
    return Change(option="join", title=title, method=method, rows_before=rows, rows_after=rows, counts=counts), findings
