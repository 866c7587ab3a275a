"""The document that every format is written from. All of its text is plain: nothing in it is markup."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import pandas as pd

from workbench.evaluation.printing import figure

# What XML cannot hold, and the marks that would turn the direction of the text after them.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\u2028-\u202e\u2066-\u2069\ufffe\uffff]")
_END_OF_RIGHT_TO_LEFT = re.compile("(?<=[\u0590-\u08ff])(?=[',;:]| [\\d(])")


def printable(text: str) -> str:
    """The text with a space for each control character. Line breaks stay."""
    return _UNPRINTABLE.sub(" ", text.replace("\r\n", "\n"))


def in_reading_order(text: str) -> str:
    """Ends each Arabic or Hebrew name with a left-to-right mark, or the count after it would be set before it."""
    return _END_OF_RIGHT_TO_LEFT.sub("\u200e", text)


class Strong(str):
    """A cell of a table that is printed in bold."""


@dataclass(frozen=True)
class Paragraph:
    """`lead` is a few words in bold before the text."""

    text: str
    lead: str = ""
    tone: Literal["plain", "answer", "warning", "small"] = "plain"


@dataclass(frozen=True)
class Verbatim:
    """Text whose columns line up in a typewriter's font."""

    text: str


@dataclass(frozen=True, eq=False)
class Table:
    """`rows` are as printed, and `data` has the same figures unrounded, for a spreadsheet.

    A row of one cell is a heading for the rows under it. The first `stubs` columns name the row, and `spanner`
    stands over the others.
    """

    key: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    data: pd.DataFrame | None = None
    note: str = ""
    stubs: int = 1
    spanner: str = ""
    number: int = 0

    @classmethod
    def of_values(
        cls, key: str, caption: str, header: Sequence[str], records: Sequence[Sequence], note: str = ""
    ) -> "Table":
        """A table of text, counts and other plain numbers."""
        rows = [[_printed(value) for value in record] for record in records]
        return cls(key, caption, header, rows, pd.DataFrame(list(records), columns=list(header)), note)

    @property
    def label(self) -> str:
        return f"Table {self.number}"

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(list(self.rows), columns=list(self.header)) if self.data is None else self.data


@dataclass(frozen=True, eq=False)
class Figure:
    """`draw` gives an Altair chart or SVG text. It is called only by a format that shows pictures."""

    key: str
    caption: str
    draw: Callable[[], Any]
    data: pd.DataFrame
    note: str = ""
    number: int = 0

    @property
    def label(self) -> str:
        return f"Figure {self.number}"

    def frame(self) -> pd.DataFrame:
        return self.data


@dataclass(frozen=True, eq=False)
class Supplement:
    """A table too long for a page. The workbook and the bundle hold it."""

    key: str
    caption: str
    data: pd.DataFrame
    note: str = ""
    number: int = 0

    @property
    def label(self) -> str:
        return f"Supplement {self.number}"

    def frame(self) -> pd.DataFrame:
        return self.data


Exhibit = Table | Figure | Supplement
Block = Paragraph | Verbatim | Exhibit


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    blocks: tuple[Block, ...]


@dataclass(frozen=True, eq=False)
class Document:
    """Built a section at a time, which numbers its tables and figures."""

    title: str
    subtitle: str
    created: str
    sections: tuple[Section, ...] = ()

    def with_section(self, key: str, title: str, blocks: Iterable[Block]) -> "Document":
        counts = Counter(type(exhibit) for exhibit in self.exhibits())
        added = []
        for block in blocks:
            if isinstance(block, Exhibit):
                counts[type(block)] += 1
                block = replace(block, number=counts[type(block)])
            added.append(block)
        sections = (*self.sections, Section(key, title, tuple(added))) if added else self.sections
        return replace(self, sections=sections)

    def blocks(self) -> Iterator[Block]:
        return (block for section in self.sections for block in section.blocks)

    def exhibits(self) -> list[Exhibit]:
        return [block for block in self.blocks() if isinstance(block, Exhibit)]

    def figures(self) -> list[Figure]:
        return [block for block in self.blocks() if isinstance(block, Figure)]

    def reworded(self, change: Callable[[str], str]) -> "Document":
        """The document with every piece of its printed text changed."""
        sections = tuple(
            replace(section, blocks=tuple(reworded(block, change) for block in section.blocks))
            for section in self.sections
        )
        return replace(self, title=change(self.title), subtitle=change(self.subtitle), sections=sections)


def _printed(value: object) -> str:
    if isinstance(value, float):
        return figure(value)
    return f"{value:,}" if isinstance(value, int) else str(value)


def reworded(block: Block, change: Callable[[str], str]) -> Block:
    names = ("text", "lead", "caption", "note", "spanner")
    changed: dict[str, Any] = {name: change(getattr(block, name)) for name in names if hasattr(block, name)}
    if isinstance(block, Table):
        changed["header"] = [change(cell) for cell in block.header]
        changed["rows"] = [[type(cell)(change(cell)) for cell in row] for row in block.rows]
    return replace(block, **changed)
