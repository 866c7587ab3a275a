"""A column that is still text, and the marks for a missing value."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.dataset import Kind, kind_of
from workbench.data.files.dates import iso_text

T = TypeVar("T")
TEXT = pa.large_string()
BATCH_CELLS = 1 << 17
EXACT_BELOW = 1e15  # a float does not keep every digit of a longer code
SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!")
MISSING = frozenset(
    ("", "?", ".", "NA", "N/A", "n/a", "N.A.", "n.a.", "NaN", "nan", "NaT", "NULL", "null", "<NA>", r"\N")
).union(SPREADSHEET_ERRORS)
# These can be labels (a dash is a negative test, Na is sodium), so they mean missing only among numbers or dates.
MISSING_AMONG_NUMBERS = frozenset(
    ("-", "--", "---", "–", "—", "*", "..", "??", "na", "n/a", "nan", "null", "none", "missing", "unknown", "not done")
)
# What keeps a spreadsheet from running or rounding a cell: '=A1 and ="007".
GUARDED = re.compile(r"""'('*\s*[=+\-@].*)|="([^"]*)\"""", re.DOTALL)


@dataclass(frozen=True, eq=False)
class Cells:
    """A column as the file spells it. `exact` holds the spellings of cells that the file stored as numbers."""

    text: pa.Array
    kind: Kind | None = None
    exact: frozenset[str] = frozenset()


@dataclass(frozen=True, eq=False)
class Distinct:
    """A column's different spellings, and each row's position among them; -1 where it is missing."""

    words: list[str]
    codes: np.ndarray

    @classmethod
    def of(cls, text: pa.Array) -> "Distinct":
        spellings, codes = encoded(text)
        position: dict[str, int] = {}
        moved = [-1 if word in MISSING else position.setdefault(word, len(position)) for word in map(tidied, spellings)]
        return cls(list(position), np.array([*moved, -1])[codes])

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes + 1, minlength=len(self.words) + 1)[1:]

    def spread(self, values: Any, missing: Any) -> np.ndarray:
        """A value for each row, from a value for each spelling."""
        return np.append(values, missing)[self.codes]


def unguarded(cell: str) -> str:
    cell = cell.strip()
    if cell.startswith(("'", "=")) and (guarded := GUARDED.fullmatch(cell)):
        return (guarded[1] or guarded[2]).strip()
    return cell


def tidied(cell: str) -> str:
    """A cell without padding, and with each accented letter in one form."""
    cell = unguarded(cell)
    return cell if cell.isascii() else unicodedata.normalize("NFC", cell.replace("\xa0", " ").strip("\u200b\ufeff "))


def encoded(text: pa.Array) -> tuple[list[str], np.ndarray]:
    """The different values, and each row's position among them; -1 for a null."""
    found = text if pa.types.is_dictionary(text.type) else text.dictionary_encode()
    positions = pc.fill_null(found.indices, -1) if found.null_count else found.indices
    return found.dictionary.to_pylist(), positions.to_numpy()


def as_text(values: Any) -> pa.Array:
    """A typed column spelled out, with nulls for what is missing. Numbers are as short as they can be unrounded."""
    kind = kind_of(values.dtype)
    if kind == "date" and isinstance(values.dtype, np.dtype):
        return iso_text(np.asarray(values))
    if kind == "number":
        numbers = np.asarray(values, dtype=float)
        text = pa.array(numbers, from_pandas=True).cast(TEXT)
        # pyarrow would spell a record number of eleven digits with an exponent.
        long = (np.abs(numbers) >= 1e9) & (np.abs(numbers) < EXACT_BELOW) & (numbers == np.floor(numbers))
        if long.any():
            return pc.replace_with_mask(text, pa.array(long), pa.array(numbers[long].astype(np.int64)).cast(TEXT))
        return text
    return joined(pa.array(pd.Series(values).astype("str"), TEXT, from_pandas=True))


def as_cells(column: Any) -> Cells:
    """A reader's column as text, whether or not the file gave it a type."""
    return column if isinstance(column, Cells) else Cells(as_text(column).fill_null(""))


def joined(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    if not isinstance(array, pa.ChunkedArray):
        return array
    return array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()


def by_column(rows: Iterable[Sequence[str | None]], width: int) -> list[pa.Array]:
    """Rows of one width as columns. Only a batch of the rows is ever held as Python strings."""
    flat = flattened(rows)
    height = len(flat) // width
    starts = np.arange(height) * width
    columns: list[pa.Array] = []
    for batch in batches(range(width), height):
        turned = flat.take(np.add.outer(np.array(batch), starts).ravel())
        columns += [turned.slice(index * height, height) for index in range(len(batch))]
    return columns


def batches(columns: Sequence[T], height: int) -> Iterator[Sequence[T]]:
    """Runs of columns to treat as one array, so that a wide table does not pay a call for each column."""
    size = max(1, BATCH_CELLS // max(height, 1))
    return (columns[start : start + size] for start in range(0, len(columns), size))


def flattened(rows: Iterable[Sequence[str | None]]) -> pa.Array:
    return pa.concat_arrays([pa.array(batch, TEXT) for batch in _in_batches(rows)])


def _in_batches(rows: Iterable[Sequence[str | None]]) -> Iterator[list[str | None]]:
    batch: list[str | None] = []
    for row in rows:
        batch += row
        if len(batch) >= BATCH_CELLS:
            yield batch
            batch = []
    yield batch
