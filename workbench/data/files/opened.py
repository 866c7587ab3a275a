"""What every reader hands back: columns, what it guessed, and what it mended."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from workbench.data.codebook import Beyond, Entry
from workbench.errors import Finding, WorkbenchError, listing

EXCERPT = 60


class PlacedError(WorkbenchError):
    """A fault at one place in a file. Its message follows the file's name."""

    def __init__(self, number: int, cause: str, unit: str = "line") -> None:
        super().__init__(f"{unit} {number}: {cause}")


def excerpt(text: str) -> str:
    """Offending text, quoted and cut short, with nothing in it that a terminal would obey."""
    shown = "".join(letter if letter.isprintable() else " " for letter in text.strip()[:EXCERPT])
    return f"'{shown}{'…' if len(text.strip()) > EXCERPT else ''}'"


@dataclass(frozen=True)
class Mend:
    """One kind of Finding about a file. `seen` may hold {columns}, and has no full stop."""

    code: str
    level: Literal["note", "acted", "warning"]
    seen: str
    done: str


@dataclass
class _Tally:
    columns: list[str] = field(default_factory=list)
    count: int = 0
    first: float = np.inf


@dataclass
class Mends:
    """Gathers mends, so that one kind gives one Finding however many columns it touches."""

    unit: str = "line"
    _tallies: dict[Mend, _Tally] = field(default_factory=dict)

    def add(self, mend: Mend, *columns: str, places: Sequence[int] | np.ndarray = ()) -> None:
        tally = self._tallies.setdefault(mend, _Tally())
        tally.columns += columns
        if len(places):
            tally.count += len(places)
            tally.first = min(tally.first, int(places[0]))

    def include(self, other: "Mends") -> None:
        for mend, theirs in other._tallies.items():
            tally = self._tallies.setdefault(mend, _Tally())
            tally.columns += theirs.columns
            tally.count, tally.first = tally.count + theirs.count, min(tally.first, theirs.first)

    def findings(self) -> tuple[Finding, ...]:
        return tuple(self._finding(mend, tally) for mend, tally in self._tallies.items())

    def _finding(self, mend: Mend, tally: _Tally) -> Finding:
        where = f"{self.unit} {tally.first}"
        counted = {0: "", 1: f" ({where})"}.get(tally.count, f" ({tally.count:,} in all, from {where})")
        seen = mend.seen.replace("{columns}", listing(tally.columns))
        return Finding(mend.code, mend.level, f"{seen}{counted}.", mend.done, tuple(tally.columns))


@dataclass
class Opened:
    """A table whose columns have their names but perhaps not yet their types.

    A column is a numpy or pandas array where the file states its type, else `Cells`. `places` holds each row's line
    or row number. `guessed` holds fields of `Reading`, and the fields from `entries` on are the Codebook's.
    """

    columns: dict[str, Any]
    places: np.ndarray
    mends: Mends
    guessed: dict[str, Any] = field(default_factory=dict)
    usual_decimal: str | None = "."  # for a file in which no value shows the decimal mark
    weights: np.ndarray | None = None
    relation: str | None = None
    sheets: tuple[str, ...] = ()
    entries: dict[str, Entry] = field(default_factory=dict)
    value_labels: dict[str, dict[str, str]] = field(default_factory=dict)
    spelled: dict[str, Any] = field(default_factory=dict)  # Cells, for a typed column that was shown in its own way
    beyond: dict[str, Beyond] = field(default_factory=dict)
    earlier: dict[str, Any] = field(default_factory=dict)
    earlier_names: dict[str, str] = field(default_factory=dict)
    missing_codes: dict[str, tuple[float, ...]] = field(default_factory=dict)
    split_again: Callable[[Sequence[str]], dict[str, Any]] | None = None  # gives the Cells of just these columns

    def note(self, name: str, **known: Any) -> None:
        """Add to a column's entry."""
        self.entries[name] = (self.entries.get(name) or Entry()).model_copy(update=known)


REPEATED_NAMES = Mend("repeated-names", "acted", "Some columns share a name", "The later ones were numbered.")
UNNAMED = Mend("unnamed-columns", "acted", "Some columns have no name", "Each is named after its position.")


def unique_names(given: Iterable[str], mends: Mends) -> list[str]:
    """A different name for each column. The first of two alike keeps its own."""
    names = list(given)
    taken, used, copies = set(names), set(), Counter[str]()
    for index, name in enumerate(names):
        if not name or name in used:
            stem = fresh = name or f"column_{index + 1}"
            while fresh in taken:
                copies[stem] += 1
                fresh = f"{stem}_{copies[stem] + 1}"
            mends.add(REPEATED_NAMES if name else UNNAMED, fresh)
            names[index] = fresh
            taken.add(fresh)
        used.add(name)
    return names
