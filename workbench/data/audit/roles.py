"""What the audit does unasked: it leaves out columns that are no predictors, and keeps related rows in one fold."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from workbench.data.audit.concern import Concern, keep, leave_out
from workbench.data.audit.copies import exact_copies, first_of_kind, row_kinds
from workbench.data.audit.identifiers import find_free_text, find_identifiers
from workbench.data.audit.keys import Key, find_key
from workbench.data.audit.names import names_patient
from workbench.data.audit.near_copies import near_copies
from workbench.data.audit.patients import (
    Grouping,
    by_column,
    by_name,
    by_prefix,
    by_values,
    joined,
    numbered,
    told_from_sets,
)
from workbench.data.audit.survey import Survey
from workbench.errors import Finding, Level, Question, Remedy, counted, quoted

NOT_GROUPED = "The Weka preset deals rows into folds one by one, so a model is tested on rows like those it learned."
OWN_FOLDS = Remedy("Keep them together, without Weka's folds", without=(("preset", "weka"),))


@dataclass(frozen=True)
class Wishes:
    """What the analyst has said about the columns. `text` are those that the file holds as text, and
    `reserved` those that the design splits by.
    """

    group: str | None = None
    aside: Collection[str] = ()
    keep: Collection[str] = ()
    text: Collection[str] = ()
    as_declared: bool = False
    reserved: Collection[str] = ()
    times: Collection[str] = ()  # of follow-up. Rows that share one are bound to be alike in outcome.


@dataclass(frozen=True, eq=False)
class Roles:
    """`predictors` is a mask of the surveyed columns. `patient` is the column by which rows were grouped,
    after `parts` were cut from the end of its values. `identifiers` tell patients apart, set aside or not.
    `people` is as in a Sample, and `linking` is the patient column or else that of the sets.
    """

    predictors: np.ndarray
    patient: str | None
    parts: int
    groups: np.ndarray | None
    findings: tuple[Finding, ...]
    identifiers: tuple[str, ...]
    question: Question | None
    people: np.ndarray | None
    linking: str | None


def assign_roles(survey: Survey, wishes: Wishes, images: np.ndarray | None = None) -> Roles:
    """Where the rows have `images`, that numbers them so that copies are alike, and no other copies are sought."""
    names, unwanted = survey.names, {*wishes.aside, *wishes.reserved, wishes.group}
    aside = np.array([name in unwanted for name in names], dtype=bool)
    kept = np.array([name in wishes.keep for name in names], dtype=bool) & ~aside
    identifiers = find_identifiers(survey)
    free_text = {index: why for index, why in find_free_text(survey).items() if index not in identifiers}
    dates = {index: "" for index, column in enumerate(survey.columns) if column.date and survey.distinct[index] > 1}
    # One value with gaps, like a box that is ticked or left blank, still tells rows apart.
    flat = (survey.distinct == 0) | ((survey.distinct == 1) & (survey.present == len(survey.sample)))
    constant = {index: "" if survey.present[index] else "empty" for index in np.flatnonzero(flat).tolist()}
    measures = ~flat
    measures[[*identifiers, *free_text, *dates]] = False

    # Keeping a column overrules what was inferred from its values, but a patient's number still groups the rows.
    labelling = [at for at in (*identifiers, *free_text) if not kept[at] or names_patient(names[at])]
    kinds = row_kinds(survey, (measures & ~aside) | kept) if images is None else images
    no_key = kept | np.array([name in wishes.times for name in names], dtype=bool)
    patients, key = _find_patients(survey, wishes.group, labelling, measures, no_key, first_of_kind(kinds))
    for each in patients:
        if (at := each.column) in identifiers:
            continue
        if survey.is_category[at] or (key.labels if key and key.column == at else _runs_on(survey, at)):
            free_text.pop(at, None)
            identifiers[at] = "its values mark patients" if not each.is_set else "its values mark sets of patients"
    copies = _find_copies(survey, measures, aside, kinds, not patients) if images is None else images
    copies = None if _count(copies, len(kinds)) == len(kinds) else copies
    groups, findings = _group(survey, wishes, patients, copies, "row" if images is None else "image")
    people = None
    if groups is not None and any(each.is_set for each in patients):
        people = _group(survey, wishes, [each for each in patients if not each.is_set], copies)[0]
        people = np.arange(len(groups)) if people is None else people
    is_open = key and not key.settled and not wishes.as_declared and names[key.column] not in wishes.reserved
    question = _ask(survey, key) if key and is_open and _count(groups, len(kinds)) > 1.5 * key.count else None

    predictors = ~aside
    for rule, found in zip(_LEFT_OUT, (identifiers, free_text, dates, constant), strict=True):
        found = {index: why for index, why in found.items() if not aside[index]}
        stays = {index for index in found if kept[index] or (wishes.as_declared and names[index] not in wishes.text)}
        predictors[[index for index in found if index not in stays]] = False
        findings += rule.findings({names[at]: why for at, why in found.items()}, {names[at] for at in stays})
    acted = patients[: wishes.group is not None] if wishes.as_declared else patients
    first = min((each for each in acted if not predictors[each.column]), key=lambda each: each.is_set, default=None)
    linking, parts = (names[first.column], first.parts) if first else (None, 0)
    patient = None if first and first.is_set else linking
    telling = [*identifiers, *(at for at in free_text if survey.distinct[at] >= 0.9 * survey.present[at])]
    apart = {*telling, *(each.column for each in patients if not predictors[each.column])}
    told_apart = tuple(names[at] for at in sorted(apart))
    return Roles(predictors, patient, parts, groups, tuple(findings), told_apart, question, people, linking)


@dataclass(frozen=True)
class _LeftOut:
    code: str
    seen: str
    why: str
    risk: str = ""

    def findings(self, details: dict[str, str], staying: set[str]) -> list[Finding]:
        gone = {name: why for name, why in details.items() if name not in staying}
        stay = {name: why for name, why in details.items() if name in staying}
        left = Concern(self.code, "acted", self.seen, gone, f"Left out{self.why}.", keep if self.risk else None)
        done = f"Kept among the predictors. {self.risk}".strip()
        stayed = Concern(self.code, "warning" if self.risk else "note", self.seen, stay, done, leave_out)
        return left.findings() + stayed.findings()


_LEFT_OUT = (
    _LeftOut(
        "identifier",
        "Identifiers",
        ", since they say nothing about a new patient",
        "A model can learn the outcome from how the records were numbered.",
    ),
    _LeftOut(
        "free-text",
        "Text with too many different values to be a category",
        ". If such a column holds numbers or dates, set its type",
        "Few of its labels occur often enough to learn from.",
    ),
    _LeftOut(
        "date",
        "Dates",
        ", since a date often tells how patients were recruited or followed, and new patients have later ones",
        "A date counts as a number of days. Check that it is known at the time of prediction.",
    ),
    _LeftOut("constant", "Columns that never vary", ""),
)


def _find_patients(
    survey: Survey,
    group: str | None,
    labelling: list[int],
    measures: np.ndarray,
    no_key: np.ndarray,
    originals: np.ndarray,
) -> tuple[list[Grouping], Key | None]:
    """The analyst's grouping and any other that the table shows, with the column that values alone point to.

    A site can be named while patients still repeat.
    """
    found, key = [], None
    if group is not None:
        index = survey.names.index(group)
        repeats = survey.distinct[index] < survey.present[index]
        named = (None if repeats else by_prefix(survey, index, measures)) or by_column(survey, index)
        found.append(told_from_sets(survey, named, measures))
        labelling = [each for each in labelling if each != index]
    shown = by_name(survey, labelling)
    if shown is not None:
        shown = by_prefix(survey, shown.column, measures) or shown
    elif not found or found[0].is_set or found[0].count == len(survey.sample):
        candidates = measures & ~no_key
        candidates[labelling] = True
        candidates[[each.column for each in found]] = False
        prefixes = (by_prefix(survey, index, measures) for index in labelling)
        shown = next(filter(None, prefixes), None)
        key = None if shown else find_key(survey, candidates, measures, originals)
        if key and key.settled:
            shown = by_values(survey, key)
    return [*found, told_from_sets(survey, shown, measures)] if shown else found, key


def _runs_on(survey: Survey, index: int) -> bool:
    """Whether a column that marks patients is a running number, and not a measurement taken once for each."""
    if not (survey.is_number[index] and survey.whole[index]):
        return False
    return index == 0 or bool(np.mean(np.diff(survey.levels(index)) == 1) > 0.95)


def _ask(survey: Survey, key: Key) -> Question:
    name = survey.names[key.column]
    return Question(
        f"Do some patients have several rows? Rows that share one of the {key.count:,} values of {name} are alike in "
        "outcome, as one patient's visits would be, and would flatter the scores if they were parted. "
        f"To keep them in one fold, use --group {quoted(name)}. "
        "If each row is a different patient, use --accept patients.",
        [Remedy(f"Keep rows together by {name}", group=name), Remedy("Each row is one patient", accept=("patients",))],
    )


def _find_copies(
    survey: Survey, measures: np.ndarray, aside: np.ndarray, kinds: np.ndarray, near: bool
) -> np.ndarray | None:
    used = measures & ~aside
    if not used.any():
        return None
    copies = exact_copies(survey, used, kinds)
    if copies is None and (measures & aside).any() and kinds.max() + 1 < len(kinds):
        # With few predictors left, copies look like chance. The ignored columns still show them.
        copies = exact_copies(survey, measures, row_kinds(survey, measures))
    knots = near_copies(survey, used, first_of_kind(kinds)) if near else None
    return copies if knots is None else joined(knots, kinds)


def _group(
    survey: Survey, wishes: Wishes, patients: list[Grouping], copies: np.ndarray | None, noun: str = "row"
) -> tuple[np.ndarray | None, list[Finding]]:
    rows, findings = len(survey.sample), []
    groups = known = None
    for each in patients:
        name = survey.names[each.column]
        known, before = joined(known, each.of_row), known
        if each.count == rows:
            findings.append(Finding("patients", "note", f"No two rows share a value of {name}.", columns=(name,)))
        elif _count(known, rows) < _count(before, rows):
            whose = f"{counted(each.count, 'set')} of patients" if each.is_set else counted(each.count, "patient")
            seen = f"The {rows:,} rows come from {whose}, judging by {each.how}."
            if wishes.as_declared and name != wishes.group:
                findings.append(Finding("patients", "inflates", seen, NOT_GROUPED, (name,), OWN_FOLDS))
            else:
                groups = known
                done = f"Each {'set' if each.is_set else 'patient'}'s rows stay in one fold."
                findings.append(Finding("patients", "acted", seen, done, (name,)))
    both = joined(known, copies)
    if _count(both, rows) < _count(known, rows):
        extra = rows - _count(copies, rows)
        seen = f"The table has {counted(extra, f'copied {noun}')} in {rows:,}: too like another {noun} to be chance."
        if wishes.as_declared:
            level: Level = "inflates" if extra >= 0.02 * rows else "note"
            findings.append(Finding("copies", level, seen, NOT_GROUPED, remedy=OWN_FOLDS))
        else:
            groups = both
            done = f"{'A' if noun == 'row' else 'An'} {noun} and its copies stay in one fold."
            findings.append(Finding("copies", "acted", seen, done))
    return None if groups is None else numbered(groups), findings


def _count(groups: np.ndarray | None, rows: int) -> int:
    return rows if groups is None else int(np.count_nonzero(np.bincount(groups)))
