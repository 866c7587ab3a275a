"""A table of patients, and where it came from."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, field_validator

from workbench.choices import PREPARING, READING_OPTIONS, Kind, ReadingFields
from workbench.data.codebook import Codebook
from workbench.errors import Finding, Remedy, listing, unknown
from workbench.options import Record

# The columns that stand beside the pixels of image files.
FILE, CLASS, SPLIT, PATIENT, FAULT = "file", "class", "split", "patient", "image_fault"
NO_IMAGES = "none"  # in place of the column that names them
EACH = "each"  # in place of one window for all images
SMALLEST_SIDE, LARGEST_SIDE = 4, 128
SIDES = re.compile(r"(\d{1,9})(?: ?[x×] ?(\d{1,9}))?", re.IGNORECASE)
WINDOW = re.compile(r"(-?\d+(?:\.\d+)?(?:e[+-]?\d\d?)?) to (-?\d+(?:\.\d+)?(?:e[+-]?\d\d?)?)")


class Reading(ReadingFields, Record):
    """How to read and prepare a file. What is left as None is worked out from the file."""

    @field_validator("separator")
    @classmethod
    def _one_character(cls, separator: str | None) -> str | None:
        if separator is None or re.fullmatch(r"[\t !#-~]", separator):
            return separator
        raise ValueError("it must be one character, such as , or ; or a tab")

    @field_validator("image_size", mode="before")
    @classmethod
    def _size(cls, size: object) -> str | None:
        if size is None:
            return None
        found = SIDES.fullmatch(str(size).strip())
        if found and all(SMALLEST_SIDE <= int(side) <= LARGEST_SIDE for side in filter(None, found.groups())):
            return found[0]
        raise ValueError(f"it must be from {SMALLEST_SIDE} to {LARGEST_SIDE} pixels a side, such as 64 or 48x32")

    @field_validator("image_window")
    @classmethod
    def _window(cls, window: str | None) -> str | None:
        if window in (None, EACH) or ((ends := WINDOW.fullmatch(str(window))) and float(ends[1]) < float(ends[2])):
            return window
        raise ValueError("it must be a rising range such as '0 to 4095', or 'each'")

    @field_validator("join", "derive", "describe", mode="before")
    @classmethod
    def _lines(cls, lines: object) -> object:
        return () if lines is None else (lines,) if isinstance(lines, str) else lines

    @field_validator("codebook", mode="before")
    @classmethod
    def _path(cls, file: object) -> object:
        return os.fspath(file) if isinstance(file, os.PathLike) else file

    @property
    def image_sides(self) -> tuple[int, int] | None:
        """The width and the height."""
        found = SIDES.fullmatch(self.image_size or "")
        return (int(found[1]), int(found[2] or found[1])) if found else None

    @property
    def window_ends(self) -> tuple[float, float] | None:
        found = WINDOW.fullmatch(self.image_window or "")
        return (float(found[1]), float(found[2])) if found else None

    @property
    def preparation(self) -> dict[str, Any]:
        """The fields that are set, of those that change the table once it has been read."""
        return {name: value for name in PREPARING if (value := getattr(self, name))}

    def unprepared(self) -> Self:
        return self.changed(**{name: READING_OPTIONS[name].default for name in PREPARING})

    def remedied(self, remedy: Remedy) -> Self:
        """A remedy's join or formula is added to those that there are, or takes one's place. Others replace these."""
        changes: dict[str, Any] = {"kinds": self.kinds | dict(remedy.kinds)}
        for name, value in remedy.reading:
            now = changes.get(name, getattr(self, name))
            if isinstance(now, tuple):
                now = tuple(value if each == remedy.instead_of else each for each in now)
            changes[name] = tuple(dict.fromkeys([*now, value])) if isinstance(now, tuple) else value
        return self.changed(**changes)


class OtherFile(Record):
    """A file that was joined to a table, or its codebook."""

    name: str
    sha256: str
    path: str | None = None


class Change(Record):
    """What one stage of a preparation did. It is saved and reported, so it holds no path and no patient's value."""

    option: Literal["codebook", "one_row", "join", "derive"]
    title: str = Field(description="A few words for a list or a box of the flow, such as 'Joined labs.csv'.")
    method: str = Field(description="Whole sentences for the methods, with no counts.")
    rows_before: int
    rows_after: int
    counts: dict[str, int] = Field({}, description="As in {'Patients with no row in labs.csv': 3}.")
    made: dict[str, tuple[str, ...]] = Field({}, description="Each new column, and the table's that it came from.")


class Imaging(Record):
    """How a table's image files became its pixel columns. It names no file."""

    width: int
    height: int
    colour: Literal["grey", "colour"]
    resized: bool = False
    window: str | None = Field(None, description="As in a Reading, where any image had over 8 bits.")
    file: str | None = Field(None, description="The column that names the files.")
    guessed_patient: bool = Field(False, description="Whether the column `patient` was made from their paths.")

    @property
    def channels(self) -> int:
        return 3 if self.colour == "colour" else 1

    @property
    def identifiers(self) -> list[str]:
        return [*([self.file] if self.file else []), *([PATIENT] if self.guessed_patient else [])]

    @property
    def reading(self) -> dict[str, str | None]:
        """The fields of a Reading that scale other images in the same way."""
        return {"image_size": f"{self.width}x{self.height}", "image_colour": self.colour, "image_window": self.window}

    @property
    def method(self) -> str:
        """What was done to them, if anything."""
        size = f"Images were scaled to {self.width} × {self.height} pixels by bilinear interpolation, without cropping."
        ends = "each image's own range" if self.window == EACH else f"the values from {self.window}"
        depth = f"Images of more than 8 bits were brought to 8 by spreading {ends} from black to white."
        return " ".join([*([size] if self.resized else []), *([depth] if self.window else [])])


class Source(Record):
    """Enough to find a table again and to tell whether it has changed."""

    name: str
    sha256: str
    path: str | None = None
    reading: Reading = Field(default_factory=Reading, description="What the analyst asked for, not what was guessed.")
    edition: Literal[1, 2] = Field(1, description="The rules that read it. Files of format 1 do not say, and had 1.")
    others: tuple[OtherFile, ...] = Field((), description="The files that its preparation names.")
    changes: tuple[Change, ...] = Field((), description="What its preparation did, in the order of `PREPARING`.")
    images: Imaging | None = Field(None, description="Set where its pixels came from images, not from its own cells.")

    @property
    def digests(self) -> tuple[str, ...]:
        """The hashes of every file that the table is made from."""
        return (self.sha256, *(each.sha256 for each in self.others))

    @property
    def mark(self) -> str:
        """The start of each of those, which is enough to tell versions apart."""
        return ", ".join(digest[:8] for digest in self.digests)

    @property
    def row_changes(self) -> tuple[str, ...]:
        """What has made its rows other than the file's."""
        return tuple(self.reading.one_row or "" for each in self.changes if each.option == "one_row")

    @property
    def derived(self) -> dict[str, tuple[str, ...]]:
        """Each derived column, in the order of the formulas, with the columns that its formula names."""
        return {
            name: sources for each in self.changes if each.option == "derive" for name, sources in each.made.items()
        }

    @property
    def in_formulas(self) -> set[str]:
        return {name for sources in self.derived.values() for name in sources}

    @property
    def paths(self) -> list[str]:
        """Of every file that the table is made from, and that lies on a disk."""
        return [path for path in (self.path, *(each.path for each in self.others)) if path]

    def without_paths(self) -> Self:
        return self.changed(path=None, others=[each.changed(path=None) for each in self.others])


@dataclass(frozen=True, eq=False)
class Dataset:
    """Every column of a file as category, number, string or datetime, indexed from 0 in the file's order.

    Category labels are strings. `guessed` holds the reading that was really used, with None for what does not apply to
    the file, and `findings` what was mended. `in_memory` has those of the source's other files that are on no disk.
    """

    frame: pd.DataFrame
    source: Source
    weights: np.ndarray | None = None
    relation: str | None = None  # set for ARFF files alone
    findings: tuple[Finding, ...] = ()
    guessed: Reading | None = None
    sheets: tuple[str, ...] = ()
    codebook: Codebook = field(default_factory=Codebook)
    in_memory: Mapping[str, bytes | pd.DataFrame] = field(default_factory=dict, repr=False)

    def column(self, name: str) -> pd.Series:
        if name not in self.frame.columns:
            others = (each for each in self.frame.columns if not (self.source.images and each.startswith("pixel_")))
            raise unknown(f"column of {self.source.name} called", name, others)
        return self.frame[name]

    def has_finding(self, name: str, *codes: str) -> bool:
        """Whether a finding names this column: one with any of these codes, if some are given."""
        return any(name in each.columns for each in self.findings if not codes or each.code in codes)

    def codes(self, name: str) -> dict[str, str]:
        """The code that each of a column's categories stands for. It is empty where no label replaced a code."""
        meanings = self.codebook.value_labels.get(name)
        if not meanings or kind_of(self.frame[name].dtype) != "category":
            return {}
        known = {label.strip(): code for code, label in meanings.items()}
        known |= {f"{label.strip()} ({code})": code for code, label in meanings.items()}
        labels = self.frame[name].cat.categories.tolist()
        return {label: known.get(label, label) for label in labels} if known.keys() & set(labels) else {}

    def compared(self, name: str, limits: Sequence[float], operator: str = ">=") -> pd.Series:
        """A column for comparing with these numbers, as a filter or a cut does.

        `<50` lies just under 50, and 5.7 in single precision is 5.7. A cell that could lie on either side is refused,
        unless the analyst has said how to read it.
        """
        from workbench.data.sides import compared

        return compared(self, name, limits, operator)

    def written(self, name: str) -> pd.Series:
        """A column as text, as the file wrote it but for padding and formula guards. Only an empty cell is missing."""
        from workbench.data.written import written

        return written(self, name)

    def as_read_for(self, saved: Source) -> "Dataset":
        """The table on the scales and with the labels that a study or model, made from `saved`, knows."""
        if saved.edition >= self.source.edition:
            return self
        book, frame = self.codebook, self.frame.copy(deep=False)
        earlier = {name: column for name, column in book.earlier.items() if len(column) == len(frame)}
        for name, column in earlier.items():
            frame[name] = column
        findings = self.findings
        if earlier:
            seen = f"The release that saved this read {listing(earlier)} by other rules."
            done = "They were read by those rules again, to give the same answers. A new study uses the present ones."
            others = (each for each in findings if not each.columns or not set(each.columns) <= set(earlier))
            findings = (*others, Finding("earlier-reading", "warning", seen, done, tuple(earlier)))
        entries = {
            name: each for name, each in book.entries.items() if name not in earlier and each.role != "bookkeeping"
        }
        codebook = replace(book, entries=entries, earlier={}, missing_codes={})
        source = self.source.changed(edition=saved.edition)
        if book.earlier_names:
            frame, codebook = frame.rename(columns=book.earlier_names), codebook.renamed(book.earlier_names)
        return replace(self, frame=frame, source=source, findings=findings, codebook=codebook)


def kind_of(dtype: object) -> Kind:
    if isinstance(dtype, pd.CategoricalDtype):
        return "category"
    if pd.api.types.is_datetime64_any_dtype(dtype):
        return "date"
    return "number" if pd.api.types.is_numeric_dtype(dtype) else "text"
