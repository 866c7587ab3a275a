"""Which of two classes counts as having the condition."""

import re
from collections.abc import Sequence

from workbench.data.audit.names import words as name_words
from workbench.data.spelling import without_accents

YES = "yes|true|oui|ja|si|sim|wahr|vrai|verdadero|ναι"
DISEASE = re.compile(
    rf"{YES}|pos|positi[vf]\w*|presen(?:t|ce)|cases?|events?|ill|sick|diseased?|affected"
    r"|abnormal|patholog\w+|malign\w+|cancer\w*|\w*carcinoma|tumou?r|metasta\w+|infected|reactive|detected"
    r"|dead|death|died?|dies|deceased|expired|fatal|recur\w+|relapsed?|progress\w+|readmi\w+|fail\w*|poor(?:ly)?|bad|severe"
    r"|verstorben|tot|decede|fallecido|obito|exitus|θετικ\w+|θανατ\w+|απεβιωσε"
)
HEALTH = re.compile(
    r"neg|negati[vf]\w*|false|absen(?:t|ce)|none|normal|healthy|well|benign|controls?|alive|lived?|lives|living"
    r"|surviv\w+|recover\w+|cured|cens(?:or\w*)?|improved|success\w*|good|stable|favou?rable|controlled|viable"
    r"|nein|nao|falsch|faux|falso|οχι|αρνητικ\w+"
)
# These only hint, and give way to a word above: a low weight against a normal one is the condition.
HINTS = {"high": 1, "patient": 1, "patients": 1, "low": -1}
NEGATIONS = ("not", "non", "no", "un", "without", "never", "free")
# Marks that mean something only as a pair: the one without the condition, then the one with it.
PAIRS = {
    ("0", "1"),
    ("-1", "1"),
    ("-1", "+1"),
    ("0.0", "1.0"),
    ("n", "y"),
    ("f", "t"),
    ("n", "j"),
    ("n", "s"),
    ("a", "d"),
    ("b", "m"),
    ("n", "p"),
}


def default_positive(labels: Sequence[str], counts: Sequence[int], codes: Sequence[str] = ()) -> str:
    """Of two labels, the one that says disease and is not negated; failing that the rarer, or the second.

    Where their `codes` settle it, as 0 and 1 do, only a word for disease or health overrules them. A negation alone
    does not, since `1=non-union` and `1=unplanned` are conditions.
    """
    first, second = _folded(labels)
    lean = _leaning(labels)
    if by_code := _leaning(codes):
        coded, other = (second, first) if by_code > 0 else (first, second)
        says_health = _lean(coded, other) < 0 and any(map(HEALTH.fullmatch, re.findall(r"[^\W_]+", coded)))
        if not (says_health or _lean(other, coded) > 0) or not lean:
            lean = by_code
    if lean == 0:
        return labels[0] if counts[0] < counts[1] else labels[1]
    return labels[1] if lean > 0 else labels[0]


def why_guessed(column: str, positive: str, other: str, codes: Sequence[str] = ()) -> str:
    """Why the default positive class is no more than a guess, if it is. `codes` are those of the two, in this order."""
    if not (by_label := _leaning((positive, other))) and _leaning(codes):
        return why_guessed(column, codes[0], codes[1])
    if not by_label:
        return "neither label says which class has the condition"
    if by_label > 0:
        return "only its code says so, and not its label"
    [chosen] = _folded([positive])
    if re.fullmatch(rf"{YES}|\+?1(?:\.0)?|[ytjs]", chosen) and _lean(name_words(column), "") == -2:
        return "by the column's name that is the good outcome, not the condition"
    return ""


def leaning(label: str) -> int:
    """Above 0 where a label by itself says disease, and below where it says health."""
    return _lean(_folded([label])[0], "")


def _folded(labels: Sequence[str]) -> list[str]:
    return [without_accents(label.strip().casefold()) for label in labels]


def _leaning(pair: Sequence[str]) -> int:
    """Above 0 where the second of two says disease more than the first does."""
    if not pair:
        return 0
    first, second = _folded(pair)
    return _lean(second, first) - _lean(first, second)


def _lean(label: str, other: str) -> int:
    """2 where a label says disease, -2 where it says health, half of that for a hint, and 0 for neither."""
    if (other, label) in PAIRS or (label.endswith("+") and other == f"{label[:-1]}-"):
        return 2
    if label.startswith((">", "≥")) and other.startswith(("<", "≤")):
        return 1
    words, other_words = (re.findall(r"[^\W_]+", text) for text in (label, other))
    words = [part for word in words for part in _unglued(word, other_words)]
    negated = any(word in NEGATIONS for word in words)
    # A word for health decides, as in `cancer negative`.
    if any(map(HEALTH.fullmatch, words)):
        return 2 if negated and not any(map(DISEASE.fullmatch, words)) else -2
    if negated or any(map(DISEASE.fullmatch, words)):
        return -2 if negated else 2
    return next((HINTS[word] for word in words if word in HINTS), 0)


def _unglued(word: str, others: list[str]) -> tuple[str, ...]:
    """`notckd` as two words, where the rest is a known word or the other label's."""
    for negation in NEGATIONS:
        rest = word.removeprefix(negation)
        if rest != word and (rest in others or DISEASE.fullmatch(rest) or HEALTH.fullmatch(rest)):
            return negation, rest
    return (word,)
