"""What a sheet holds beside its values, which calamine does not give: formats, hidden parts and formulas."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

Position = tuple[int, int]

BUILT_IN_PERCENT = (9, 10)  # ECMA-376 part 1, 18.8.30
LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
COLUMN_RANGE = re.compile(r"\b([A-Z]{1,3})\$?(\d+):\.?\$?\1\$?(\d+)")
TABLE_TOTAL = re.compile(r"SUBTOTAL\(\d+,[^\[(]*\[")


@dataclass(eq=False)
class SheetState:
    """Rows and columns count from 0. `percent` and `uncalculated` give the rows of such cells in each column."""

    percent: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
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


def percent_styles(styles: Iterable[int], formats: Mapping[int, str]) -> set[int]:
    """Which styles, given by their format's number, show 0.1 as 10%. A % in quotes is only a letter."""
    codes = dict.fromkeys(BUILT_IN_PERCENT, "0%") | dict(formats)
    percent = {number for number, code in codes.items() if "%" in LITERAL.sub("", code).partition(";")[0]}
    return {style for style, number in enumerate(styles) if number in percent}


def column_number(letters: str) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1
