"""Preparing a table a change at a time, and seeing what each would do."""

from dataclasses import dataclass

import pandas as pd

from workbench.choices import READING_OPTIONS
from workbench.data.dataset import Change as Change
from workbench.data.dataset import Dataset, Reading
from workbench.data.prepare.formula import in_formula as in_formula
from workbench.data.prepare.functions import FUNCTIONS
from workbench.data.prepare.other_files import with_file as with_file
from workbench.errors import Finding

ROWS_PREVIEWED = 5
MOST_COLUMNS_PREVIEWED = 30
FORMULA_HELP = [
    ("+  -  *  /  ^", "Arithmetic. A decimal has a point."),
    ("=  !=  <  <=  >  >=", "A comparison, which gives yes or no. In a sum, yes counts as 1."),
    ("and, or, not", "Conditions together."),
    ('site in ("a", "b")', "Whether it is one of these."),
    ("[serum sodium]", "A column whose name has spaces or signs."),
    ('"male", "2024-01-31", missing', "A text, a date, and no value."),
    *((function.written, function.help) for function in FUNCTIONS.values()),
]


@dataclass(frozen=True, eq=False)
class PreparationPreview:
    """One table, as it is and as it would be."""

    before: Dataset
    after: Dataset

    @property
    def changes(self) -> list[Change]:
        """A codebook that only has more columns to label is no news."""
        before, after = self.before.source, self.after.source
        is_same = all(getattr(before.reading, key) == getattr(after.reading, key) for key in ("codebook", "describe"))
        new = [each for each in after.changes if each not in before.changes]
        return [each for each in new if not (is_same and each.option == "codebook")] or new

    @property
    def findings(self) -> list[Finding]:
        return [each for each in self.after.findings if each not in self.before.findings]

    @property
    def rows(self) -> pd.DataFrame:
        """The first rows of the new columns, after those that they came from."""
        made = [(name, sources) for change in self.changes for name, sources in change.made.items()]
        names = dict.fromkeys([*(each for _, sources in made for each in sources), *(name for name, _ in made)])
        frame = self.after.frame
        shown = [name for name in names if name in frame.columns]
        if not shown and len(frame) != len(self.before.frame):
            shown = frame.columns.tolist()
        rows = frame.head(ROWS_PREVIEWED)[shown[:MOST_COLUMNS_PREVIEWED]]
        dates = rows.select_dtypes("datetime").items()
        return rows.assign(**{name: each.dt.date for name, each in dates if each.equals(each.dt.normalize())})


def formula_line(name: str, formula: str) -> str:
    """The line of a derived column. An = before the formula, as a spreadsheet has it, is dropped."""
    return f"{in_formula(name)} = {formula.strip().removeprefix('=').lstrip()}"


def lines_of(reading: Reading, option: str) -> tuple[str, ...]:
    value = getattr(reading, option)
    return value if isinstance(value, tuple) else (value,) if value else ()


def without_line(reading: Reading, option: str, line: str) -> Reading:
    others = tuple(each for each in lines_of(reading, option) if each != line)
    return reading.changed(**{option: others or READING_OPTIONS[option].default})
