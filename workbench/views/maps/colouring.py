"""What a map can be coloured by: the outcome, a column, or a comparison's held-out predictions and errors."""

from typing import Literal

import numpy as np
import pandas as pd

from workbench.data.dataset import Dataset
from workbench.errors import WorkbenchError
from workbench.study.result import Result
from workbench.study.vectors import Vectors
from workbench.views.kit.tables import classes_to_pick

Shade = Literal["prediction", "error"]


def scores_table(result: Result, dataset: Dataset) -> bool:
    """Whether the result's held-out rows are rows of this table."""
    scored, source = result.study.test or result.study.source, dataset.source
    parts = ("sheet", "header_row", "one_row")
    same_rows = all(getattr(scored.reading, part) == getattr(source.reading, part) for part in parts)
    return scored.sha256 == source.sha256 and same_rows


def held_out_shade(result: Result, dataset: Dataset, shade: Shade, learner: str | None = None) -> pd.Series:
    """A value for each scored row, averaged over the repeats and indexed by the row's number."""
    if not scores_table(result, dataset):
        scored = result.study.test or result.study.source
        raise WorkbenchError(
            f"That result scored the rows of {scored.name}, and {dataset.source.name} is another table or has changed "
            "since. Compare learners on this table first."
        )
    run = min(result.runs, key=lambda each: each.ranks_only) if learner is None else result.run(learner)
    if run.ranks_only:
        raise WorkbenchError(f"{run.called} gives no risks to colour by. Colour by its column, or by another learner.")
    values, y = run.values, result.held_out.y

    def by_row(each: np.ndarray, name: str) -> pd.Series:
        return pd.Series(each).groupby(result.held_out.row).mean().rename(f"{name} ({run.called})")

    if shade == "error":
        name, errors = result.outcome.errors(y, values)
        known = result.held_out.weighing.known(np.ones(len(y), dtype=bool))
        return by_row(np.where(known, errors, np.nan), name)
    if not classes_to_pick(result):
        name, column = result.outcome.predicted()
        return by_row(values[:, column], name)
    means = pd.DataFrame(values).groupby(result.held_out.row).mean()
    likeliest = pd.Categorical.from_codes(means.to_numpy().argmax(axis=1), result.labels)
    return pd.Series(likeliest, means.index, name=f"Predicted class ({run.called})")


def shade_of(vectors: Vectors, colour: str | pd.Series | None) -> pd.Series | None:
    """A value a row: the given ones, a column's, or by default the outcome."""
    outcome = vectors.outcome
    if isinstance(colour, pd.Series):
        return colour
    if colour is None or (outcome is not None and colour == outcome.name):
        return outcome
    rows, name = vectors.rows, str(vectors.dataset.column(colour).name)
    column = vectors.drawn(rows, [name])[name].set_axis(rows)
    if name not in vectors.identifiers:
        return column
    # It still shows which marks are one patient's.
    codes, distinct = pd.factorize(column)
    numbered = pd.Categorical.from_codes(codes, [f"#{at + 1}" for at in range(len(distinct))])
    return pd.Series(numbered, rows, name=f"{name}, numbered afresh")
