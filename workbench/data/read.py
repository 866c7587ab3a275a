"""Opening a table of patients, from a file, an upload, a DataFrame or a folder of images."""

import hashlib
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Final

import numpy as np
import pandas as pd

from workbench.data import examples
from workbench.data.codebook import Codebook
from workbench.data.dataset import Dataset, Reading, Source, kind_of
from workbench.data.files import limits
from workbench.data.files.formats import open_file
from workbench.data.files.kinds import typed_frame
from workbench.data.files.opened import Mends, Opened, PlacedError
from workbench.data.files.redcap_export import note_redcap
from workbench.data.images.files import FileSet
from workbench.data.images.listed import image_columns
from workbench.data.images.sniffing import holds_images
from workbench.data.written import spellings
from workbench.errors import Question, WorkbenchError

if TYPE_CHECKING:
    from workbench.data.prepare.other_files import Files

EDITION: Final = 2


def load(path: str | Path, reading: Reading | None = None, files: "Files | None" = None) -> Dataset:
    """`files` finds the other files that a preparation names. By default those are paths."""
    path = Path(path)
    if os.path.isdir(path):  # noqa: PTH112 - unlike Path.is_dir, it never raises
        return _load_folder(path.resolve(), reading or Reading(), files)
    return load_bytes(path.name, file_bytes(path), reading, str(path.resolve()), files)


def _load_folder(folder: Path, reading: Reading, files: "Files | None") -> Dataset:
    from workbench.data.images.opening import open_files

    source = Source(name=folder.name, sha256="", path=str(folder), reading=reading, edition=EDITION)
    with _naming(folder.name):
        dataset = open_files(FileSet.of_folder(folder), source, partial(_table, reading=reading))
    return _prepared(dataset, files)


def file_bytes(path: Path) -> bytes:
    try:
        with _naming(path.name), path.open("rb") as file:
            size = path.stat().st_size
            limits.check_bytes(size)
            return file.read(size or limits.MAX_BYTES + 1)  # a pipe has no size
    except (OSError, ValueError) as error:
        raise WorkbenchError(f"Cannot open {path}: {_why_not(path, error)}") from None


def load_bytes(
    name: str, content: bytes, reading: Reading | None = None, path: str | None = None, files: "Files | None" = None
) -> Dataset:
    """An upload. `path` is where the same bytes lie on the disk, if they do."""
    reading = reading or Reading()
    with _naming(name):
        limits.check_bytes(len(content))
        if holds_images(name, content):
            from workbench.data.images.opening import open_content

            source = Source(name=name, sha256="", path=path, reading=reading, edition=EDITION)
            dataset = open_content(content, source, partial(_table, reading=reading))
        elif image_columns(dataset := _table(name, content, reading, path)):
            from workbench.data.images.opening import beside_table

            dataset = beside_table(dataset)
    return _prepared(dataset, files, content)


def _table(name: str, content: bytes, reading: Reading, path: str | None = None) -> Dataset:
    opened = open_file(name, content, reading, path)
    limits.check_shape(len(opened.places), len(opened.columns))
    frame = typed_frame(opened, reading)
    source = Source(name=name, sha256=hashlib.sha256(content).hexdigest(), path=path, reading=reading, edition=EDITION)
    return _dataset(frame, opened, source, content)


def from_frame(
    frame: pd.DataFrame, name: str = "table", reading: Reading | None = None, files: "Files | None" = None
) -> Dataset:
    """A copy of a DataFrame. Its columns of strings are read as a file's would be."""
    from workbench.data.files.frames import open_frame

    reading = reading or Reading()
    with _naming(name):
        opened = open_frame(frame, Mends())
        typed = typed_frame(opened, reading)
    # Of the earlier reading, so that a study of format 1 still knows its table.
    earlier = typed.copy(deep=False)
    for column, values in opened.earlier.items():
        earlier[column] = values
    source = Source(name=name, sha256=_digest(earlier), reading=reading, edition=EDITION)
    return _prepared(_dataset(typed, opened, source), files)


def check_kinds(dataset: Dataset, names: Collection[str] | None = None) -> None:
    """Refuse a type that was given for a column that the table lacks. The readers pass over those."""
    kinds = dataset.source.reading.kinds if names is None else names
    present = {name.strip().casefold() for name in dataset.frame.columns} if kinds else set()
    for name in kinds:
        if name.strip().casefold() not in present:
            dataset.column(name)


def _dataset(frame: pd.DataFrame, opened: Opened, source: Source, content: bytes | None = None) -> Dataset:
    guessed = Reading(**opened.guessed, kinds=dict(zip(frame.columns, _kinds(frame), strict=True)))
    note_redcap(frame, opened)
    findings, spelled = opened.mends.findings(), spellings(opened, source, content)
    codebook = Codebook(
        opened.entries,
        opened.value_labels,
        spelled,
        opened.beyond,
        opened.earlier,
        opened.earlier_names,
        missing_codes=opened.missing_codes,
    )
    return Dataset(frame, source, opened.weights, opened.relation, findings, guessed, opened.sheets, codebook)


def _prepared(dataset: Dataset, files: "Files | None", content: bytes | None = None) -> Dataset:
    if not dataset.source.reading.preparation:
        return dataset
    from workbench.data.prepare.other_files import Files
    from workbench.data.prepare.preparation import prepared

    return prepared(dataset, dataset.source.reading, replace(files or Files(), own=content))


def _kinds(frame: pd.DataFrame) -> list:
    return ["number" if dtype.kind == "f" else kind_of(dtype) for dtype in frame.dtypes]


def _digest(frame: pd.DataFrame) -> str:
    numeric = np.array(_kinds(frame)) == "number"
    digest = hashlib.sha256(repr((frame.columns.tolist(), numeric.tolist())).encode(errors="replace"))
    digest.update(np.ascontiguousarray(frame.loc[:, numeric].to_numpy(float).T).data)
    for _, column in frame.loc[:, ~numeric].items():
        digest.update(pd.util.hash_pandas_object(column, index=False).to_numpy().tobytes())
        if isinstance(column.dtype, pd.CategoricalDtype):
            digest.update(repr(column.dtype.categories.tolist()).encode())
    return digest.hexdigest()


@contextmanager
def _naming(name: str) -> Iterator[None]:
    """Readers word their faults without knowing the file's name."""
    try:
        yield
    except Question as question:
        raise Question(f"{name}: {question}", question.answers) from None
    except WorkbenchError as error:
        raise WorkbenchError(f"{name}{',' if isinstance(error, PlacedError) else ':'} {error}") from None
    except MemoryError:
        raise WorkbenchError(f"{name}: there is not enough memory to open it. Export fewer rows or columns.") from None


def _why_not(path: Path, error: Exception) -> str:
    if isinstance(error, FileNotFoundError):
        near: list[str] = []
        with suppress(OSError):
            near = get_close_matches(path.name, [each.name for each in islice(path.parent.iterdir(), 2000)], 1, 0.8)
        if not near and str(path) in examples.FILES:
            return "there is no such file. To copy the examples into this folder, run: workbench examples ."
        return "there is no such file." + (f" Did you mean {near[0]}?" if near else "")
    if os.path.isdir(path):  # noqa: PTH112 - unlike Path.is_dir, it never raises
        return "it is a folder. Give a file in it."
    if isinstance(error, PermissionError):
        return "permission is denied. If another program has it open, close it there."
    return f"{getattr(error, 'strerror', None) or error}."
