"""The comparative table and the table of differences, as they are printed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from workbench.errors import unknown
from workbench.evaluation import printing
from workbench.evaluation.differences import paired
from workbench.evaluation.measures import headline_measures, in_sentence, main_measure, measure
from workbench.evaluation.scores import scores
from workbench.study.result import Result


@dataclass(frozen=True, eq=False)
class Printed:
    """A table of text, whose first column names its rows, and the notes that its cells point to by letter."""

    cells: pd.DataFrame
    notes: tuple[str, ...]


class Notes:
    """Gives each distinct reason a letter."""

    def __init__(self) -> None:
        self._letters: dict[str, str] = {}

    def marked(self, text: str, reason: str) -> str:
        if not reason:
            return text
        turn, place = divmod(len(self._letters), 26)
        return f"{text} ({self._letters.setdefault(reason, chr(ord('a') + place) * (turn + 1))})"

    def lines(self) -> tuple[str, ...]:
        return tuple(f"({letter}) {reason}" for reason, letter in self._letters.items())


def comparative_table(result: Result, measures: Sequence[str] | None = None, label: str | None = None) -> Printed:
    """Learners down; measures across, as `0.832 (0.790 to 0.871)`; then the time. A failed learner has dashes."""
    table, notes = scores(result, label), Notes()
    keys = list(measures or headline_measures(result))
    cells = _across(table, ["learner"], keys, notes)
    rows = [[*row, printing.seconds(run.seconds)] for row, run in zip(cells, result.runs, strict=True)]
    for failure in result.failures:
        rows.append([notes.marked(failure.name, f"Failed: {failure.reason}"), *[printing.DASH] * (len(keys) + 1)])
    many = result.labels and result.positive is None and label is None
    means = ["AUC, sensitivity, specificity, PPV, NPV and F1 are means over the classes, each against the rest."]
    columns = ["Learner", *(measure(key).title for key in keys), "Time"]
    return Printed(pd.DataFrame(rows, columns=columns), (*notes.lines(), *(means if many else [])))


def printed_scores(table: pd.DataFrame, by: Sequence[str], measures: Sequence[str] | None = None) -> Printed:
    """Any long table of scores, as of classes or subgroups, with the `by` columns down and the measures across."""
    notes, keys = Notes(), list(measures or table["measure"].unique())
    columns = [*(name.replace("_", " ").capitalize() for name in by), *(measure(key).title for key in keys)]
    return Printed(pd.DataFrame(_across(table, by, keys, notes), columns=columns), notes.lines())


def differences_table(result: Result, key: str | None = None) -> Printed:
    """Each pair's difference in one measure, by default the main one."""
    chosen, notes = measure(key) if key else main_measure(result), Notes()
    _require([chosen.key], scores(result))
    rows = [
        [
            f"{each.a} minus {each.b}",
            notes.marked(printing.with_interval(*each.estimate.cells()[:3], chosen.key), each.estimate.reason),
            printing.p_value(each.p),
            each.test,
        ]
        for each in paired(result, chosen.key)
    ]
    holm = [f"Holm's method corrects the p values for {len(rows)} pairs, but not the intervals."] * (len(rows) > 1)
    columns = ["Pair", f"Difference in {in_sentence(chosen)}", "p", "Test"]
    return Printed(pd.DataFrame(rows, columns=columns), (*notes.lines(), *holm))


def _across(table: pd.DataFrame, by: Sequence[str], keys: Sequence[str], notes: Notes) -> list[list[str]]:
    _require(keys, table)
    rows: dict[tuple, dict[str, str]] = {}
    for *names, key, value, low, high, reason in table[[*by, "measure", "value", "low", "high", "reason"]].to_numpy():
        if key in keys:
            text = notes.marked(printing.with_interval(value, low, high, key), reason)
            rows.setdefault(tuple(map(str, names)), {})[key] = text
    return [[*names, *(cells.get(key, printing.DASH) for key in keys)] for names, cells in rows.items()]


def _require(keys: Iterable[str], table: pd.DataFrame) -> None:
    known = list(table["measure"].unique())
    for key in keys:
        if known and key not in known:
            raise unknown("measure for this outcome called", key, known)
