"""The options and thresholds that the training folds chose."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from workbench.learners.learner import CUT_OFF_IN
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
        folds, rows = len(result.held_out.folds), []
        for run in result.runs:
            values: dict[str, list[float | str]] = {}
            for _, option, value in _choices(result, run):
                if not option.startswith(CUT_OFF_IN):
                    values.setdefault(option, []).append(value)
            rows += [(run.name, option, _tally(taken, folds)) for option, taken in values.items()]
            if marked := cutoffs_found(run):
                rows.append((run.name, "cut-offs found", _in_folds(marked, folds, len(marked))))
        return learner_rows(result, rows, ["option", "chosen"])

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


def cutoffs_found(run: Run) -> Counter[str]:
    """In how many folds each predictor had a cut-off."""
    return Counter(
        key.removeprefix(CUT_OFF_IN) for chosen in run.chosen for key in chosen if key.startswith(CUT_OFF_IN)
    )


def _tally(values: list[float | str], folds: int) -> str:
    """There may be fewer values than folds, as where a search takes a kernel that lacks the option."""
    counts = Counter(map(_text, values))
    if len(counts) == 1 and len(values) == folds:
        return _text(values[0])
    if len(counts) > VALUES_LISTED and not any(isinstance(value, str) for value in values):
        low, middle, high = map(_text, np.quantile(np.array(values, dtype=float), [0, 0.5, 1]))
        return f"median {middle}, from {low} to {high}"
    return _in_folds(counts, folds, VALUES_LISTED)


def _in_folds(counts: Counter[str], folds: int, most: int) -> str:
    listed = [f"{text} in {count} of {folds} folds" if folds > 1 else text for text, count in counts.most_common(most)]
    return "; ".join([*listed, "others in the rest"] if len(counts) > most else listed)


def _text(value: float | str) -> str:
    return value if isinstance(value, str) else plain(value)
