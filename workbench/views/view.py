"""The contract of a view. The app, the commands and the reports loop over the views of the registry."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

from workbench.data.result_csv import csv_bytes
from workbench.disk.outputs import DOCUMENT
from workbench.errors import WorkbenchError, unknown
from workbench.options import Options
from workbench.views.kit.printed import Printed

if TYPE_CHECKING:
    from workbench.charts.theme import Chart

ENDINGS = ("png", "svg", "pdf", "csv")


class View(Options):
    """Its fields are its options. `help` tells a reader what it shows."""

    help: ClassVar[str]
    shows_patients: ClassVar[bool] = False  # such a view is never reported, or saved with a study


@dataclass(frozen=True)
class Offer:
    """Marks an option that the app offers as a list, made from what the view looks at. An empty one is hidden."""

    values: Callable[[Any], Sequence[str]]
    default: Callable[[Any], str | None] = lambda _: None
    apart_from: str | None = None  # an earlier option, whose value is left off the list


@dataclass(frozen=True)
class Switch:
    """Marks a yes-or-no option that starts as suits what the view looks at. While it is on, it `hides` later ones."""

    default: Callable[[Any], bool]
    hides: tuple[str, ...] = ()


class Share:
    """Marks an option that is typed as a share or a percentage: 0.05 or 5%."""

    @staticmethod
    def read(given: object) -> object:
        if isinstance(given, str) and given.strip().endswith("%"):
            return f"{given.strip().removesuffix('%').strip()}e-2"
        return given


class Slider:
    """Marks an option that the app offers as a slider from 0 to 1."""


@dataclass(frozen=True, eq=False)
class Shown:
    """What a view gives: its table, the same as a reader sees it, its chart, and how to read them."""

    title: str
    table: pd.DataFrame
    notes: Sequence[str] = ()
    draw: Callable[[], "Chart"] | None = None
    printed: Printed | None = None
    text: str = ""  # for a typewriter's font, in place of the table

    @property
    def reading(self) -> str:
        return " ".join(self.notes)

    @cached_property
    def chart(self) -> "Chart":
        """The Altair chart."""
        if self.draw is None:
            raise WorkbenchError(f"The view '{self.title}' is a table, and has no chart.")
        return self.draw()

    def endings(self, picture: str) -> tuple[str, ...]:
        """Those of its files: its figure or text if it has one, and its table."""
        return (picture, "csv") if self.draw else ("txt", "csv") if self.text else ("csv",)

    def to_bytes(self, ending: str) -> bytes:
        """The table as csv, the chart as svg, png or pdf, or any text as txt."""
        from workbench.charts.picture import Picture

        if ending == "txt" and self.text:
            return self.text.encode()
        if ending not in ENDINGS:
            raise unknown("format for a view called", ending, ENDINGS)
        return csv_bytes(self.table) if ending == "csv" else Picture.of(self.chart).to_bytes(ending)

    def save(self, path: str | Path, inputs: Iterable[str | Path] = (), *, overwrite: bool = False) -> None:
        """Write the table or the chart, by the name's ending. It never replaces one of `inputs`."""
        DOCUMENT.write(path, self.to_bytes(Path(path).suffix[1:].casefold()), inputs, overwrite)
