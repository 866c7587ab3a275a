"""The fast path that ARFF and CSV share: pyarrow's parser, for rows that are all regular."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.csv

from workbench.data.files.cells import joined

BLOCK_BYTES = 1 << 22
BLOCK_BYTES_A_COLUMN = 1 << 13


def is_wide(rows: int, columns: int) -> bool:
    """Whether pyarrow's cost for each column would outweigh what it saves on the rows."""
    return rows < 150 and columns > 100


def arrow_file(content: memoryview | bytes) -> pa.BufferReader:
    """A copy in pyarrow's own memory. Its threads abort the process if they free Python's while Python exits."""
    buffer = pa.allocate_buffer(len(content))
    pa.FixedSizeBufferWriter(buffer).write(content)
    return pa.BufferReader(buffer)


def read_columns(
    content: memoryview | bytes,
    types: Sequence[pa.DataType],
    separator: str = ",",
    quoted: bool = False,
    only: Sequence[int] = (),
) -> list[pa.Array] | None:
    """A column of each type, or `only` some, with a row for each line; None where anything is out of the ordinary."""
    names = [str(index) for index in range(len(types))]
    try:
        table = pyarrow.csv.read_csv(
            arrow_file(content),
            pyarrow.csv.ReadOptions(column_names=names, block_size=max(BLOCK_BYTES, BLOCK_BYTES_A_COLUMN * len(types))),
            pyarrow.csv.ParseOptions(
                delimiter=separator, quote_char='"' if quoted else False, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict(zip(names, types, strict=True)),
                null_values=["?", " ?", "\t?"],
                check_utf8=False,
                include_columns=[names[at] for at in only],
            ),
        )
    except pa.ArrowInvalid:
        return None
    chunked = table.columns[::-1]
    del table  # each column's pieces are let go as soon as they are joined
    return [joined(chunked.pop()) for _ in only or names]
