"""The options and thresholds that the training folds chose."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from workbench.measures.held_out import FoldFacts
from workbench.numerals import plain
from workbench.study.report import ViewTable
from workbench.study.result import Result, Run
from workbench.views.kit.blocks import Block, Table
from workbench.views.kit.printed import Printed
from workbench.views.kit.tables import learner_rows
from workbench.views.result_view import ResultView

VALUES_LISTED = 4


class ChosenOptions(ResultView):
    name = "chosen"
    title = "Chosen options"
    help = "What was tuned or searched inside the training folds."
    tab, section = "Details", "options"
    is_routine = True

    @classmethod
    def applies(cls, result: Result) -> bool:
        return any(any(run.chosen) or run.thresholds is not None for run in result.runs)

    def table(self, result: Result) -> pd.DataFrame:
        """A row a learner and option: learner, option, chosen. The last says which values were taken, and how often."""
        values: dict[tuple[str, str], list[float | str]] = {}
        for run in result.runs:
            for _, option, value in _choices(result, run):
                values.setdefault((run.name, option), []).append(value)
        return learner_rows(result, ((*key, _tally(taken)) for key, taken in values.items()), ["option", "chosen"])

    def printed(self, result: Result, table: pd.DataFrame) -> Printed:
        folds = len(result.held_out.folds)
        cells = table.assign(option=table["option"].str.replace("_", " ")).rename(columns=str.capitalize)
        return Printed(cells, ()).noting(
            f"Each of the {folds:,} training sets made its own choice." if folds > 1 else ""
        )

    def caption(self, result: Result) -> str:
        return "The values that were chosen from the training data."

    def blocks(self, result: Result, found: ViewTable) -> Iterator[Block]:
        rows = (
            (run.name, fold.repeat, fold.number, *choice)
            for run in result.runs
            for fold, *choice in _choices(result, run)
        )
        by_fold = learner_rows(result, rows, ["repeat", "fold", "option", "value"])
        printed = self.printed(result, found.frame)
        yield Table.of_printed("options", self.caption(result), printed, by_fold, stubs=3).without_repeats(1)


def _choices(result: Result, run: Run) -> Iterator[tuple[FoldFacts, str, float | str]]:
    for index, (fold, chosen) in enumerate(zip(result.held_out.folds, run.chosen, strict=True)):
        for option, value in chosen.items():
            yield fold, option, value
        if run.thresholds is not None:
            yield fold, "threshold", float(run.thresholds[index])


def _tally(values: list[float | str]) -> str:
    counts = Counter(map(_text, values))
    if len(counts) == 1:
        return _text(values[0])
    if len(counts) > VALUES_LISTED and not any(isinstance(value, str) for value in values):
        low, middle, high = map(_text, np.quantile(np.array(values, dtype=float), [0, 0.5, 1]))
        return f"median {middle}, from {low} to {high}"
    listed = [f"{text} in {count} of {len(values)} folds" for text, count in counts.most_common(VALUES_LISTED)]
    return "; ".join([*listed, "others in the rest"] if len(counts) > VALUES_LISTED else listed)


def _text(value: float | str) -> str:
    return value if isinstance(value, str) else plain(value)
