"""Adding the columns of another file or sheet. The table keeps its rows: none is lost, and none is multiplied."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from workbench.data.audit.names import names_later_event
from workbench.data.dataset import Change, Dataset
from workbench.data.prepare.entries import Entries
from workbench.data.prepare.join_options import Join
from workbench.data.prepare.key_matching import match_keys
from workbench.data.prepare.keys import first_rows, paired, present
from workbench.data.prepare.long_tables import LOST_CELLS, test_names
from workbench.data.prepare.one_row import likely_order
from workbench.data.prepare.other_files import Files
from workbench.data.prepare.pieces import Piece, with_pieces
from workbench.data.prepare.redcap_layout import Layout, folding_line
from workbench.data.prepare.redcap_rows import folded
from workbench.data.prepare.reduction import Reduction, unused_name
from workbench.data.prepare.taking import NONE, OF_ROWS, TAKES
from workbench.data.prepare.window import Times, date_columns, later_rows, up_to
from workbench.errors import Finding, WorkbenchError, counted, listing

MOST_PAIRS = 100_000_000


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
    ours, theirs, findings = match_keys(dataset, other, asked or join)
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
    change, told = _account(reduction, join, ours, theirs, entries, slot_of)
    dataset = replace(with_pieces(dataset, pieces), findings=(*dataset.findings, *told, *findings))
    return dataset, change.changed(made=dict.fromkeys(pieces, sources))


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
    retyped = form and other.has_finding(form.value, *LOST_CELLS)
    for each in other.findings:
        if not (form and retyped and each.columns == (form.value,)):
            columns = tuple(new for name in each.columns for new in now.get(name, ()))
            # Its header is set in its own line, so the remedy for the table's would not mend it.
            code = "joined-header" if each.code == "no-header" else each.code
            yield replace(each, code=code, seen=f"In {other.source.name}: {each.seen}", columns=columns)
    for each in reduction.findings():
        yield replace(each, columns=tuple(new for name in each.columns for new in now.get(name, ())))


def _account(
    reduction: Reduction, join: Join, ours: np.ndarray, theirs: np.ndarray, entries: Entries, slot_of: np.ndarray
) -> tuple[Change, list[Finding]]:
    """How many rows matched, on both sides."""
    file, on = reduction.what, listing(join.on)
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
