"""The ranking of the predictors by each selection, and how often each was chosen."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from pydantic import Field

from workbench.errors import WorkbenchError, counted, listing
from workbench.numerals import DASH, decimals_to_show, figure
from workbench.study.report import ViewTable
from workbench.study.result import Result
from workbench.study.selections import Selection
from workbench.views.kit.blocks import Block, Table
from workbench.views.kit.printed import Printed
from workbench.views.result_view import Chart, ResultView

MOST_DRAWN = 30


class SelectedPredictors(ResultView):
    name = "selected"
    title = "Selected predictors"
    help = "How often each predictor was chosen. One that is chosen in only some training sets may be there by chance."
    tab, section = "Predictors", "predictors"
    is_routine = wide = True

    top: int = Field(30, ge=1, title="Predictors listed", description="How many to list for each selection.")

    @classmethod
    def applies(cls, result: Result) -> bool:
        return any(run.selections for run in result.runs)

    def table(self, result: Result) -> pd.DataFrame:
        """A row a selection and predictor, the most often chosen first.

        Columns: selection, predictor, chosen, of, rank, rank_sd, score, score_sd.
        """
        if not self.applies(result):
            raise WorkbenchError('This result holds no selection. Compare with a step such as "select k=10".')
        return pd.concat([_rows(*each) for each in _distinct(result).items()], ignore_index=True)

    def printed(self, result: Result, table: pd.DataFrame) -> Printed:
        selections, listed = _distinct(result), table.groupby("selection", sort=False).head(self.top)
        decimals = {name: decimals_to_show(size) for name, size in listed.groupby("selection")["score"].max().items()}
        cells = pd.DataFrame(
            [
                (
                    row.selection,
                    result.titles.term(str(row.predictor)),
                    f"{row.chosen:,} of {row.of:,}",
                    _with_spread(row.rank, row.rank_sd, 1, row.of),
                    _with_spread(row.score, row.score_sd, decimals[row.selection], row.of),
                )
                for row in listed.itertuples()
            ],
            columns=["Selection", "Predictor", "Chosen", "Rank", "Score"],
        )
        notes = [self._note(name, selection) for name, selection in selections.items()]
        spread = (
            "Rank and score are means ± standard deviations over the training sets." if table["of"].max() > 1 else ""
        )
        return Printed(cells if len(selections) > 1 else cells.drop(columns="Selection"), tuple(notes)).noting(spread)

    def _note(self, name: str, selection: Selection) -> str:
        offered, ever = len(selection.names), np.count_nonzero(selection.chosen)
        always = int(np.sum(selection.chosen == selection.runs))
        found = f"{ever:,} of {counted(offered, 'predictor')}"
        if selection.runs > 1:
            found += f" at least once, and {always:,} every time"
        more = f" The first {self.top:,} are listed." if offered > self.top else ""
        return f"The selection {name} chose {found}. Its score is {selection.measure}.{more}"

    def chart(self, table: pd.DataFrame) -> Chart:
        import altair as alt

        from workbench.charts.forest import PLOT, ROW
        from workbench.charts.theme import COLOURS, shortened, themed

        x = alt.X("share:Q", title="Training sets that chose it", scale=alt.Scale(domain=[0, 1]))
        axis, panels = alt.Axis(ticks=False, domain=False, labelPadding=8, labelLimit=400), []
        titles = shortened(table["selection"], 90)
        for name, whole in table.groupby("selection", sort=False):
            rows = whole.head(min(self.top, MOST_DRAWN))
            drawn = pd.DataFrame(
                {
                    "name": rows["predictor"].map(shortened(rows["predictor"])),
                    "share": rows["chosen"] / rows["of"],
                    "text": rows["chosen"].astype(str) + " of " + rows["of"].astype(str),
                }
            )
            y = alt.Y("name:N", title=None, scale=alt.Scale(domain=drawn["name"].tolist()), axis=axis)
            base = alt.Chart(drawn).encode(x.axis(format="%", tickCount=5), y)
            bars = base.mark_bar(color=COLOURS[0], size=ROW - 8)
            counts = base.mark_text(align="left", dx=5).encode(text="text:N")
            panels.append((bars + counts).properties(width=PLOT, height=ROW * len(rows), title=titles[name]))
        return themed(alt.vconcat(*panels))

    def caption(self, result: Result) -> str:
        return "The predictors that were selected in the training sets."

    def blocks(self, result: Result, found: ViewTable) -> Iterator[Block]:
        printed = self.printed(result, found.frame)
        stubs = list(printed.cells).index("Predictor") + 1
        table = Table.of_printed("ranking", self.caption(result), printed, found.frame, stubs=stubs)
        yield table.without_repeats(1) if stubs > 1 else table
        if self.line() in result.report.views:  # the chart repeats the table
            yield from super().blocks(result, found)


def _distinct(result: Result) -> dict[str, Selection]:
    """Learners that made the very same choices share an entry. Those that did not are named in theirs."""
    found: dict[tuple, tuple[Selection, list[str]]] = {}
    for run in result.runs:
        for each in run.selections:
            key = (each.method, each.runs, each.names, each.chosen.tobytes(), each.ranks.tobytes())
            found.setdefault(key, (each, []))[1].append(run.name)
    methods = [each.method for each, _ in found.values()]
    return {
        each.method if methods.count(each.method) == 1 else f"{each.method} in {listing(learners)}": each
        for each, learners in found.values()
    }


def _rows(name: str, selection: Selection) -> pd.DataFrame:
    figures = dict(zip(("rank", "rank_sd", "score", "score_sd"), [*selection.ranks, *selection.scores], strict=True))
    counts = {"selection": name, "predictor": selection.names, "chosen": selection.chosen, "of": selection.runs}
    return pd.DataFrame(counts | figures).iloc[np.lexsort((selection.ranks[0], -selection.chosen))]


def _with_spread(mean: float, deviation: float, decimals: int, runs: int) -> str:
    if np.isnan(mean):
        return DASH
    return f"{figure(mean, decimals)} ± {figure(deviation, decimals)}" if runs > 1 else figure(mean, decimals)
