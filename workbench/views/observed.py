"""A numeric outcome against its prediction."""

import pandas as pd

from workbench.outcomes.number import Number
from workbench.study.result import Result
from workbench.views.kit.bins import banded
from workbench.views.kit.names import outcome_in_sentence
from workbench.views.result_view import Chart, ResultView


class Observed(ResultView):
    name = "observed"
    title = "Observed against predicted"
    help = "Each point is a band of patients with similar predictions. They should follow the diagonal."
    tab, section = "Errors", "figures"
    is_curve = True
    outcomes = (Number,)
    is_routine = True
    with_baselines = False

    def table(self, result: Result) -> pd.DataFrame:
        return banded(result, "observed", lambda observed, _: observed)

    def chart(self, table: pd.DataFrame) -> Chart:
        from workbench.charts import panels, theme

        ends = panels.padded(table[["predicted", "observed", "lower_quartile", "upper_quartile"]])
        return panels.banded(table, "observed", "Observed", ends, ends, theme.guide(ends, ends))

    def caption(self, result: Result) -> str:
        return f"{self.name.capitalize()} against predicted values of {outcome_in_sentence(result)}."

    def legend(self, result: Result) -> str:
        return "Each point is the mean of a band of patients with similar predictions. Its bar spans their quartiles."
