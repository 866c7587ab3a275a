"""Whose each image is, where its folder or its file's name says so."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

FEWEST_PATIENTS = 5
FOLDERS_A_CLASS = 3  # fewer, with no numbers in their names, are more likely kinds of disease
NUMBER = re.compile(r"(\d+)")
PERSON = re.compile(
    r"(?:^|[\W_])(?:patient|pat|pt|p|subject|subj|sub|person|participant|case|mrn)[\W_]*(?:id|no)?[\W_]*$"
)


def patients_in(
    folders: Sequence[Sequence[str]], stems: Sequence[str], classes: Sequence[str | None]
) -> list[str | None] | None:
    """`folders` are each image's, less those for its class and its split."""
    found = _by_folder(folders, len(set(classes)))
    if found is None:
        found = [None] * len(stems)
        pieces = [NUMBER.split(stem.casefold().removeprefix("copy of ")) for stem in stems]
        for row, patient in _by_name(pieces, classes, list(range(len(stems))), 1):
            found[row] = patient
    return found if any(found) else None


def _by_folder(folders: Sequence[Sequence[str]], classes: int) -> list[str | None] | None:
    """The first level with many names that hold numbers, or else with many more names than there are classes."""
    depths = range(max(map(len, folders)))
    levels = [{each[level] for each in folders if each[level:]} for level in depths]
    many = [level for level in depths if len(levels[level]) >= FEWEST_PATIENTS]
    numbered = [level for level in many if 2 * sum(map(bool, map(NUMBER.search, levels[level]))) > len(levels[level])]
    found = numbered or [level for level in many if len(levels[level]) >= FOLDERS_A_CLASS * classes]
    return [each[found[0]] if each[found[0] :] else None for each in folders] if found else None


def _by_name(
    pieces: list[list[str]], classes: Sequence[str | None], rows: list[int], at: int
) -> Iterator[tuple[int, str]]:
    """A name up to the first number that takes many values: person12 of person12_left, or IM-0115 of IM-0115-0002.

    `pieces` has each name cut at its numbers, and these rows agree up to the text before the one `at` this place.
    """
    alike = defaultdict(list)
    for row in rows:
        if len(pieces[row]) > at:
            alike["".join(pieces[row][:at])].append(row)
    for start, own in alike.items():
        numbers = {pieces[row][at] for row in own}
        pairs = {(pieces[row][at], classes[row]) for row in own}
        codes_class = len(pairs) == len(numbers) == len({label for _, label in pairs})
        if not PERSON.search(start) and (len(numbers) < FEWEST_PATIENTS or codes_class):
            yield from _by_name(pieces, classes, own, at + 2)
        elif PERSON.search(start) or _has_several(pieces, classes, own, at):
            yield from ((row, start + pieces[row][at]) for row in own)


def _has_several(pieces: list[list[str]], classes: Sequence[str | None], rows: list[int], at: int) -> bool:
    """Whether some number has several endings in one class. A count of the files starts afresh in each folder."""
    names = {(classes[row], *pieces[row][at:]) for row in rows}
    return len({name[:2] for name in names}) < len(names)
