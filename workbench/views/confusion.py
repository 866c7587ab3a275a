"""Confusion matrices."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field

from workbench import numerals
from workbench.measures.counts import confusion_counts
from workbench.outcomes.classes import Classes
from workbench.study.report import ViewTable
from workbench.study.result import Result
from workbench.study.winner import leader
from workbench.views.kit.blocks import Block, Figure, Strong, Supplement, Table
from workbench.views.kit.names import classes_called, learner_in_sentence, outcome_in_sentence, row_noun
from workbench.views.kit.printed import Printed
from workbench.views.kit.wording import censoring, sentences, threshold
from workbench.views.result_view import FIRST_SCREEN, ResultView, Subject, learner_names
from workbench.views.view import Offer, Shown

if TYPE_CHECKING:
    from workbench.charts.theme import Chart

CLASSES_SIDE_BY_SIDE, MOST_SIDE_BY_SIDE = 6, 6
CLASSES_DRAWN = 30
CLASSES_PRINTED = 40
MISTAKES_PRINTED = 15
ESTIMATED = (
    "These are estimates of the counts had everyone been followed to the horizon: patients whose state is known are "
    "weighted to stand for those who were censored"
)


class Confusion(ResultView):
    name = "confusion"
    title = "Confusion matrix"
    help = "Patients by their actual class (down) and their predicted class (across)."
    tab, section = FIRST_SCREEN, "confusion"
    outcomes = (Classes,)
    is_routine = True

    learner: Annotated[str | None, Offer(learner_names)] = Field(None, description="By default, all.")
    shares: bool = Field(False, title="Show shares of the actual class")

    def reported(self, result: Result) -> Self:
        return type(self)()

    def table(self, result: Result) -> pd.DataFrame:
        """With no `learner`, each one's matrix stands under the last, and the index names it."""
        if self.learner is not None:
            return confusion(result, self.learner, self.shares)
        return pd.concat(
            {run.name: confusion(result, run.name, self.shares) for run in result.rivals}, names=["learner"]
        )

    def compute(self, on: Subject) -> ViewTable:
        repeats = on.result.held_out.repeats
        rounded = f"Counts are means over the {repeats} repeats, rounded so that each class adds up."
        competing = on.result.outcome.means(on.result.held_out) if on.result.study.competing else ""
        note = sentences(
            ESTIMATED if censoring(on.result) else "", competing, rounded if repeats > 1 and not self.shares else ""
        )
        return ViewTable(self.table(on.result), note)

    def printed(self, result: Result, table: pd.DataFrame) -> Printed:
        cells = (table.map(numerals.figure) if self.shares else whole(table).map(numerals.count)).rename_axis(
            columns=None
        )
        names = [str(name).capitalize() for name in table.index.names]
        return Printed(cells.reset_index(names=names, allow_duplicates=True), ())

    def for_chart(self, result: Result, table: pd.DataFrame) -> pd.DataFrame:
        shown = classes_called(result)
        return table.rename(columns=shown).rename(index=shown, level="actual")

    def chart(self, table: pd.DataFrame, for_a_page: bool = False) -> "Chart":
        from workbench.charts.confusion import PAGE, ROW, confusion_chart, side_by_side

        table = table if self.shares else whole(table)
        if self.learner is not None:
            return confusion_chart(table, self.shares, self.learner)
        matrices = {name: table.loc[name] for name in table.index.unique(0)}
        return side_by_side(matrices, self.shares, PAGE if for_a_page else ROW)

    def shown(self, result: Result, found: ViewTable) -> Shown:
        named = self if self.learner is None else self.changed(learner=result.run(self.learner).called)
        return ResultView.shown(named, result, found)

    def blocks(self, result: Result, found: ViewTable) -> Iterator[Block]:
        """Small matrices stand side by side. Of large ones, the best learner's is in the text."""
        note, classes = sentences(found.note, threshold(result, result.rivals)), len(result.labels)
        counts_of = "" if censoring(result) else f"counts {row_noun(result)}s, and "
        reading = f"Each cell {counts_of}is shaded by its share of the actual class"
        if classes <= CLASSES_SIDE_BY_SIDE and len(result.rivals) <= MOST_SIDE_BY_SIDE:
            each, when = ", for each learner" if result.rivals[1:] else "", result.outcome.by_when
            caption = f"Actual against predicted classes of {outcome_in_sentence(result)}{when}{each}."
            draw = partial(self.chart, self.for_chart(result, found.frame), for_a_page=True)
            yield Figure(self.name, caption, draw, _numbers(found.frame), sentences(reading, note))
            return
        for run in sorted(result.rivals, key=lambda run: run.name != leader(result)):
            counts, name = confusion(result, run.name), learner_in_sentence(run)
            caption, aside = f"Confusion matrix of {name}.", run.name != leader(result)
            if classes <= CLASSES_DRAWN:
                one = self.changed(learner=run.name).drawing(result, counts)
                yield Figure(self.name, caption, one, _numbers(counts), sentences(reading, note), appendix=aside)
            elif classes <= CLASSES_PRINTED:
                yield replace(_numbered(counts, caption, note), appendix=aside)
            else:
                yield replace(_commonest_mistakes(counts, name, note), appendix=aside)
                yield Supplement("confusion", caption, _numbers(counts), note)


def confusion(result: Result, learner: str, shares: bool = False) -> pd.DataFrame:
    """Actual classes down and predicted ones across, averaged over repeats so that it adds up to the rows scored.

    With `shares`, each row is divided by its total, and a class with no rows is NaN.
    """
    counts = confusion_counts(result.held_out, result.scored(result.run(learner)).called, len(result.labels))
    table = pd.DataFrame(counts, pd.Index(result.labels, name="actual"), pd.Index(result.labels, name="predicted"))
    return table.div(table.sum(axis=1), axis=0) if shares else table


def whole(counts: pd.DataFrame) -> pd.DataFrame:
    """Means over repeats as whole patients. In each row, the largest remainders are rounded up until it adds up."""
    down = np.floor(counts.to_numpy() + 1e-9)
    short = np.rint(counts.sum(axis=1).to_numpy() - down.sum(axis=1))
    ranks = np.argsort(np.argsort(down - counts.to_numpy(), axis=1, kind="stable"), axis=1)
    return pd.DataFrame(down + (ranks < short[:, None]), counts.index, counts.columns)


def _numbered(counts: pd.DataFrame, caption: str, note: str) -> Table:
    """The columns go by the numbers of the rows, as twenty names would not fit across a page."""
    rows = [
        [f"{number}. {label}", *_right_in_bold([numerals.count(n) if n else "·" for n in cells], number - 1)]
        for number, (label, cells) in enumerate(zip(counts.index, whole(counts).to_numpy(), strict=True), 1)
    ]
    header = ["Actual class", *map(str, range(1, len(counts) + 1))]
    note = sentences(
        "The classes have the same numbers across as down. Correct ones are in bold, and a dot is none", note
    )
    return Table("confusion", caption, header, rows, _numbers(counts), note, spanner="Predicted class")


def _commonest_mistakes(counts: pd.DataFrame, learner: str, note: str) -> Table:
    cells = whole(counts).stack().rename("rows").reset_index()
    wrong = cells[(cells["actual"] != cells["predicted"]) & (cells["rows"] > 0)].nlargest(MISTAKES_PRINTED, "rows")
    return Table(
        "mistakes",
        f"The commonest mistakes of {learner}.",
        ["Actual class", "Predicted class", "Count"],
        [[actual, called, numerals.count(rows)] for actual, called, rows in wrong.itertuples(index=False)],
        wrong,
        sentences("The Excel report and the .zip bundle hold the whole matrix", note),
        stubs=2,
    )


def _right_in_bold(cells: list[str], right: int) -> list[str]:
    return [Strong(cell) if place == right else cell for place, cell in enumerate(cells)]


def _numbers(counts: pd.DataFrame) -> pd.DataFrame:
    names = {"learner": "Learner", "actual": "Actual class"}
    return counts.add_prefix("Predicted ").rename_axis(columns=None).reset_index().rename(columns=names)
