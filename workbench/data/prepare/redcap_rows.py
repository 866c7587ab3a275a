"""Folding a REDCap export, which has a row for each event and each entry of a repeating form, to a row a patient.

What the first event recorded can predict. What later ones did is marked as later: it can be the outcome, and no more.
"""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from workbench.data.dataset import Change, Dataset, kind_of
from workbench.data.prepare.entries import Entries, comparable
from workbench.data.prepare.keys import first_rows
from workbench.data.prepare.one_row import earliest, patients_of, varying
from workbench.data.prepare.pieces import Piece, from_pieces
from workbench.data.prepare.redcap_layout import ARM, EVERY_ROW, Layout
from workbench.data.prepare.reduction import ManyRows, Reduction, as_later, offered_takes, unused_name
from workbench.data.prepare.taking import NONE, Folding
from workbench.data.prepare.window import Times, date_columns, later_rows, up_to
from workbench.errors import Finding, Remedy, counted, listing, unknown

BASELINE_NAME = re.compile(r"base ?line|enrol|screen|inclusi|admission|randomi", re.IGNORECASE)
TICKED_OR_STATUS = re.compile(r"___\w+$|\(choice=.*\)|_complete$|^Complete\?")
UNSET = (0, "0", "Unchecked", "Incomplete")
MOSTLY, FORMS_OFFERED = 0.9, 4


@dataclass(frozen=True, eq=False)
class Part:
    """The rows of one event that belong to one repeating form, or to none, and the columns that they fill."""

    event: str
    form: str
    entries: Entries
    columns: list[str]

    @property
    def title(self) -> str:
        return " at ".join(filter(None, [self.form and f"the form {self.form}", self.event])) or "the other forms"


def folded(dataset: Dataset, options: Folding, layout: Layout) -> tuple[Dataset, Change]:
    everyone, findings = patients_of(dataset, options.changed(on=(layout.record,)))
    for name in filter(None, {options.order, options.tests, options.value, options.unit} - {NONE}):
        dataset.column(name)
    firsts, rows = first_rows(everyone.slot), len(everyone.row)
    events, arms = _events(dataset, layout)
    in_order = _in_order(events, everyone)
    baseline = _baseline(dataset, options, events, arms, everyone, findings)
    parts = _parts(dataset, layout, everyone, events, sorted(in_order, key=lambda event: event not in baseline))

    forms = [form for form in dict.fromkeys(part.form for part in parts) if form]
    for form in set(options.later).difference(forms):
        raise unknown(f"repeating form of {dataset.source.name} called", form, forms)

    pieces = {layout.record: Piece.of(dataset, layout.record).at(firsts)}
    if arms.count():
        pieces["redcap_arm"] = Piece(arms.iloc[firsts].reset_index(drop=True).astype("category"))
    made: dict[str, list[tuple[Part, str, Piece]]] = {}
    unsettled, differing, known, methods = [], set(), set(layout.columns), dict[str, None]()
    for part in parts:
        is_early = part.event in baseline and part.form not in options.later
        try:
            reduction, is_early = _reduced(dataset, layout, options, part, everyone, is_early, findings)
        except ManyRows:
            unsettled += [part] if is_early else []
            for_now = options.changed(take=("first" if is_early else "last",))
            reduction, is_early = _reduced(dataset, layout, for_now, part, everyone, False, findings)
        known |= set(reduction.of.values())
        differing |= {(part, name) for name in reduction.varying}
        if is_early and reduction.has_reduced:
            methods[reduction.method()] = None
        for name, piece in reduction.pieces.items():
            made.setdefault(name, []).append((part, name, piece if is_early else as_later(piece)))
    for name in {*options.by_column, *options.outcome}.difference(known, dataset.frame.columns):
        raise unknown(f"column of {dataset.source.name} called", name, dataset.frame.columns)

    names = _names(made, {*pieces, *dataset.frame.columns.tolist(), *made})
    for part in parts:
        pieces |= {
            names[part, name]: _titled(piece, part, len(each) > 1)
            for name, each in made.items()
            for of, _, piece in each
            if of is part
        }
    # New patients must have a model's columns, though nobody has filled them in.
    empty = [name for name in dataset.frame.columns[dataset.frame.count() == 0].tolist() if name not in layout.columns]
    pieces = {**{name: Piece.of(dataset, name).at(firsts) for name in (layout.record, *empty)}, **pieces}
    findings += varying([name for key, name in names.items() if key in differing])
    again = tuple(name for name, each in made.items() if len(each) > 1 and name in pieces)
    if again:
        seen = f"Several events recorded {listing(again)}."
        example = names[made[again[0]][1][0], again[0]]
        done = f"The first keeps the name, and the others have their event's after it, as in {example}."
        findings.append(Finding("redcap-events", "note", seen, done, again))
    if unsettled:
        findings.append(_which_entry(unsettled, options))

    later = [event for event in in_order if event not in baseline]
    method = "The REDCap export was folded to one row a patient."
    if later:
        method += f" Only {listing(baseline)} gave predictors; {listing(later)} could give the outcome."
    if options.later:
        method += f" No predictor came from {listing(options.later)}."
    method = " ".join([method, *methods])
    has = listing(
        counted(count, what)
        for count, what in ((len(set(in_order) - {""}), "event"), (len(forms), "repeating form"))
        if count
    )
    seen = (
        f"This REDCap export has {counted(rows, 'row')} for {counted(len(firsts), 'patient')}{has and f', with {has}'}."
    )
    done = "Each patient now has one row." + (f" Only {listing(baseline)} gives predictors." if later else "")
    undo = Remedy("Keep every row", reading=(("one_row", EVERY_ROW),)) if options.option == "one_row" else None
    findings.insert(0, Finding("redcap-rows", "acted", seen, done, remedy=undo))
    change = Change(
        option="one_row", title="Folded the REDCap export", method=method, rows_before=rows, rows_after=len(firsts)
    )
    return replace(from_pieces(dataset, pieces, firsts), findings=(*dataset.findings, *dict.fromkeys(findings))), change


def event_names(dataset: Dataset, layout: Layout) -> list[str]:
    return [event for event in _events(dataset, layout)[0].unique().tolist() if event]


def form_names(dataset: Dataset, layout: Layout) -> list[str]:
    return [form for form in _words(dataset, layout.form).unique().tolist() if form]


def _words(dataset: Dataset, name: str | None) -> pd.Series:
    if name is None:
        return pd.Series("", index=dataset.frame.index, dtype="str")
    return dataset.frame[name].astype("str").fillna("")


def _events(dataset: Dataset, layout: Layout) -> tuple[pd.Series, pd.Series]:
    """Each row's event, which may have one name in several arms, and its arm."""
    written = _words(dataset, layout.event)
    found = {event: ARM.search(event) for event in written.unique()}
    arms = {event: f"arm {arm[1] or arm[2]}" if arm else None for event, arm in found.items()}
    return written.map({event: _without_arm(event) for event in found}), written.map(arms).astype("str")


def _without_arm(event: str) -> str:
    """REDCap tells two events of one name apart by a letter after the arm's number."""
    return ARM.sub(lambda arm: f"_{arm[0][-1]}" if arm[0][-1].isalpha() else "", event)


def _in_order(events: pd.Series, everyone: Entries) -> list[str]:
    """REDCap writes a patient's events in the order of the schedule."""
    visits = pd.DataFrame({"slot": everyone.slot, "event": events}).drop_duplicates()
    return visits.groupby("slot").cumcount().groupby(visits["event"]).max().sort_values(kind="stable").index.tolist()


def _baseline(
    dataset: Dataset, options: Folding, events: pd.Series, arms: pd.Series, everyone: Entries, findings: list[Finding]
) -> list[str]:
    """The events that give predictors: those named, or each arm's first. A doubt about that is added to `findings`."""
    in_order = _in_order(events, everyone)
    if named := [_without_arm(event) for event in options.baseline]:
        for event in set(named).difference(in_order):
            raise unknown(f"event of {dataset.source.name} called", event, in_order)
        return named
    firsts = first_rows(everyone.slot)
    opening = events.iloc[firsts]
    chosen = list(dict.fromkeys(opening.groupby(arms.iloc[firsts], dropna=False).agg(lambda each: each.mode().iloc[0])))
    is_early = events.isin(chosen).to_numpy()
    rivals = [event for event in in_order if event not in chosen and BASELINE_NAME.search(event)]
    # A file that was sorted since, as by the events' names, shows it in its dates or in who has which event.
    with_early = len(pd.unique(everyone.slot[is_early]))
    came_first = opening.isin(chosen).sum() >= MOSTLY * with_early
    commonest = max(pd.Series(everyone.slot).groupby(events).nunique())
    is_common = with_early >= MOSTLY * commonest
    if rivals or not (came_first and is_common and _dates_agree(dataset, everyone, is_early)):
        offered = [chosen, *([event] for event in (*rivals, *in_order) if event not in chosen)][:3]
        offered = [*offered, *([[*chosen, rivals[0]]] if rivals else [])]
        seen = f"Which of the events {listing(in_order)} are known when the prediction is made?"
        done = f"Name them, as in baseline={','.join(chosen)} ({options.name}). For now only {listing(chosen)} is."
        remedies = dict.fromkeys(options.remedy(listing(each), baseline=tuple(each)) for each in offered)
        findings.append(Finding("redcap-baseline", "warning", seen, done).offering(*remedies))
    return chosen


def _dates_agree(dataset: Dataset, everyone: Entries, is_early: np.ndarray) -> bool:
    early, late = everyone.where(is_early), everyone.where(~is_early)
    for name in date_columns(dataset):
        dates = comparable(dataset.frame[name])
        gap = late.each(dates[late.row], "min") - early.each(dates[early.row], "min")
        if np.count_nonzero(gap < 0) > np.count_nonzero(gap > 0):
            return False
    return True


def _parts(dataset: Dataset, layout: Layout, everyone: Entries, events: pd.Series, in_order: list[str]) -> list[Part]:
    frame = dataset.frame.drop(columns=layout.columns)
    groups = [events, _words(dataset, layout.form)]
    filled = frame.notna().groupby(groups).any()
    # Some exports write a 0 for the boxes and the status of a form that is not in that row at all.
    for name in filter(TICKED_OR_STATUS.search, frame.columns.tolist()):
        is_set = (frame[name].notna() & ~frame[name].isin(UNSET)).groupby(groups).any()
        if is_set.any() and not frame[name].hasnans:
            filled[name] = is_set
    rows_of = frame.groupby(groups).indices
    keys = sorted(rows_of, key=lambda key: (in_order.index(key[0]), key[1] != "", rows_of[key][0]))
    return [Part(key[0], key[1], everyone.where(rows_of[key]), frame.columns[filled.loc[key]].tolist()) for key in keys]


def _reduced(
    dataset: Dataset,
    layout: Layout,
    options: Folding,
    part: Part,
    everyone: Entries,
    is_early: bool,
    findings: list[Finding],
) -> tuple[Reduction, bool]:
    """A part's columns, and whether they can predict. What the line says of rows applies to the parts that repeat."""
    repeats = bool(part.form) or part.entries.counts.max() > 1
    own = {
        key: None for key in ("order", "tests", "value", "unit") if getattr(options, key) not in (*part.columns, NONE)
    }
    dates = [name for name in part.columns if kind_of(dataset.frame[name].dtype) == "date"]
    if not (repeats and is_early and (dates or "order" not in own)):
        is_early &= not (repeats and bool(options.limit))  # nothing shows that its rows came in time
        own |= {"until": None, "within": None}
    taking = options.changed(**own)
    reduction = Reduction(dataset, taking, part.title, keeps_gaps=is_early and not taking.limit, asked=options)
    if not repeats:
        for name in part.columns:
            reduction.keep(name, name, Piece.of(dataset, name).at(part.entries.first[0]))
        return reduction, is_early
    numbers = [name for name in [layout.instance] if name]  # of the entries, which serve where no one date does
    entries = whole = reduction.timed(part.entries, dates if taking.limit or len(dates) == 1 else numbers)
    reduction.find_tests([name for name in part.columns if name not in options.outcome], entries)
    seen, order = list[Finding](), reduction.order
    if taking.limit and order:
        entries, seen = up_to(
            entries, order, earliest(Times.limit(dataset, taking.limit), everyone), options, part.title
        )
    if reduction.form:
        reduction.add_tests(entries)
    for name in part.columns:
        if name in options.outcome:
            reduction.add(name, Piece.of(dataset, name), whole, ["last"])
        elif not reduction.form or name in options.by_column:
            reduction.add(name, Piece.of(dataset, name), entries)
    if is_early and order and reduction.has_reduced and not options.until:
        once = dataset.frame[date_columns(dataset)][_words(dataset, layout.form) == ""].dropna(axis=1, how="all")
        limits = [earliest(Times.of(dataset, name), everyone) for name in once.columns if name not in dates]
        used = entries if options.uses_later_rows else entries.first[1]
        doubts = later_rows(used, order, limits if order.is_dated else [], options, part.title)
        seen += [each for each in doubts if options.uses_later_rows or each.code == "later-rows"]
    findings += [
        *seen,
        *(each for each in reduction.findings() if each.code != "file-order" and (is_early or each.columns)),
    ]
    return reduction, is_early


def _names(made: dict[str, list[tuple[Part, str, Piece]]], taken: set[str]) -> dict[tuple[Part, str], str]:
    """A column keeps its name where it first stands. Elsewhere the event's, or else the form's, comes after it."""
    names = {}
    for name, each in made.items():
        names[each[0][0], name] = name
        for part, _, _ in each[1:]:
            after = re.sub(r"\W+", "_", part.event if part.event != each[0][0].event else part.form).strip("_")
            names[part, name] = unused_name(f"{name}_{after}", taken)
            taken.add(names[part, name])
    return names


def _titled(piece: Piece, part: Part, is_one_of_several: bool) -> Piece:
    if not (is_one_of_several and part.event and piece.entry and piece.entry.label):
        return piece
    return replace(piece, entry=piece.entry.changed(label=f"{piece.entry.label}, {part.event}"))


def _which_entry(parts: list[Part], options: Folding) -> Finding:
    seen = (
        f"Some patients have several entries in {listing(part.title for part in parts)}. Which should predict? "
        "An entry made after the moment of prediction, as of an adverse event, would flatter every score."
    )
    [(_, line)] = offered_takes(options)[0].reading
    done = (
        f'For now none does. To choose, use {options.name} "{line}", with first, '
        "last, mean, min, max, count or any, and later=FORM for one that must not; "
        "or --accept redcap-repeats to go without them."
    )
    forms = [form for form in dict.fromkeys(part.form for part in parts) if form]
    singly = [
        options.remedy(
            f"Only the first of {form}", take=("first",), later=(*options.later, *forms[:at], *forms[at + 1 :])
        )
        for at, form in enumerate(forms[:FORMS_OFFERED] if forms[1:] else ())
    ]
    without = Remedy("Go without those forms", accept=("redcap-repeats",))
    return Finding("redcap-repeats", "warning", seen, done).offering(*offered_takes(options)[:3], *singly, without)
