"""What Weka's filters have in common."""

from typing import Any, ClassVar, Self

import numpy as np

from workbench.data.sample import Sample
from workbench.errors import WorkbenchError
from workbench.steps.step import Step
from workbench.weka.flags import IDLE_EVERYWHERE, Flagged


class WekaFilter(Step, Flagged):
    """A step that repeats one of Weka's filters. It may be given rows with no class, whose `y` is -1."""

    idle_switches: ClassVar[tuple[str, ...]] = IDLE_EVERYWHERE
    takes_weights: ClassVar[bool] = True  # or else FilteredClassifier first draws a sample by the weights
    takes_seed: ClassVar[bool] = False  # whether FilteredClassifier draws a seed for it

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        cls.name = getattr(cls, "java_class", "")

    @classmethod
    def parse(cls, line: str) -> Self:
        return cls.from_line(line)

    @classmethod
    def short_name(cls) -> str:
        """Two of them are called Discretize, so those keep their packages."""
        name = super().short_name()
        return cls.java_class.removeprefix("weka.filters.") if name == "Discretize" else name

    @property
    def supervised(self) -> bool:
        return ".supervised." in self.java_class

    def line(self) -> str:
        return self.spelled()

    def label(self) -> str:
        return self.spelled(brief=True)

    def mark(self) -> str:
        return "".join([self.java_class, *map(str.strip, self.option_words())])

    def as_steps(self) -> "list[WekaFilter]":
        """The filters that it stands for."""
        return [self]

    def check(self, sample: Sample) -> None:
        if self.supervised and sample.response.numeric:
            raise WorkbenchError(
                f"{self.short_name()} needs classes, but the outcome is a number. Remove it, or cut the outcome."
            )

    def describe(self) -> str:
        return f"{self.recipe()} This re-implements the filter {self.line()} of Weka (Hall et al., 2009)."

    def recipe(self) -> str:
        """What it does, for the methods text."""
        raise NotImplementedError


def numbers_in(sample: Sample) -> np.ndarray:
    return np.flatnonzero(~sample.predictors.is_category)
