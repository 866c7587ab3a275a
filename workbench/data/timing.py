"""What the analyst has said of follow-up, and the times that a table then gives."""

import re
from dataclasses import dataclass

import numpy as np

from workbench.data.audit.names import words
from workbench.data.dataset import Dataset
from workbench.data.matching import as_days, as_numbers, find_columns
from workbench.data.titles import Titles
from workbench.data.units import same_unit

UNITS = {"hours": "hours?|hrs", "days": "days?", "weeks": "weeks?|wks", "months": "months?|mos", "years": "years?|yrs?"}


@dataclass(frozen=True)
class Timing:
    """`column` has the length of follow-up or, where the column `start` has its first date, its last.

    `competing` and `censored` are the outcome's labels for the other ways in which follow-up ends.
    """

    column: str
    start: str | None = None
    horizon: float | None = None
    competing: tuple[str, ...] = ()
    censored: tuple[str, ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,) if self.start is None else (self.start, self.column)

    @property
    def called(self) -> str:
        return self.column if self.start is None else f"the time from {self.start} to {self.column}"

    def times(self, dataset: Dataset, rows: np.ndarray) -> np.ndarray:
        """NaN where one is missing."""
        file = dataset.source.name
        cells = [dataset.column(name).iloc[rows] for name in find_columns(dataset, self.columns)]
        return as_numbers(cells[0], file) if self.start is None else as_days(cells[1], file) - as_days(cells[0], file)

    def unit(self, titles: Titles) -> str:
        """From the codebook, or else from the column's name or label. It is empty where nothing says."""
        if self.start is not None:
            return "days"
        if stated := titles.units.get(self.column):
            return next((unit for unit in UNITS if same_unit(unit, stated)), stated)
        text = f"{words(self.column)} {words(titles.label(self.column))}"
        named = [unit for unit, spellings in UNITS.items() if re.search(rf"\b(?:{spellings})\b", text)]
        return named[0] if len(named) == 1 else ""


def length(time: float, unit: str) -> str:
    """`1,825 days`, `1 year`, or a bare number where the unit is not known."""
    return f"{time:,.10g} {unit.removesuffix('s') if time == 1 and unit in UNITS else unit}".strip()


def moment(time: float, unit: str) -> str:
    """The same after `by` or `at`, where a bare number would say nothing."""
    return length(time, unit) if unit else f"time {length(time, unit)}"
