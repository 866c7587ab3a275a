"""A column as its file wrote it."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.dataset import Dataset, Source, kind_of
from workbench.data.files.cells import TEXT, Cells, as_text, encoded, unguarded
from workbench.data.files.formats import open_file
from workbench.data.files.opened import Opened
from workbench.errors import WorkbenchError

MOST_BYTES_KEPT = 1 << 24


def spellings(opened: Opened, source: Source, content: bytes | None = None) -> Mapping[str, Any]:
    """What the Codebook keeps of the columns that cannot be spelled again from their values."""
    if content is None or "encoding" not in opened.guessed:
        return _spelled(opened)
    on_disk = len(content) > MOST_BYTES_KEPT and source.path is not None and Path(source.path).is_file()
    return _TextFile(source, None if on_disk else content, tuple(opened.columns))


def written(dataset: Dataset, name: str) -> pd.Series:
    column, spelled = dataset.column(name), dataset.codebook.spelled.get(name)
    if isinstance(spelled, Cells) and len(spelled.text) == len(column):
        words, codes = encoded(spelled.text)
        text = pa.array([unguarded(word) or None for word in words], TEXT).take(pa.array(codes, mask=codes < 0))
    elif isinstance(spelled, pd.Series) and len(spelled) == len(column):
        text = as_text(spelled.astype("str"))
    else:
        text = _from_values(column)
        if dataset.codebook.entry(name).stored_as_fraction:
            text = pc.binary_join_element_wise(text, pa.scalar("%", TEXT), pa.scalar("", TEXT))
    return pd.Series(pd.array(text, dtype="str"), index=column.index, name=name)


def _from_values(column: pd.Series) -> pa.Array:
    if kind_of(column.dtype) == "number":
        numbers = column.to_numpy(float, na_value=np.nan)
        known = numbers[np.isfinite(numbers)]
        if (np.abs(known) < 1e6).all() and (known.astype(np.float32) == known).all():
            return pa.array(numbers.astype(np.float32), from_pandas=True).cast(TEXT)  # 5.7, not 5.699999809265137
    return as_text(column)


def _spelled(opened: Opened) -> dict[str, Any]:
    return {name: column for name, column in opened.columns.items() if isinstance(column, Cells)} | opened.spelled


@dataclass(frozen=True, eq=False, repr=False)
class _TextFile(Mapping[str, Any]):
    """Split into cells again when first asked, since the cells would take several times the file's size to keep."""

    source: Source
    content: bytes | None
    names: tuple[str, ...]

    def __getitem__(self, name: str) -> Any:
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    @cached_property
    def _columns(self) -> dict[str, Any]:
        reading = self.source.reading.changed(kinds=dict.fromkeys(self.names, "text"))
        return _spelled(open_file(self.source.name, self.content or self._from_disk(), reading, None))

    def _from_disk(self) -> bytes:
        with suppress(OSError):
            content = Path(self.source.path or "").read_bytes()
            if hashlib.sha256(content).hexdigest() == self.source.sha256:
                return content
        raise WorkbenchError(f"{self.source.name} has changed or moved since it was opened. Open it again.")
