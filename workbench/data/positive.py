"""Which of two classes counts as having the condition."""

import re
from collections.abc import Sequence

DISEASE = re.compile(
    r"pos|positive|yes|true|present|case|cases|event|events|ill|sick|disease|diseased|patient|patients|affected"
    r"|abnormal|patholog\w+|malign\w+|cancer\w*|\w*carcinoma|tumou?r|metasta\w+|infected|reactive|detected"
    r"|dead|death|died?|dies|deceased|expired|fatal|recur\w+|relapsed?|progress\w+|readmi\w+|fail\w*"
    r"|poor|bad|severe|high|oui|ja|si|sí|sim|ναι|θετικ\w+"
)
HEALTH = re.compile(
    r"neg|negative|false|absent|none|normal|healthy|well|benign|controls?|alive|lived?|lives|living|surviv\w+"
    r"|recover\w+|cured|censored|good|low|nein|não|όχι|οχι|αρνητικ\w+"
)
NEGATIONS = ("not", "non", "no", "un", "without", "never", "free")
# Marks that mean something only as a pair: the one without the condition, then the one with it.
PAIRS = {
    ("0", "1"),
    ("-1", "1"),
    ("-1", "+1"),
    ("0.0", "1.0"),
    ("n", "y"),
    ("f", "t"),
    ("-", "+"),
    ("b", "m"),
    ("n", "p"),
}


def default_positive(labels: Sequence[str], counts: Sequence[int]) -> str:
    """Of two labels, the one that says disease and is not negated; failing that the rarer, or the second."""
    first, second = (label.strip().casefold() for label in labels)
    lean = _lean(second, first) - _lean(first, second)
    if lean == 0:
        return labels[0] if counts[0] < counts[1] else labels[1]
    return labels[1] if lean > 0 else labels[0]


def _lean(label: str, other: str) -> int:
    """1 where a label says disease, -1 where it says health, and 0 where it says neither."""
    if (other, label) in PAIRS:
        return 1
    words, other_words = (re.findall(r"[^\W_]+", text) for text in (label, other))
    words = [part for word in words for part in _unglued(word, other_words)]
    negated = any(word in NEGATIONS for word in words)
    # A word for health decides, as in `cancer negative`.
    if any(map(HEALTH.fullmatch, words)):
        return 1 if negated and not any(map(DISEASE.fullmatch, words)) else -1
    return -1 if negated else int(any(map(DISEASE.fullmatch, words)))


def _unglued(word: str, others: list[str]) -> tuple[str, ...]:
    """`notckd` as two words, where the rest is a known word or the other label's."""
    for negation in NEGATIONS:
        rest = word.removeprefix(negation)
        if rest != word and (rest in others or DISEASE.fullmatch(rest) or HEALTH.fullmatch(rest)):
            return negation, rest
    return (word,)
