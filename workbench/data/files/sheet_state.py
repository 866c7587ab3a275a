"""What a sheet holds beside its values, which calamine does not give: formats, hidden parts and formulas."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from workbench.data.files.unit_names import is_unit

Position = tuple[int, int]

BUILT_IN_PERCENT = (9, 10)  # ECMA-376 part 1, 18.8.30
LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
NUMBER = re.compile(r"(?:[#0?,. /]|General)+")
NUMBER_AND_REST = re.compile(r"\s*(?:[#0?,.]+|General)\s*(.*?)\s*")
COLUMN_RANGE = re.compile(r"\b([A-Z]{1,3})\$?(\d+):\.?\$?\1\$?(\d+)")
TABLE_TOTAL = re.compile(r"SUBTOTAL\(\d+,[^\[(]*\[")


class Format(NamedTuple):
    """What a number format adds to a value. `digits` is a pattern such as H000-000, in which each 0 is a digit."""

    percent: bool = False
    unit: str = ""
    digits: str = ""

    @classmethod
    def of(cls, code: str) -> "Format":
        """A % in quotes is only a letter."""
        first = code[: LITERAL.sub(lambda found: " " * len(found[0]), f"{code};").index(";")]
        bare = LITERAL.sub("", first)
        shown = LITERAL.sub(lambda found: found[0].strip('"').removeprefix("\\") if found[0][0] in '"\\' else "", first)
        if "%" in bare:
            return cls(percent=True)
        if (number := NUMBER_AND_REST.fullmatch(shown)) and is_unit(number[1]) and NUMBER.fullmatch(bare):
            return cls(unit=number[1])
        is_code = re.fullmatch(r"[0 ()/-]+", bare) and 1 < bare.count("0") == shown.count("0")
        return cls(digits=shown.strip() if is_code else "")

    def padded(self, number: int) -> str:
        first, *rest = self.digits.split("0")
        digits = str(number).zfill(len(rest))
        return first + digits[: -len(rest)] + "".join(map(str.__add__, digits[-len(rest) :], rest))


@dataclass(eq=False)
class SheetState:
    """Rows and columns count from 0. `uncalculated` gives the rows of such cells in each column, and `formats` the same
    for each number format that tells something.
    """

    formats: dict[Format, dict[int, list[int]]] = field(default_factory=lambda: defaultdict(lambda: defaultdict(list)))
    uncalculated: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    filtered_columns: list[int] = field(default_factory=list)
    merged: list[tuple[Position, Position]] = field(default_factory=list)
    summing: Counter[int] = field(default_factory=Counter)  # in each row, the formulas over the cells above them

    def add_formula(self, row: int, column: int, formula: str) -> None:
        ranges = COLUMN_RANGE.findall(formula) if ":" in formula else ()
        above = any(column_number(letters) == column and int(top) < int(end) <= row for letters, top, end in ranges)
        if above or TABLE_TOTAL.match(formula):
            self.summing[row] += 1


def telling_styles(styles: Iterable[int], codes: Mapping[int, str]) -> dict[int, Format]:
    """The styles, given by their format's number, that add something to a value."""
    formats = {number: Format.of(code) for number, code in (dict.fromkeys(BUILT_IN_PERCENT, "0%") | {**codes}).items()}
    return {style: formats[number] for style, number in enumerate(styles) if any(formats.get(number, ()))}


def column_number(letters: str) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1
