"""Every class against the rest."""

from collections.abc import Iterator
from typing import Self

import pandas as pd

from workbench.measures.estimate import ESTIMATE_COLUMNS
from workbench.measures.patients import FEWEST_SHOWN
from workbench.outcomes.classes import Classes
from workbench.study.report import ViewTable
from workbench.study.result import Result
from workbench.study.winner import leader
from workbench.views.kit.blocks import Block, Supplement, Table
from workbench.views.kit.grouped import grouped, grouped_chart
from workbench.views.kit.names import learner_in_sentence, row_noun
from workbench.views.kit.printed import Printed, printed_scores, wide
from workbench.views.kit.tables import classes_to_pick, learner_rows
from workbench.views.kit.wording import INTERVALS, censoring, scored_rows, sentences
from workbench.views.result_view import Chart, ResultView

AT_A_GLANCE = ("auc", "sensitivity", "specificity", "ppv", "f1")


class EachClass(ResultView):
    name = "classes"
    title = "Each class against the rest"
    help = "How well each class is told from all the others together."
    tab, section = "Details", "scores"
    outcomes = (Classes,)
    wide = True
    with_baselines = False

    @classmethod
    def routine(cls, result: Result) -> list[Self]:
        return [cls()] if classes_to_pick(result) else []

    def table(self, result: Result) -> pd.DataFrame:
        """Columns: learner, label, rows, measure, value, low, high, reason."""
        known = (result.held_out.in_class(at)[scored_rows(result)] for at in range(len(result.labels)))
        sizes = {label: int(rows.sum()) for label, rows in zip(result.labels, known, strict=True) if rows.any()}
        rows = (
            (run.name, label, size, key, *estimate.cells())
            for run in result.runs
            for label, size in sizes.items()
            for key, estimate in result.estimates(run, label).items()
        )
        return learner_rows(result, rows, ["label", "rows", "measure", *ESTIMATE_COLUMNS])

    def printed(self, result: Result, table: pd.DataFrame) -> Printed:
        return printed_scores(table, ["label", "learner"]).noting(censoring(result))

    def chart(self, table: pd.DataFrame) -> Chart:
        return grouped_chart(table, "label")

    def blocks(self, result: Result, found: ViewTable) -> Iterator[Block]:
        long, best, noun = found.frame, leader(result), f"{row_noun(result)}s"
        shown = long[long["rows"] >= FEWEST_SHOWN]
        if len(shown):
            own, by = shown[shown["learner"] == best].rename(columns={"label": "class"}), ["class", "rows"]
            few = (
                f"Classes of under {FEWEST_SHOWN} {noun} are too small to score alone" if len(shown) < len(long) else ""
            )
            caption = f"Performance of {learner_in_sentence(result.run(best))} for each class against the rest."
            printed = printed_scores(own.rename(columns={"rows": noun}), ["class", noun], AT_A_GLANCE)
            yield Table.of_printed(
                self.name, caption, printed, wide(own, by), sentences(INTERVALS, censoring(result), few), 2
            )
        yield Supplement(
            self.name, "Each learner's performance for each class.", wide(long, ["learner", "label", "rows"])
        )
        if len(result.rivals) > 1:  # of one learner, it would repeat the table
            yield from grouped(self.name, shown, "label", "for each class against the rest", best)
