"""What the workbench tells the analyst: errors that stop the work, and findings that do not."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Literal, Self

from workbench import shells

Level = Literal["note", "acted", "warning", "inflates"]
CHOICES_LISTED = 12


class WorkbenchError(Exception):
    """A mistake that the user can mend. The message says what was found, where, and what to do."""


@dataclass(frozen=True)
class Remedy:
    """A change to the Study that answers a Finding or a Question."""

    label: str
    ignore: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()
    filters: tuple[str, ...] = ()
    merge: tuple[tuple[str, str], ...] = ()
    accept: tuple[str, ...] = ()
    target: str | None = None
    positive: str | None = None
    group: str | None = None
    follow_up: str | None = None
    follow_up_from: str | None = None
    horizon: float | None = None
    competing: tuple[str, ...] = ()
    censored: tuple[str, ...] = ()
    without: tuple[tuple[str, str], ...] = ()  # a field of the Study, and the value that is taken out of it
    kinds: tuple[tuple[str, str], ...] = ()  # these two change how the file is read
    reading: tuple[tuple[str, str], ...] = ()
    instead_of: str | None = None  # the join or formula whose place the one in `reading` takes

    def choices(self) -> dict[str, str | float]:
        """The fields that replace the Study's own. The others are added to its lists."""
        keys = ("target", "positive", "group", "follow_up", "follow_up_from", "horizon")
        return {key: value for key in keys if (value := getattr(self, key)) is not None}


class Question(WorkbenchError):
    """What the table does not settle, and the result depends on. The message names the options that answer it."""

    def __init__(self, message: str, answers: Iterable[Remedy] = ()) -> None:
        super().__init__(message)
        self.answers = tuple(answers)


@dataclass(frozen=True)
class Finding:
    """Something the analyst should know. Its text gives counts, never one patient's values.

    A `note` informs, `acted` says what was done by default, a `warning` needs the analyst's judgement, and
    `inflates` is a warning that makes the scores suspect until it is remedied or accepted.
    Where there is more than one honest answer, `remedy` is the first, and `other_remedies` are the rest.
    """

    code: str
    level: Level
    seen: str
    done: str = ""
    columns: tuple[str, ...] = ()
    remedy: Remedy | None = None
    other_remedies: tuple[Remedy, ...] = ()

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        return (self.remedy, *self.other_remedies) if self.remedy else ()

    def offering(self, *remedies: Remedy) -> Self:
        """The same with these remedies in place of its own."""
        return replace(self, remedy=next(iter(remedies), None), other_remedies=remedies[1:])

    @property
    def text(self) -> str:
        return f"{self.seen} {self.done}".strip()


def explain(error: Exception) -> str:
    """What to tell the user about an error, in place of a traceback."""
    if isinstance(error, WorkbenchError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Try fewer cores, rows or columns."
    return f"The workbench itself failed ({type(error).__name__}: {error})."


def unknown(kind: str, given: str, choices: Iterable[str]) -> WorkbenchError:
    """The error for a name that is not among the choices, with the nearest that is."""
    names = list(choices)
    by_folded = {name.casefold(): name for name in names}
    folded = given.casefold()[:200]
    starts = [name for name in by_folded if name and folded and (folded.startswith(name) or name.startswith(folded))]
    nearest = get_close_matches(folded, by_folded, n=1, cutoff=0.7) or starts[:1]
    nearest = nearest or get_close_matches(folded, by_folded, n=1, cutoff=0.5)
    hint = f" Did you mean '{by_folded[nearest[0]]}'?" if nearest else ""
    listed = f" The choices are: {listing(names)}." if names else ""
    return WorkbenchError(f"There is no {kind} '{given}'.{hint}{listed}")


def listing(names: Iterable[str], most: int = CHOICES_LISTED, last: str = "and") -> str:
    """Names for a sentence: `a, b and c`, or `a, b and 40 more`."""
    shown = list(names)
    if len(shown) > most:
        shown = [*shown[: most - 1], f"{len(shown) - most + 1:,} more"]
    return f" {last} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(count: int, noun: str) -> str:
    """A count for a sentence: `1 row`, or `1,200 rows`."""
    return f"{count:,} {noun}{'' if int(count) == 1 else 's'}"


def quoted(word: str) -> str:
    """A word for a command line. Double quotes work in Windows' shells too, so they are used wherever they are safe."""
    if set(word) & set('"$`\\!%'):
        return shells.joined([word], shells.OWN[0])
    return word if shlex.quote(word) == word else f'"{word}"'
