"""The decision curve (Vickers and Elkin, 2006): the good done by acting on a learner's risks, at each threshold."""

import numpy as np
import pandas as pd
from pydantic import Field

from workbench.measures.counts import benefit
from workbench.study.result import Result, Run
from workbench.study.threshold import USUAL_THRESHOLD
from workbench.views.kit.tables import cases_of, for_each_learner
from workbench.views.result_view import Chart, ClassView

POINTS = 99
ODDS_SPANNED = 5
ROUND_THRESHOLDS = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
THICK, THIN = 4.5, 1.4


class DecisionCurve(ClassView):
    name = "decision"
    title = "Decision curves"
    help = (
        "A learner is of use at the thresholds where its net benefit is above that of treating all and treating none."
    )
    tab = "Threshold"
    is_curve = needs_risks = True

    up_to: float | None = Field(
        None, gt=0, le=1, title="Highest threshold", description="By default, five times the odds of the outcome."
    )

    def table(self, result: Result) -> pd.DataFrame:
        """Columns: learner, threshold, net_benefit, treat_all. Treating nobody has a net benefit of 0."""
        focus, case = cases_of(result, self.label)
        weighing = result.held_out.weighing
        prevalence = weighing.mean(case)
        top = self.up_to or self._highest(result, prevalence)
        thresholds = (np.arange(1, POINTS + 1) * top / (POINTS + 1)).round(6)

        def curve(run: Run) -> dict:
            reached = np.searchsorted(thresholds, run.values[:, focus], side="right")
            cells = np.bincount(2 * reached + case, weighing.weights, 2 * (POINTS + 1)).reshape(-1, 2)
            alarms, found = cells[:0:-1].cumsum(axis=0)[::-1].T / len(case)
            return {
                "threshold": thresholds,
                "net_benefit": benefit(found, alarms, thresholds),
                "treat_all": benefit(np.array(prevalence), np.array(1 - prevalence), thresholds),
            }

        return for_each_learner(result, curve)

    def _highest(self, result: Result, prevalence: float) -> float:
        """Nobody waits for a risk far beyond the usual one before acting. A threshold that was chosen is shown."""
        usual = ODDS_SPANNED * prevalence / (1 + (ODDS_SPANNED - 1) * prevalence)
        cuts = (result.scored(run, self.label).threshold for run in result.rivals if not run.ranks_only)
        reach = max(
            [usual, *(1.05 * float(np.mean(cut)) for cut in cuts if cut is not None and np.any(cut != USUAL_THRESHOLD))]
        )
        return next((top for top in ROUND_THRESHOLDS if top >= reach), 1)

    def chart(self, table: pd.DataFrame) -> Chart:
        import altair as alt

        from workbench.charts.theme import GUIDE, HEIGHT, WIDTH, Series, themed, tips

        series = Series(table.drop(columns="treat_all"))
        everyone = table.drop_duplicates("threshold")
        top = max(table["net_benefit"].max(), everyone["treat_all"].max(), 0.001) * 1.05
        end, floor = round(table["threshold"].max() + table["threshold"].min(), 6), -0.15 * top
        ticks = alt.Axis(format="~g", tickCount=8, labelFlush=False)
        x = alt.X("threshold:Q", title="Threshold probability", scale=alt.Scale(domain=[0, end]), axis=ticks)
        y = alt.Y("net_benefit:Q", title="Net benefit", scale=alt.Scale(domain=[floor, top], nice=False))
        tooltip = tips("learner", threshold="Threshold", net_benefit="Net benefit")
        lines = alt.Chart(series.table).mark_line(clip=True).encode(x, y, tooltip=tooltip, **series.lines())
        # The two plain policies are named in a legend, since a learner's curve can run anywhere in the plot.
        treat_all = everyone[["threshold"]].assign(net_benefit=everyone["treat_all"], policy="Treat all")
        treat_none = pd.DataFrame({"threshold": [0, end], "net_benefit": 0.0, "policy": "Treat none"})
        faint = f"{GUIDE}99"
        key = alt.Legend(symbolType="stroke", symbolSize=700, symbolStrokeColor=faint)
        widths = alt.Scale(domain=["Treat all", "Treat none"], range=[THICK, THIN])
        policies = alt.Chart(pd.concat([treat_all, treat_none])).mark_line(color=faint, clip=True)
        # The line takes its width from `size`, but only `strokeWidth` gives a legend of lines.
        size = alt.when(alt.datum.policy == "Treat all").then(alt.value(THICK)).otherwise(alt.value(THIN))
        policies = policies.encode(x, y, alt.StrokeWidth("policy:N", title=None, scale=widths, legend=key), size=size)
        return themed(alt.layer(policies, lines).properties(width=WIDTH, height=HEIGHT))
