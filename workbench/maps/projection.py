"""The contract of a map, and of the layout that it fits."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from workbench.errors import WorkbenchError
from workbench.fitted import Fitted
from workbench.options import Options

FEWEST_ROWS = 4

Supervision = Annotated[
    float,
    Field(ge=0, le=1, description="How much ties between classes are weakened: 0 ignores the outcome, 1 cuts them."),
]


@dataclass(frozen=True)
class MapProgress:
    """How far a long fit has come. t-SNE also gives its KL divergence."""

    stage: str
    done: int
    total: int
    divergence: float | None = None


Watcher = Callable[[MapProgress], None]


def unwatched(progress: MapProgress) -> None:
    """The watcher of a fit that nobody is waiting for."""


class Layout(Fitted):
    """A fitted map."""

    def place(self, values: np.ndarray) -> np.ndarray:
        """Where new patients lie on it. Each is placed alone, whoever else is in the table."""
        raise NotImplementedError


class Projection(Options):
    """A way to map patients, each a row of numbers with none missing."""

    most_rows: ClassVar[int | None] = None

    dimensions: int = Field(2, ge=2, le=3, description="2 for a flat map, 3 for one that can be rotated.")

    @property
    def supervised(self) -> bool:
        """Whether the outcome shapes the map."""
        return False

    def check(self, rows: int) -> None:
        """Raise a WorkbenchError, before any work, if so many rows cannot be mapped."""
        if rows < FEWEST_ROWS:
            raise WorkbenchError(f"A map needs at least {FEWEST_ROWS} rows to learn from, but there are {rows}.")
        if self.most_rows is not None and rows > self.most_rows:
            raise WorkbenchError(
                f"{self.title} takes up to {self.most_rows:,} rows, but there are {rows:,}. Filter them, or use PCA."
            )

    def settled(self, rows: int) -> "Projection":
        """The options as they apply to so many rows."""
        return self

    def fit(
        self, values: np.ndarray, classes: np.ndarray | None = None, seed: int = 1, watch: Watcher = unwatched
    ) -> tuple[Layout, np.ndarray]:
        """The layout, and where these patients lie on it. Only a supervised map looks at `classes`."""
        raise NotImplementedError
