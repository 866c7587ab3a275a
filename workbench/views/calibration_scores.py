"""The calibration intercept and slope."""

import pandas as pd

from workbench.measures.calibration import intercept, slope
from workbench.study.result import Result
from workbench.views.kit.printed import Printed, printed_scores
from workbench.views.kit.tables import cases_of, measure_rows
from workbench.views.kit.wording import INTERVALS
from workbench.views.result_view import ClassView


class CalibrationScores(ClassView):
    name = "calibration-scores"
    title = "Calibration intercept and slope"
    help = "Perfect calibration has an intercept of 0 and a slope of 1. A slope under 1 means too extreme risks."
    tab = "Calibration"

    def table(self, result: Result) -> pd.DataFrame:
        cases_of(result, self.label)
        return measure_rows(result, (intercept, slope), lambda run: result.scored(run, self.label))

    def printed(self, result: Result, table: pd.DataFrame) -> Printed:
        return printed_scores(table, ["learner"]).noting(INTERVALS)
