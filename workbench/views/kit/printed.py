"""Tables as text for a reader."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from workbench.errors import unknown
from workbench.measures.measure import measure
from workbench.numerals import DASH, with_interval


@dataclass(frozen=True, eq=False)
class Printed:
    """A table of text, whose first column names its rows, and the notes that its cells point to by letter."""

    cells: pd.DataFrame
    notes: tuple[str, ...]
    best: frozenset[tuple[int, int]] = frozenset()  # cells to mark, by row and column
    quiet: frozenset[int] = frozenset()  # rows to play down

    def noting(self, *notes: str) -> "Printed":
        return replace(self, notes=(*self.notes, *filter(None, notes)))

    def turned(self, heading: str) -> "Printed":
        """With its rows as columns. `heading` stands over the former columns' names."""
        cells = self.cells.set_index(self.cells.columns[0]).T.rename_axis(columns=None)
        return Printed(cells.reset_index(names=heading, allow_duplicates=True), self.notes)


class Notes:
    """Gives each distinct reason a letter."""

    def __init__(self) -> None:
        self._letters: dict[str, str] = {}

    def marked(self, text: str, reason: str) -> str:
        if not reason:
            return text
        turn, place = divmod(len(self._letters), 26)
        return f"{text} ({self._letters.setdefault(reason, chr(ord('a') + place) * (turn + 1))})"

    def lines(self) -> tuple[str, ...]:
        return tuple(f"({letter}) {reason}" for reason, letter in self._letters.items())


def printed_scores(
    table: pd.DataFrame, by: Sequence[str], keys: Sequence[str] | None = None, notes: Notes | None = None
) -> Printed:
    """A long table of scores with the `by` columns down and the measures across, as `0.832 (0.790 to 0.871)`."""
    known, notes = list(table["measure"].unique()), notes or Notes()
    for key in (keys := keys or known):
        if known and key not in known:
            raise unknown("measure for this outcome called", key, known)
    rows: dict[tuple, dict[str, str]] = {}
    for *names, key, value, low, high, reason in table[[*by, "measure", "value", "low", "high", "reason"]].to_numpy():
        if key in keys:
            text = notes.marked(with_interval(value, low, high, measure(key)), reason)
            rows.setdefault(tuple(map(str, names)), {})[key] = text
    cells = [[*names, *(texts.get(key, DASH) for key in keys)] for names, texts in rows.items()]
    columns = [*(name.replace("_", " ").capitalize() for name in by), *(measure(key).title for key in keys)]
    return Printed(pd.DataFrame(cells, columns=columns), notes.lines())


def wide(long: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """For a spreadsheet: a column for each measure, and one for each end of its interval."""
    records: dict[tuple, dict[str, Any]] = {}
    for *names, key, value, low, high in long[[*by, "measure", "value", "low", "high"]].itertuples(index=False):
        title = measure(key).title
        record = records.setdefault(tuple(names), dict(zip(map(str.capitalize, by), names, strict=True)))
        record |= {title: value, f"{title} low": low, f"{title} high": high}
    return pd.DataFrame(list(records.values()))
