"""The scores within subgroups, such as sex, site or bands of age."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from workbench import numerals
from workbench.data.sample import MISSING, OTHER
from workbench.errors import WorkbenchError, listing
from workbench.measures.calibration import intercept, slope
from workbench.measures.patients import FEWEST_SHOWN, Patients, patients
from workbench.options import spell
from workbench.outcomes.classes import class_name
from workbench.study.parts import restricted
from workbench.study.plan import Plan
from workbench.study.report import ViewTable
from workbench.study.result import Result
from workbench.study.winner import leader
from workbench.views.kit.blocks import Block, Table
from workbench.views.kit.grouped import grouped, grouped_chart
from workbench.views.kit.levels import MOST_LEVELS, Levels, bands, categories, hidden, round_quantiles
from workbench.views.kit.printed import Printed, printed_scores
from workbench.views.kit.tables import measure_rows
from workbench.views.kit.wording import INTERVALS, positive_class, threshold
from workbench.views.result_view import Chart, Label, ResultView, Subject
from workbench.views.scores import scores
from workbench.views.view import Offer

AT_A_GLANCE = ("auc", "sensitivity", "specificity", "intercept", "slope", "rmse", "mae", "r2")
NOTE = "Subgroups were not tested against each other, and among many some will differ by chance."


def _dividing(on: Subject) -> list[str]:
    unfit = {on.result.study.target, *on.result.identifiers}
    return [name for name in on.result.roles if name not in unfit]


class Subgroups(ResultView):
    name = "subgroups"
    title = "Subgroups"
    help = "The same held-out predictions, scored within each group of patients."
    tab, section = "Subgroups", "subgroups"
    needs = "table"
    wide = True
    with_baselines = False

    column: Annotated[str, Offer(_dividing)] = Field(title="Divide the patients by", description="Such as sex or site.")
    cuts: tuple[float, ...] | None = Field(
        None, title="Cut at", description="For a number: where its groups part. By default, near its quartiles."
    )
    label: Label = None

    def rests_on_threshold(self, result: Result) -> bool:
        return True

    def compute(self, on: Subject) -> ViewTable:
        """`scores` and calibration within each group of any column: column, subgroup, rows, learner, measure, value…

        A number is cut at `cuts`, or else near its quartiles. A group too small to score has NaN and a reason.
        """
        result, plan, column, label = on.result, on.plan, self.column, self.label
        people = patients(result.held_out).seen(on.own_screen)
        groups = _groups(result, plan, column, self.cuts, people)
        kinds = len(groups.names)
        against_rest = label is not None or result.positive is not None
        if against_rest:
            case = result.held_out.y == result.outcome.class_of(label)
            small = people.in_each(groups.codes * 2 + case, 2 * kinds).reshape(kinds, 2).min(axis=1) < FEWEST_SHOWN
            reason = f"Under {FEWEST_SHOWN} of its patients have the outcome, or under {FEWEST_SHOWN} are free of it."
        else:
            small = people.in_each(groups.codes, kinds) < 2 * FEWEST_SHOWN
            reason = f"It has under {2 * FEWEST_SHOWN} patients."
        if small.all():
            raise WorkbenchError(f"No group of '{column}' is large enough to score. Try a column with fewer groups.")

        def scored(code: int) -> pd.DataFrame:
            part = restricted(result, groups.codes == code)
            fits = measure_rows(part, (intercept, slope), partial(part.scored, label=label)) if against_rest else None
            return pd.concat([scores(part, label), fits])

        found = {code: scored(code) for code in np.flatnonzero(~small).tolist()}
        blank = next(iter(found.values())).assign(value=np.nan, low=np.nan, high=np.nan, reason=reason)
        sizes = np.bincount(groups.codes) / people.repeats
        sizes[hidden(sizes, small & (not on.own_screen))] = np.nan
        parts = [
            found.get(code, blank).assign(column=column, subgroup=name, rows=sizes[code])
            for code, name in enumerate(groups.names)
        ]
        return ViewTable(pd.concat(parts, ignore_index=True)[["column", "subgroup", "rows", *blank.columns]], NOTE)

    def printed(self, result: Result, table: pd.DataFrame) -> Printed:
        keys = [key for key in AT_A_GLANCE if key in set(table["measure"])]
        sizes = table["rows"].map(lambda rows: "hidden" if np.isnan(rows) else numerals.count(rows))
        printed = printed_scores(table.assign(rows=sizes), ["subgroup", "rows", "learner"], keys)
        printed.cells.columns = [self.column, *printed.cells.columns[1:]]
        return printed.noting(INTERVALS, positive_class(result, self.label), threshold(result))

    def chart(self, table: pd.DataFrame) -> Chart:
        return grouped_chart(table, "subgroup")

    def caption(self, result: Result) -> str:
        cut = f", cut at {listing(map(spell, self.cuts))}" if self.cuts else ""
        whose = f", for {class_name(result.outcome.column, self.label)} against the rest" if self.label else ""
        return f"Performance by '{self.column}'{cut}{whose}."

    def blocks(self, result: Result, found: ViewTable) -> Iterator[Block]:
        table, caption = found.frame, self.caption(result)
        yield Table.of_printed(self.name, caption, self.printed(result, table), table, found.note, 3).without_repeats(2)
        yield from grouped(self.name, table, "subgroup", caption.removeprefix("Performance ")[:-1], leader(result))


def _groups(result: Result, plan: Plan, name: str, cuts: Sequence[float] | None, people: Patients) -> Levels:
    if name == result.study.target:
        raise WorkbenchError(f"'{name}' is the outcome, so it cannot make subgroups. Choose another column.")
    if name in result.identifiers:
        raise WorkbenchError(f"'{name}' tells single patients apart, so it cannot make subgroups.")
    whole = plan.as_recorded(plan.scored, [name])
    column, values = whole.columns[0], whole.values[np.searchsorted(plan.scored.rows, result.held_out.row - 1), 0]
    if cuts is not None:
        if column.labels is not None or column.date:
            raise WorkbenchError(f"'{name}' does not hold numbers, so it takes no cuts.")
        if not (0 < len(cuts) < MOST_LEVELS and np.isfinite(cuts).all()):
            raise WorkbenchError(f"Give from 1 to {MOST_LEVELS - 1} numbers at which to cut '{name}'.")
        return bands(values, column, sorted(set(cuts)))
    groups = categories(values, column, people)
    if groups is None:
        quartiles = round_quantiles(values[result.held_out.repeat == 1], np.array([0.25, 0.5, 0.75]))
        return bands(values, column, quartiles.tolist())
    if set(groups.names) <= {OTHER, MISSING}:
        raise WorkbenchError(f"No value of '{name}' is shared by {FEWEST_SHOWN} patients, so it cannot make subgroups.")
    return groups
