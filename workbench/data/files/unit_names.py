"""Telling a unit from any other word, by how units are built."""

import re

SIMPLE = (
    r"(?:[kdcmµμunpf]?(?:g|l|mol|eq|i?u|ie|osm|kat|gy|pa|hz)|[kcmµμu]?m|[mµμ]?(?:s|sec|v)|k?(?:cal|j|w)|mmhg|cmh2o|°?[cf]"
    r"|°|%|‰|bpm|lbs?|min(?:ute)?s?|h(?:ou)?rs?|h|d|days?|w(?:ee)?ks?|mo|months?|y|y(?:ea)?rs?|points|pts|score|units)"
    r"\.?\^?[23²³]?"
)
# It is compiled on first use, which spares most commands the wait.
UNIT = (
    rf"{SIMPLE}|(?:\w{{0,8}}|{SIMPLE}|[x×*]? ?10[\^*e]?[\d³⁶⁹¹²]+|\d+ ?\w+)(?: ?/ ?[\d.,]* ?{SIMPLE})+"
    r"|mm hg|[mµμu]?gm? ?%|\w\w+/\w"
)
# Also a flag for high or low, a sex, a yes, or short for "not done" or "not measured".
TWO_FACED = re.compile(r"[^\W\d]|\w/[^\Wl]|n[msdf]|n/[lg]|ms", re.IGNORECASE)
LONGEST = 30


def bare(cell: str) -> str:
    """A unit without its brackets."""
    return cell[1:-1].strip() if cell[:1] + cell[-1:] in ("()", "[]") else cell


def is_unit(cell: str) -> bool:
    return len(cell) <= LONGEST and bool(re.fullmatch(UNIT, bare(cell), re.IGNORECASE))


def is_plainly_unit(cell: str) -> bool:
    return is_unit(cell) and not TWO_FACED.fullmatch(cell)
