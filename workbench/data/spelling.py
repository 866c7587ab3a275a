"""When two spellings are one label."""

import re
import unicodedata
from collections.abc import Collection

TYPED_FORMS = str.maketrans("‘’“”–—", "''\"\"--", " \t\n")
INITIALS = ({"y": "yes", "n": "no"}, {"m": "male", "f": "female"})
NO_ANSWER = frozenset(
    ("unknown", "unk", "notknown", "missing", "notrecorded", "notavailable", "notdone", "pending", "losttofollow-up")
)


def label_key(word: str) -> str:
    """A label without its case, spaces or final full stop."""
    # A space between digits stays: '1 2' is not '12'.
    folded = re.sub(r"(?<=\d)\s+(?=\d)", "_", unicodedata.normalize("NFKC", word).casefold())
    return folded.translate(TYPED_FORMS).removesuffix(".")


def initials(keys: Collection[object]) -> dict[str, str]:
    """What single letters stand for in a column with these keys. `M` is `male` only where nothing else fits."""
    answers = set(keys) - NO_ANSWER
    return next((words for words in INITIALS if answers <= {*words, *words.values()}), {})


def without_accents(text: str) -> str:
    return text if text.isascii() else re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
