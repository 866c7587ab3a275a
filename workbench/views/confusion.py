"""Confusion matrices."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field

from workbench import numerals
from workbench.measures.counts import confusion_counts
from workbench.outcomes.classes import Classes
from workbench.study.report import ViewTable
from workbench.study.result import Result
from workbench.views.kit.blocks import Block, Strong, Supplement, Table
from workbench.views.kit.printed import Printed
from workbench.views.kit.wording import sentences, threshold
from workbench.views.result_view import FIRST_SCREEN, ResultView, Subject, learner_names
from workbench.views.view import Offer, Shown

if TYPE_CHECKING:
    from workbench.charts.theme import Chart

CLASSES_WITH_SHARES = 5
CLASSES_PRINTED = 40
MISTAKES_PRINTED = 15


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
        rounded = f"Counts are means over the {repeats} repeats, rounded so that each row adds up."
        return ViewTable(self.table(on.result), rounded if repeats > 1 and not self.shares else "")

    def printed(self, result: Result, table: pd.DataFrame) -> Printed:
        cells = (table.map(numerals.figure) if self.shares else whole(table).map(numerals.count)).rename_axis(
            columns=None
        )
        names = [str(name).capitalize() for name in table.index.names]
        return Printed(cells.reset_index(names=names, allow_duplicates=True), ())

    def chart(self, table: pd.DataFrame) -> "Chart":
        from workbench.charts.confusion import confusion_chart, side_by_side

        table = table if self.shares else whole(table)
        if self.learner is not None:
            return confusion_chart(table, self.shares, self.learner)
        return side_by_side({name: table.loc[name] for name in table.index.unique(0)}, self.shares)

    def shown(self, result: Result, found: ViewTable) -> Shown:
        named = self if self.learner is None else self.changed(learner=result.run(self.learner).called)
        return ResultView.shown(named, result, found)

    def blocks(self, result: Result, found: ViewTable) -> Iterator[Block]:
        note = sentences(found.note, threshold(result))
        if len(result.labels) <= CLASSES_WITH_SHARES:
            yield _all_in_one(result, note)
            return
        for run in result.rivals:
            counts = confusion(result, run.name)
            caption = f"Confusion matrix of {run.name}."
            if len(result.labels) <= CLASSES_PRINTED:
                yield _numbered(counts, caption, note)
            else:
                yield _commonest_mistakes(counts, run.name, note)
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


def _all_in_one(result: Result, note: str) -> Table:
    rows, numbers = [], []
    for run in result.rivals:
        counts = confusion(result, run.name)
        patients = whole(counts)
        shares = patients.div(patients.sum(axis=1), axis=0)
        for place, label in enumerate(result.labels):
            cells = zip(patients.iloc[place], shares.iloc[place], strict=True)
            shown = [numerals.count(count) + ("" if np.isnan(share) else f" ({share:.1%})") for count, share in cells]
            rows.append(["" if place else run.name, label, *_right_in_bold(shown, place)])
        numbers.append(_numbers(counts))
        numbers[-1].insert(0, "Learner", run.name)
    return Table(
        "confusion",
        "Confusion matrix of each learner.",
        ["Learner", "Actual class", *result.labels],
        rows,
        pd.concat(numbers, ignore_index=True),
        sentences("Right calls are in bold, and percentages are of the actual class", note),
        stubs=2,
        spanner="Predicted class",
    )


def _numbered(counts: pd.DataFrame, caption: str, note: str) -> Table:
    """The columns go by the numbers of the rows, as twenty names would not fit across a page."""
    rows = [
        [f"{number}. {label}", *_right_in_bold([numerals.count(n) if n else "·" for n in cells], number - 1)]
        for number, (label, cells) in enumerate(zip(counts.index, whole(counts).to_numpy(), strict=True), 1)
    ]
    header = ["Actual class", *map(str, range(1, len(counts) + 1))]
    note = sentences("Columns are numbered as the rows are. Right calls are in bold, and a dot stands for none", note)
    return Table("confusion", caption, header, rows, _numbers(counts), note, spanner="Predicted class")


def _commonest_mistakes(counts: pd.DataFrame, learner: str, note: str) -> Table:
    cells = whole(counts).stack().rename("rows").reset_index()
    wrong = cells[(cells["actual"] != cells["predicted"]) & (cells["rows"] > 0)].nlargest(MISTAKES_PRINTED, "rows")
    return Table(
        "mistakes",
        f"The commonest mistakes of {learner}.",
        ["Actual class", "Predicted class", "Rows"],
        [[actual, called, numerals.count(rows)] for actual, called, rows in wrong.itertuples(index=False)],
        wrong,
        sentences("The Excel report and the .zip bundle hold the whole matrix", note),
        stubs=2,
    )


def _right_in_bold(cells: list[str], right: int) -> list[str]:
    return [Strong(cell) if place == right else cell for place, cell in enumerate(cells)]


def _numbers(counts: pd.DataFrame) -> pd.DataFrame:
    return counts.add_prefix("Predicted ").rename_axis(index="Actual class", columns=None).reset_index()
