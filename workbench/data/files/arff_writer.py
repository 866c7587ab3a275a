"""Writing ARFF that Weka opens with the same values."""

from collections.abc import Iterator
from pathlib import PurePath

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.dataset import Dataset, kind_of
from workbench.data.files.arff_syntax import quoted
from workbench.data.files.cells import TEXT, as_text, encoded
from workbench.data.files.dates import iso_text, iso_unit
from workbench.data.titles import Titles

CELLS_AT_ONCE = 1 << 22
PATTERNS = {"D": "yyyy-MM-dd", "s": "yyyy-MM-dd'T'HH:mm:ss", "ms": "yyyy-MM-dd'T'HH:mm:ss.SSS"}


def arff_pieces(dataset: Dataset) -> Iterator[bytes]:
    frame = dataset.frame
    # Java keeps milliseconds at most.
    units = {name: iso_unit(frame[name].to_numpy(), finest="ms") for name in frame.select_dtypes("datetime")}
    relation = dataset.relation or PurePath(dataset.source.name).stem
    titles = Titles.of(dataset)
    notes = {name: f"% {' '.join(titles.title(name).split())}\n" for name in (*titles.labels, *titles.units)}
    attributes = (
        f"{notes.get(name, '')}@attribute {quoted(name)} {_type(dtype, units.get(name))}\n"
        for name, dtype in frame.dtypes.items()
    )
    yield f"@relation {quoted(relation)}\n\n{''.join(attributes)}\n@data\n".encode()
    step = max(CELLS_AT_ONCE // frame.shape[1], 1000)
    for start in range(0, len(frame), step):
        cells = [_cells(column, units.get(name)) for name, column in frame.iloc[start : start + step].items()]
        if dataset.weights is not None:
            weights = as_text(dataset.weights[start : start + step])
            cells.append(pc.binary_join_element_wise(_text("{"), weights, _text("}"), _text("")))
        lines = pc.binary_join_element_wise(*cells, _text(","), null_handling="replace", null_replacement="?")
        yield "\n".join([*lines.to_pylist(), ""]).encode()


def _type(dtype: pd.api.extensions.ExtensionDtype, unit: str | None) -> str:
    if isinstance(dtype, pd.CategoricalDtype):
        return f"{{{','.join(map(quoted, dtype.categories))}}}"
    if unit:
        return f'date "{PATTERNS[unit]}"'
    return "numeric" if kind_of(dtype) == "number" else "string"


def _cells(column: pd.Series, unit: str | None) -> pa.Array:
    kind = kind_of(column.dtype)
    if kind == "number":
        return as_text(column.to_numpy())
    if kind == "date":
        return iso_text(column.to_numpy(), unit)
    words, codes = (
        (column.cat.categories, column.cat.codes.to_numpy()) if kind == "category" else encoded(as_text(column))
    )
    return pa.array([quoted(word) for word in words], TEXT).take(pa.array(codes, mask=codes < 0))


def _text(word: str) -> pa.Scalar:
    return pa.scalar(word, TEXT)
