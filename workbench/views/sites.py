"""Discrimination and calibration at each site, from models that were fitted on the other sites."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import nan

import numpy as np
import pandas as pd

from workbench import numerals
from workbench.errors import WorkbenchError
from workbench.measures.auc import auc
from workbench.measures.blocks import folds
from workbench.measures.calibration import oe_ratio, slope
from workbench.measures.estimate import ESTIMATE_COLUMNS, Estimate
from workbench.measures.measure import Measure
from workbench.measures.patients import FEWEST_SHOWN, patients
from workbench.study.report import ViewTable
from workbench.study.restricting import restricted
from workbench.study.result import Result
from workbench.study.winner import leader
from workbench.views.kit.blocks import Block, Figure, Table
from workbench.views.kit.levels import hidden
from workbench.views.kit.printed import Printed, printed_scores
from workbench.views.kit.tables import learner_rows
from workbench.views.kit.wording import INTERVALS, censoring, own_censoring
from workbench.views.result_view import Chart, Label, ResultView

ALL_SITES = "All sites"
MOST_BARS, MOST_ROWS = 70, 40  # what a page has room for
NOTE = (
    "A site's intervals are those of a test set, and allow only for its own sample. Those of all sites together also "
    "allow for how much the sites differ."
)


class Sites(ResultView):
    name = "sites"
    title = "Scores by site"
    help = "Each site is scored by models that never saw it. Sites that disagree warn that the next one may too."
    tab, section = "Scores", "scores"
    is_routine = wide = True
    with_baselines = False

    label: Label = None

    @classmethod
    def applies(cls, result: Result) -> bool:
        return any(fold.name for fold in result.held_out.folds)

    def table(self, result: Result) -> pd.DataFrame:
        """Each site and then all: learner, site, rows, events, measure, value, low, high, reason.

        A site with too few patients on either side of the outcome has no scores, and its events are hidden.
        """
        if not self.applies(result):
            raise WorkbenchError("Scores by site need the design 'site column=COL'.")
        held_out, people = result.held_out, patients(result.held_out)
        site, count = folds(held_out).of_row, len(held_out.folds)
        sizes, events = np.bincount(site), np.full(count + 1, nan)
        measures: tuple[Measure, ...]
        if self.label is not None or result.positive is not None:
            measures, case = (auc, oe_ratio, slope), held_out.in_class(result.outcome.class_of(self.label))
            small = people.on_rarer_side(site, count, case) < FEWEST_SHOWN
            why = f"Under {FEWEST_SHOWN} participants there had the outcome, or under {FEWEST_SHOWN} did not."
            cases = np.bincount(site, case)
            events = np.append(np.where(hidden(cases, small), nan, cases), nan if small.all() else cases.sum())
        else:
            measures, small = result.outcome.compared(result.scheme), people.in_each(site, count) < FEWEST_SHOWN
            why = f"It has under {FEWEST_SHOWN} participants."
        names = _distinct([*(fold.name for fold in held_out.folds), ALL_SITES])
        rows = []
        for at, (name, size) in enumerate(zip(names, [*sizes, sizes.sum()], strict=True)):
            part = result if at == count else None if small[at] else restricted(result, site == at)
            for place, run in enumerate(result.runs):
                for each in measures:
                    found = each.estimate(part.scored(part.runs[place], self.label)) if part else Estimate(reason=why)
                    # A site whose events are hidden would give them away by this ratio.
                    if each is oe_ratio and part and np.isnan(events[at]):
                        found = Estimate(reason="It is hidden, since it would give away a small count.")
                    rows.append((run.name, name, size, events[at], each.key, *found.cells()))
        return learner_rows(result, rows, ["site", "rows", "events", "measure", *ESTIMATE_COLUMNS])

    def printed(self, result: Result, table: pd.DataFrame) -> Printed:
        sizes, has_events = table["rows"].map(numerals.count), (table["measure"] == oe_ratio.key).any()
        if has_events:
            sizes += table["events"].map(lambda events: " (hidden)" if np.isnan(events) else f" ({events:,.0f})")
        printed = printed_scores(table.assign(rows=sizes), ["site", "rows", "learner"])
        noun = "Records" if patients(result.held_out).grouped else "Participants"
        printed.cells.columns = ["Site", f"{noun} (events)" if has_events else noun, *printed.cells.columns[2:]]
        glossary = f"{oe_ratio.spelled_out}." if has_events else ""
        return printed.noting(INTERVALS, NOTE, censoring(result), own_censoring(result, "site"), glossary)

    def chart(self, table: pd.DataFrame) -> Chart:
        from workbench.charts.forest import measures_by_group

        return measures_by_group(table, "site", {oe_ratio.key: 1, slope.key: 1})

    def caption(self, result: Result) -> str:
        whose = "" if self.label is None else f", for '{self.label}' against the rest"
        return f"Performance at each site, of models fitted on the other sites{whose}."

    def blocks(self, result: Result, found: ViewTable) -> Iterator[Block]:
        table, caption = found.frame, self.caption(result)
        printed = self.printed(result, table)
        whole = Table.of_printed(self.name, caption, printed, table, stubs=3).without_repeats(2)
        yield replace(whole, appendix=len(printed.cells) > MOST_ROWS)
        whose = "each learner"
        if len(printed.cells) > MOST_BARS:
            table, whose = table[table["learner"] == leader(result)], leader(result)
        if table["site"].nunique() <= MOST_BARS and table["value"].notna().any():
            caption = f"Forest plot of the performance of {whose} at each site, with 95% intervals."
            ideal = "A grey line marks the ideal value." if (table["measure"] == slope.key).any() else ""
            yield Figure(self.name, caption, partial(self.chart, table), table, ideal)


def _distinct(names: list[str]) -> list[str]:
    """Small sites share one name, and a real one may be called as the total is."""
    return [f"{name} {at}" if name in names[at:] else name for at, name in enumerate(names, 1)]
