"""Confusion matrices, and the rows behind each of their cells."""

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError
from workbench.evaluation.scores import predicted
from workbench.evaluation.tables import class_of
from workbench.study.result import Result, Run


def confusion(result: Result, learner: str, shares: bool = False) -> pd.DataFrame:
    """Actual classes down and predicted ones across, averaged over repeats so that it adds up to the rows scored.

    With `shares`, each row is divided by its total, and a class with no rows is NaN.
    """
    counts = confusion_counts(result, result.run(learner))
    table = pd.DataFrame(counts, pd.Index(result.labels, name="actual"), pd.Index(result.labels, name="predicted"))
    return table.div(table.sum(axis=1), axis=0) if shares else table


def confusion_counts(result: Result, run: Run) -> np.ndarray:
    if not result.labels:
        raise WorkbenchError(
            f"A confusion matrix needs an outcome with classes, and {result.study.target} is a number."
        )
    classes, held_out = len(result.labels), result.held_out
    cells = np.bincount(held_out.y.astype(np.intp) * classes + predicted(result, run), minlength=classes**2)
    return cells.reshape(classes, classes) / held_out.repeats


def cell_rows(result: Result, learner: str, actual: str, called: str) -> pd.DataFrame:
    """The rows of one cell, surest first: row (the file's, from 1), repeats, probability.

    `repeats` counts those in which the row fell in this cell, and `probability` is that of the predicted class,
    averaged over them. This table names single rows, so it is for the screen and not for a report.
    """
    run, held_out, column = result.run(learner), result.held_out, class_of(result, called)
    inside = (held_out.y == class_of(result, actual)) & (predicted(result, run) == column)
    rows, position, repeats = np.unique(held_out.row[inside], return_inverse=True, return_counts=True)
    probability = np.bincount(position, run.values[inside, column]) / repeats
    table = pd.DataFrame({"row": rows, "repeats": repeats, "probability": probability})
    return table.sort_values(["repeats", "probability"], ascending=False, kind="stable", ignore_index=True)
