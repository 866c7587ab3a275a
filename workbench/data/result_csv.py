"""Tables as CSV: numbers unrounded, and text that a spreadsheet will not run."""

import io

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from workbench.data.dataset import kind_of

# A spreadsheet runs a cell that starts like this (OWASP, "CSV injection"). Signed numbers and bare signs are harmless.
FORMULA = r"^'*[\s]*[=+\-@]"
HARMLESS = r"^(?:[+\-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+\-]?\d+)?|[+\-/]+|[+\-]ve)$"


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """The table without its index, in UTF-8. Text that could be a formula gets an apostrophe before it."""
    names = _defused(pa.array([str(name) for name in frame.columns], pa.string())).to_pylist()
    table = pa.Table.from_arrays([_cells(column) for _, column in frame.items()], names=names)
    out = io.BytesIO()
    pyarrow.csv.write_csv(table, out)
    return out.getvalue()


def _cells(column: pd.Series) -> pa.Array:
    kind = kind_of(column.dtype)
    if kind == "number":
        return pa.array(column, from_pandas=True)
    if kind == "category":
        codes = column.cat.codes.to_numpy()
        return _cells(column.cat.categories.to_series()).take(pa.array(codes, mask=codes < 0))
    return _defused(pa.array(column.astype("str"), pa.large_string(), from_pandas=True))


def _defused(text: pa.Array) -> pa.Array:
    risky = pc.and_not(pc.match_substring_regex(text, FORMULA), pc.match_substring_regex(text, HARMLESS))
    return pc.if_else(risky, pc.utf8_replace_slice(text, 0, 0, "'"), text) if pc.any(risky).as_py() else text
