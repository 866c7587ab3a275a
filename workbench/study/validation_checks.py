"""Whether a new cohort can test a model: other patients, measured in the same way, and enough of them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from workbench.data.audit.patients import patient_labels
from workbench.data.dataset import Dataset
from workbench.data.units import same_unit
from workbench.errors import Finding, Question, Remedy, WorkbenchError, counted, listing, quoted
from workbench.measures.auc import auc
from workbench.measures.patients import FEWEST_SHOWN, patients, patients_of
from workbench.study.cohort import Cohort
from workbench.study.development import FOLLOWED, Development
from workbench.study.follow_up_checks import in_other_units
from workbench.study.inclusion import include
from workbench.study.new_cohort import NewCohort
from workbench.study.reference import HIGH, LOW, NEW_CODE, SHIFTED, UNREAD, UNSEEN
from workbench.study.result import Result
from workbench.study.study import Study

ENOUGH = 100  # events, and patients without one
STRANGE_SHARE = 0.2
MOVED_SHARE = 0.5  # of values outside their usual range, though not far: kilograms for pounds
FURTHEST_OUTCOME = 2  # in standard deviations
FEWEST_FIGURES = 6


def check_other_patients(development: Development, cohort: Cohort, profile: pd.DataFrame) -> list[Finding]:
    """Refuses the rows that the model was fitted or recalibrated to, and a copy of them, whose figures are the same."""
    file, findings = cohort.dataset.source.name, []
    used = [("developed on", development.study, development.profile)]
    used += [("recalibrated to", each.study, each.profile) for each in development.recalibrations]
    for verb, study, theirs in used:
        rows = _rows_used(study, cohort.dataset)
        shared = int(np.isin(cohort.rows, rows).sum())
        if shared or _is_copy(profile, theirs):
            seen = f"The model was {verb} {shared:,} of these {counted(len(cohort.rows), 'row')} of {file}"
            if not shared:
                seen = f"{file} has the very figures of {study.source.name}, which the model was {verb}"
            raise WorkbenchError(f"{seen}. Scores there would flatter it, and are no validation. Give other patients.")
        if len(rows) and (name := cohort.linking) and cohort.roles[name] == "patient":
            labels = patient_labels(cohort.dataset.frame[name], cohort.patient_parts)
            if count := labels.iloc[cohort.rows][lambda own: own.isin(labels.iloc[rows])].nunique():  # noqa: B023
                seen = f"Judging by {name}, the model was {verb} other rows of {counted(count, 'patient')} here."
                findings.append(Finding("test-patients", "inflates", seen, "Leave them out with a filter.", (name,)))
    return findings


def check_same_measures(development: Development, new: NewCohort, profile: pd.DataFrame, unit: str) -> None:
    """A column in another unit or coding would pass for a fault of the model. `unit` is the outcome's, if known."""
    cohort, reference, target = new.cohort, development.reference, str(development.study.target)
    own = cohort.dataset.codebook.entry(target).unit
    if unit and own and not same_unit(unit, own):
        raise WorkbenchError(
            f"{cohort.dataset.source.name}: {target} is in {own} here, but was in {unit} in development. Convert it."
        )
    strange = np.isin(new.marks, (LOW, HIGH, UNSEEN, NEW_CODE, UNREAD))
    values = cohort.sample.predictors.values
    given = (strange | ~np.isnan(values)).sum(axis=0)
    outside = (values < reference.ranges.low) | (values > reference.ranges.high)
    moved = (new.marks == SHIFTED).any(axis=0) & (outside.sum(axis=0) > MOVED_SHARE * given)
    counts = (strange | (outside & moved)).sum(axis=0)
    doubts = {
        column.name: f"{counts[at]:,} of {given[at]:,} values are "
        + ("categories that it has not seen" if column.labels else f"unlike the usual {reference.usual(at)}")
        for at, column in enumerate(reference.columns)
        if counts[at] >= max(FEWEST_SHOWN, STRANGE_SHARE * given[at]) and (column.labels or not column.date)
    }
    if not cohort.labels and development.profile is not None:
        then, now = development.profile.iloc[0], profile.iloc[0]
        if abs(now["mean"] - then["mean"]) > FURTHEST_OUTCOME * np.sqrt((now["sd"] ** 2 + then["sd"] ** 2) / 2):
            doubts[target] = f"its mean is {now['mean']:.3g}, against {then['mean']:.3g}"
    if development.profile is not None and (column := cohort.study.follow_up):
        then, now = (
            each["median"][each["characteristic"] == FOLLOWED].max() for each in (development.profile, profile)
        )
        if in_other_units(then, now):
            doubts[column] = f"its median is {now:.3g}, against {then:.3g}"
    if doubts := {name: why for name, why in doubts.items() if name not in development.asked.accept}:
        flags = " ".join(f"--accept {quoted(name)}" for name in list(doubts)[:5])
        raise Question(
            f"{cohort.dataset.source.name} may use other units or codes than the model was developed with: "
            f"{listing((f'{name} ({why})' for name, why in doubts.items()), 5)}. If so, convert them. "
            "To take a predictor from a converted column, use --derive and --use. "
            f"If these patients really differ so much, use {flags}.",
            [Remedy("The units and codes are the same", accept=tuple(doubts))],
        )


def fewest_in_a_class(cohort: Cohort) -> int:
    """The patients of the second commonest class or, for a number, all of them."""
    sample = cohort.sample.as_classes()
    if not cohort.labels:
        return patients_of(sample).count
    return int(np.sort(patients_of(sample).in_each(sample.y, len(cohort.labels)))[-2])


def about_scores(result: Result) -> Iterator[Finding]:
    people, y, run = patients(result.held_out), result.held_out.y, result.runs[0]
    imprecise = "So the intervals are wide, and calibration is uncertain."
    if not result.labels:
        if people.count < ENOUGH:
            yield Finding("few-events", "warning", f"There are only {counted(people.count, 'patient')}.", imprecise)
        return
    states, names = result.outcome.states(y, result.held_out.follow_up)
    sizes = dict(zip(result.labels, people.in_each(states, len(names)).tolist(), strict=False))
    if few := [f"{size:,} '{label}'" for label, size in sizes.items() if 0 < size < ENOUGH]:
        seen = f"There are only {listing(few, 5)}, and {ENOUGH} of each class are advised (Vergouwe et al., 2005)."
        yield Finding("few-events", "warning", seen, imprecise)
    if result.positive is None and (absent := [f"'{label}'" for label, size in sizes.items() if not size]):
        yield Finding("absent-classes", "warning", f"No patient is in {listing(absent)}.", "That part is not tested.")
    if auc.estimate(result.scored(run)).high < 0.5:
        done = "Check that the outcome's codes mean what they meant in development."
        yield Finding("reversed", "warning", "The model ranks these patients worse than chance would.", done)


def _rows_used(study: Study, dataset: Dataset) -> np.ndarray:
    """The rows of this table that a study took, if it is that study's table. A workbook's sheets are not one table."""
    theirs, ours = study.source, dataset.source
    first = next(iter(dataset.sheets), None)
    if theirs.sha256 != ours.sha256 or (theirs.reading.sheet or first) != (ours.reading.sheet or first):
        return np.zeros(0, np.intp)
    try:
        return include(dataset, study, None).rows
    except WorkbenchError:  # it is read so differently that its rows cannot be told
        return np.arange(len(dataset.frame))


def _is_copy(ours: pd.DataFrame, theirs: pd.DataFrame | None) -> bool:
    """Of images only the outcome may be known, and sets are often made up with so many of each class."""
    if theirs is None or theirs["characteristic"].nunique() < 2:
        return False
    both = theirs.merge(ours, "left", ["characteristic", "level"])
    first, second = (both[[f"{name}_{side}" for name in ("count", "mean", "sd")]].to_numpy() for side in "xy")
    known = ~np.isnan(first)
    return bool(known.sum() >= FEWEST_FIGURES and np.allclose(first[known], second[known], rtol=1e-9, atol=0))
