"""Settling how an existing score is read. A misread score would flatter every learner that is set against it."""

import numpy as np
import pandas as pd

from workbench.data.association import ranked
from workbench.data.audit.values import missing_codes_in
from workbench.data.filters import filter_line
from workbench.errors import Finding, Question, Remedy, WorkbenchError, listing, quoted
from workbench.learners.score import EnteredScore, Score
from workbench.options import spell
from workbench.steps.missing import Missing
from workbench.steps.step import Step
from workbench.study.cohort import Cohort

PLAIN_Z = 2.58
MOST_LABELS = 20
FAR_OFF = 3  # times the squared error of predicting the mean
TOPS = {"risk": 1, "percent": 100}


def entered(score: Score, cohort: Cohort, steps: tuple[Step, ...]) -> tuple[EnteredScore, list[Finding]]:
    """The score with all that was left open settled from its values, and what the analyst should know of that."""
    name, focus, y = score.column, cohort.outcome.focus, cohort.sample.y
    if any(isinstance(step, Missing) and name in step.columns for step in steps):
        raise WorkbenchError(
            f"The step missing names {name}, but no step changes an existing score. "
            f"Leave those rows out with a filter, such as: {filter_line(name, '!=', '999')}"
        )
    ordered = _with_order(score, cohort)
    numbers = ordered.numbers(cohort.sample.predictors)
    _ask_about_codes(name, numbers, cohort)
    if focus is None:
        settled, doubt = _of_number(ordered, numbers, y, str(cohort.study.target))
    else:
        known = np.ones(len(y), dtype=bool) if cohort.sample.follow_up is None else cohort.sample.follow_up.known
        settled, doubt = _of_classes(ordered, numbers, y == focus, known, stated=bool(score.direction or score.order))
        settled = settled.changed(sides=(int(y[y != focus][0]), focus))
    check_values(settled, cohort)
    seen = f"The score {name} is {settled.taken_as()}."
    return settled, [Finding("score", "warning" if doubt else "acted", seen, doubt or _advice(score, settled), (name,))]


def check_values(score: EnteredScore, cohort: Cohort) -> None:
    """They must suit its scale, in the table and in a test file alike."""
    numbers, where = score.numbers(cohort.sample.predictors), f"In {cohort.dataset.source.name}, the score"
    if unread := int(np.isnan(numbers).sum()):
        raise WorkbenchError(
            f"{where} {score.column} has a value that cannot be placed in {unread:,} of the rows. "
            "Spell it as the training table does, or leave those rows out with a filter."
        )
    if (top := TOPS.get(score.scale or "")) and (outside := int(((numbers < 0) | (numbers > top)).sum())):
        raise WorkbenchError(
            f"{where} {score.column} is taken as a risk from 0 to {top}, but lies outside that in {outside:,} of the "
            "rows. Correct them, or give it another scale: risk, percent or points."
        )


def _with_order(score: Score, cohort: Cohort) -> Score:
    predictors, name = cohort.sample.predictors, score.column
    at = predictors.names.index(name)
    column = predictors.columns[at]
    if column.date:
        raise WorkbenchError(f"{name} holds dates, which cannot be a score. Choose another column.")
    if column.labels is None:
        if score.order:
            raise WorkbenchError(f"The score {name} holds numbers, so it takes no order. Give it a direction.")
        return score
    used = tuple(column.labels[int(code)] for code in np.unique(predictors.values[:, at]))
    unplaced = [label for label, number in zip(used, score.numbers_of(used), strict=True) if np.isnan(number)]
    if not unplaced:
        return score
    if score.order:
        raise WorkbenchError(
            f"The order of the score {name} lacks {listing(unplaced)}. Add that, or leave those rows out with a filter."
        )
    dtype = cohort.dataset.column(name).dtype
    if len(used) <= 2 or (isinstance(dtype, pd.CategoricalDtype) and dtype.ordered):
        return score.changed(order=used)
    if len(used) > MOST_LABELS:
        raise WorkbenchError(
            f"The score {name} holds {len(used):,} different texts. If they are numbers, set its type."
        )
    raise WorkbenchError(
        f"The score {name} holds the categories {listing(used, MOST_LABELS)}, and the file does not give their order. "
        "Give it one, from the lowest risk to the highest: order=low,medium,high."
    )


def _ask_about_codes(name: str, numbers: np.ndarray, cohort: Cohort) -> None:
    if "score-codes" in cohort.study.accept or not (codes := list(map(spell, missing_codes_in(name, numbers)))):
        return
    line = filter_line(name, "not in", codes)
    raise Question(
        f"In the score {name}, {listing(codes)} may stand for missing, and would then make it look worse than it is. "
        f"To leave those rows out, use --filter {quoted(line)}. If the values are real, use --accept score-codes.",
        [Remedy("Leave those rows out", filters=(line,)), Remedy("The values are real", accept=("score-codes",))],
    )


def _of_classes(
    score: Score, numbers: np.ndarray, case: np.ndarray, known: np.ndarray, stated: bool
) -> tuple[EnteredScore, str]:
    """With any doubt about its direction, unless that was `stated`."""
    if score.scale == "outcome":
        raise WorkbenchError(f"The outcome has classes, so the scale of {score.column} is risk, percent or points.")
    levels = np.unique(numbers)
    if len(levels) < 2:
        raise WorkbenchError(f"The score {score.column} is the same for every patient, so it cannot rank them.")
    z = np.corrcoef(ranked(numbers[None, known])[0], case[known])[0, 1] * np.sqrt(known.sum() - 1)  # Mann and Whitney's
    # Two labels come in the order of the alphabet, which says nothing.
    turned = not stated and z < (0 if len(score.order) == 2 else -PLAIN_Z)
    direction = score.direction or ("lower" if turned else "higher")
    is_share = levels[0] >= 0 and levels[-1] <= 1 and levels.tolist() != [0, 1] and not score.order
    scale = score.scale or ("risk" if is_share and direction == "higher" and score.cut is None else "points")
    if score.order and scale != "points":
        raise WorkbenchError(f"The score {score.column} holds categories, which are no risks. Calibrate it instead.")
    cut = score.cut
    if cut is None and len(levels) == 2 and scale == "points" and not score.calibrate:
        worst = levels[int(direction == "higher")].item()
        cut = score.order[int(worst)] if score.order else spell(worst)
    if cut is not None and np.isnan(score.numbers_of((cut,))[0]):
        wanted = f"one of {listing(score.order)}" if score.order else "a number, with a point for decimals"
        raise WorkbenchError(f"The cut of the score {score.column} is '{cut}', but it must be {wanted}.")
    doubt = ""
    if z * (1 if direction == "higher" else -1) < 0:
        doubt = "In this table it runs the other way. Check its direction, and which class is positive."
    elif turned and score.scale != "points" and not score.order and (is_share or score.scale):
        doubt = (
            "That direction is what this table shows. Check which class is positive. If the score is the "
            "probability of the other class, give it that scale, and the direction lower."
        )
    return EnteredScore(**dict(score) | {"scale": scale, "direction": direction, "cut": cut}), doubt


def _of_number(score: Score, numbers: np.ndarray, y: np.ndarray, target: str) -> tuple[EnteredScore, str]:
    name = score.column
    if score.scale in TOPS or score.cut is not None or score.direction == "lower":
        raise WorkbenchError(f"{target} is a number, so the score {name} takes no cut, direction or scale of risk.")
    error = np.mean(np.square(numbers - y)) / y.var()
    if score.calibrate:
        return EnteredScore(**dict(score) | {"scale": score.scale or "points"}), ""
    if score.scale == "points" or score.order or (score.scale is None and error > FAR_OFF):
        raise WorkbenchError(
            f"The score {name} does not seem to be in the units of {target}, so its errors would say nothing. "
            "Calibrate it, with calibrate=yes. If it does predict in those units, say so with scale=outcome."
        )
    doubt = "As it stands, it does worse than predicting the mean. If its units differ, calibrate it."
    return EnteredScore(**dict(score) | {"scale": "outcome"}), doubt if error > 1 and not score.scale else ""


def _advice(asked: Score, settled: EnteredScore) -> str:
    said = "It is no predictor for the other learners, unless one names it."
    if settled.ranks_only:
        percent = "" if asked.scale or settled.order else ", or give it the scale percent if it is a risk in percent"
        return f"{said} What needs a risk is withheld. To have that, calibrate it{percent}."
    if settled.scale == "risk" and asked.scale is None:
        return f"{said} If it is no probability, give it the scale points."
    return said
