"""A column as its file wrote it."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.dataset import Dataset, Source, kind_of
from workbench.data.files import limits
from workbench.data.files.cells import TEXT, Cells, as_text, unguarded
from workbench.data.files.formats import open_file
from workbench.data.files.opened import Opened
from workbench.errors import WorkbenchError

READ_SINGLY = 3


def spellings(opened: Opened, source: Source, content: bytes | None = None) -> Mapping[str, Any]:
    """What the Codebook keeps of the columns that cannot be spelled again from their values."""
    if content is None or "encoding" not in opened.guessed:
        return _spelled(opened)
    on_disk = len(content) > limits.MOST_BYTES_KEPT and source.path is not None and Path(source.path).is_file()
    whole = partial(_open_again, source, None if on_disk else content, tuple(opened.columns))
    return _TextFile(opened.split_again or whole, dict.fromkeys(opened.columns))


def written(dataset: Dataset, name: str) -> pd.Series:
    column, spelled = dataset.column(name), dataset.codebook.spelled.get(name)
    if isinstance(spelled, Cells) and len(spelled.text) == len(column):
        text = pc.utf8_trim_whitespace(spelled.text.cast(TEXT))
        if any(pc.any(pc.starts_with(text, guard)).as_py() for guard in "'="):
            text = pa.array([cell and unguarded(cell) for cell in text.to_pylist()], TEXT)
        text = pc.if_else(pc.equal(text, ""), None, text)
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

    read: Callable[[Sequence[str]], dict[str, Any]]
    names: dict[str, None]
    known: dict[str, Any] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Any:
        if name in self.names and name not in self.known:
            # Each reading passes over the whole file, so whoever wants many columns gets them all at once.
            wanted = [name] if len(self.known) < READ_SINGLY else list(self.names)
            self.known.update(dict.fromkeys(wanted) | self.read(wanted))
        return self.known[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)


def _open_again(source: Source, content: bytes | None, names: Sequence[str], _wanted: Sequence[str]) -> dict[str, Any]:
    """Every column, for a file that cannot be read in part."""
    if content is None:
        with suppress(OSError):
            content = Path(source.path or "").read_bytes()
        if content is None or hashlib.sha256(content).hexdigest() != source.sha256:
            raise WorkbenchError(f"{source.name} has changed or moved since it was opened. Open it again.")
    reading = source.reading.changed(kinds=dict.fromkeys(names, "text"))
    return dict.fromkeys(names) | _spelled(open_file(source.name, content, reading, None))
