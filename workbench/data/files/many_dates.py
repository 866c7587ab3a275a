"""Many dates at once. Words that differ only in their digits have one form, which is worked out once for all."""

import re
from collections.abc import Sequence
from functools import cache, partial

import numpy as np
import pyarrow as pa

from workbench.data.files.cells import TEXT, encoded
from workbench.data.files.dates import LONGEST, NOT_A_DATE, date_from, date_parts, full_year
from workbench.data.files.text_bytes import letters_of, with_letters

FEWEST_ALIKE = 30
MOST_DIGITS = 15
ZERO = np.uint8(ord("0"))


def parse_dates(words: Sequence[str]) -> np.ndarray:
    """A row of what `parse_date` gives for each word. Those of a form that few others have are left unread."""
    found = np.tile(np.array(NOT_A_DATE, dtype=float), (len(words), 1))
    text = pa.array(words, TEXT)
    letters, offsets = letters_of(text)
    shapes, codes = encoded(with_letters(text, np.where(letters - ZERO < 10, ZERO, letters)))
    sizes = np.bincount(codes)
    order, ends = np.argsort(codes, kind="stable"), np.cumsum(sizes)
    for at in np.flatnonzero(sizes >= FEWEST_ALIKE).tolist():
        parts = date_parts(shapes[at]) if shapes[at].isascii() and len(shapes[at]) <= LONGEST else None
        if parts and len(parts["second"] or "") <= MOST_DIGITS:
            rows = order[ends[at] - sizes[at] : ends[at]]
            found[rows] = _alike(parts, letters, offsets[rows])
    return found


def _alike(parts: re.Match[str], letters: np.ndarray, starts: np.ndarray) -> np.ndarray:
    @cache
    def number(name: str) -> np.ndarray:
        """A part's digits, without its sign or decimal mark."""
        value = np.zeros(len(starts), np.int64)
        for place in range(*parts.span(name)):
            if parts.string[place] == "0":
                value = 10 * value + (letters[starts + place] - ZERO)
        return value

    year = number("year") if len(parts["year"]) == 4 else full_year(number("year"), 1)
    hour = number("hour") % 12 + 12 * (parts["half"] == "pm") if parts["half"] else number("hour")
    second = number("second") / 10 ** max(len(parts["second"] or "") - 3, 0)
    zone = (60 * number("hours") + number("minutes")) * (-1 if "-" in (parts["hours"] or "") else 1)
    whole = 60 * (60 * hour + number("minute")) + second.astype(np.int64)
    possible = (year > 0) & (hour < 24) & (number("minute") < 60) & (second < 60)
    rest = np.where(possible, np.rint(second % 1 * 1e6), np.nan)
    date = date_from(parts, number, partial(_moments, year, whole, zone, rest))
    return np.column_stack(np.broadcast_arrays(*date))


def _moments(
    year: np.ndarray, seconds: np.ndarray, zone: np.ndarray, rest: np.ndarray, day: np.ndarray, month: np.ndarray
) -> np.ndarray:
    months = (12 * (year - 1970) + month - 1).view("datetime64[M]")
    later = months + np.timedelta64(1, "M")
    first, following = (each.astype("datetime64[D]").view(np.int64) for each in (months, later))
    exists = (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)
    return np.where(exists, (86_400 * (first + day - 1) + seconds) * 1e6 - 60e6 * zone + rest, np.nan)
