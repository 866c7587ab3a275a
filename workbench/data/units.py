"""When two spellings are one unit. Nothing is ever converted."""

import re
import unicodedata
from collections import Counter

from workbench.data.files.unit_names import is_plainly_unit

PREFIXES = {"k": 3, "d": -1, "c": -2, "m": -3, "u": -6, "mc": -6, "n": -9, "p": -12, "f": -15}
PREFIXES |= {"kilo": 3, "deci": -1, "centi": -2, "milli": -3, "micro": -6, "nano": -9, "pico": -12, "femto": -15}
SPELLINGS = {
    "g": "g|gm|gr|gram(?:me)?",
    "l": "l|lt|lit(?:re|er)",
    "m": "m|met(?:re|er)",
    "mol": "mole?",
    "eq": "eq",
    "u": "i?u|ui|ie|unit",
    "s": "s|sec(?:ond)?",
    "min": "min(?:ute)?",
    "h": "h|hr|hour",
    "d": "d|day",
    "wk": "w|wk|week",
    "mo": "mo|mth|month",
    "y": "y|yr|yo|year",
    "lb": "lb|pound",
    "in": "in|inch(?:es)?",
    "c": "(?:°|deg(?:rees?)?)?c(?:elsius)?",
    "f": "(?:°|deg(?:rees?)?)?f(?:ahrenheit)?",
    "%": "%|pct",
}
# A count has no unit, so what is counted may be named or not.
REWRITTEN = (
    (r"per ?cent", "%"),
    (r"\bper\b", "/"),
    (r"[\s()\[\]]|\.(?!\d)", ""),
    (r"(?<=g)%$|/100(?:ml|cc)$", "/dl"),
    (r"^b[p/]m$", "/min"),
    (r"(?:cells?|beats?|breaths?)(?=/)|^1(?=/)", ""),
    (r"^[x×*]?10[\^*e]?(\d+)(?=/)", r"e\1"),
    (r"^(?:k|thou(?:sand)?|[x×]?1000)(?=/)", "e3"),
    (r"\^", ""),
    (r"mm3|cu?mm", "ul"),
    (r"cm3|\bcc\b", "ml"),
)
# Here the case is the meaning: mM is not mm.
BY_CASE = {"mM": "mmol/l", "μM": "umol/l", "uM": "umol/l", "nM": "nmol/l", "pM": "pmol/l"}
BASES = "|".join(f"({spellings})" for spellings in SPELLINGS.values())
PART = re.compile(rf"(?P<prefix>{'|'.join(PREFIXES)})??(?:{BASES})(?:(?<=\w\w)s)?")  # ms is no plural


def name_and_unit(heading: str) -> tuple[str, str]:
    """The two parts of `CRP (mg/L)` or `CRP [mg/L]`. Any other heading names no unit."""
    parts = re.fullmatch(r"(.*\S)\s*[(\[]([^()\[\]]+)[)\]]", heading) if heading.endswith((")", "]")) else None
    return (parts[1], parts[2]) if parts and is_plainly_unit(parts[2]) else (heading, "")


def unit_in(label: str) -> str:
    """The unit in a column's label, as in `CRP (mg/L) on admission`, `CRP, mg/L` or `Weight in kg`."""
    named = re.findall(r"[(\[]([^()\[\]]+)[)\]]|(?:,| in) ([^\s,]+)$| ([^\s(\[]+/[^\s,]+)", label)
    return next(filter(is_plainly_unit, map("".join, reversed(named))), "")


def same_unit(one: str, other: str) -> bool:
    """Whether a number means the same in both, as in mg/l and mg/L, or ng/mL and µg/L."""
    return _meaning(one) == _meaning(other)


def _meaning(unit: str) -> tuple[int, Counter[str]]:
    """A power of ten, and the power of each base unit. A word that is not known is a base unit of its own."""
    text = unicodedata.normalize("NFKC", unit.replace("º", "°")).strip()
    text = BY_CASE.get(text, text).casefold().replace("μ", "u")
    for pattern, plain in REWRITTEN:
        text = re.sub(pattern, plain, text)
    power, bases = 0, Counter[str]()
    for at, part in enumerate(text.split("/")):
        sign = -1 if at else 1
        if re.fullmatch(r"e\d{1,2}", part):
            power += sign * int(part[1:])
        elif known := PART.fullmatch(part):
            power += sign * PREFIXES.get(known["prefix"], 0)
            bases[list(SPELLINGS)[(known.lastindex or 0) - 2]] += sign
        elif part:
            bases[part] += sign
    return power, bases
