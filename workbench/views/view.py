"""The contract of a view. The app, the commands and the reports loop over the views of the registry."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import pandas as pd

from workbench.errors import WorkbenchError
from workbench.options import Options
from workbench.views.kit.printed import Printed

if TYPE_CHECKING:
    from workbench.charts.theme import Chart


class View(Options):
    """Its fields are its options. `help` tells a reader what it shows."""

    help: ClassVar[str]
    shows_patients: ClassVar[bool] = False  # such a view is never reported or saved


@dataclass(frozen=True, eq=False)
class Shown:
    """What a view gives: its table, the same as a reader sees it, its chart, and how to read them."""

    title: str
    table: pd.DataFrame
    notes: Sequence[str] = ()
    draw: Callable[[], "Chart"] | None = None
    printed: Printed | None = None

    @property
    def reading(self) -> str:
        return " ".join(self.notes)

    @cached_property
    def chart(self) -> "Chart":
        """The Altair chart."""
        if self.draw is None:
            raise WorkbenchError(f"The view '{self.title}' is a table, and has no chart.")
        return self.draw()
