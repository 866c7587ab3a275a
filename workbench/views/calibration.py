"""Calibration: whether, of the patients given a risk of 20%, about 20% have the outcome."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from workbench.measures.calibration import intercept, slope
from workbench.measures.estimate import wilson
from workbench.measures.patients import patients
from workbench.measures.smooth_calibration import FEWEST_EVENTS, smooth_calibration
from workbench.numerals import figure
from workbench.study.report import ViewTable
from workbench.study.result import Result
from workbench.views.kit.bins import prediction_bins
from workbench.views.kit.blocks import Block, Figure
from workbench.views.kit.tables import cases_of, learner_rows
from workbench.views.kit.wording import sentences
from workbench.views.result_view import Chart, ClassView

SMOOTH = "The line is a smooth curve, from a restricted cubic spline, and the shading is its pointwise 95% interval"
NOT_SMOOTH = (
    f"A smooth curve needs {FEWEST_EVENTS} patients with the outcome and {FEWEST_EVENTS} without, and risks that vary "
    "and overlap"
)


class Calibration(ClassView):
    name = "calibration"
    title = "Calibration"
    help = (
        "Of the patients given a risk of 20%, about 20% should have the outcome. The smooth curve should be diagonal."
    )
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

    def for_chart(self, result: Result, table: pd.DataFrame) -> pd.DataFrame:
        """With the points of each smooth curve under the bands. `kind` tells them apart."""
        curves = (
            (name, smooth_calibration(result.scored(result.run(name), self.label)))
            for name in table["learner"].unique()
        )
        parts = [pd.DataFrame({"learner": name, **vars(curve), "kind": "smooth"}) for name, curve in curves if curve]
        return pd.concat([table.assign(kind="band"), *parts], ignore_index=True).astype(
            {"learner": table["learner"].dtype}
        )

    def blocks(self, result: Result, found: ViewTable) -> Iterator[Block]:
        table = self.for_chart(result, found.frame)
        curved = set(table["learner"][table["kind"] == "smooth"])
        note = sentences(
            SMOOTH if curved else "",
            "Each point is a band of patients with similar risks, with its 95% interval. The diagonal is ideal",
            NOT_SMOOTH if curved != set(table["learner"]) else "",
            found.note,
        )
        yield Figure(self.name, self.caption(result), partial(self.chart, table), table, note)

    def in_appendix(self, result: Result) -> bool:
        return False

    def chart(self, table: pd.DataFrame) -> Chart:
        import altair as alt

        from workbench.charts.panels import panels, ranges
        from workbench.charts.theme import Series, guide, share_axis, tips

        series = Series(table)
        highest = max(table["predicted"].max(), table["high"][table["kind"] == "band"].max())
        top = next((top for top in (0.05, 0.1, 0.15, 0.25, 0.5, 0.75) if highest <= top), 1)
        x = alt.X("predicted:Q", title="Predicted risk", **share_axis(top))
        y = alt.Y("observed:Q", title="Observed proportion", **share_axis(top))
        tooltip = tips("learner", predicted="Predicted", observed="Observed", low="From", high="To")
        bars, _, points = ranges(series, x, y, ("low", "high"), tooltip)
        smooth = alt.Chart().transform_filter(alt.datum.kind == "smooth").encode(x, color=series.colour(legend=False))
        marks = [
            smooth.mark_area(opacity=0.16, clip=True).encode(y="low:Q", y2="high:Q"),
            smooth.mark_line(clip=True).encode(y),
            *(each.transform_filter(alt.datum.kind == "band") for each in (bars, points)),
        ]
        fits = series.table[["learner", "slope", "intercept"]].dropna().itertuples(index=False)
        remarks = {name: f"slope {figure(rise, 2)}, intercept {figure(level, 2)}" for name, rise, level in fits}
        return panels(series, [guide([0, top], [0, top])], marks, remarks)
