"""One number as people type it: 1,234.5 or 1 234,5 or <5 or 72 kg."""

import re
from collections.abc import Sequence
from math import inf, nan
from typing import NamedTuple

LONGEST = 400
# Not Unicode's NFKC, which would turn 10² into 102.
PLAIN_FORMS = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | str.maketrans("−–’\u202f\u2009\u3000", "--'   ")
PARTS = re.compile(
    r"(?P<bound>[<>]=?|[≤≥])? ?(?P<currency>[$€£])? ?"
    r"(?P<digits>[-+(]?[.,]?\d(?:[\d.,' ]*\d)?\.?(?:[eE][+-]?\d{1,3})?[)-]?)"
    r"(?P<unit> ?(?:[%‰°$€£]|[^\W\d_])[\w/%°.^]{0,15})?"
)
DIGITS = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
AS_PYTHON = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}
ACCOUNTANTS_MINUS = re.compile(r"\((.*)\)|(..+)-")
NO_UNIT = re.compile(r"[^\W\d_]|st|nd|rd|th|.*\d\d.*")  # 2a and 2nd are grades, and 12AB34 is a code
LAB_FLAG = re.compile(r"(.*\d) ?(HH?|LL?|\([HL]\)|[*!↑↓]{1,3})")  # a result outside the reference range
OR_MORE = re.compile(r"(\d{2,})\+")  # an age of 90+, but not a dipstick's 2+
CODE = re.compile(r"0\d+|\d{16,}")
BOUNDS = {"": (0, False), "<": (-1, False), ">": (1, False)}
BOUNDS |= dict.fromkeys(("<=", "≤"), (-1, True)) | dict.fromkeys((">=", "≥"), (1, True))
INFINITIES = {"inf": inf, "+inf": inf, "-inf": -inf, "infinity": inf, "+infinity": inf, "-infinity": -inf}


class ParsedNumber(NamedTuple):
    """A value if the decimal mark is a point, and if it is a comma; NaN where it cannot be."""

    point: float = nan
    comma: float = nan
    side: int = 0  # -1 for <5, and 1 for >5
    inclusive: bool = False
    unit: str = ""


NOT_A_NUMBER = ParsedNumber()


def parse_number(word: str) -> ParsedNumber:
    if len(word) > LONGEST:
        return NOT_A_NUMBER
    if word.endswith("Hg"):
        word = word.replace("mm Hg", "mmHg")
    if word.endswith("+") and (top := OR_MORE.fullmatch(word)):
        word = f"≥{top[1]}"
    parts = PARTS.fullmatch(word if word.isascii() else word.translate(PLAIN_FORMS))
    if not parts:
        endless = INFINITIES.get(word.lower())
        return ParsedNumber(endless, endless) if endless else NOT_A_NUMBER
    bound, currency, digits, unit = parts.groups("")
    if unit and NO_UNIT.fullmatch(unit):
        return NOT_A_NUMBER
    if digits[-1] in ")-" and (negative := ACCOUNTANTS_MINUS.fullmatch(digits)):
        digits = f"-{negative[1] or negative[2]}"
    point, comma = _value(digits, "."), _value(digits, ",")
    return ParsedNumber(point, comma, *BOUNDS[bound], currency + unit.strip())


def flagged_numbers(words: Sequence[str], parsed: Sequence[ParsedNumber]) -> dict[int, ParsedNumber]:
    """The values behind flags, by position. None are given where L may mean litres: alone, or beside other units."""
    unread = (at for at, number in enumerate(parsed) if number is NOT_A_NUMBER or number.unit)
    found = {at: LAB_FLAG.fullmatch(words[at][:LONGEST]) for at in unread}
    flags = {at: parts for at, parts in found.items() if parts}
    if {parts[2] for parts in flags.values()} == {"L"} or any(parsed[at].unit for at in found.keys() - flags.keys()):
        return {}
    return {at: parse_number(parts[1]) for at, parts in flags.items()}


def _value(digits: str, mark: str) -> float:
    return float(digits.translate(AS_PYTHON[mark])) if DIGITS[mark].fullmatch(digits) else nan
