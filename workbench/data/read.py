"""Opening a table of patients."""

import hashlib
import io
import re
import shlex
from pathlib import Path

import pandas as pd

from workbench.data.dataset import Dataset, Reading, Source, kind_of
from workbench.errors import WorkbenchError


def load(path: str | Path, reading: Reading | None = None) -> Dataset:
    path = Path(path)
    try:
        content = path.read_bytes()
    except OSError as error:
        raise WorkbenchError(f"Cannot open {path}: {error.strerror}.") from None
    return load_bytes(path.name, content, reading, str(path.resolve()))


def load_bytes(name: str, content: bytes, reading: Reading | None = None, path: str | None = None) -> Dataset:
    source = Source(name=name, sha256=hashlib.sha256(content).hexdigest(), path=path, reading=reading or Reading())
    text = content.decode("utf-8-sig")
    if not name.lower().endswith(".arff"):
        separator = max(",;\t", key=text.partition("\n")[0].count)
        return Dataset(_typed(pd.read_csv(io.StringIO(text), sep=separator).reset_index(drop=True)), source)
    header, rows = re.split(r"(?im)^@data", text, maxsplit=1)
    labels = {}
    for column, kind in re.findall(r"(?im)^\s*@attribute\s+('.*?'|\S+)\s+(.*)", header):
        labels[column.strip("'")] = shlex.split(kind.strip()[1:-1].replace(",", " ")) if kind[0] == "{" else None
    types = {column: pd.CategoricalDtype(found) if found else float for column, found in labels.items()}
    frame = pd.read_csv(
        io.StringIO(rows), names=list(types), dtype=types, quotechar="'", comment="%", skipinitialspace=True,
        na_values="?", keep_default_na=False,
    )  # fmt: skip
    return Dataset(frame, source, relation=re.findall(r"(?im)^@relation\s+(.*)", header)[0].strip())


def from_frame(frame: pd.DataFrame, name: str = "table") -> Dataset:
    frame = _typed(frame.reset_index(drop=True).rename(columns=str))
    digest = hashlib.sha256(pd.util.hash_pandas_object(frame).to_numpy().tobytes()).hexdigest()
    return Dataset(frame, Source(name=name, sha256=digest))


def _typed(frame: pd.DataFrame) -> pd.DataFrame:
    for name, column in frame.items():
        if kind_of(column.dtype) == "category":
            frame[name] = column.cat.rename_categories(str)
        elif kind_of(column.dtype) == "text":
            frame[name] = column.astype("str").astype("category")
        elif kind_of(column.dtype) == "number":
            frame[name] = column.astype(float)
    return frame
