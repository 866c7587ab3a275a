"""Ranges such as 3-5, which a spreadsheet turns into dates as they are typed."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd

from workbench.data.files.dates import MONTHS, NOT_A_DATE, parse_date
from workbench.data.files.opened import Mend

MOST_BANDS = 40
BAND = re.compile(r"\d{1,3} ?[-–] ?\d{1,3}|[<>≤≥]=? ?\d{1,3}|\d{1,3} ?\+")
SHORT_DATE = re.compile(r"\d\d?[-. ]+(\w{3,4})\.?|(\w{3,4})[-. ]+\d\d?")
SERIAL = re.compile(r"[1-4]\d{4}")

MADE_DATES = Mend(
    "ranges-as-dates", "warning", "In {columns}, a spreadsheet seems to have turned ranges such as 3-5 into dates",
    "They were not changed back. Format the column as text in the spreadsheet, and type those ranges again.",
)  # fmt: skip


def dates_among_bands(words: list[str]) -> np.ndarray | None:
    """Which spellings are dates, in a column of a few bands of which some became dates."""
    if len(words) > MOST_BANDS:
        return None
    bands = np.array([bool(BAND.fullmatch(word)) for word in words], dtype=bool)
    dated = np.array(list(map(_is_short_date, words)), dtype=bool)
    if bands.any():
        dated |= [bool(SERIAL.fullmatch(word)) or parse_date(word) is not NOT_A_DATE for word in words]
    elif len(words) > 6:
        return None  # more likely days of a year, or months
    return dated if dated.any() and 2 * (bands | dated).sum() > len(words) else None


def are_bands(dates: np.ndarray) -> bool:
    """Whether a few much-repeated dates of one year spell bands that follow each other, as 1-2, 3-5 and 6-10 do."""
    distinct = pd.DatetimeIndex(pd.unique(dates)).dropna()
    if not 1 < len(distinct) <= min(6, len(dates) / 3) or distinct.year.nunique() > 1:
        return False
    for ends in ((distinct.day, distinct.month), (distinct.month, distinct.day)):
        bands = sorted(zip(*ends, strict=True))
        if all(low < high for low, high in bands) and all(0 <= b[0] - a[1] <= 1 for a, b in pairwise(bands)):
            return True
    return False


def _is_short_date(word: str) -> bool:
    parts = SHORT_DATE.fullmatch(word)
    return parts is not None and (parts[1] or parts[2]).lower() in MONTHS
