"""The patients of a new table as a saved model's study would have taken them: its filters, outcome and predictors."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from workbench.data.coding import OutcomeCoding
from workbench.data.dataset import Dataset
from workbench.data.filters import parse_filter
from workbench.data.follow_up import CENSORED, FollowUp
from workbench.data.labelling.value_labels import labelled_like
from workbench.data.matching import coded_in_use, find_columns, positions
from workbench.data.prepare.questions import require_settled
from workbench.data.sample import Predictors
from workbench.data.timing import Timing
from workbench.data.titles import Titles
from workbench.errors import Finding, Question, WorkbenchError, counted, listing, quoted, unknown
from workbench.outcomes.class_coding import ClassCoding
from workbench.outcomes.horizon_coding import HorizonCoding, endings_elsewhere
from workbench.outcomes.number import NumberCoding
from workbench.outcomes.outcome import FOLLOW_UP
from workbench.study.cohort import Cohort, Exclusion
from workbench.study.development import Development
from workbench.study.follow_up_checks import check_timing, untimed
from workbench.study.gather import gather_without_outcome, outcome_column
from workbench.study.inclusion import DroppedRows, include, table_mark
from workbench.study.reference import Arrivals
from workbench.study.result import IDENTIFYING
from workbench.study.row_numbers import without_identifiers
from workbench.study.study import VALIDATION, Study
from workbench.study.written_steps import sided

MANY_UNLABELLED = 0.1
FILE = "the validation cohort"
OTHER_ENDINGS = ("censored", "competing")  # fields of a Study, and what `merge` may name
# Of the audit of the new table, what bears on a model that is already fitted.
KEPT_FINDINGS = (*IDENTIFYING, "copies", "unmatched-filter")


@dataclass(frozen=True, eq=False)
class NewCohort:
    """The cohort's predictors are `given` without what the model treats as missing. `marks` is as in Arrivals."""

    cohort: Cohort
    given: Predictors
    marks: np.ndarray


def new_cohort(development: Development, dataset: Dataset) -> NewCohort:
    """Its Study has the design `validation`, and its table has the model's names for the model's columns."""
    old, reference, asked = development.study, development.reference, development.asked
    require_settled(dataset, {*old.accept, *asked.accept})
    dataset, standing_in = _with_stand_ins(development, dataset.as_read_for(old.source))
    dataset = labelled_like(_under_known_names(development, dataset), development.codes)
    target, names = str(old.target), [column.name for column in reference.columns]
    filters, findings = _filters(development, dataset)
    group = asked.group or old.group
    if asked.group is None and group is not None and group not in dataset.frame.columns:
        seen = f"In development, rows were grouped by {group}, which this table lacks."
        findings.append(Finding("no-group", "warning", seen, "If a patient has several rows, name the patient column."))
        group = None
    study = Study(
        source=dataset.source,
        target=target,
        positive=old.positive,
        task=old.task,
        cut=old.cut,
        **_endings(development, dataset),
        filters=filters,
        group=group,
        accept=asked.accept,
        categories=tuple(name for name in old.categories if name in dataset.frame.columns and name not in names),
        learners=old.learners,
        design=VALIDATION,
        threshold=None if development.threshold is None else repr(development.threshold),
        seed=old.seed,
    )
    check_timing(dataset, study, target)
    try:
        included = include(dataset, study, target, is_test=True)
    except WorkbenchError as error:
        raise WorkbenchError(f"{error}{_how_to_lift(development, filters, dataset)}") from None
    try:
        find_columns(dataset, names)
    except WorkbenchError as error:
        raise WorkbenchError(f"{error} If it has another name here, use --use PREDICTOR=COL.") from None
    new = reference.read(dataset, included.rows, FILE)
    rows, exclusions = included.rows[~new.empty], included.exclusions
    if len(rows) < 2:
        raise WorkbenchError(f"{dataset.source.name} has under two rows with an outcome and a predictor to score.")
    coding = _coding(development, study)
    y, follow_up = _encoded(coding, dataset, study, rows)
    _check_recoded(development, outcome_column(dataset, study, target).iloc[rows], follow_up)
    audited = _audited(dataset, study, names)
    given = sided(new.matched.predictors, new.dataset, included.rows, old).take(~new.empty)
    sample = audited.sample.take(np.searchsorted(audited.rows, rows))
    findings += [*_left_out(target, len(included.unlabelled), new), *new.findings, *_of_file(new, {target, *names})]
    findings += [*untimed(included, study, dataset.source.name), *standing_in]
    roles = {name: role if role == "patient" else "ignored" for name, role in audited.roles.items()}
    roles |= {study.follow_up: FOLLOW_UP} if study.follow_up else {}
    sample = replace(sample, follow_up=follow_up)
    cohort = replace(
        audited,
        study=study,
        dataset=new.dataset,
        sample=replace(
            sample, predictors=reference.blanking.apply(given), y=y, classes=len(coding.labels), labels=coding.labels
        ),
        labels=coding.labels,
        rows=rows,
        unlabelled=included.unlabelled,
        roles=roles | dict.fromkeys(names, "predictor") | {target: "outcome"},
        exclusions=exclusions,
        findings=(*findings, *_about_patients(audited)),
        coding=coding,
    )
    # The model's own lines were made safe when it was saved.
    safe = without_identifiers(replace(cohort, study=study.changed(learners=())))
    empty = (Exclusion("No predictor was recorded", int(new.empty.sum())),) if new.empty.any() else ()
    cohort = replace(cohort, study=study.changed(filters=safe.study.filters), exclusions=(*safe.exclusions, *empty))
    return NewCohort(cohort, given, new.marks[~new.empty])


def filter_column(line: str, columns: Sequence[str]) -> str:
    dropped = DroppedRows.parse(line)
    return dropped.column if dropped else parse_filter(line, columns).column


def titles_for(known: Titles, dataset: Dataset) -> Titles:
    """The model's labels and units, and the new table's for its other columns."""
    own = Titles.of(dataset)
    return own.changed(**{name: getattr(own, name) | theirs for name, theirs in known if isinstance(theirs, dict)})


def _with_stand_ins(development: Development, dataset: Dataset) -> tuple[Dataset, list[Finding]]:
    """Each predictor that is to be taken from another column, which may be a converted copy of its namesake."""
    asked, old = development.asked, development.study
    if not asked.use:
        return dataset, []
    from workbench.data.prepare.pieces import Piece, with_pieces

    names = [column.name for column in development.reference.columns]
    ends = [name for name in (asked.target or old.target, asked.follow_up or old.follow_up) if name]
    for name, own in asked.use.items():
        if name not in names:
            raise unknown("predictor of the model called", name, names)
        dataset.column(own)
        if own.casefold() in map(str.casefold, ends):
            raise WorkbenchError(f"{own} tells the outcome, so it cannot stand for the predictor {name}.")
    seen = (
        f"In this cohort, {listing((f'{name} was taken from {own}' for name, own in asked.use.items()), len(names))}."
    )
    pieces = {name: Piece.of(dataset, own) for name, own in asked.use.items()}
    return with_pieces(dataset, pieces), [Finding("stand-ins", "acted", seen)]


def _under_known_names(development: Development, dataset: Dataset) -> Dataset:
    old, asked, present = development.study, development.asked, dataset.frame.columns.tolist()
    target, names = str(old.target), [column.name for column in development.reference.columns]
    if asked.target in names:
        raise WorkbenchError(f"{asked.target} is one of the model's predictors, so it cannot be the outcome.")
    if asked.target not in (None, target) and target in present:
        raise WorkbenchError(
            f"{dataset.source.name} has the model's own outcome, {target}. To validate on {asked.target} in its place, "
            f"remove or rename the column {target}."
        )
    try:
        spelled = {find_columns(dataset, [asked.target or target])[0]: target}
    except WorkbenchError:
        lacking = unknown(f"column of {dataset.source.name} called", asked.target or target, present)
        raise WorkbenchError(
            f"A validation needs the outcome. {lacking} If it has another name here, use --target."
        ) from None
    others = [filter_column(line, present) for line in old.filters] + ([old.group] if old.group else [])
    for wanted in (names, *([name] for name in others)):
        with suppress(WorkbenchError):  # reading the predictors says which are lacking, and the others may be
            spelled = dict(zip(find_columns(dataset, wanted), wanted, strict=True)) | spelled
    if not (changed := {own: name for own, name in spelled.items() if own != name and name not in present}):
        return dataset
    return replace(dataset, frame=dataset.frame.rename(columns=changed), codebook=dataset.codebook.renamed(changed))


def _filters(development: Development, dataset: Dataset) -> tuple[tuple[str, ...], list[Finding]]:
    """The model's that can apply, and then the analyst's. Row numbers belong to the table that they were kept for."""
    asked, present = development.asked, dataset.frame.columns.tolist()
    columns = {line: filter_column(line, present) for line in development.study.filters}
    for name in set(asked.lift).difference(columns.values()):
        raise unknown("column that the model filters on called", name, dict.fromkeys(columns.values()))
    kept, findings = [], []
    for line, name in columns.items():
        dropped, whose = DroppedRows.parse(line), f"The model was developed only where {line}"
        if dropped:
            kept += [line] if dropped.table == table_mark(dataset) and name not in asked.lift else []
        elif name in asked.lift:
            findings.append(Finding("lifted-filter", "acted", f"{whose}.", "That filter was not applied here."))
        elif name not in present:
            done = "So that filter could not be applied. Check that these patients would have been eligible."
            findings.append(Finding("lifted-filter", "warning", f"{whose}, and this table lacks {name}.", done))
        else:
            kept.append(line)
    return tuple(dict.fromkeys([*kept, *asked.filters])), findings


def _how_to_lift(development: Development, applied: Sequence[str], dataset: Dataset) -> str:
    own = [line for line in development.study.filters if line in applied and not DroppedRows.parse(line)]
    if not own:
        return ""
    name = filter_column(own[0], dataset.frame.columns.tolist())
    return f" The model brings its own filters: {listing(own)}. To lift one, use --lift {quoted(name)}."


def _endings(development: Development, dataset: Dataset) -> dict[str, Any]:
    """The Study's fields for how the outcome's labels count, and for any follow-up as this table spells it."""
    old, asked, merged = development.study, development.asked, _merged(development)
    if old.timing is None:
        if asked.follow_up or asked.follow_up_from:
            raise WorkbenchError("This model's outcome has no follow-up, so a validation takes no follow-up time.")
        return {"merge": merged}
    start = asked.follow_up_from or (None if asked.follow_up else old.follow_up_from)
    try:
        *starts, column = find_columns(dataset, Timing(asked.follow_up or old.timing.column, start).columns)
    except WorkbenchError as error:
        raise WorkbenchError(
            f"A validation needs the follow-up time. {error} If it has another name here, use --follow-up."
        ) from None
    ways = {way: getattr(old, way) + ((way,) if way in merged.values() else ()) for way in OTHER_ENDINGS}
    ways = {way: tuple(dict.fromkeys(labels)) for way, labels in ways.items()}
    return {
        "merge": merged,
        "follow_up": column,
        "follow_up_from": next(iter(starts), None),
        "horizon": old.horizon,
        **ways,
    }


def known_labels(study: Study, labels: tuple[str, ...]) -> tuple[str, ...]:
    """What a new cohort's label can count as. With follow-up, it may end that in a way that development never saw."""
    if study.timing is None:
        return labels
    named = (str(study.positive), *study.censored, *study.competing, *OTHER_ENDINGS)
    elsewhere = endings_elsewhere(study.timing, [str(study.positive), *study.merge])
    return tuple(dict.fromkeys(each for each in named if not (elsewhere and "=" in each)))


def _merged(development: Development) -> dict[str, str]:
    """The study's merges, and the analyst's, which may name a class as it was before those."""
    known = {label: label for label in known_labels(development.study, development.labels)} | development.study.merge
    merged = dict(development.study.merge)
    for own, name in development.asked.merge.items():
        if (place := positions([name], list(known))[0]) < 0:
            raise unknown("class of the model called", name, known)
        merged[own] = list(known.values())[place]
    return merged


def _coding(development: Development, study: Study) -> OutcomeCoding:
    labels, rest = development.labels, f"not {study.positive}"
    if not labels:
        return NumberCoding()
    if study.timing:
        return HorizonCoding(labels, study.positive, renamed=study.merge, timing=study.timing)
    is_rest = labels == (rest, study.positive) and rest not in study.merge.values()
    return ClassCoding(labels, study.positive, study.cut, study.merge, rest if is_rest else None)


def _encoded(
    coding: OutcomeCoding, dataset: Dataset, study: Study, rows: np.ndarray
) -> tuple[np.ndarray, FollowUp | None]:
    target, file = str(study.target), dataset.source.name
    column = outcome_column(dataset, study, target)
    try:
        y, follow_up = coding.observed(dataset, column, rows)
    except Question:
        raise
    except WorkbenchError as error:
        if not coding.labels or coding.cut is not None:
            raise
        each = f" for each one, as in --merge {quoted(f'LABEL={study.positive}')} --merge LABEL=censored"
        raise WorkbenchError(
            f"{error} To say which class a label is, use --merge LABEL=CLASS{each if study.timing else ''}."
        ) from None
    if np.ptp(y) > 0 or follow_up is not None:
        return y, follow_up
    found = f"the class '{coding.labels[y[0]]}'" if coding.labels else "the same value"
    advice = "Check the filters, and that the outcome is spelled and measured as in development."
    if coding.rest and coding.cut is None and coding.labels[y[0]] == coding.rest:
        advice = (
            f"Its labels are {listing(coded_in_use(column.iloc[rows])[1])}. If one of them means '{coding.positive}', "
            "use --merge LABEL=CLASS."
        )
    raise WorkbenchError(f"In {file}, {target} has {found} in all {len(y):,} rows, so it cannot test a model. {advice}")


def _check_recoded(development: Development, column: pd.Series, follow_up: FollowUp | None) -> None:
    """A label that is not merged keeps the meaning that it had, which is wrong where 0 and 1 have become 1 and 2."""
    merge, had_censoring = development.asked.merge, any("=" not in each for each in development.study.censored)
    if follow_up is None or not (merge and had_censoring) or CENSORED in follow_up.event:
        return
    given = coded_in_use(column)[1]
    if kept := list(compress(given, positions(given, list(merge)) < 0)):
        flags = [f"--merge {quoted(f'{kept[0]}={meaning}')}" for meaning in ("censored", kept[0])]
        raise Question(
            f"What does '{kept[0]}' mean in {column.name}? If it means what it did in development, nobody in this "
            f"cohort is censored. To say that it is censoring here, use {flags[0]}. To keep its meaning, use "
            f"{flags[1]}.",
            [],
        )


def _audited(dataset: Dataset, study: Study, predictors: list[str]) -> Cohort:
    """Who the patients are, and which columns identify them, is found as in any other table."""
    plain = Study(
        source=study.source,
        **{name: getattr(study, name) for name in ("filters", "group", "accept", "categories")},
        keep=tuple(name for name in predictors if name in dataset.frame.columns),
    )
    cohort = gather_without_outcome(dataset, plain)
    if cohort.question:
        raise cohort.question
    return cohort


def _about_patients(audited: Cohort) -> list[Finding]:
    """What the audit says was done is said of folds and predictors, and a validation chooses neither."""
    kept = [each for each in audited.findings if each.code in KEPT_FINDINGS]
    done = {"patients": "Intervals count patients, not rows.", "copies": "Intervals count a row and its copies once."}
    return [replace(each, done=done.get(each.code, "")) if each.level == "acted" else each for each in kept]


def _left_out(target: str, unlabelled: int, new: Arrivals) -> list[Finding]:
    if not unlabelled:
        return []
    are_many = unlabelled > MANY_UNLABELLED * (unlabelled + len(new.empty))
    seen = f"{target} is missing in {counted(unlabelled, 'row')}."
    return [Finding("no-outcome", "warning" if are_many else "acted", seen, "Those rows are left out.", (target,))]


def _of_file(new: Arrivals, used: set[str]) -> list[Finding]:
    return [each for each in new.dataset.findings if not each.columns or used.intersection(each.columns)]
