"""Columns in which two spellings are two patients, though they would be one number or one label."""

import re
from collections import defaultdict
from collections.abc import Sequence

from workbench.data.audit.names import names_identifier

MANY_CODES = 20
NUMBERED = re.compile(r"(\d+)[.,]([1-9]\d{0,5})")
CODE = re.compile(r"\S*\d\S*")


def numbers_are_identifiers(name: str, words: Sequence[str]) -> bool:
    """For a column that has both 12.1 and 12.10: whether what follows the point counts patients."""
    if names_identifier(name):
        return True
    counted: dict[str, list[int]] = defaultdict(list)
    for word in words:
        if not (parts := NUMBERED.fullmatch(word)):
            return False  # measurements have a 12, a 12.0 or a 12.05 among them
        counted[parts[1]].append(int(parts[2]))
    past_nine = [numbers for numbers in counted.values() if max(numbers) > 9]
    return bool(past_nine) and 2 * sum(map(len, past_nine)) > sum(map(max, past_nine))


def labels_are_identifiers(name: str, words: Sequence[str]) -> bool:
    """For a column with labels that differ only in case: many codes, or case as nobody types it, as in aB3x."""
    if len(words) > MANY_CODES and (names_identifier(name) or 2 * sum(map(_is_code, words)) > len(words)):
        return True
    if names_identifier(name) and all(map(_is_code, words)):
        return True
    scrambled = [word.casefold() for word in words if word.isalnum() and word not in _usual_cases(word)]
    return len(set(scrambled)) < len(scrambled) and 2 * len(scrambled) > len(words)


def _is_code(word: str) -> bool:
    return len(word) < 80 and CODE.fullmatch(word) is not None


def _usual_cases(word: str) -> tuple[str, ...]:
    return word.lower(), word.upper(), word.capitalize()
