"""Fitting tables and pictures to an A4 page, in the same way for every format. Lengths are in points."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from math import ceil, sqrt
from typing import Literal

from workbench.charts.picture import POINTS_A_PIXEL
from workbench.views.kit.blocks import INDENT, Strong, Table

TEXT_WIDTH = 482.0  # A4 less two margins of 20 mm
FIGURE_HEIGHT = 620.0  # leaves room on the page for a heading and a caption
PADDING = 3.0  # on each side of a cell
TABLE_SIZES = (9.0, 8.0, 7.0)
LONGEST_WORD = 24  # a longer run of letters may be broken anywhere
COMFORTABLE_EMS = 11.0  # text is not squeezed into a narrower column than this
NARROWEST_TABLE = 0.6 * TEXT_WIDTH
LINES_KEPT_TOGETHER = 18  # more, moved whole to the next page, would leave much of this one empty
TYPEWRITER_EM = 0.605

Align = Literal["left", "center", "right"]
_NUMBER = re.compile(r"[<>]? ?[-−+]?[\d,.]*\d(e[-+]?\d+)?%?|[-–—·]|")
_ESTIMATE = re.compile(r"([<>]? ?[-−+]?[\d,.]*\d(e[-+]?\d+)?%?|\d{4}-\d\d-\d\d|–)\s*([(\[/,].*|s)", re.DOTALL)
_IN_PLACE_OF_A_FIGURE = ("hidden", "baseline", "yes", "no")


@dataclass(frozen=True)
class Panel:
    """As many of a table's columns as fit across the page."""

    header: list[str]
    rows: list[list[str]]
    widths: list[float]
    aligns: list[Align]
    size: float

    @property
    def short(self) -> bool:
        """Whether it is to stay on one page. A long one runs on, under its header again."""
        lines = sum(
            max(_lines(cell, width, self.size) for cell, width in zip(row, self.widths, strict=False))
            for row in self.rows
        )
        return lines <= LINES_KEPT_TOGETHER

    @property
    def parents(self) -> list[int]:
        """The rows that head indented ones, and so are not left alone at the foot of a page."""
        indented = [row[0].startswith(INDENT) for row in self.rows]
        return [at for at, (this, following) in enumerate(pairwise(indented)) if following and not this]

    @property
    def strong(self) -> list[tuple[int, int]]:
        """The row and column of each bold cell."""
        return [(y, x) for y, row in enumerate(self.rows) for x, cell in enumerate(row) if isinstance(cell, Strong)]


def panels(table: Table) -> list[Panel]:
    """The table in the largest type that fits. If none does, it is split, and each part repeats the row names."""
    body = [row for row in table.rows if len(row) == len(table.header)]
    columns = [[row[index] for row in body] for index in range(len(table.header))]
    aligns = ["left" if index < table.stubs else _alignment(cells) for index, cells in enumerate(columns)]
    spans = [_span(title, cells, align) for title, cells, align in zip(table.header, columns, aligns, strict=True)]

    def fits(chosen: Sequence[int], size: float) -> bool:
        return sum(spans[index][0] * size + 2 * PADDING for index in chosen) <= TEXT_WIDTH

    def panel(chosen: Sequence[int], size: float) -> Panel:
        rows = [[row[index] for index in chosen] if len(row) == len(spans) else list(row) for row in table.rows]
        widths = _share([spans[index] for index in chosen], size)
        return Panel([table.header[index] for index in chosen], rows, widths, [aligns[i] for i in chosen], size)

    for size in TABLE_SIZES:
        if fits(range(len(spans)), size):
            return [panel(range(len(spans)), size)]
    size = TABLE_SIZES[1]
    stubs, others = list(range(table.stubs)), list(range(table.stubs, len(spans)))
    for across in range(len(others), 0, -1):
        even = ceil(len(others) / ceil(len(others) / across))
        groups = [stubs + others[start : start + even] for start in range(0, len(others), even)]
        if even == 1 or all(fits(group, size) for group in groups):
            return [panel(group, size) for group in groups]
    return [panel(stubs, size)]


def picture_size(width: float, height: float) -> tuple[float, float]:
    """A picture of so many pixels, at its usual size if the page has room for that."""
    scale = min(POINTS_A_PIXEL, TEXT_WIDTH / width, FIGURE_HEIGHT / height)
    return width * scale, height * scale


def verbatim_size(text: str) -> float:
    """The type size at which every line of figures fits. Prose wraps, as figures do below what can be read."""
    longest = max((len(line) for line in text.splitlines() if re.search(r"  \d", line)), default=0)
    return max(5.0, min(8.0, int(2 * TEXT_WIDTH / (TYPEWRITER_EM * (longest + 1))) / 2))


def ems(text: str) -> float:
    """A little over the width of a line in a Times-like font."""
    return sum(map(_letter_ems, text))


@lru_cache(maxsize=4096)
def _letter_ems(letter: str) -> float:
    if letter in " \xa0.,:;'!|ijl":
        return 0.28
    if letter in "()[]-/ftr":
        return 0.37
    if letter in "mwMW%@—&\N{EM SPACE}" or unicodedata.east_asian_width(letter) in "WF":
        return 1.0
    if letter.isupper():
        return 0.75
    return 0.51 if letter.isascii() or letter == "–" else 0.6


def _lines(cell: str, width: float, size: float) -> int:
    return sum(max(1, ceil(ems(line) * size / width)) for line in cell.split("\n"))


def _alignment(cells: Sequence[str]) -> Align:
    if all(_NUMBER.fullmatch(cell) for cell in cells):
        return "right"
    figures = [cell for cell in cells if cell not in _IN_PLACE_OF_A_FIGURE]
    return "center" if all(_NUMBER.fullmatch(cell) or _ESTIMATE.fullmatch(cell) for cell in figures) else "left"


def _span(title: str, cells: Sequence[str], align: Align) -> tuple[float, float]:
    """The least and the most width, in ems, that a column can use. Figures are never wrapped; words are."""
    bold = 1.08
    lines = {line for cell in cells for line in cell.split("\n")}
    widest = max(map(ems, lines), default=0.0)
    least = max(min(widest, COMFORTABLE_EMS), *map(_word_ems, lines), 0.0) if align == "left" else widest
    least = max(least, bold * _word_ems(title), min(ems(title), 4 * COMFORTABLE_EMS) / 4, 1.0)
    return least, max(least, widest, bold * max(map(ems, title.split("\n"))))


def _word_ems(text: str) -> float:
    return max((ems(word[:LONGEST_WORD]) for word in re.split("[ \n]", text)), default=0.0)


def _share(spans: Sequence[tuple[float, float]], size: float) -> list[float]:
    """Each column's width. Room over the least goes first to columns that need little to stop wrapping."""
    widths = [least * size + 2 * PADDING for least, _ in spans]
    wanted = [(most - least) * size for least, most in spans]
    spare = TEXT_WIDTH - sum(widths)
    if spare < 0:
        return [width * TEXT_WIDTH / sum(widths) for width in widths]
    for place, index in enumerate(sorted(range(len(spans)), key=wanted.__getitem__)):
        given = wanted[index]
        if given > spare / (len(spans) - place):  # it will wrap, as will the rest, and longer text gets more room
            given = min(given, spare * sqrt(given) / sum(sqrt(each) for each in sorted(wanted)[place:]))
        widths[index] += given
        spare -= given
    full = TEXT_WIDTH if sum(widths) > 0.9 * NARROWEST_TABLE else NARROWEST_TABLE
    return [width + (full - sum(widths)) / len(widths) for width in widths]
