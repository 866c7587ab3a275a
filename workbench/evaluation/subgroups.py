"""The scores within subgroups, such as sex, site or bands of age."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from workbench.data.matching import to_predictors
from workbench.errors import WorkbenchError
from workbench.evaluation import printing
from workbench.evaluation.calibration import calibration_scores
from workbench.evaluation.comparative import Printed, printed_scores
from workbench.evaluation.levels import MISSING, MOST_LEVELS, OTHER, Levels, bands, categories, hidden, round_quantiles
from workbench.evaluation.parts import restricted
from workbench.evaluation.patients import FEWEST_SHOWN, identifiers, patients
from workbench.evaluation.refits import require_same_study
from workbench.evaluation.scores import scores
from workbench.evaluation.tables import class_of
from workbench.study.plan import Plan
from workbench.study.result import Result

AT_A_GLANCE = ("auc", "sensitivity", "specificity", "intercept", "slope", "rmse", "mae", "r2")
NOTE = "Subgroups were not tested against each other, and among many some will differ by chance."


def subgroups(
    result: Result, plan: Plan, column: str, cuts: Sequence[float] | None = None, label: str | None = None
) -> pd.DataFrame:
    """`scores` and calibration within each group of any column: column, subgroup, rows, learner, measure, value…

    A number is cut at `cuts`, or else near its quartiles. A group too small to score has NaN and a reason.
    """
    require_same_study(result, plan)
    groups, people = _groups(result, plan, column, cuts), patients(result.held_out)
    kinds = len(groups.names)
    against_rest = label is not None or result.positive is not None
    if against_rest:
        case = result.held_out.y == class_of(result, label)
        small = people.in_each(groups.codes * 2 + case, 2 * kinds).reshape(kinds, 2).min(axis=1) < FEWEST_SHOWN
        reason = f"Under {FEWEST_SHOWN} of its patients have the outcome, or under {FEWEST_SHOWN} are free of it."
    else:
        small = people.in_each(groups.codes, kinds) < 2 * FEWEST_SHOWN
        reason = f"It has under {2 * FEWEST_SHOWN} patients."
    if small.all():
        raise WorkbenchError(f"No group of '{column}' is large enough to score. Try a column with fewer groups.")

    def scored(code: int) -> pd.DataFrame:
        part = restricted(result, groups.codes == code)
        return pd.concat([scores(part, label), *([calibration_scores(part, label)] if against_rest else [])])

    found = {code: scored(code) for code in np.flatnonzero(~small).tolist()}
    blank = next(iter(found.values())).assign(value=np.nan, low=np.nan, high=np.nan, reason=reason)
    sizes = np.bincount(groups.codes) / people.repeats
    sizes[hidden(sizes, small)] = np.nan
    parts = [
        found.get(code, blank).assign(column=column, subgroup=name, rows=sizes[code])
        for code, name in enumerate(groups.names)
    ]
    table = pd.concat(parts, ignore_index=True)[["column", "subgroup", "rows", *blank.columns]]
    table.attrs = {"note": NOTE, "label": label, "uses_threshold": True}
    return table


def subgroups_table(table: pd.DataFrame, measures: Sequence[str] | None = None) -> Printed:
    """The table of `subgroups` as it is printed."""
    keys = measures or [key for key in AT_A_GLANCE if key in set(table["measure"])]
    sizes = table["rows"].map(lambda rows: "hidden" if np.isnan(rows) else printing.count(rows))
    printed = printed_scores(table.assign(rows=sizes), ["subgroup", "rows", "learner"], keys)
    return Printed(printed.cells, (*printed.notes, NOTE))


def _groups(result: Result, plan: Plan, name: str, cuts: Sequence[float] | None) -> Levels:
    if name == result.study.target:
        raise WorkbenchError(f"'{name}' is the outcome, so it cannot make subgroups. Choose another column.")
    if name in identifiers(result):
        raise WorkbenchError(f"'{name}' tells single patients apart, so it cannot make subgroups.")
    frame = plan.scored.dataset.column(name).to_frame()
    whole = to_predictors(frame, [name], plan.study.categories)
    column, values = whole.columns[0], whole.values[result.held_out.row - 1, 0]
    if cuts is not None:
        if column.labels is not None or column.date:
            raise WorkbenchError(f"'{name}' does not hold numbers, so it takes no cuts.")
        if not (0 < len(cuts) < MOST_LEVELS and np.isfinite(cuts).all()):
            raise WorkbenchError(f"Give from 1 to {MOST_LEVELS - 1} numbers at which to cut '{name}'.")
        return bands(values, column, sorted(set(cuts)))
    groups = categories(values, column, patients(result.held_out))
    if groups is None:
        quartiles = round_quantiles(values[result.held_out.repeat == 1], np.array([0.25, 0.5, 0.75]))
        return bands(values, column, quartiles.tolist())
    if set(groups.names) <= {OTHER, MISSING}:
        raise WorkbenchError(f"No value of '{name}' is shared by {FEWEST_SHOWN} patients, so it cannot make subgroups.")
    return groups
