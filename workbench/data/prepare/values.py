"""What a part of a formula comes to, for every row at once."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from math import isfinite, nan
from typing import Literal, Self

import numpy as np
import pandas as pd

from workbench.data.files.numbers import parse_number
from workbench.data.matching import days, recode
from workbench.data.spelling import answers, label_key, says_no_answer

Sort = Literal["number", "condition", "text", "date"]
DAY = 86_400.0
ANSWERS = ("no", "yes")
EARLIEST, LATEST = -62_135_596_800, 253_402_300_799  # the years 1 and 9999, in seconds


@dataclass(frozen=True, eq=False)
class Value:
    """`cells` are floats, NaN where missing: 1 or 0 for a condition, seconds since 1970 for a date, and for a text its
    position among the `labels`. `codes` gives the label of each code, for a column that has them.
    """

    sort: Sort
    cells: np.ndarray
    labels: tuple[str, ...] = ()
    codes: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of_text(
        cls, positions: np.ndarray, labels: Sequence[str | None], codes: Mapping[str, str] | None = None
    ) -> Self:
        """The position -1 is missing, and so is an empty label. Labels may repeat."""
        moved, distinct = pd.factorize(np.array([label or None for label in labels], dtype=object))
        cells = recode(positions, moved).astype(float)
        return cls("text", np.where(cells < 0, nan, cells), tuple(distinct), codes or {})

    @property
    def known(self) -> np.ndarray:
        return ~np.isnan(self.cells)

    @property
    def positions(self) -> np.ndarray:
        return np.where(self.known, self.cells, -1).astype(np.intp)

    def by_label(self, numbers: Sequence[float] | np.ndarray) -> np.ndarray:
        """A number for each row of a text, from one for each label."""
        return np.append(np.array(numbers, float), nan)[self.positions]

    def reworded(self, change: Callable[[str], str | None]) -> "Value":
        return Value.of_text(self.positions, list(map(change, self.labels)))

    def as_column(self) -> pd.Series:
        if self.sort == "number":
            return pd.Series(self.cells + 0)  # adding 0 turns -0.0 into 0.0
        if self.sort == "date":
            return pd.Series(moments(self.cells))
        labels = pd.Index(self.labels if self.sort == "text" else ANSWERS, dtype="str")
        return pd.Series(pd.Categorical.from_codes(self.positions, labels))


def seconds(column: pd.Series) -> np.ndarray:
    """Dates on the table's own clock. Whole seconds are exact in a float, as fractions of a day are not."""
    return np.round(days(column.dt.tz_localize(None)) * DAY, 3)


def moments(cells: np.ndarray) -> np.ndarray:
    known = ~np.isnan(cells)
    counted = np.round(np.where(known, cells, 0) * 1e3).astype(np.int64) * 1000
    return np.where(known, counted.view("datetime64[us]"), np.datetime64("NaT", "us"))


def label_numbers(text: Value, decimal: str | None) -> list[float]:
    """Each label as a number: its code, or what it spells, or 1 for yes and 0 for no. Otherwise NaN."""
    code_of = {label_key(label): code for code, label in text.codes.items()}
    code_of |= {label_key(f"{label} ({code})"): code for code, label in text.codes.items()}
    numbers = [_number(code_of.get(label_key(label), label), decimal) for label in text.labels]
    if text.codes:  # 9=unknown is not the highest stage
        numbers = [nan if says_no_answer(label) else number for label, number in zip(text.labels, numbers, strict=True)]
    return numbers if any(map(isfinite, numbers)) else label_answers(text)


def label_answers(text: Value) -> list[float]:
    keys = list(map(label_key, text.labels))
    says = answers(set(keys))
    return [float(says.get(key, nan)) for key in keys]


def label_dates(text: Value) -> np.ndarray:
    """Only 2024-01-31 is read, since 01/02/2024 could be either of two days."""
    labels = pd.Series(text.labels, dtype="str")
    plain = labels.where(labels.str.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[ T][0-9]{2}:[0-9]{2}(?::[0-9]{2})?)?"))
    return seconds(pd.to_datetime(plain, format="ISO8601", errors="coerce").dt.as_unit("us"))


def _number(label: str, decimal: str | None) -> float:
    parsed = parse_number(label.strip())
    meant = (parsed.comma, parsed.point) if decimal == "," else (parsed.point, parsed.comma)
    return next(filter(isfinite, meant), nan)
