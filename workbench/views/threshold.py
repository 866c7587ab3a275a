"""The figures at a threshold of risk. Nothing here refits or sorts."""

from dataclasses import replace
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from workbench import numerals
from workbench.errors import WorkbenchError
from workbench.measures import counts
from workbench.measures.held_out import Predictions
from workbench.study.result import Result, Run
from workbench.views.kit.printed import Printed, printed_scores
from workbench.views.kit.tables import measure_rows
from workbench.views.kit.wording import INTERVALS, positive_class, threshold
from workbench.views.result_view import ClassView
from workbench.views.view import Slider

CUT_MEASURES = (
    *(counts.accuracy, counts.sensitivity, counts.specificity, counts.ppv, counts.npv, counts.f1, counts.kappa),
    *(counts.mcc, counts.lr_positive, counts.lr_negative, counts.net_benefit),
)
AT_A_GLANCE = ("sensitivity", "specificity", "ppv", "npv", "net_benefit")


class AtThreshold(ClassView):
    name = "threshold"
    title = "At a threshold"
    help = "The measures that depend on the risk from which a patient is called positive."
    tab, section = "Threshold", "thresholds"
    is_routine = False
    with_baselines = True

    threshold: Annotated[float | None, Slider()] = Field(
        None, description="By default, each learner has the one that the table of scores gives it."
    )

    def table(self, result: Result) -> pd.DataFrame:
        return measure_rows(result, CUT_MEASURES, lambda run: self.cut(result, run))

    def printed(self, result: Result, table: pd.DataFrame) -> Printed:
        printed, each = printed_scores(table, ["learner"], AT_A_GLANCE), [self.cut(result, run) for run in result.runs]
        cells = {"TP": (True, True), "FP": (False, True), "FN": (True, False), "TN": (False, False)}
        for place, (title, (case, positive)) in enumerate(cells.items(), 1):
            rows = (of.weighing.weighted((of.case == case) & (of.positive == positive)).sum() for of in each)
            printed.cells.insert(place, title, [numerals.count(n / result.held_out.repeats) for n in rows])
        return self.explained(result, printed)

    def caption(self, result: Result) -> str:
        return f"Performance {self.of_class(result)}, at {self.where()}."

    def where(self) -> str:
        return "the study's threshold" if self.threshold is None else f"a threshold of {self.threshold:g}"

    def explained(self, result: Result, printed: Printed) -> Printed:
        tried = f"The threshold of {self.threshold or 0:g} was chosen after seeing the results."
        basis = threshold(result) if self.threshold is None else tried
        return printed.noting(INTERVALS, positive_class(result, self.label), basis)

    def cut(self, result: Result, run: Run) -> Predictions:
        own = result.scored(run, result.labels[result.outcome.class_of(self.label)])
        if self.threshold is None or run.ranks_only:
            return own
        if not 0 <= self.threshold <= 1:
            raise WorkbenchError(f"The threshold is {self.threshold}, but it must be a risk from 0 to 1.")
        called = np.where(run.values[:, own.focus] >= self.threshold, own.focus or 0, -1)
        if self.threshold == 0.5 and result.positive is not None:  # a risk of exactly 0.5 goes where the Result puts it
            called = result.outcome.decide(run.values, self.threshold)
        return replace(own, called=called, threshold=self.threshold)
