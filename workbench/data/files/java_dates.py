"""Dates in the patterns of Java's SimpleDateFormat, which ARFF uses."""

import re
from datetime import datetime, timedelta
from math import nan

import numpy as np

from workbench.data.files.dates import MONTHS, full_year, iso_moments, microseconds

DEFAULT_PATTERN = "yyyy-MM-dd'T'HH:mm:ss"
ISO_PATTERNS = ("yyyy-MM-dd", "yyyy-MM-dd HH:mm:ss", DEFAULT_PATTERN, f"{DEFAULT_PATTERN}.SSS")
PIECE = re.compile(r"'(?:[^']|'')*'|([A-Za-z])\1*|.", re.DOTALL)
COUNTED = "yMdDHkKhmsSu"
ZONE = r"Z|(?:GMT|UTC)?[+-]\d\d?(?::?\d\d)?|[A-Z]{3,4}"
WORDED = {"M": "[A-Z]++", "E": "[A-Z]++", "a": "[AP]M", "G": "AD", "z": ZONE, "Z": ZONE, "X": ZONE}
ZONE_HOURS = {
    **{"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3},
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
}
YEARS_AHEAD = 20  # where Java puts a year of two digits
MOST_PIECES = 40


class JavaDates:
    """Reads dates in one pattern. Making one raises ValueError, with the cause, for a pattern that cannot be used."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        pieces = list(PIECE.finditer(pattern))
        if len(pieces) > MOST_PIECES:
            raise ValueError("it is too long")
        self._fields = [piece[0] for piece in pieces if piece[1]]
        followers = [*(piece[0] for piece in pieces[1:]), " "]
        parts = (_expression(piece, follower) for piece, follower in zip(pieces, followers, strict=False))
        self._form = re.compile("".join(parts), re.IGNORECASE | re.ASCII)

    def moments(self, texts: list[str]) -> np.ndarray:
        """Microseconds since 1970, in UTC where a text names a zone; NaN where it is no such date."""
        if self.pattern in ISO_PATTERNS:
            length = len(self.pattern.replace("'", ""))
            regular = [None if text == "?" else text for text in texts]
            if all(len(text) == length for text in regular if text) and (quick := iso_moments(regular)) is not None:
                return quick
        return np.array([self._parsed(text) for text in texts])

    def _parsed(self, text: str) -> float:
        if not (found := self._form.fullmatch(text.strip())):
            return nan
        said = {field[0]: value for field, value in zip(self._fields, found.groups(), strict=True)}
        try:
            return self._moment(said)
        except (ValueError, KeyError, OverflowError):
            return nan

    def _moment(self, said: dict[str, str]) -> float:
        year, month = int(said.get("y", 1970)), said.get("M", "1")
        if len(said.get("y", "")) == 2 and {"y", "yy"} & set(self._fields):
            year = full_year(year, YEARS_AHEAD)
        hour = int(said.get("H", 0)) + int(said.get("k", 0)) % 24
        if "h" in said or "K" in said:
            hour = int(said.get("h") or said["K"]) % 12 + 12 * (said.get("a", "").upper() == "PM")
        moment = datetime(
            year, int(month) if month.isdecimal() else MONTHS[month.lower()], int(said.get("d", 1)),
            hour, int(said.get("m", 0)), int(said.get("s", 0)), 1000 * int(said.get("S", 0)),
        )  # fmt: skip
        zone = said.get("z") or said.get("Z") or said.get("X") or "Z"
        return microseconds(moment + timedelta(days=int(said.get("D", 1)) - 1) - _offset(zone.upper()))


def _is_counted(field: str) -> bool:
    return field[0] in COUNTED and not field.startswith("MMM")


def _expression(piece: re.Match[str], follower: str) -> str:
    text = piece[0]
    if not piece[1]:
        literal = text[1:-1].replace("''", "'") or "'" if len(text) > 1 else text
        return re.escape(literal)
    if _is_counted(text):
        # Java counts a field's letters only where the next field follows without a break.
        return rf"(\d{{{len(text)}}})" if _is_counted(follower) else r"(\d{1,9}+)"
    if text[0] not in WORDED:
        raise ValueError(f"the letter {text[0]} is not supported")
    return f"({WORDED[text[0]]})"


def _offset(zone: str) -> timedelta:
    if found := re.search(r"([+-])(\d\d?):?(\d\d)?$", zone):
        return timedelta(hours=int(found[1] + found[2]), minutes=int(found[1] + (found[3] or "0")))
    return timedelta(hours=ZONE_HOURS[zone])
