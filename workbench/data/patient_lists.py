"""Tables with a row a patient, in which our own columns stand beside the file's."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from workbench.data.dataset import Dataset, kind_of
from workbench.data.matching import find_columns
from workbench.data.pixels import beside_pixels


def as_written(dataset: Dataset, names: Iterable[str], rows: np.ndarray | None = None) -> pd.DataFrame:
    """Some columns as the file spells them. `rows` counts the file's data rows from 1."""
    table = pd.DataFrame({name: _written(dataset, name) for name in names}, index=dataset.frame.index)
    return table if rows is None else table.iloc[rows - 1]


def beside_predictors(dataset: Dataset, predictors: Collection[str], also: Collection[str] = ()) -> pd.DataFrame:
    """Every column of a new table that is no predictor, and those named in `also`, as written."""
    used = set(find_columns(dataset, list(predictors))) - set(also)
    return as_written(dataset, (name for name in beside_pixels(dataset) if name not in used))


def with_columns(first: Mapping[str, Any], table: pd.DataFrame, last: Mapping[str, Any] | None = None) -> pd.DataFrame:
    """Our own columns around a table's. One of the table's that bears such a name gives way."""
    ours = [*first, *(last or ())]
    renamed = {name: _unused(f"{name} (in the file)", table) for name in ours if name in table}
    parts = [pd.DataFrame(first), table.rename(columns=renamed), *([pd.DataFrame(last)] if last else [])]
    return pd.concat([part.reset_index(drop=True) for part in parts], axis=1)


def _written(dataset: Dataset, name: str) -> pd.Series:
    """An ARFF file's labels are never changed, so a wide one need not be split again for its outcome."""
    declared = dataset.relation is not None and kind_of(dataset.frame[name].dtype) == "category"
    return dataset.frame[name].astype("str") if declared else dataset.written(name)


def _unused(name: str, table: pd.DataFrame) -> str:
    while name in table:
        name += "_"
    return name
