"""Tables whose columns come with types: a DataFrame, and Parquet."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.files import labels, limits
from workbench.data.files.arrow_csv import arrow_file
from workbench.data.files.cells import EXACT_BELOW, Cells, as_text
from workbench.data.files.header import NO_ROWS
from workbench.data.files.opened import Mends, Opened, unique_names
from workbench.errors import WorkbenchError
from workbench.options import spell


def open_frame(frame: pd.DataFrame, mends: Mends) -> Opened:
    """The columns in our four types. An index with a name becomes a column; any other is dropped."""
    mends.unit = "row"
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    limits.check_shape(*frame.shape)
    if frame.empty:
        raise WorkbenchError(NO_ROWS)
    names = unique_names((" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame), mends)
    # Taken as one block, since a wide table is mostly these.
    is_float = (frame.dtypes == np.float64).to_numpy()
    block = iter(frame.loc[:, is_float].to_numpy().T)
    others = (_column(column) for _, column in frame.loc[:, ~is_float].items())
    columns = {name: next(block if floats else others) for name, floats in zip(names, is_float, strict=True)}
    # A zone is lost in UTC, and a duration's form in days.
    timed = [at for at, dtype in enumerate(frame.dtypes) if dtype.kind == "m" or isinstance(dtype, pd.DatetimeTZDtype)]
    spelled = {names[at]: frame.iloc[:, at] for at in timed}
    return Opened(columns, np.arange(1, len(frame) + 1), mends, spelled=spelled)


def read_parquet(content: bytes, mends: Mends) -> Opened:
    import pyarrow.parquet

    source = arrow_file(content)
    try:
        file = pyarrow.parquet.ParquetFile(source)
        about = file.metadata
        groups = [about.row_group(index) for index in range(about.num_row_groups)]
        limits.check_room(max(about.num_rows, sum(group.num_rows for group in groups)), about.num_columns)
        limits.check_bytes(sum(group.total_byte_size for group in groups))
        for column in file.schema_arrow:
            if pa.types.is_nested(column.type):
                raise WorkbenchError(f"the column '{column.name}' holds lists or records. Export one value to a cell.")
        _check_text_bytes(lambda **how: pyarrow.parquet.ParquetFile(source, **how), file.schema_arrow)
        table = file.read()
        table.validate(full=True)
        frame = table.to_pandas(date_as_object=False)
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError):
        raise WorkbenchError("it is a Parquet file that is damaged or cut short. Export it again.") from None
    return open_frame(frame, mends)


def _check_text_bytes(reopen: Callable[..., Any], schema: pa.Schema) -> None:
    """Parquet keeps a repeated value once, so the size that it states says little of the size of its text."""
    kinds = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
    if names := [column.name for column in schema if column.type in kinds]:
        size = 0
        for column in reopen(read_dictionary=names).read(names).columns:
            for chunk in column.chunks:
                size += pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
        limits.check_bytes(size)


def _column(column: pd.Series) -> Any:
    types = pd.api.types
    if isinstance(column.dtype, pd.CategoricalDtype):
        given = [spell(label) if isinstance(label, float) else str(label) for label in column.cat.categories.tolist()]
        position = {label: index for index, label in enumerate(dict.fromkeys(given))}
        codes = np.array([*map(position.get, given), -1])[column.cat.codes.to_numpy()]
        return labels.categories(codes, tuple(position))
    if types.is_bool_dtype(column.dtype):
        return labels.categories(column.astype("Int8").to_numpy(int, na_value=-1), ("False", "True"))
    if types.is_timedelta64_dtype(column.dtype):
        return (column / pd.Timedelta(days=1)).to_numpy(float, na_value=np.nan)
    if types.is_datetime64_any_dtype(column.dtype):
        return pd.to_datetime(column, utc=True).dt.tz_localize(None).to_numpy().astype("datetime64[us]")
    if types.is_any_real_numeric_dtype(column.dtype):
        numbers = column.to_numpy(float, na_value=np.nan)
        if not types.is_integer_dtype(column.dtype) or not (np.abs(numbers) >= EXACT_BELOW).any():
            return numbers
        return Cells(as_text(column.astype("str")))  # record numbers too long for a float
    exact: frozenset[str] = frozenset()
    if column.dtype == object:
        exact = frozenset(str(cell) for cell in column if isinstance(cell, (float, Decimal)))
    return Cells(as_text(column.astype("str")), exact=exact)
