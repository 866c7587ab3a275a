"""The scores within subgroups, such as sex, site or bands of age."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from workbench import numerals
from workbench.data.sample import MISSING, OTHER
from workbench.errors import WorkbenchError, listing
from workbench.measures.calibration import intercept, oe_ratio, slope
from workbench.measures.patients import FEWEST_SHOWN, Patients, patients
from workbench.options import spell
from workbench.study.plan import Plan
from workbench.study.report import ViewTable
from workbench.study.restricting import restricted
from workbench.study.result import Result
from workbench.views.kit.blocks import Block, Table
from workbench.views.kit.grouped import grouped_chart
from workbench.views.kit.levels import MOST_LEVELS, POOLED, Levels, bands, categories, hidden, round_quantiles
from workbench.views.kit.names import class_called, column_in_sentence, row_noun, yes_or_no
from workbench.views.kit.printed import Printed, printed_scores
from workbench.views.kit.tables import measure_rows
from workbench.views.kit.wording import INTERVALS, own_censoring, positive_class, sentence, sentences, threshold
from workbench.views.result_view import Chart, Label, ResultView, SmallCounts, Subject
from workbench.views.scores import scores
from workbench.views.view import Offer

AT_A_GLANCE = ("auc", "sensitivity", "specificity", "oe_ratio", "slope", "rmse", "mae", "r2")
NOTE = "Subgroups were not tested against each other, and among many some will differ by chance."


def _dividing(on: Subject) -> list[str]:
    unfit = {on.result.study.target, *on.result.identifiers}
    return [name for name in on.result.columns if name not in unfit]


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
    small_counts: SmallCounts = False

    def rests_on_threshold(self, result: Result) -> bool:
        return True

    def compute(self, on: Subject) -> ViewTable:
        """`scores` and calibration within each group of any column: column, subgroup, rows, events, learner…

        A number is cut at `cuts`, or else near its quartiles. A group too small to score has NaN and a reason.
        """
        result, plan, column, label = on.result, on.plan, self.column, self.label
        in_full = on.own_screen or self.small_counts
        people = patients(result.held_out).seen(in_full)
        groups = _groups(result, plan, column, self.cuts, people)
        kinds = len(groups.names)
        against_rest = label is not None or result.positive is not None
        if against_rest:
            case = result.held_out.in_class(result.outcome.class_of(label))
            small = people.on_rarer_side(groups.codes, kinds, case) < FEWEST_SHOWN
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
        events = np.bincount(groups.codes, case) / people.repeats if against_rest else np.full(kinds, np.nan)
        if not in_full:
            sides = (sizes, events, sizes - events) if against_rest else (sizes,)
            unseen = [hidden(each, small) for each in sides]
            sizes[unseen[0]], events[np.any(unseen, axis=0)] = np.nan, np.nan
        parts = [
            found.get(code, blank).assign(column=column, subgroup=name, rows=sizes[code], events=events[code])
            for code, name in enumerate(groups.names)
        ]
        facts = ["column", "subgroup", "rows", *(["events"] if against_rest else [])]
        note = sentences(NOTE, own_censoring(result, "subgroup"))
        return ViewTable(pd.concat(parts, ignore_index=True)[[*facts, *blank.columns]], note)

    def printed(self, result: Result, table: pd.DataFrame) -> Printed:
        keys = [key for key in AT_A_GLANCE if key in set(table["measure"])]
        counts = table.filter(["rows", "events"]).map(lambda n: "hidden" if np.isnan(n) else numerals.count(n))
        table = self.for_chart(result, table).assign(**dict(counts.items()))
        printed = printed_scores(table, ["subgroup", *counts, "learner"], keys)
        named = [result.titles.title(self.column), f"{row_noun(result).capitalize()}s"]
        printed.cells.columns = [*named, *printed.cells.columns[2:]]
        glossary = oe_ratio.spelled_out if oe_ratio.key in keys else ""
        return printed.noting(INTERVALS, positive_class(result, self.label), threshold(result), sentence(glossary))

    def for_chart(self, result: Result, table: pd.DataFrame) -> pd.DataFrame:
        answers = yes_or_no(set(table["subgroup"]) - {MISSING}, result.titles.label(self.column))
        return table.assign(subgroup=table["subgroup"].replace(POOLED | answers))

    def chart(self, table: pd.DataFrame) -> Chart:
        return grouped_chart(table, "subgroup")

    def caption(self, result: Result) -> str:
        cut = f", cut at {listing(map(spell, self.cuts))}" if self.cuts else ""
        whose = f", for {class_called(result, self.label)} against the rest" if self.label else ""
        return f"Performance by {column_in_sentence(result, self.column)}{cut}{whose}."

    def blocks(self, result: Result, found: ViewTable) -> Iterator[Block]:
        """Each subgroup heads its learners, with its size and its events."""
        printed = self.printed(result, found.frame)
        column, noun, *_ = printed.cells
        facts, note = 3 if "events" in found.frame else 2, found.note
        table = Table.of_printed(
            self.name, self.caption(result), replace(printed, cells=printed.cells.iloc[:, facts:]), found.frame, note
        )
        rows: list[Sequence[str]] = []
        for (name, size, *events), cells in zip(printed.cells.iloc[:, :facts].to_numpy(), table.rows, strict=True):
            counts = [f"{noun.lower()}: {size}", *(f"events: {each}" for each in events)]
            heading = [f"{column}: {name} ({'; '.join(counts)})"]
            rows += [cells] if heading in rows else [heading, cells]
        yield replace(table, rows=rows)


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
