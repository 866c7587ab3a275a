"""Each learner's scores with their 95% intervals: the comparative table, and the forest plot."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Self

import pandas as pd

from workbench import numerals
from workbench.measures.estimate import ESTIMATE_COLUMNS
from workbench.measures.measure import measure
from workbench.study.report import ViewTable
from workbench.study.result import Result
from workbench.views.kit.blocks import Block, Figure, Paragraph, Table
from workbench.views.kit.names import class_called, row_noun
from workbench.views.kit.printed import Notes, Printed, printed_scores
from workbench.views.kit.tables import classes_to_pick, learner_rows
from workbench.views.kit.weka_notes import weka_notes
from workbench.views.kit.wording import INTERVALS, positive_class, sentence, sentences, threshold
from workbench.views.result_view import Chart, Label, MeasureKey, ResultView

MEANS = "AUC, sensitivity, specificity, PPV, NPV and F1 are means over the classes, each against the rest."
FURTHER = ("f1", "kappa", "mcc", "lr_positive", "lr_negative", "log_loss", "oe_ratio")  # a report's appendix has these
MOST_LEARNERS_ACROSS = 6


class Scores(ResultView):
    name = "scores"
    title = "Scores"
    help = "A bar is a 95% interval: the scores that the data cannot rule out."
    tab, section = "Scores", "scores"
    wide = True

    measure: MeasureKey = None
    label: Label = None

    @classmethod
    def routine(cls, result: Result) -> list[Self]:
        return [] if result.development else [cls()]  # a validation's stand beside those of development

    def reported(self, result: Result) -> Self:
        return self.changed(measure=None) if self.measure == result.main_measure.key else self

    def table(self, result: Result) -> pd.DataFrame:
        return scores(result, self.label)

    def printed(self, result: Result, table: pd.DataFrame) -> Printed:
        # Learners across and measures down, so that every measure fits with its interval.
        return comparative_table(result, list(table["measure"].unique()), self.label).turned("Measure")

    def chart(self, table: pd.DataFrame) -> Chart:
        from workbench.charts.forest import forest_chart

        return forest_chart(table, self.measure)

    def caption(self, result: Result) -> str:
        whose = "" if self.label is None else f", for {class_called(result, self.label)} against the rest"
        if self.measure:
            return f"The {measure(self.measure).in_sentence} of each learner{whose}, with its 95% interval."
        return f"Performance of each learner in held-out {row_noun(result)}s{whose}."

    def blocks(self, result: Result, found: ViewTable) -> Iterator[Block]:
        long, drawn = found.frame, self.changed(measure=self.measure or result.main_measure.key)
        if self.measure is None:
            keys = list(long["measure"].unique())
            yield self._table(result, long, "scores", self.caption(result), [key for key in keys if key not in FURTHER])
            if further := [key for key in keys if key in FURTHER]:
                caption = self.caption(result).replace("Performance", "Further measures", 1)
                yield replace(self._table(result, long, "further-measures", caption, further), appendix=True)
        if self == Scores():
            yield from map(Paragraph, weka_notes(result))
            for failure in result.failures:
                yield Paragraph(sentence(failure.reason), f"{failure.name} could not be fitted.", "warning")
        rows = long[long["measure"] == drawn.measure]
        if self.line() in result.report.views and rows["value"].notna().any():  # unasked, it only repeats the table
            yield Figure("forest", drawn.caption(result), partial(drawn.chart, rows), rows)

    def _table(self, result: Result, long: pd.DataFrame, key: str, caption: str, keys: list[str]) -> Table:
        printed = comparative_table(result, keys, self.label)
        printed = replace(printed, cells=printed.cells.drop(columns="Time"))
        glossary = [measure(each).spelled_out for each in keys]
        glossary += ["RBF, radial basis function"] if any(run.family == "rbf" for run in result.runs) else []
        note = sentences(INTERVALS, threshold(result), "; ".join(filter(None, glossary)))
        across = len(printed.cells) <= MOST_LEARNERS_ACROSS
        numbers = _across(result, long[long["measure"].isin(keys)])
        return Table.of_printed(key, caption, printed.turned("Measure") if across else printed, numbers, note)


def scores(result: Result, label: str | None = None) -> pd.DataFrame:
    """A row a learner and measure: learner, measure, value, low, high, reason.

    With many classes the scores are means over the classes, unless `label` names one to set against the rest.
    What is undefined is NaN, and `reason` says why.
    """
    if label is not None:
        result.outcome.class_of(label)
    rows = ((run.name, key, *each.cells()) for run in result.runs for key, each in result.estimates(run, label).items())
    return learner_rows(result, rows, ["measure", *ESTIMATE_COLUMNS])


def comparative_table(result: Result, keys: Sequence[str] | None = None, label: str | None = None) -> Printed:
    """Learners down; measures across; then the time. A failed learner has dashes."""
    notes, keys = Notes(), keys or [each.key for each in result.outcome.headline]
    cells = printed_scores(scores(result, label), ["learner"], keys, notes).cells
    cells["Time"] = [numerals.seconds(run.seconds) for run in result.runs]
    for failure in result.failures:
        name = notes.marked(failure.name, f"Failed: {failure.reason}")
        cells.loc[len(cells)] = [name, *[numerals.DASH] * (len(keys) + 1)]
    means = sentences(MEANS, result.outcome.means(result.held_out)) if classes_to_pick(result) and not label else ""
    quiet = frozenset(row for row, run in enumerate(result.runs) if run not in result.rivals)
    return Printed(cells, notes.lines(), _best_cells(result, keys, label), quiet).noting(
        means, positive_class(result, label)
    )


def _best_cells(result: Result, keys: Sequence[str], label: str | None) -> frozenset[tuple[int, int]]:
    """In each column, the best of the learners that use the predictors. All that print alike are marked."""
    rivals = {result.runs.index(run): result.estimates(run, label) for run in result.rivals}
    best = set()
    for column, each in enumerate(map(measure, keys), 1):
        values = {row: each.sign * found[each.key].value for row, found in rivals.items() if found[each.key].defined}
        top = max(values.values(), default=0)
        decimals = numerals.decimals_for(each, top)
        best |= {(row, column) for row, value in values.items() if round(value, decimals) == round(top, decimals)}
    return frozenset(best if len(rivals) > 1 else ())


def _across(result: Result, long: pd.DataFrame) -> pd.DataFrame:
    """The comparative table's numbers, laid out as a report prints it."""
    columns = [pd.Series([measure(key).title for key in long["measure"].unique()], name="Measure")]
    for run in result.runs:
        own = long[long["learner"] == run.name]
        columns.append(pd.Series(own["value"].to_numpy(), name=run.name))
        columns += [pd.Series(own[end].to_numpy(), name=f"{run.name} {end}") for end in ("low", "high")]
    return pd.concat(columns, axis=1)
