"""The pieces that a report is made of. All of their text is plain: nothing in it is markup."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import pandas as pd

from workbench.numerals import figure
from workbench.views.kit.printed import Printed
from workbench.views.kit.wording import sentences

ESTIMATES_ON_ONE_LINE = 4
INDENT = "\N{EM SPACE}"  # starts a row that belongs to the one above it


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
class Numbered:
    """What every exhibit has. The document numbers those of each kind, and moves those of the `appendix` there."""

    key: str
    caption: str
    number: int = field(default=0, kw_only=True)
    appendix: bool = field(default=False, kw_only=True)

    @property
    def numeral(self) -> str:
        return f"{'A' if self.appendix else ''}{self.number}"

    @property
    def label(self) -> str:
        return f"{type(self).__name__} {self.numeral}"


@dataclass(frozen=True, eq=False)
class Table(Numbered):
    """`rows` are as printed, and `data` has the same figures unrounded, for a spreadsheet.

    A row of one cell is a heading for the rows under it. The first `stubs` columns name the row, and `spanner`
    stands over the others.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    data: pd.DataFrame | None = None
    note: str = ""
    stubs: int = 1
    spanner: str = ""

    @classmethod
    def of_values(
        cls, key: str, caption: str, header: Sequence[str], records: Sequence[Sequence], note: str = ""
    ) -> "Table":
        """A table of text, counts and other plain numbers."""
        rows = [[_printed(value) for value in record] for record in records]
        return cls(key, caption, header, rows, pd.DataFrame(list(records), columns=list(header)), note)

    @classmethod
    def of_printed(
        cls, key: str, caption: str, printed: Printed, data: pd.DataFrame, note: str = "", stubs: int = 1
    ) -> "Table":
        """A table whose first `stubs` columns name each row. Intervals go under their values if they are many."""
        gap = " " if printed.cells.shape[1] - 1 <= ESTIMATES_ON_ONE_LINE else "\n"
        rows = [
            [*row[:stubs], *(cell.replace(" ", gap, 1) if " to " in cell else cell for cell in row[stubs:])]
            for row in printed.cells.to_numpy().tolist()
        ]
        return cls(key, caption, list(printed.cells), rows, data, sentences(note, *printed.notes), stubs)

    def without_repeats(self, names: int) -> "Table":
        """With each row's first cells blank where they say what the row above says."""
        rows = [
            [*([""] * names if at and row[:names] == self.rows[at - 1][:names] else row[:names]), *row[names:]]
            for at, row in enumerate(self.rows)
        ]
        return replace(self, rows=rows)

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(list(self.rows), columns=list(self.header)) if self.data is None else self.data


@dataclass(frozen=True, eq=False)
class Figure(Numbered):
    """`draw` gives an Altair chart or SVG text. It is called only by a format that shows pictures."""

    draw: Callable[[], Any]
    data: pd.DataFrame
    note: str = ""

    def frame(self) -> pd.DataFrame:
        return self.data


@dataclass(frozen=True, eq=False)
class Supplement(Numbered):
    """A table too long for a page. The workbook and the bundle hold it.

    One that has live formulas adds its own `sheets` to an XlsxWriter workbook.
    """

    data: pd.DataFrame
    note: str = ""
    sheets: Callable[[Any], None] | None = None

    def frame(self) -> pd.DataFrame:
        return self.data


Exhibit = Table | Figure | Supplement
Block = Paragraph | Verbatim | Exhibit


def _printed(value: object) -> str:
    if isinstance(value, float):
        return figure(value)
    return f"{value:,}" if isinstance(value, int) else str(value)
