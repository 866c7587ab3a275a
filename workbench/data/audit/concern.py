"""What a rule saw in some columns, before it is split into what the analyst has accepted and what is still open."""

import shlex
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace

from workbench.errors import Finding, Level, Remedy, listing
from workbench.options import spell

ACCEPTED = "The analyst accepted this."
NAMES_IN_A_LABEL = 3


@dataclass(frozen=True)
class Concern:
    """`details` has a few words on each column. `seen` is the sentence that the list of columns ends."""

    code: str
    level: Level
    seen: str
    details: Mapping[str, str]
    done: str = ""
    remedy: Callable[[tuple[str, ...]], Remedy] | None = None

    def findings(self, accept: Collection[str] = ()) -> list[Finding]:
        # Accepting a column says that it is fair to use, not that its values are right.
        by_column = accept if self.level == "inflates" else ()
        still_open = tuple(name for name in self.details if name not in by_column)
        settled = tuple(name for name in self.details if name in by_column)
        found = [judged(self._finding(still_open), accept)] if still_open else []
        return found + ([_accepted(self._finding(settled))] if settled else [])

    def _finding(self, names: tuple[str, ...]) -> Finding:
        listed = listing(f"{name} ({self.details[name]})" if self.details[name] else name for name in names)
        remedy = self.remedy(names) if self.remedy else None
        return Finding(self.code, self.level, f"{self.seen}: {listed}.", self.done, names, remedy)


def judged(finding: Finding, accept: Collection[str]) -> Finding:
    """The finding, as a note if the analyst has accepted its code."""
    return _accepted(finding) if finding.code in accept and finding.level in ("warning", "inflates") else finding


def _accepted(finding: Finding) -> Finding:
    return replace(finding.offering(), level="note", done=ACCEPTED)


def leave_out(names: tuple[str, ...]) -> Remedy:
    return Remedy(f"Leave out {briefly(names)}", ignore=names)


def keep(names: tuple[str, ...]) -> Remedy:
    return Remedy(f"Use {briefly(names)} anyway", keep=names)


def briefly(names: tuple[str, ...]) -> str:
    return listing(names) if len(names) <= NAMES_IN_A_LABEL else f"these {len(names):,} columns"


def step_line(name: str, **options: object) -> str:
    """A step as its own `line` would spell it. Steps lie in a layer that this one cannot import."""
    given = (f"{key}={shlex.quote(spell(value))}" for key, value in options.items() if value is not None)
    return " ".join([name, *given])


def bounds(below: float | None, above: float | None) -> list[str]:
    return [f"{word} {spell(end)}" for word, end in (("under", below), ("over", above)) if end is not None]
