"""When two spellings are one label."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from decimal import Decimal
from functools import lru_cache

TYPED_FORMS = str.maketrans("‘’“”–—", "''\"\"--", " \t\n")
INITIALS = ({"y": "yes", "n": "no"}, {"m": "male", "f": "female"})
# Each pair as label keys, in the order in which they are preferred as a column's two labels.
YES_AND_NO = (
    ("yes", "no"), ("positive", "negative"), ("true", "false"), ("present", "absent"), ("detected", "notdetected"),
    ("reactive", "nonreactive"), ("reactive", "non-reactive"), ("checked", "unchecked"), ("pos", "neg"),
    ("ja", "nein"), ("ja", "nee"), ("oui", "non"), ("sí", "no"), ("sì", "no"), ("si", "no"), ("sim", "não"),
    ("sim", "nao"), ("ναι", "όχι"), ("ναι", "οχι"), ("wahr", "falsch"), ("vrai", "faux"), ("verdadero", "falso"),
    ("positiv", "negativ"), ("positif", "négatif"), ("positivo", "negativo"), ("y", "n"), ("t", "f"), ("+ve", "-ve"),
    ("(+)", "(-)"), ("+", "-"), ("+", "−"), ("1", "0"), ("1.0", "0.0"),
)  # fmt: skip
ANSWERS = {word: word == pair[0] for pair in YES_AND_NO for word in pair}
MOST_OTHER_ANSWERS = 3
NO_ANSWER = frozenset(
    ("unknown", "unk", "notknown", "missing", "notrecorded", "notavailable", "notdone", "pending", "losttofollow-up")
)
ALSO_NO_ANSWER = re.compile(
    r"refus|declin(?:ed|es|eto|e$)|don'?tknow|donotknow|dk$|n/?a$|not(?:applicable|asked|answered|stated|measured|reported|assessed)"
    r"|no(?:answer|data|information|response$)|unknown|unbekannt|fehlend|inconnu|manquant|desconocido"
    r"|missing(?:data|val|code|info|\W)|askedbutunknown"
)
# REDCap's codes for why a value is missing. An export with labels has them as in `Not asked (NASK)`.
MISSING_DATA_CODE = re.compile(r"(?:[A-Z][^\d()]* \()?(?:NI|UNK|NASK|ASKU|NAVU?|MSK|INV)\)?")


def label_key(word: str) -> str:
    """A label without its case, spaces or final full stop."""
    # A space between digits stays: '1 2' is not '12'.
    folded = re.sub(r"(?<=\d)\s+(?=\d)", "_", unicodedata.normalize("NFKC", word).casefold())
    return folded.translate(TYPED_FORMS).removesuffix(".")


@lru_cache(maxsize=4096)  # thousands of columns may share a few codes
def code_key(word: str) -> str | Decimal:
    """The same for a code, of which 1, 01 and 1.0 are one."""
    text = word.strip().replace("−", "-")
    return Decimal(text.replace(",", ".")) if re.fullmatch(r"-?\d{1,30}(?:[.,]\d{1,30})?", text) else label_key(word)


@lru_cache(maxsize=4096)
def says_no_answer(label: str) -> bool:
    """For a value label, which says why there is no value in more ways than a cell does."""
    key = label_key(label)
    return key in NO_ANSWER or bool(ALSO_NO_ANSWER.match(key))


def no_answer_codes(meanings: Mapping[str, str]) -> tuple[float, ...]:
    """The numbers that value labels such as 999=unknown give for a gap."""
    keys = (code_key(code) for code, label in meanings.items() if says_no_answer(label))
    return tuple(float(key) for key in keys if isinstance(key, Decimal))


def initials(keys: Collection[object]) -> dict[str, str]:
    """What single letters stand for in a column with these keys. `M` is `male` only where nothing else fits."""
    answers = set(keys) - NO_ANSWER
    return next((words for words in INITIALS if answers <= {*words, *words.values()}), {})


def answers(keys: Collection[str]) -> dict[str, bool]:
    """Which of a column's label keys say yes, and which no. A key that could mean something else there is left out."""
    found = {key: ANSWERS[key] for key in keys if key in ANSWERS}
    others = set(keys) - found.keys() - NO_ANSWER
    if len(others) > MOST_OTHER_ANSWERS:
        return {}
    if any(re.search(r"[\d+]", key) for key in others):  # a scale, such as 0, 1, 2 or -, +, ++
        found = {key: says for key, says in found.items() if not re.search(r"\d|\+\)?$", key)}
    if any(len(key) == 1 and key.isalpha() for key in others):  # the F beside an M
        found = {key: says for key, says in found.items() if not (len(key) == 1 and key.isalpha())}
    if "+" not in keys:  # a dash beside 'yes' and 'no' is a gap
        found = {key: says for key, says in found.items() if key not in ("-", "−")}
    return found


def without_accents(text: str) -> str:
    return text if text.isascii() else re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
