"""The contract of a study design, and the Resampling that it decides on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from workbench.errors import Finding
from workbench.learners.classless import Classless
from workbench.measures.held_out import Scheme
from workbench.options import Options
from workbench.study.cohort import Cohort


@dataclass(frozen=True, eq=False)
class Fold:
    """Positions in the cohort's sample. Repeats and folds count from 1."""

    repeat: int
    number: int
    test: np.ndarray
    train: np.ndarray | None = None  # None is every other row, which keeps leave-one-out linear in memory
    name: str = ""
    classless: Classless | None = None

    def training_rows(self, rows: int) -> np.ndarray:
        return np.delete(np.arange(rows), self.test) if self.train is None else self.train


class Design(Options):
    """Decides which rows train and which test, once, for every learner."""

    scheme: ClassVar[Scheme]
    unused: ClassVar[str] = "a later row of a patient who was trained on"  # why a row is on neither side

    def columns(self) -> tuple[str, ...]:
        """The columns that it splits by. They are not predictors."""
        return ()

    def settled(self, cohort: Cohort) -> Self:
        """The design with its open options decided. Raises a WorkbenchError if it cannot work."""
        return self

    def findings(self, cohort: Cohort, folds: Sequence[Fold]) -> list[Finding]:
        """What the analyst should know of these folds before they are fitted."""
        return []

    def split(self, cohort: Cohort) -> list[Fold]:
        """The folds of a settled design, repeat after repeat."""
        raise NotImplementedError
