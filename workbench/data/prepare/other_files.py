"""The other files that a preparation names: on the disk, or given in memory, as the app's uploads are."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import Self, TypeAlias

import pandas as pd

from workbench.data import read
from workbench.data.dataset import NO_IMAGES, Dataset, OtherFile, Reading, Source
from workbench.errors import WorkbenchError

Given: TypeAlias = bytes | pd.DataFrame | str | Path

# A backslash is no escape here, since Windows writes its paths with them.
QUOTED_FILE = re.compile(r"""('(?:[^']|'')*'|"(?:[^"]|"")*")(?:\s+|$)""")
FIRST_OPTION = re.compile(r"(?:^|\s+)(?=[\w-]+=)|$")


def file_and_options(line: str) -> tuple[str, str]:
    """The two parts of `labs.csv on=id`. With no file, as in `sheet=Labs on=id`, the table's own is meant."""
    line = line.strip()
    if quoted := QUOTED_FILE.match(line):
        mark = line[0]
        return quoted[1][1:-1].replace(2 * mark, mark), line[quoted.end() :]
    file, options = FIRST_OPTION.split(line, maxsplit=1)
    return file, options


def with_file(file: str, options: str) -> str:
    """The line that has these two parts."""
    spelled = "'" + file.replace("'", "''") + "'" if re.search(r"""[\s'"=]""", file) else file
    return f"{spelled} {options}".strip()


def with_paths(source: Source) -> Reading:
    """A table's reading as it would be typed, with the other files' paths in place of their names."""
    paths = {each.name: each.path for each in source.others if each.path}
    reading = source.reading
    joins = [with_file(paths.get(file, file), options) for file, options in map(file_and_options, reading.join)]
    return reading.changed(join=joins, codebook=paths.get(reading.codebook or "", reading.codebook))


@dataclass(frozen=True, eq=False)
class Files:
    """Finds files by the names that lines give them, and notes each one that it opens. The name '' is the table's own.

    A name that is not among those `given` is a path, from here or from the table's folder, if `on_disk` allows that.
    """

    given: Mapping[str, Given] = field(default_factory=dict)
    on_disk: bool = True
    own: bytes | None = None
    labelling: Callable[[Dataset], Dataset] | None = None  # so that its keys and codes are as the table's own
    _table: Source | None = None
    _named: dict[str, bytes | pd.DataFrame | Path] = field(default_factory=dict)
    _opened: dict[str, OtherFile] = field(default_factory=dict)

    @classmethod
    def of(cls, source: Source, folders: Iterable[Path] = (), in_memory: Mapping[str, Given] | None = None) -> Self:
        """Those that a table was prepared with, where they were or else in one of these folders. No other is opened."""
        folders = list(folders)
        found = {each.name: place for each in source.others if (place := place_of(each, folders))}
        return cls({**found, **(in_memory or {})}, on_disk=False)

    def for_table(self, table: Source) -> Self:
        return replace(self, _table=table, _named={}, _opened={})

    def name(self, file: str) -> str:
        """What a file is called from now on: its name without folders, numbered if another file has that name."""
        if not file:
            return file
        found = self._find(file)
        plain = PurePath(file if file in self.given or not isinstance(found, Path) else found.name)
        name, count = plain.name, 1
        while not _same(self._named.setdefault(name, found), found):
            count += 1
            name = f"{plain.stem} ({count}){plain.suffix}"
        return name

    def table(self, name: str, reading: Reading | None = None) -> Dataset:
        """A file as a table, unprepared."""
        found, reading = self._found(name), (reading or Reading()).changed(image_column=NO_IMAGES)
        if isinstance(found, pd.DataFrame):
            dataset = read.from_frame(found, name, reading)
        elif isinstance(found, Path):
            dataset = read.load(found, reading)
        else:
            dataset = read.load_bytes(name or self._own().name, found, reading)
        self._note(name, dataset.source.sha256, found)
        return self.labelling(dataset) if self.labelling else dataset

    def content(self, name: str) -> bytes:
        """A file's bytes, for one that is not read as a table. A DataFrame's are those of a CSV file."""
        found = self._found(name)
        if isinstance(found, pd.DataFrame):
            content = found.to_csv(index=False).encode()
        else:
            content = read.file_bytes(found) if isinstance(found, Path) else found
        self._note(name, hashlib.sha256(content).hexdigest(), found)
        return content

    def opened(self) -> tuple[OtherFile, ...]:
        return tuple(self._opened.values())

    def in_memory(self) -> dict[str, bytes | pd.DataFrame]:
        return {name: found for name, found in self._named.items() if not isinstance(found, Path)}

    def _note(self, name: str, sha256: str, found: object) -> None:
        if name:
            path = str(found) if isinstance(found, Path) else None
            self._opened.setdefault(name, OtherFile(name=name, sha256=sha256, path=path))

    def _own(self) -> Source:
        assert self._table
        return self._table

    def _found(self, name: str) -> bytes | pd.DataFrame | Path:
        if name:
            return self._named[name] if name in self._named else self._find(name)
        if self.own is not None:
            return self.own
        if path := self._own().path:
            return Path(path)
        raise WorkbenchError(f"{self._own().name} has no other sheets. Name the file to join, as in 'labs.csv on=id'.")

    def _find(self, file: str) -> bytes | pd.DataFrame | Path:
        if file in self.given:
            found = self.given[file]
            if not isinstance(found, bytes | pd.DataFrame | str | os.PathLike):
                raise WorkbenchError(f"{file} must be a file's path or a DataFrame, not a {type(found).__name__}.")
            return found if isinstance(found, bytes | pd.DataFrame) else Path(found).resolve()
        if not self.on_disk:
            raise WorkbenchError(
                f"{self._own().name} is prepared with {file}, which is not at hand. "
                "Put it in the table's folder or, in the app, add it."
            )
        path, table = Path(os.path.expanduser(file)), self._own().path  # noqa: PTH111 - it never raises
        places = [path, *([Path(table).parent / path] if table else [])]
        found = next((each for each in places if os.path.isfile(each)), path)  # noqa: PTH113 - likewise
        return Path(os.path.realpath(found)) if os.path.isfile(found) else found  # noqa: PTH113


def place_of(file: Source | OtherFile, folders: Iterable[Path]) -> Path | None:
    """Where a saved study's file is now."""
    # A study may come from anyone, and merely looking at a \\server\share path would contact that server.
    places = [Path(file.path)] if file.path and not file.path.replace("\\", "/").startswith("//") else []
    places += [folder / Path(file.name).name for folder in folders]
    is_there = os.path.exists if isinstance(file, Source) and file.images else os.path.isfile  # they never raise
    return next((place for place in places if is_there(place)), None)


def _same(one: object, other: object) -> bool:
    return one is other or (isinstance(one, Path) and isinstance(other, Path) and one == other)
