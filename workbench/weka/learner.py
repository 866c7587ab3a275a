"""What Weka's learners have in common."""

from typing import ClassVar, Self

import numpy as np

from workbench.data.sample import Sample
from workbench.errors import WorkbenchError
from workbench.learners.abilities import Abilities
from workbench.learners.learner import Learner, Model, Preprocessed
from workbench.learners.training import Training
from workbench.weka.coding import coded_widths
from workbench.weka.flags import Flagged

MOST_CELLS = 200_000_000  # 1.6 GB in each fold that is being fitted


class WekaLearner(Learner, Flagged):
    """A learner that repeats one of Weka's schemes, and is spelled by its scheme line."""

    abilities = Abilities(weights=False, cuts_at_half=True)
    idle_switches: ClassVar[tuple[str, ...]] = ("-D", "-output-debug-info", "-do-not-check-capabilities")
    idle_values: ClassVar[tuple[str, ...]] = ("-num-decimal-places", "-batch-size")

    @classmethod
    def parse(cls, line: str) -> Self:
        return cls.from_line(line)

    def line(self) -> str:
        return self.spelled()

    def label(self) -> str:
        return self.spelled(brief=True)

    def describe(self) -> str:
        return f"{self.recipe()} This re-implements the scheme {self.line()} of Weka 3.6 (Hall et al., 2009)."

    def check(self, sample: Sample) -> None:
        if sample.response.numeric:
            raise WorkbenchError(f"{self.short_name()} needs an outcome with classes, and this one is a number.")
        if not self.abilities.weights and sample.weights is not None and np.any(sample.weights != 1):
            raise WorkbenchError(
                f"{self.short_name()} cannot give Weka's result on rows with weights, whether they come from the file "
                "or from a balance step: Weka counts weights in its scores, where we count patients. Remove the "
                "weights, or use svm, mlp or rbf, which take them."
            )
        if self.cells(sample) > MOST_CELLS:
            columns, widths = sample.predictors.columns, coded_widths(sample.predictors.columns)
            widest = columns[widths.argmax()]
            cause = f"'{widest.name}' alone has {widths.max():,} categories: ignore it. " if widths.max() > 100 else ""
            raise WorkbenchError(
                f"{self.label()} would need {self.cells(sample):,} numbers in memory at once, and the limit is "
                f"{MOST_CELLS:,}. {cause}Use fewer rows or columns, or svm, mlp or rbf."
            )

    def fit(self, training: Training) -> Model:
        steps, sample = training.prepared()
        self.check(sample)
        return Preprocessed(steps, self.build(sample))

    def cells(self, sample: Sample) -> int:
        """The size of the largest array that fitting makes."""
        return len(sample) * int(coded_widths(sample.predictors.columns).sum())

    def recipe(self) -> str:
        """What it does, for the methods text."""
        raise NotImplementedError

    def build(self, sample: Sample) -> Model:
        """A model of rows that have been through the steps, and that stand in the order in which Weka sees them."""
        raise NotImplementedError
