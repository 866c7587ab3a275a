"""A DataFrame taken apart into arrays and lists, and put together again with the same index and dtypes."""

from typing import Any

import numpy as np
import pandas as pd

from workbench.disk.archive import PLAIN_KINDS, require
from workbench.errors import WorkbenchError

_NULLABLE = [f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)] + ["Float32", "Float64", "boolean"]
LISTED_DTYPES = ("object", "str", "string", *_NULLABLE)


def table_parts(table: pd.DataFrame) -> dict[str, Any]:
    return {
        "index": _index_parts(table.index),
        "header": _index_parts(table.columns),
        "columns": [_column_parts(column) for _, column in table.items()],
    }


def table_from_parts(parts: dict[str, Any]) -> pd.DataFrame:
    columns = [_column(column) for column in parts["columns"]]
    index = _index(parts["index"])
    require(all(len(column) == len(index) for column in columns), "a table's columns differ in length")
    table = pd.DataFrame(dict(enumerate(columns)), index=pd.RangeIndex(len(index)))
    table.index, table.columns = index, _index(parts["header"])
    table.attrs = parts.get("attrs", {})  # where format 1 kept a view's note
    return table


def _index_parts(index: pd.Index) -> list[dict[str, Any]]:
    levels = map(index.get_level_values, range(index.nlevels))
    return [{"name": level.name, **_column_parts(level)} for level in levels]


def _index(parts: list[dict[str, Any]]) -> pd.Index:
    levels = [pd.Index(_column(level), name=level["name"]) for level in parts]
    return levels[0] if len(levels) == 1 else pd.MultiIndex.from_arrays(levels)


def _column_parts(column: pd.Series | pd.Index) -> dict[str, Any]:
    dtype, values = column.dtype, column.array
    if isinstance(dtype, pd.CategoricalDtype):
        return {"codes": values.codes, "categories": _column_parts(dtype.categories), "ordered": dtype.ordered}
    if isinstance(dtype, pd.IntervalDtype):
        return {"left": _column_parts(values.left), "right": _column_parts(values.right), "closed": dtype.closed}
    if isinstance(dtype, np.dtype) and dtype.kind in PLAIN_KINDS:
        return {"array": column.to_numpy()}
    if str(dtype) not in LISTED_DTYPES:
        raise WorkbenchError(f"The column '{column.name}' cannot be saved, since it is of type {dtype}.")
    return {"dtype": str(dtype), "values": [None if value is pd.NA else value for value in column.tolist()]}


def _column(parts: dict[str, Any]) -> pd.Series:
    if "codes" in parts:
        categories = pd.Index(_column(parts["categories"]))
        return pd.Series(pd.Categorical.from_codes(parts["codes"], categories, ordered=parts["ordered"]))
    if "closed" in parts:
        ends = _column(parts["left"]), _column(parts["right"])
        return pd.Series(pd.arrays.IntervalArray.from_arrays(*ends, closed=parts["closed"]))
    if "array" in parts:
        require(isinstance(parts["array"], np.ndarray), "a table's column is not an array")
        return pd.Series(parts["array"])
    require(parts["dtype"] in LISTED_DTYPES and isinstance(parts["values"], list), "a column has an unknown type")
    return pd.Series(
        [tuple(each) if isinstance(each, list) else each for each in parts["values"]], dtype=parts["dtype"]
    )
