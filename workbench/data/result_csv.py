"""Tables as CSV: numbers unrounded, and text that a spreadsheet will not run."""

import codecs
import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from workbench.data.dataset import kind_of
from workbench.data.files.cells import EXACT_BELOW, as_text

# A spreadsheet runs a cell that starts like this (OWASP, "CSV injection"). Signed numbers and bare signs are harmless.
FORMULA = r"^'*[\s]*[=+\-@]"
HARMLESS = r"^(?:[+\-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+\-]?\d+)?|[+\-/]+|[+\-]ve)$"


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """The table without its index, in UTF-8. Text that could be a formula gets an apostrophe before it."""
    names = _defused(pa.array([str(name) for name in frame.columns], pa.string())).to_pylist()
    table = pa.Table.from_arrays([_cells(column) for _, column in frame.items()], names=names)
    out = io.BytesIO()
    pyarrow.csv.write_csv(table, out)
    content = out.getvalue()
    return content if content.isascii() else codecs.BOM_UTF8 + content  # without the mark, Excel garbles the letters


def _cells(column: pd.Series) -> pa.Array:
    kind = kind_of(column.dtype)
    if kind == "number":
        numbers = pa.array(column, from_pandas=True)
        return numbers.cast(pa.int64()) if _are_long_and_whole(column) else numbers
    if kind == "category":
        codes = column.cat.codes.to_numpy()
        return _cells(column.cat.categories.to_series()).take(pa.array(codes, mask=codes < 0))
    return _defused(as_text(column))


def _are_long_and_whole(column: pd.Series) -> bool:
    """Record numbers, which pyarrow would spell with an exponent."""
    return (
        column.dtype == float
        and 1e9 <= np.fmax.reduce(np.abs(column.to_numpy()), initial=0) < EXACT_BELOW
        and not (column % 1).any()
    )


def _defused(text: pa.Array) -> pa.Array:
    risky = pc.and_not(pc.match_substring_regex(text, FORMULA), pc.match_substring_regex(text, HARMLESS))
    return pc.if_else(risky, pc.utf8_replace_slice(text, 0, 0, "'"), text) if pc.any(risky).as_py() else text
