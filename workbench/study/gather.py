"""From a Dataset and a Study to the Cohort that is fitted."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress, dropwhile

import numpy as np
import pandas as pd

from workbench.data.audit.concern import Concern, keep
from workbench.data.audit.derivable import derivable
from workbench.data.audit.file_remedies import or_left_out, with_remedies
from workbench.data.audit.folders import CODE as FOLDERS
from workbench.data.audit.folders import doubt_folders
from workbench.data.audit.lineage import check_no_patient_named, lineage_findings, sources_of, tied_to_outcome
from workbench.data.audit.names import mentions_person, names_patient
from workbench.data.audit.outcomes import doubt_guess, doubt_positive, unknown_outcomes
from workbench.data.audit.overlap import shared_patients, shared_rows
from workbench.data.audit.patients import numbered, patient_labels
from workbench.data.audit.roles import Wishes, assign_roles
from workbench.data.audit.sizes import stray_classes
from workbench.data.audit.survey import take_survey
from workbench.data.coding import OutcomeCoding, Recoding, default_task
from workbench.data.dataset import CLASS, Dataset, kind_of
from workbench.data.follow_up import EVENT, FollowUp
from workbench.data.labelling.value_labels import labelled_like, value_labels_of
from workbench.data.matching import coded, find_columns, to_predictors
from workbench.data.prepare.questions import offering_one_row, open_question, require_settled
from workbench.data.sample import Predictors, Sample
from workbench.data.sides import by_code
from workbench.data.target import BLANK, default_target, ticked_or_blank
from workbench.errors import Finding, Question, WorkbenchError, counted
from workbench.memory import check_memory
from workbench.outcomes.outcome import FOLLOW_UP, kind_for, task_with
from workbench.steps.columns import MADE_BY_A_STEP, named_columns
from workbench.steps.missing import Blanking
from workbench.steps.step import Step
from workbench.study.cohort import Cohort
from workbench.study.competing import doubting_endings, ending_columns, with_every_ending
from workbench.study.derived_columns import derived_too_early
from workbench.study.follow_up_checks import (
    check_like_times,
    check_new_follow_up,
    check_timing,
    checked_follow_up,
    several_rows,
    untimed,
)
from workbench.study.hindsight import taken_until_the_end
from workbench.study.images import Images, with_class_as
from workbench.study.inclusion import Inclusion, dropping_from_test, filtered_columns, include, unmatched_values
from workbench.study.own_columns import OwnColumns, having_scores, scores_of
from workbench.study.reference import Reference
from workbench.study.review import check_accepted, review, review_sizes, settled, with_unused_follow_up
from workbench.study.row_numbers import with_stand_ins
from workbench.study.study import Study
from workbench.study.threshold import RARE_SHARE
from workbench.study.written_steps import sided

# Weka's learners give each label a column of its own, and 8 bytes a cell.
MOST_DECLARED_CELLS = 250_000_000
ALL_ROWS = "all rows"
SET_ASIDE = (
    ("file-roles", ("outcome", "ignored"), "The file itself marks these as no predictors"),
    ("marked-identifier", ("identifier",), "The codebook marks these as identifiers"),
    ("bookkeeping", ("bookkeeping",), "These tell of the record and its forms, not of the patient"),
)


def gather(dataset: Dataset, study: Study, reserved: Sequence[str] = (), asking: bool = True) -> Cohort:
    """The rows, outcome and predictors that a Study takes from a table. `reserved` columns are not predictors.

    A doubt about patients or about stray classes is raised. What scores nothing need not be `asking`.
    """
    own = OwnColumns.of(study)
    taken = {*study.ignore, study.group or "", *own.scores, *(study.timing.columns if study.timing else ())}
    if asking and (question := open_question(dataset, None, study.accept)):
        raise question
    target = study.target if study.target is not None else default_target(dataset, taken)
    _check_names(dataset, study, target, reserved)
    check_timing(dataset, study, target)
    study = with_every_ending(dataset, study, target)
    if asking and (question := open_question(dataset, target, study.accept, study.follow_up)):
        raise question
    aside = own.set_aside(dataset, study.changed(target=target))
    included, lacking = having_scores(include(dataset, study, target), dataset, own.scores)
    column, file = outcome_column(dataset, study, target), dataset.source.name
    if kind_of(column.dtype) == "date":
        raise WorkbenchError(f"{target} holds dates, which cannot be an outcome. Choose another column.")
    if blank := ticked_or_blank(column):
        raise blank
    is_saved = study.task is not None and study.threshold is not None
    has_classes = target in study.categories or study.cut is not None or study.timing
    task = study.task or ("classes" if has_classes else default_task(column))
    asked = Recoding(study.positive, study.merge, study.cut, study.as_declared, dataset.codes(target), study.timing)
    coding = kind_for(task_with(task, study.timing)).coding(column, included.rows, file, asked)
    findings = _about_outcome(dataset, study, target, coding, included)
    study = study.changed(target=target, task=task, **coding.decisions())
    y, follow_up = coding.observed(dataset, column, included.rows)
    findings += [*untimed(included, study, file), *checked_follow_up(dataset, study, follow_up), *lacking]
    reserved = (*reserved, *own.scores)
    audited = study.changed(ignore=tuple(dict.fromkeys([*aside, *ending_columns(coding)])))
    cohort = _audited(dataset, audited, reserved, included, coding, y, findings, own == OwnColumns(), follow_up)
    cohort = own.added_to(replace(cohort, study=study))
    if target == CLASS and FOLDERS not in study.accept:
        cohort = replace(cohort, question=doubt_folders(dataset) or cohort.question)
    if not (cohort.question or is_saved or study.as_declared or "rare-classes" in study.accept):
        cohort = replace(cohort, question=stray_classes(cohort.sample, target, coding, RARE_SHARE))
    if asking and cohort.question:
        raise cohort.question
    return cohort


def gather_without_outcome(dataset: Dataset, study: Study, reserved: Sequence[str] = ()) -> Cohort:
    """The same for a table whose outcome is not known. Every row is of one class, and there may be no predictor."""
    _check_names(dataset, study, None, reserved)
    included = include(dataset, study, None)
    # How long patients were followed describes them no more than its outcome does.
    reserved, study = (*reserved, *(study.timing.columns if study.timing else ())), study.with_no_outcome()
    return _audited(dataset, study, reserved, included, OutcomeCoding((ALL_ROWS,)), np.zeros_like(included.rows), [])


def no_predictor(dataset: Dataset, findings: Sequence[Finding], purpose: str) -> WorkbenchError:
    why = " ".join(finding.seen for finding in findings if finding.level == "acted") or "All columns are set aside."
    return WorkbenchError(
        f"{dataset.source.name} has no predictor left {purpose}. {why} "
        "Ignore fewer columns, or keep one that was left out."
    )


def _audited(
    dataset: Dataset,
    study: Study,
    reserved: Sequence[str],
    included: Inclusion,
    coding: OutcomeCoding,
    y: np.ndarray,
    findings: list[Finding],
    needs_predictors: bool = False,
    follow_up: FollowUp | None = None,
) -> Cohort:
    dataset = _grouped_as_written(dataset, study.group)
    rows, role_of = included.rows, dict.fromkeys(dataset.frame.columns.tolist(), "ignored")
    frame = dataset.frame if len(rows) == len(dataset.frame) else dataset.frame.iloc[rows]
    images = Images.of(dataset, study, rows, reserved)
    unsurveyed = {study.target, *(images.unsurveyed() if images else ())}
    names = [name for name in role_of if name not in unsurveyed]
    if not (names or images):
        raise WorkbenchError(f"{dataset.source.name} has only one column, so there is nothing to predict it from.")
    check_memory(len(rows), len(names), f"Checking {dataset.source.name}")
    table = to_predictors(frame, names, set(study.categories), declared=study.as_declared)
    table = with_stand_ins(sided(table, dataset, rows, study), dataset, study)
    # A column that knows the outcome knows of events after the horizon too.
    seen = y if follow_up is None else (follow_up.event == EVENT).astype(np.intp)
    survey = take_survey(Sample(table, seen, len(coding.labels), _weights(dataset, rows), follow_up=follow_up))
    text = {name for name, dtype in frame.dtypes.items() if kind_of(dtype) == "text"} if study.as_declared else ()
    by_file = _set_aside_by_file(dataset, study)
    tied = tied_to_outcome(dataset, study.target, study.timing, ending_columns(coding))
    aside = {*study.ignore, *_timing_aside(study), *(name for each in by_file for name in each.details)}
    of_formulas = lineage_findings(tied, study.keep, {*aside, *reserved, study.group}, study.accept)
    aside |= tied.keys() - set(study.keep)
    whole, two_valued = survey.sample, survey.distinct == 2
    times = study.timing.columns if study.timing else ()
    group = study.group or (images.patient if images and not study.as_declared else None)
    wishes = Wishes(group, aside, set(study.keep), text, study.as_declared, reserved, times)
    roles = assign_roles(survey, wishes, images.kinds if images else None)
    beside = images.beside(compress(survey.names, roles.predictors)) if images else []
    check_no_patient_named(dataset, {*roles.identifiers, *_with_role(dataset, "identifier", ())})
    survey = survey.narrowed(roles.predictors & ~np.isin(survey.names, beside) if beside else roles.predictors)
    survey = replace(survey, sample=replace(survey.sample, groups=roles.groups, people=roles.people))
    predictors = survey.sample.predictors
    acted = [
        *(finding for each in by_file for finding in each.findings()),
        *of_formulas,
        *(
            [*map(images.reworded, roles.findings), *images.findings(survey.sample, beside)]
            if images
            else offering_one_row(roles.findings, dataset, None if roles.parts else roles.patient)
        ),
    ]
    findings = [*findings, *acted]
    offers = [] if study.as_declared or images else derivable(dataset, {*aside, *tied, str(study.target)})
    if predictors.columns:
        _check_width(predictors, study)
        findings += review(survey, dataset, study, coding)
    elif images:
        findings += review_sizes(survey.sample, study, coding)
    predictors = images.added_to(predictors) if images else predictors
    if needs_predictors and not predictors.columns:
        error = no_predictor(dataset, acted, f"for {study.target}")
        raise Question(f"{error} {offers[0].text}", offers[0].remedies) if offers else error
    role_of |= dict.fromkeys(predictors.names, "predictor")
    patient = roles.linking if dataset.source.edition == 1 else roles.patient  # a saved result has these roles
    role_of |= {name: role for name, role in ((study.target, "outcome"), (patient, "patient")) if name is not None}
    role_of |= {} if study.timing is None else {study.timing.column: FOLLOW_UP}
    unused = set(study.ignore).difference(reserved, filtered_columns(dataset, study), [study.target, roles.linking])
    used = {*survey.names, str(study.target), *_timing_aside(study)}
    unused -= used
    # A doubt about numbers passes to what is derived from them. A text that a formula cannot read is counted there.
    unused -= {name for name in sources_of(dataset.source.derived, used) if frame[name].dtype.kind in "fM"}
    findings += derived_too_early(dataset, study, whole, rows, used)
    findings += [*offers, *unmatched_values(dataset, study), *with_remedies(dataset, survey.names, unused)]
    sample = survey.sample
    del survey  # it is as large as the table, and so is the next copy
    in_rows = predictors.in_rows(narrow=not images)
    after_outcome = list(dropwhile(lambda role: role != "outcome", role_of.values())).count("predictor")
    of_images = images.identifiers if images else ()
    cohort = Cohort(
        study,
        dataset,
        replace(sample, predictors=in_rows, y=y, labels=coding.labels, after_outcome=after_outcome),
        coding.labels,
        rows,
        included.unlabelled,
        role_of,
        included.exclusions,
        (),
        coding,
        roles.parts,
        tuple(dict.fromkeys([*of_images, *roles.identifiers, *_with_role(dataset, "identifier", {study.target})])),
        None if "patients" in study.accept else roles.question,
        roles.linking,
    )
    findings = [*with_unused_follow_up(findings, whole, cohort), *several_rows(cohort), *taken_until_the_end(cohort)]
    return doubting_endings(replace(cohort, findings=settled(findings, study)), whole, two_valued)


def _timing_aside(study: Study) -> list[str]:
    """The date on which follow-up began is known at the time of prediction, so the analyst may keep it."""
    return [name for name in study.timing.columns if name not in study.keep] if study.timing else []


def _grouped_as_written(dataset: Dataset, group: str | None) -> Dataset:
    """12.1 and 12.10 are two patients, though 12 and 12.0 are one."""
    column = None if group is None or dataset.source.edition == 1 else dataset.frame[group]
    if column is None or kind_of(column.dtype) != "number" or not (column % 1).any():
        return dataset
    text = dataset.written(str(group)).where(column.notna()).str.replace(r"[.,]0+$", "", regex=True)
    if text.nunique() > column.nunique():
        return replace(dataset, frame=dataset.frame.assign(**{str(group): text}))
    return dataset


def _set_aside_by_file(dataset: Dataset, study: Study) -> list[Concern]:
    spoken_for, concerns = {study.target, study.group, *study.keep, *study.ignore}, []
    for code, roles, seen in SET_ASIDE:
        # What keeps the books is our own guess, and a preset takes the table as it stands.
        if not (code == "bookkeeping" and study.as_declared):
            named = ((name, role) for role in roles for name in _with_role(dataset, role, spoken_for))
            details = {name: "an outcome" if role == "outcome" else "" for name, role in named}
            concerns.append(Concern(code, "acted", seen, details, "Left out.", keep))
    marked = {
        name for name, entry in dataset.codebook.entries.items() if entry.is_later and not entry.role
    } - spoken_for
    later = [name for name in dataset.frame.columns.tolist() if name in marked] if marked else []
    seen = "These may have been recorded after the moment of prediction"
    return [*concerns, Concern("recorded-later", "acted", seen, dict.fromkeys(later, ""), "Left out.", keep)]


def _with_role(dataset: Dataset, role: str, but: Collection[str | None]) -> list[str]:
    marked = {name for name, entry in dataset.codebook.entries.items() if entry.role == role}.difference(but)
    return [name for name in dataset.frame.columns.tolist() if name in marked] if marked else []


def deciding_columns(cohort: Cohort) -> set[str]:
    """Those that say which rows take part, and how they fared."""
    return {str(cohort.study.target), *ending_columns(cohort.coding), *filtered_columns(cohort.dataset, cohort.study)}


def gather_test(cohort: Cohort, test: Dataset, steps: Sequence[Step] = ()) -> Cohort:
    """A second table under the cohort's filters, outcome and predictors. Its findings are about that table alone."""
    study = cohort.study
    if study.source.edition > 1:  # a saved one cannot answer
        require_settled(test, study.accept)
    test = labelled_like(
        with_class_as(test, str(study.target)), value_labels_of(cohort.dataset, deciding_columns(cohort))
    )
    target = find_columns(test, [str(study.target)])[0]
    included, lacking = having_scores(include(test, study, target, is_test=True), test, scores_of(cohort))
    rows = included.rows
    reference = Reference.of(
        cohort.dataset, cohort.sample.predictors, Blanking.fitted(steps, cohort.sample, study.seed)
    )
    new = reference.read(test, rows, "the test file")
    y, follow_up = cohort.coding.observed(test, outcome_column(test, study, target), rows)
    check_new_follow_up(study, cohort.unit, test, follow_up)
    check_like_times(cohort, test, follow_up)
    predictors = sided(new.matched.predictors, new.dataset, rows, study)
    sample = Sample(predictors, y, len(cohort.labels), _weights(test, rows), follow_up=follow_up)
    drop = partial(dropping_from_test, cohort.dataset, test, rows)
    of_file = (replace(finding, seen=f"In the test file: {finding.seen}") for finding in new.dataset.findings)
    findings = [*untimed(included, study, test.source.name), *lacking, *new.findings]
    findings += [*shared_rows(cohort.sample, sample, partial(drop, "row"), cohort.pixels), *of_file]
    findings = or_left_out(findings, predictors.names, set(study.ignore) - filtered_columns(cohort.dataset, study))
    if patient := _patient_column(cohort, test):
        known = patient_labels(cohort.dataset.frame[patient[0]].iloc[cohort.rows], cohort.patient_parts)
        asked = patient_labels(
            _grouped_as_written(test, study.group and patient[1]).frame[patient[1]].iloc[rows], cohort.patient_parts
        )
        findings += shared_patients(known, asked, partial(drop, patient[0]))
        groups = numbered(asked)
        sample = replace(sample, groups=groups if groups.max() + 1 < len(groups) else None)
    name, found = cohort.linking, patient and patient[0]
    if name and name != found and cohort.sample.groups is not None:
        seen = f"Rows belong together by {name}, but the test file lacks that column."
        done = "Any that are in both files would go unseen, and would flatter the scores. Add the column."
        findings.append(Finding("test-patients", "warning", seen, done, (name,)))
    return replace(
        cohort,
        dataset=test,
        sample=sample,
        rows=rows,
        unlabelled=included.unlabelled,
        exclusions=included.exclusions,
        findings=settled(findings, study),
    )


def outcome_column(dataset: Dataset, study: Study, target: str) -> pd.Series:
    if BLANK in study.merge:
        codes, labels = coded(dataset.column(target))
        return pd.Series(pd.Categorical.from_codes(codes + 1, (BLANK, *labels)), name=target)
    if study.task == "number":
        return by_code(dataset, target)
    return dataset.compared(target, () if study.cut is None else (study.cut,))


def _check_names(dataset: Dataset, study: Study, target: str | None, reserved: Sequence[str]) -> None:
    in_steps = [name for line in study.steps + study.learners for name in named_columns(line)]
    in_steps = [name for name in in_steps if not MADE_BY_A_STEP.fullmatch(name)]
    present = set(dataset.frame.columns.tolist())
    reserved = (*reserved, *(study.timing.columns if study.timing else ()))
    for name in (target, study.group, *reserved, *study.ignore, *study.keep, *study.categories, *in_steps):
        if name is not None and name not in present:
            dataset.column(name)
    check_accepted(dataset, study)
    if target is not None and target == study.group:
        raise WorkbenchError(f"{target} is the outcome, so it cannot also tell which rows are one patient's.")
    if target in in_steps:
        raise WorkbenchError(f"A step names {target}, which is the outcome. Steps change predictors; use a filter.")


def _weights(dataset: Dataset, rows: np.ndarray) -> np.ndarray | None:
    if dataset.weights is None:
        return None
    if not dataset.weights[rows].any():
        raise WorkbenchError(f"Every included row of {dataset.source.name} has the weight 0, so none of them counts.")
    return dataset.weights[rows]


def _check_width(predictors: Predictors, study: Study) -> None:
    widest = max(predictors.columns, key=lambda column: len(column.labels or ()))
    if study.as_declared and len(widest.labels or ()) * len(predictors) > MOST_DECLARED_CELLS:
        raise WorkbenchError(
            f"{widest.name} has {len(widest.labels or ()):,} labels in {len(predictors):,} rows, which is too many to "
            "give each a column. Ignore it."
        )


def _about_outcome(
    dataset: Dataset, study: Study, target: str, coding: OutcomeCoding, included: Inclusion
) -> list[Finding]:
    findings = []
    if count := len(included.unlabelled):
        seen = f"{target} is missing in {counted(count, 'row')}."
        findings.append(Finding("no-outcome", "acted", seen, "Those rows are left out.", (target,)))
    if coding.rest is not None:
        seen = f"{target} has more than two classes, and '{coding.positive}' was named as positive."
        findings.append(Finding("one-against-rest", "acted", seen, f"The others count as '{coding.rest}'.", (target,)))
    if study.target is None:
        findings += doubt_guess(dataset, target, coding)
    if study.cut is None:
        findings += doubt_positive(target, coding)
    if study.timing is None:  # which asks what each value means
        findings += unknown_outcomes(dataset.frame[target].iloc[included.rows], coding)
    return findings


def _patient_column(cohort: Cohort, test: Dataset) -> tuple[str, str] | None:
    """The column that tells patients apart, as each table spells it, if both have one."""
    named = (name for name in cohort.identifiers if names_patient(name) or mentions_person(name))
    identifying = (name for name in named if 2 * cohort.dataset.frame[name].nunique() > len(cohort.rows))
    for name in filter(None, (cohort.linking, *identifying)):
        try:
            return name, find_columns(test, [name])[0]
        except WorkbenchError:
            continue  # a test file needs no identifiers
    return None
