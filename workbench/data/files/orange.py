"""The types and roles in a header of Orange's: three rows, or one with flags such as cD#diagnosis."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal

from workbench.data.dataset import Kind
from workbench.data.files.cells import MISSING
from workbench.data.files.head import VALUE, Row

Role = Literal["outcome", "ignored", "weight"]
KINDS: dict[str, Kind] = {
    **dict.fromkeys(("c", "continuous", "numeric", "n"), "number"),
    **dict.fromkeys(("d", "discrete", "categorical"), "category"),
    **dict.fromkeys(("s", "string", "text", "basket"), "text"),
    **dict.fromkeys(("t", "time"), "date"),
}
ROLES: dict[str, Role] = {
    **dict.fromkeys(("i", "ignore", "m", "meta"), "ignored"),
    **dict.fromkeys(("c", "class"), "outcome"),
    **dict.fromkeys(("w", "weight"), "weight"),
}
FLAGGED = re.compile(r"([cimw][CDTS]?|[CDTS][cimw]?)#(.+)")


@dataclass(frozen=True)
class Declared:
    """What a header says of a column. `labels` are in their order."""

    kind: Kind | None = None
    role: Role | None = None
    labels: tuple[str, ...] = ()


def flagged_names(names: Sequence[str]) -> tuple[list[str], dict[int, Declared]]:
    """The names without their flags. One name alone, such as S#1, is taken as it is, unless it is a class."""
    found = {at: parts for at, name in enumerate(names) if (parts := FLAGGED.fullmatch(name))}
    if len(found) < 2 and not any("c" in parts[1] or len(parts[1]) > 1 for parts in found.values()):
        return list(names), {}
    declared = {
        at: Declared(KINDS.get(parts[1].strip("cimw").lower()), ROLES.get(parts[1].strip("CDTS")))
        for at, parts in found.items()
    }
    return [found[at][2] if at in found else name for at, name in enumerate(names)], declared


def declaring_rows(head: Sequence[Row]) -> tuple[int, dict[int, Declared]]:
    """How many rows under the first give types and flags, and what they say. Either row may be empty."""
    below = {row.place - head[0].place: [cell.strip() for cell in row.cells] for row in head[1:3]}
    types, flags = below.get(1, []), below.get(2, [])
    has_flags = all(word in ROLES or "=" in word for cell in flags for word in _words(cell))
    flags = flags if has_flags else []
    count, declared, is_sure = bool(types) + bool(flags), {}, False
    for at, (kind, flag) in enumerate(zip_longest(types, flags, fillvalue="")):
        labels = () if kind in KINDS else tuple(_words(kind))
        if len(labels) == 1:
            return 0, {}
        values = {cell for row in head[1 + count :] for cell in map(str.strip, row.cells[at : at + 1])} - MISSING
        if kind in values or (labels and not has_flags and not values <= set(labels)):
            return 0, {}  # a patient whose values are single letters, or several words
        role = next((ROLES[word] for word in _words(flag) if word in ROLES), None)
        declared[at] = Declared("category" if labels else KINDS.get(kind), role, labels)
        over_numbers = KINDS.get(kind) == "number" and values and all(map(VALUE.fullmatch, values))
        spelled_out = (len(kind) > 1 and kind in KINDS) or (role and len(flag) > 1)
        is_sure = is_sure or bool(has_flags and (spelled_out or kind == "d")) or bool(over_numbers)
    is_whole = sum(map(bool, types)) == sum(bool(name.strip()) for name in head[0].cells)
    has_roles = any(each.role for each in declared.values()) and (bool(types) or "class" in flags)
    return (count, declared) if is_sure and (is_whole or has_roles) and len(declared) > 1 else (0, {})


def _words(cell: str) -> list[str]:
    return [word.replace("\\ ", " ") for word in re.split(r"(?<!\\) +", cell) if word]
