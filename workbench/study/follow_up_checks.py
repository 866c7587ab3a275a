"""What a Study with follow-up must say, and what is made of the columns that give its times."""

from collections.abc import Sequence

import numpy as np

from workbench.data.audit.horizon import about_follow_up, check_horizon, why_unreached
from workbench.data.dataset import Dataset, kind_of
from workbench.data.follow_up import FollowUp
from workbench.data.titles import Titles
from workbench.data.units import same_unit
from workbench.errors import Finding, Question, Remedy, WorkbenchError, counted, quoted
from workbench.numerals import plain
from workbench.study.cohort import Cohort
from workbench.study.inclusion import Inclusion
from workbench.study.study import Study

MOST_ANSWERS = 4
MANY_UNTIMED = 0.05
FURTHEST_FOLLOW_UP = 6  # times as long; weeks and days are 7 apart


def check_timing(dataset: Dataset, study: Study, target: str) -> None:
    if (timing := study.timing) is None:
        if study.follow_up_from or study.horizon is not None or study.competing or study.censored:
            raise WorkbenchError(
                "A horizon, competing events and censoring belong to follow-up. Name the column that has each "
                "patient's follow-up time (--follow-up)."
            )
        return
    if study.preset:
        raise Question(
            "Weka's learners and figures do not allow for censoring, so there are no Weka's numbers for an outcome "
            "with follow-up. Go without the preset (--preset).",
            [Remedy("Go without Weka's numbers", without=(("preset", study.preset),))],
        )
    if study.cut is not None or study.task == "number" or target in timing.columns:
        raise WorkbenchError(
            f"With follow-up, the outcome (--target) is the column that says how it ended, such as died or alive. "
            f"{target} is {'the time itself' if target in timing.columns else 'taken as a number here'}."
        )
    if timing.horizon is not None and not 0 < timing.horizon < np.inf:
        raise WorkbenchError(f"The horizon is {timing.horizon:g}, but it must be a time above 0.")
    if study.group in timing.columns:
        raise WorkbenchError(f"{study.group} gives the follow-up time, so it cannot also be the patient column.")
    if timing.column in study.keep:
        raise Question(
            f"{timing.column} gives the follow-up time, which is part of the outcome, so it cannot be a predictor.",
            [Remedy("Do not keep it", without=(("keep", timing.column),))],
        )
    kinds = [kind_of(dataset.column(name).dtype) for name in timing.columns]
    if timing.start is not None and ("number" in kinds or timing.start == timing.column):
        raise WorkbenchError(
            f"Follow-up from {timing.start} to {timing.column} needs two columns of dates. Where a column has the "
            "length of follow-up, name that alone. If dates were read as numbers, set their type."
        )
    if kinds == ["date"]:
        dates = [str(name) for name, dtype in dataset.frame.dtypes.items() if kind_of(dtype) == "date"]
        others = [name for name in dates if name != timing.column]
        others = sorted(others, key=lambda name: -dataset.frame[name].count())[:MOST_ANSWERS]
        raise Question(
            f"{timing.column} has dates. On which date did follow-up begin? To say, use --follow-up-from COL.",
            [Remedy(f"It began on {name}", follow_up_from=name) for name in others],
        )


def checked_follow_up(dataset: Dataset, study: Study, follow_up: FollowUp | None) -> list[Finding]:
    """For the table that is trained on. It raises an error where the horizon cannot be reached."""
    if follow_up is None or study.timing is None:
        return []
    unit = study.timing.unit(Titles.of(dataset))
    check_horizon(follow_up, unit, dataset.source.name)
    return about_follow_up(follow_up, study.timing, unit)


def check_new_follow_up(study: Study, unit: str, dataset: Dataset, follow_up: FollowUp | None) -> None:
    """For a test file or a validation cohort. `unit` is that of the table that was trained on."""
    if follow_up is None or (timing := study.timing) is None:
        return
    file, own = dataset.source.name, timing.unit(Titles.of(dataset))
    if unit and own and not same_unit(unit, own):
        raise WorkbenchError(f"{file}: {timing.called} is in {own} here, but the horizon is in {unit}. Convert it.")
    if why := why_unreached(follow_up, unit):
        raise WorkbenchError(
            f"In {file}, {why}, so it cannot test the risk by then. Check that its times are in the same unit, and "
            "its outcome spelled alike. A shorter horizon takes a new model."
        )


def in_other_units(median: float, other: float) -> bool:
    """Whether two cohorts' median follow-up times lie too far apart for one unit to be likely."""
    return max(median, other) > FURTHEST_FOLLOW_UP * min(median, other)


def check_like_times(cohort: Cohort, test: Dataset, follow_up: FollowUp | None) -> None:
    """Times in days, against a horizon in months, would score a test file at quite another moment."""
    own, column = cohort.sample.follow_up, cohort.study.follow_up
    if own is None or follow_up is None or column is None or column in cohort.study.accept:
        return
    then, now = float(np.median(own.time)), float(np.median(follow_up.time))
    if in_other_units(then, now):
        raise Question(
            f"The test file's follow-up may be in another unit: its median is {plain(now)}, against {plain(then)} in "
            f"training. If so, convert {column}. If the unit is the same, use --accept {quoted(column)}.",
            [Remedy("The unit is the same", accept=(column,))],
        )


def several_rows(cohort: Cohort) -> list[Finding]:
    """Registers often part one follow-up into intervals, or give a row for each kind of event."""
    patient = next((name for name, role in cohort.roles.items() if role == "patient"), None)
    if (
        cohort.sample.follow_up is None
        or patient is None
        or len(np.unique(cohort.sample.individuals)) == len(cohort.rows)
    ):
        return []
    seen = f"Judging by {patient}, some patients have several rows, and each counts as a follow-up of its own."
    done = (
        "That is right where each row is a new prediction, with its time counted from then. Where rows are intervals "
        "of one follow-up, or kinds of event, keep one row a patient."
    )
    return [Finding("several-follow-ups", "warning", seen, done, (patient,))]


def untimed(included: Inclusion, study: Study, file: str) -> Sequence[Finding]:
    if not included.untimed or study.timing is None:
        return ()
    seen = f"In {file}, {study.timing.called} is missing in {counted(included.untimed, 'row')}."
    if included.untimed <= MANY_UNTIMED * len(included.rows):
        return [Finding("no-time", "acted", seen, "Those rows are left out.", study.timing.columns)]
    done = (
        "Those rows are left out, which biases the risks if they are mostly the patients with no event. "
        "A patient with no event needs the time at which they were last seen."
    )
    return [Finding("no-time", "warning", seen, done, study.timing.columns)]
