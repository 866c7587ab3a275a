"""What the tables of a Result have in common: a class to look at, and a first column that names the learner."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError
from workbench.measures.estimate import ESTIMATE_COLUMNS
from workbench.measures.held_out import Predictions
from workbench.measures.measure import Measure
from workbench.outcomes.many_classes import ManyClasses
from workbench.study.result import Result, Run

CLASSES_DRAWN = 3


def scored_labels(result: Result) -> list[str]:
    """The classes that have held-out rows."""
    return [
        label for label, count in zip(result.labels, result.outcome.counts(result.held_out.y), strict=True) if count
    ]


def classes_to_pick(result: Result) -> list[str]:
    """The classes that can be set against the rest, where none is the positive one."""
    return scored_labels(result) if isinstance(result.outcome, ManyClasses) else []


def classes_drawn(result: Result) -> list[str]:
    """Those of them that get figures of their own in the report: the ones asked for, or else the commonest."""
    if not (labels := classes_to_pick(result)):
        return []
    counts = dict(zip(result.labels, result.outcome.counts(result.held_out.y), strict=True))
    commonest = sorted(labels, key=counts.__getitem__, reverse=True)[:CLASSES_DRAWN]
    return sorted(result.report.classes or commonest, key=result.outcome.class_of)


def cases_of(result: Result, label: str | None) -> tuple[int, np.ndarray]:
    """The class that is set against the rest, and which held-out rows are in it. Some must be, and some not."""
    focus = result.outcome.class_of(label)
    case, weighing = result.held_out.in_class(focus), result.held_out.weighing
    if weighing.lacking:
        raise WorkbenchError(f"{weighing.lacking} So there is no curve. Choose an earlier horizon.")
    if case.all() or not case.any():
        who = "Every" if case.any() else "No"
        raise WorkbenchError(f"{who} held-out patient is in the class '{result.labels[focus]}', so there is no curve.")
    return focus, case


def learner_rows(result: Result, rows: Iterable[Sequence[Any]], columns: Sequence[str]) -> pd.DataFrame:
    """A table of rows that each start with a learner's name.

    That column's categories are all the learners, which is how each keeps its colour in a filtered table's chart.
    """
    table = pd.DataFrame(list(rows), columns=["learner", *columns])
    table["learner"] = pd.Categorical(table["learner"], categories=[run.name for run in result.runs])
    return table


def measure_rows(result: Result, measures: Sequence[Measure], scored: Callable[[Run], Predictions]) -> pd.DataFrame:
    """A row a learner and measure: learner, measure, value, low, high, reason."""
    of_runs = ((run.name, scored(run)) for run in result.runs)
    rows = ((name, each.key, *each.estimate(of).cells()) for name, of in of_runs for each in measures)
    return learner_rows(result, rows, ["measure", *ESTIMATE_COLUMNS])


def for_each_learner(result: Result, columns_of: Callable[[Run], Mapping[str, Any]]) -> pd.DataFrame:
    """One learner's columns under another's."""
    if not result.runs:
        raise WorkbenchError("No learner finished, so there is nothing to show.")
    parts = [pd.DataFrame(columns_of(run)) for run in result.runs]
    table = pd.concat(parts, ignore_index=True)
    codes = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    table.insert(0, "learner", pd.Categorical.from_codes(codes, [run.name for run in result.runs]))
    return table
