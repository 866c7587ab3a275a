"""Calibration: whether, of the patients given a risk of 20%, about 20% have the outcome."""

import numpy as np
import pandas as pd

from workbench.measures.calibration import intercept, slope
from workbench.measures.estimate import wilson
from workbench.measures.patients import patients
from workbench.numerals import figure
from workbench.study.result import Result
from workbench.views.kit.bins import prediction_bins
from workbench.views.kit.tables import cases_of, learner_rows
from workbench.views.result_view import Chart, ClassView


class Calibration(ClassView):
    name = "calibration"
    title = "Calibration"
    help = "Of the patients given a risk of 20%, about 20% should have the outcome. The diagonal is ideal."
    tab = "Calibration"
    is_curve = needs_risks = True

    def table(self, result: Result) -> pd.DataFrame:
        """A row a learner and band of risk, with Wilson's interval, and the learner's slope and intercept."""
        focus, case = cases_of(result, self.label)
        people, rows = patients(result.held_out), []
        for run in result.runs:
            risk = np.ascontiguousarray(run.values[:, focus])
            fit = [each.estimate(result.scored(run, self.label)).value for each in (slope, intercept)]
            for inside, _ in prediction_bins(result, run, risk):
                observed = wilson(*people.share(case, inside))
                rows.append((run.name, risk[inside].mean(), *observed.cells()[:3], inside.sum() / people.repeats, *fit))
        return learner_rows(result, rows, ["predicted", "observed", "low", "high", "rows", "slope", "intercept"])

    def chart(self, table: pd.DataFrame) -> Chart:
        import altair as alt

        from workbench.charts.panels import panels, ranges
        from workbench.charts.theme import Series, guide, share_axis, tips

        series = Series(table)
        highest = table[["predicted", "high"]].max().max()
        top = next((top for top in (0.05, 0.1, 0.25, 0.5) if highest <= top), 1)
        x = alt.X("predicted:Q", title="Predicted risk", **share_axis(top))
        y = alt.Y("observed:Q", title="Observed share", **share_axis(top))
        tooltip = tips("learner", predicted="Predicted", observed="Observed", low="From", high="To")
        marks = ranges(series, x, y, ("low", "high"), tooltip)
        fits = series.table[["learner", "slope", "intercept"]].itertuples(index=False)
        remarks = {name: f"slope {figure(steepness)}, intercept {figure(level)}" for name, steepness, level in fits}
        return panels(series, [guide([0, top], [0, top])], marks, remarks)

    def legend(self, result: Result) -> str:
        return (
            "Each point is a band of patients with similar risks, with its 95% interval. Points on the diagonal mean "
            "that the risks can be taken at face value."
        )
