"""The line of a join, such as `labs.csv on=id take=last`, and the file that it names."""

import re
import shlex
from dataclasses import replace
from pathlib import PurePath
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, PrivateAttr

from workbench.choices import PREPARING, READING_OPTIONS
from workbench.data.dataset import Dataset, Reading
from workbench.data.prepare.other_files import Files, file_and_options, with_file
from workbench.data.prepare.taking import Folding
from workbench.data.read import check_kinds
from workbench.errors import Remedy, WorkbenchError
from workbench.options import settings, split_list

READ_WITH = [name for name in READING_OPTIONS if name not in (*PREPARING, "kinds")]
SHARED = ("decimal", "dates", "beyond_limits", "hidden_rows")


class Join(Folding):
    """Besides these, a line takes the options for reading a file, such as `sheet=Labs` and `type=ward=category`."""

    name: ClassVar[str] = "--join"
    option: ClassVar[str] = "join"
    title: ClassVar[str] = "Join"

    key: tuple[str, ...] = Field((), description="What the other file calls the key, if not the same.")
    loose: tuple[Literal["zeros", "case"], ...] = Field((), description="What keys may differ in, and still match.")
    columns: tuple[str, ...] = Field((), description="The columns or tests to add. By default, all.")
    called: str | None = Field(None, description="What stands for the file in a new column's name, as in age_labs.")

    _file: str = PrivateAttr("")
    _reading: Reading = PrivateAttr(default_factory=Reading)
    _line: str = PrivateAttr("")

    @classmethod
    def parse(cls, line: str) -> Self:
        file, options = file_and_options(line)
        words = {key.casefold().replace("-", "_"): text for key, text in settings(f"{cls.name} {options}").items()}
        reading = {key: READING_OPTIONS[key].parsed(words.pop(key)) for key in READ_WITH if key in words}
        reading["kinds"] = READING_OPTIONS["kinds"].parsed(split_list(words.pop("type", "")))
        join = cls.from_words(words)
        join._file, join._reading, join._line = file, Reading.checked(reading, cls.name), line
        return join

    def changed(self, **values: Any) -> Self:
        join = super().changed(**values)
        join._file, join._reading, join._line = self._file, self._reading, self._line
        return join

    def remedy(self, label: str, **changes: object) -> Remedy:
        own = settings(f"{self.name} {file_and_options(self._line)[1]}")
        reading = [(key, text) for key, text in own.items() if self.field_name(key) not in type(self).model_fields]
        options = [self.changed(**changes).written(), *(f"{key}={shlex.quote(text)}" for key, text in reading)]
        return Remedy(label, reading=(("join", with_file(self._file, " ".join(options))),), instead_of=self._line)

    def opened(self, dataset: Dataset, files: Files) -> Dataset:
        """The other table. What was said of the first one's values holds for it too, unless its own line differs."""
        first, own = dataset.source.reading, self._reading
        shared = {key: getattr(own, key) or getattr(first, key) for key in SHARED}
        if not (self._file or own.sheet):
            raise WorkbenchError(f"Start {self.name} with the file to join, or name another sheet, as in sheet=Labs.")
        other = files.table(self._file, own.changed(**shared, kinds=first.kinds | own.kinds))
        check_kinds(other, own.kinds)
        name = self._file if not own.sheet else f"the sheet {own.sheet}" + (f" of {self._file}" if self._file else "")
        return replace(other, source=other.source.changed(name=name))

    def their_keys(self, other: Dataset) -> list[str]:
        return list(self.changed(key=self.key or self.on).spelled_as(other.frame.columns.tolist(), "key").key)

    @property
    def stem(self) -> str:
        called = self.called or self._reading.sheet or PurePath(self._file).stem
        return re.sub(r"\W+", "_", called).strip("_") or "joined"
