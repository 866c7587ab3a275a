"""Observed over expected events, and the calibration intercept and slope."""

from typing import Self

import pandas as pd

from workbench.measures.calibration import intercept, oe_ratio, slope
from workbench.study.result import Result
from workbench.views.kit.printed import Printed, printed_scores
from workbench.views.kit.tables import cases_of, measure_rows
from workbench.views.kit.wording import INTERVALS, censoring
from workbench.views.result_view import ClassView


class CalibrationScores(ClassView):
    name = "calibration-scores"
    title = "Measures of calibration"
    help = (
        "Ideally the intercept is 0, and the slope and the ratio of observed to expected events (O/E) are 1. A slope "
        "under 1 means that the risks are too extreme, and a ratio under 1 that they are too high."
    )
    tab = "Calibration"

    @classmethod
    def routine(cls, result: Result) -> list[Self]:
        """A validation has them beside those of development, unless they are of one class among many."""
        return [each for each in super().routine(result) if each.label or not result.development]

    def table(self, result: Result) -> pd.DataFrame:
        cases_of(result, self.label)
        return measure_rows(result, (intercept, slope, oe_ratio), lambda run: result.scored(run, self.label))

    def printed(self, result: Result, table: pd.DataFrame) -> Printed:
        return printed_scores(table, ["learner"]).noting(INTERVALS, censoring(result))
