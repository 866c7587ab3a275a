"""One row a patient, from a table of visits."""

import re
from dataclasses import replace
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from workbench.data.audit.names import names_patient, words
from workbench.data.dataset import Change, Dataset
from workbench.data.prepare.entries import Entries
from workbench.data.prepare.keys import Key, first_rows, numbered
from workbench.data.prepare.pieces import Piece, from_pieces
from workbench.data.prepare.redcap_layout import Layout
from workbench.data.prepare.reduction import Reduction
from workbench.data.prepare.taking import OF_ROWS, Folding, Taking
from workbench.data.prepare.window import Times, date_columns, later_rows, up_to
from workbench.errors import Finding, Question, counted, listing

TITLE = "One row a patient"
VISIT = re.compile(
    r"\b(?:visit\w*|time ?point|wave|cycle|session|day|week|month)\b|^(?:day|week|month)s(?:$| since| from)"
)
ROWS_JUDGED = 50_000


class OneRow(Folding):
    name: ClassVar[str] = "--one-row"
    option: ClassVar[str] = "one_row"
    title: ClassVar[str] = TITLE

    @classmethod
    def parse(cls, line: str) -> Self:
        return super().parse(f"{cls.name} {line}")


def one_row(dataset: Dataset, line: str) -> tuple[Dataset, Change]:
    options = OneRow.parse(line).spelled_as(dataset.frame.columns.tolist(), "on", "until", "outcome", *OF_ROWS)
    layout = Layout.of(dataset)
    if layout and options.on in ((), (layout.record,)):
        from workbench.data.prepare.redcap_rows import folded

        return folded(dataset, options.changed(on=(layout.record,)), layout)
    everyone, findings = patients_of(dataset, options)
    firsts, file = first_rows(everyone.slot), dataset.source.name
    columns = {name: Piece.of(dataset, name) for name in dataset.frame.columns.tolist()}
    # What is the same in all of a patient's rows was known from the first, so `until` does not bear on it.
    fixed = {name for name, column in columns.items() if not everyone.differing(column, firsts, gaps_differ=True)}
    fixed = {*(fixed if len(firsts) < len(everyone.row) else ()), *options.on}

    reduction = Reduction(dataset, options, file, keeps_gaps=not options.limit)
    entries = everyone = reduction.timed(everyone, [name for name in date_columns(dataset) if name not in fixed])
    own = {*options.outcome, *options.by_column}
    reduction.find_tests([name for name in columns if name not in fixed | own], entries)
    reduction.check_names(own)
    form, order = reduction.form, reduction.order
    if options.limit and order:
        entries, noticed = up_to(entries, order, earliest(Times.limit(dataset, options.limit), everyone), options, file)
        findings += noticed
    for name, column in columns.items():
        if form and name in form.columns:
            if name == form.value:
                reduction.add_tests(entries)
        elif name in options.on or (name in fixed and name not in own and not (order and name == order.name)):
            reduction.keep(name, name, column.at(firsts))
        elif name in options.outcome:
            reduction.add(name, column, everyone, ["last"])
        elif order and name == order.name and name not in own:
            reduction.add_order(entries)
        else:
            reduction.add(name, column, entries)
    if order and not options.until and options.uses_later_rows and reduction.has_reduced:
        dates = [name for name in date_columns(dataset) if name in fixed and order.is_dated]
        limits = [earliest(Times.of(dataset, name), everyone) for name in dates]
        findings += later_rows(entries, order, limits, options, file)

    rows, on = len(everyone.row), listing(options.on)
    seen = f"The {counted(rows, 'row')} of {file} come from {counted(len(firsts), 'patient')}, going by {on}."
    done, counts = "Each now has one row.", {}
    if too_late := rows - len(entries.row):
        counts = {"Rows that were too late, too early or undated": too_late}
        counts["Patients with no row in time"] = none = int((entries.counts == 0).sum())
        done += f" {counted(too_late, 'row')} did not count, by {options.limit}."
        done += f" For {counted(none, 'patient')} none did, which leaves gaps." if none else ""
    findings = [Finding("one-row", "acted", seen, done), *findings, *reduction.findings(), *varying(reduction.varying)]
    method = f"Rows with the same {on} were made one row a patient. {reduction.method()}".strip()
    change = Change(
        option="one_row", title=TITLE, method=method, rows_before=rows, rows_after=len(firsts), counts=counts
    )
    return replace(from_pieces(dataset, reduction.pieces, firsts), findings=(*dataset.findings, *findings)), change


def patients_of(dataset: Dataset, options: Taking) -> tuple[Entries, list[Finding]]:
    """Every row, under its patient. One with no key is nobody's, so it stays a row of its own."""
    if not options.on:
        named = [name for name in dataset.frame.columns.tolist() if names_patient(name)]
        raise Question(
            f"Which column of {dataset.source.name} holds the patient's number? "
            f"Add it, as in on={next(iter(named), 'id')} ({options.name}).",
            [options.remedy(f"Go by {name}", on=(name,)) for name in named[:3]],
        )
    [patients] = numbered([[Key.of(dataset, name) for name in options.on]])
    rows, findings = np.arange(len(patients)), []
    if keyless := int((patients < 0).sum()):
        seen = f"{listing(options.on)} is missing in {counted(keyless, 'row')}."
        findings.append(Finding("no-key", "warning", seen, "Each stays a row of its own, as if it were a patient."))
    slots = pd.factorize(np.where(patients < 0, -1 - rows, patients))[0]
    return Entries(rows, slots, None, np.ones(slots.max() + 1, dtype=bool)), findings


def likely_order(table: Dataset, key: str) -> str | None:
    """The first date that differs between a patient's rows, or else a number that is named like a visit's."""
    frame, dates = table.frame.head(ROWS_JUDGED), [name for name in date_columns(table) if name != key]
    visits = [name for name in frame.columns.tolist() if VISIT.search(words(name)) and frame[name].dtype.kind == "f"]
    differing = (name for name in (*dates, *visits) if (frame[name].groupby(frame[key]).nunique() > 1).any())
    return next(differing, None if frame[key].duplicated().any() else next(iter(dates), None))


def earliest(times: Times, everyone: Entries) -> Times:
    """Each patient's, from a value for each row."""
    return replace(times, values=everyone.each(times.values, "min"))


def varying(names: list[str]) -> list[Finding]:
    """Kept so that the analyst can be asked, should one of these become the outcome."""
    seen = f"A patient's rows may differ in {listing(names)}."
    return [Finding("varying", "note", seen, columns=tuple(names))] if names else []
