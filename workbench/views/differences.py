"""Paired differences between learners, with their tests."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Self

import pandas as pd

from workbench import numerals
from workbench.errors import unknown
from workbench.measures.estimate import ESTIMATE_COLUMNS
from workbench.measures.measure import Measure
from workbench.study.added_value import reference_of
from workbench.study.differences import paired
from workbench.study.report import ViewTable
from workbench.study.result import Result
from workbench.study.winner import leader
from workbench.views.kit.blocks import Block, Figure, Supplement, Table
from workbench.views.kit.printed import Notes, Printed
from workbench.views.kit.wording import INTERVALS, sentences
from workbench.views.result_view import Chart, MeasureKey, ResultView

PAIRS_PRINTED = 45


class Differences(ResultView):
    name = "differences"
    title = "Paired differences"
    help = "Where a bar crosses zero, the data cannot tell the two learners apart."
    tab, section = "Scores", "differences"
    is_routine = True

    measure: MeasureKey = None

    @classmethod
    def applies(cls, result: Result) -> bool:
        return len(result.rivals) > 1

    def reported(self, result: Result) -> Self:
        return self.changed(measure=None) if self.measure == result.main_measure.key else self

    def table(self, result: Result) -> pd.DataFrame:
        """A row a pair and measure: a, b, measure, value, low, high, reason, p, test."""
        rows = [
            (each.a, each.b, measure.key, *each.estimate.cells(), each.p, each.test)
            for measure in result.outcome.compared(result.scheme)
            for each in paired(result, measure)
        ]
        return pd.DataFrame(rows, columns=["a", "b", "measure", *ESTIMATE_COLUMNS, "p", "test"])

    def printed(self, result: Result, table: pd.DataFrame) -> Printed:
        chosen, notes = self._chosen(result), Notes()
        rows = [
            [
                f"{each.a} minus {each.b}",
                notes.marked(numerals.with_interval(*each.estimate.cells()[:3], chosen), each.estimate.reason),
                numerals.p_value(each.p),
                each.test,
            ]
            for each in paired(result, chosen)
        ]
        holm = f"Holm's method corrects the p values for {len(rows)} pairs, but not the intervals."
        cells = pd.DataFrame(rows, columns=["Pair", f"Difference in {chosen.in_sentence}", "p", "Test"])
        return Printed(cells, notes.lines()).noting(holm if len(rows) > 1 else "")

    def chart(self, table: pd.DataFrame) -> Chart:
        import altair as alt

        from workbench.charts.forest import forest, of_measure
        from workbench.charts.theme import COLOURS, shortened

        rows, shown = of_measure(table, self.measure)
        short = shortened([*rows["a"], *rows["b"]], 24)
        named = rows.assign(
            name=[f"{short[a]} − {short[b]}" for a, b in zip(rows["a"], rows["b"], strict=True)],
            remark=[f", {numerals.p_stated(p)}" for p in rows["p"]],
        )
        return forest(named, f"Difference in {shown.in_sentence} (95% CI)", 0, {"color": alt.value(COLOURS[0])})

    def caption(self, result: Result) -> str:
        return f"Paired differences in {self._chosen(result).in_sentence}."

    def blocks(self, result: Result, found: ViewTable) -> Iterator[Block]:
        chosen, everything, best = self._chosen(result), found.frame, leader(result)
        printed, numbers = self.printed(result, everything), everything[everything["measure"] == chosen.key]
        shown = ((numbers["a"] == best) | (numbers["b"] == best) | (len(numbers) <= PAIRS_PRINTED)).to_numpy()
        numbers, caption = numbers[shown].reset_index(drop=True), self.caption(result).removesuffix(".")
        caption += "" if shown.all() else f" between {best} and each other learner"
        favours = f"A {'positive' if chosen.higher_is_better else 'negative'} difference favours the first learner"
        note = sentences(favours, INTERVALS, f"The p values are from the {numbers['test'].iloc[0]} test")
        cells = Printed(printed.cells[shown].drop(columns="Test"), printed.notes)
        table = Table.of_printed(self.name, f"{caption}.", cells, numbers, note)
        yield replace(table, appendix=self.measure is None and reference_of(result) is not None)
        if self.measure is None and len(numbers) < len(everything):
            yield Supplement(self.name, "Paired differences in every measure that was tested.", everything)
        if self.line() in result.report.views and numbers["value"].notna().any():  # unasked, it repeats the table
            draw = partial(self.chart, numbers)
            yield Figure(
                self.name, f"{caption}, with 95% intervals.", draw, numbers, "The grey line marks no difference."
            )

    def _chosen(self, result: Result) -> Measure:
        tested = {each.key: each for each in result.outcome.compared(result.scheme)}
        if (key := self.measure or result.main_measure.key) not in tested:
            raise unknown("measure for this outcome called", key, tested)
        return tested[key]
