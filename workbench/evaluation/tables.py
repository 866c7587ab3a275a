"""What all the tables of a Result have in common: a class to look at, and a first column that names the learner."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError, listing, unknown
from workbench.evaluation.patients import averaged_classes
from workbench.evaluation.remembered import remembered
from workbench.study.result import FEWEST_SHOWN, Result, Run


def class_of(result: Result, label: str | None) -> int:
    """The position of the class that is set against the rest: the named one, or else the positive one."""
    if not result.labels:
        raise WorkbenchError(f"This needs an outcome with classes, and {result.study.target} is a number.")
    if label is None:
        if result.positive is None:
            raise WorkbenchError(f"Name the class to set against the rest: one of {listing(scored_labels(result))}.")
        return result.positive
    if label not in result.labels:
        raise unknown("class called", label, result.labels)
    return result.labels.index(label)


def class_name(result: Result, label: str) -> str:
    """A class in a sentence: `'malignant'`, or `died = 1` where the label says nothing without its column."""
    return f"{result.study.target} = {label}" if is_bare(label) else f"'{label}'"


def is_bare(label: str) -> bool:
    return not any(map(str.isalpha, label)) or label.casefold() in ("yes", "no", "y", "n", "true", "false")


def scored_labels(result: Result) -> list[str]:
    """The classes that have held-out rows."""
    return [result.labels[each] for each in np.flatnonzero(np.bincount(result.held_out.y))] if result.labels else []


def tiny_classes(result: Result) -> str:
    """A sentence on the classes that the means over classes leave out, if there are any."""
    if not result.labels or result.positive is not None:
        return ""
    averaged = {result.labels[each] for each in averaged_classes(result.held_out)}
    tiny = [f"'{label}'" for label in scored_labels(result) if label not in averaged]
    return f"The means leave out {listing(tiny, 5)}, with under {FEWEST_SHOWN} patients." if tiny else ""


def ignores_predictors(run: Run) -> bool:
    """Whether it is a baseline that gives every patient of a fold the same prediction."""
    return run.family.endswith(("majority", "mean", "zeror"))


@remembered
def gives_no_risks(run: Run) -> bool:
    """Whether its probabilities are all 0 or 1, as those of Weka's SMO are for two classes."""
    return all(np.all((rows == 0) | (rows == 1)) for rows in (run.values[:1], run.values))


def outcome_of(result: Result, label: str | None) -> tuple[int, np.ndarray]:
    """The class that is set against the rest, and which held-out rows are in it. Some must be, and some not."""
    focus = class_of(result, label)
    case = result.held_out.y == focus
    if case.all() or not case.any():
        who = "Every" if case.any() else "No"
        raise WorkbenchError(f"{who} held-out patient is in the class '{result.labels[focus]}', so there is no curve.")
    return focus, case


def learner_column(result: Result, names: Iterable[str]) -> pd.Categorical:
    """Its categories are all the Result's learners, which is how each keeps its colour in a filtered table's chart."""
    return pd.Categorical(list(names), categories=[run.name for run in result.runs])


def learner_rows(result: Result, rows: Iterable[Sequence[Any]], columns: Sequence[str]) -> pd.DataFrame:
    """A table of rows that each start with a learner's name."""
    table = pd.DataFrame(list(rows), columns=["learner", *columns])
    table["learner"] = learner_column(result, table["learner"])
    return table


def for_each_learner(result: Result, columns_of: Callable[[Run], Mapping[str, Any]]) -> pd.DataFrame:
    """One learner's columns under another's."""
    if not result.runs:
        raise WorkbenchError("No learner finished, so there is nothing to show.")
    parts = [pd.DataFrame(columns_of(run)) for run in result.runs]
    table = pd.concat(parts, ignore_index=True)
    codes = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    table.insert(0, "learner", pd.Categorical.from_codes(codes, [run.name for run in result.runs]))
    return table
