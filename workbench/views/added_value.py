"""What each learner adds to a reference: in the main measure and in net benefit, and along the decision curve."""

from collections.abc import Iterator
from math import nan
from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field

from workbench import numerals
from workbench.errors import WorkbenchError
from workbench.measures.counts import net_benefit
from workbench.measures.differences import benefit_differences, name_of_test
from workbench.measures.estimate import ESTIMATE_COLUMNS
from workbench.outcomes.two_classes import TwoClasses
from workbench.study.added_value import gains, reference_of, shared_threshold
from workbench.study.report import ViewTable
from workbench.study.result import Result, Run
from workbench.views.decision import DecisionCurve
from workbench.views.kit.blocks import Block, Table
from workbench.views.kit.printed import Printed, printed_scores
from workbench.views.kit.tables import learner_rows
from workbench.views.kit.wording import INTERVALS, censoring
from workbench.views.result_view import Chart, ResultView, Subject
from workbench.views.view import Offer, Share

ReferenceName = Annotated[
    str | None,
    Offer(lambda on: [run.called for run in on.result.rivals], lambda on: _usual(on.result).called),
    Field(title="Reference learner", description="By default the study's, or else the first."),
]


def _usual(result: Result) -> Run:
    return reference_of(result) or result.rivals[0]


class AgainstReference(ResultView):
    tab, section = "Scores", "differences"
    with_baselines = False

    reference: ReferenceName = None

    @classmethod
    def applies(cls, result: Result) -> bool:
        return super().applies(result) and len(result.rivals) > 1

    @classmethod
    def routine(cls, result: Result) -> list[Self]:
        return [cls()] if reference_of(result) else []

    def reported(self, result: Result) -> Self:
        run = self.against(result)
        return self.changed(reference=None if run is reference_of(result) else run.alias or run.name)

    def against(self, result: Result) -> Run:
        if len(result.rivals) < 2:
            raise WorkbenchError("This needs two learners that use the predictors, one to be the reference.")
        return _usual(result) if self.reference is None else result.run(self.reference)


class AddedValue(AgainstReference):
    name = "added-value"
    title = "Against a reference"
    help = "What each learner adds to an existing score, or to a model with fewer predictors, in the same patients."
    wide = True

    threshold: Annotated[float | None, BeforeValidator(Share.read), Share()] = Field(
        None,
        gt=0,
        lt=1,
        title="Threshold for net benefit",
        description="A risk, as 0.1 or 10%. By default, the study's.",
    )

    def table(self, result: Result) -> pd.DataFrame:
        """Each learner minus the reference: learner, reference, measure, value, low, high, reason, p, threshold."""
        reference, rows = self.against(result), []
        if self.threshold is not None and result.positive is None:
            raise WorkbenchError("A threshold needs an outcome with two classes.")
        for gain in gains(result, reference.name, self.threshold):
            names = gain.run.name, reference.name
            rows.append((*names, result.main_measure.key, *gain.main.cells(), gain.p, nan))
            if gain.benefit is not None:
                threshold = self.threshold or float(np.mean(shared_threshold(result)))
                rows.append((*names, net_benefit.key, *gain.benefit.cells(), nan, threshold))
        return learner_rows(result, rows, ["reference", "measure", *ESTIMATE_COLUMNS, "p", "threshold"])

    def printed(self, result: Result, table: pd.DataFrame) -> Printed:
        main, printed = result.main_measure, printed_scores(table, ["learner"])
        titles, benefit = ["Learner", f"Difference in {main.in_sentence}"], ""
        if result.positive is not None:
            titles.append(f"Difference in net benefit at {table['threshold'].max():.1%}".replace(".0%", "%"))
            benefit = "Net benefit is in true positives per participant, with both learners at the same threshold."
            benefit += "" if self.threshold is None else " That was chosen after seeing the results."
        printed.cells.columns = titles
        printed.cells.insert(2, "p", table["p"][table["measure"] == main.key].map(numerals.p_value).tolist())
        pairs = len(result.rivals) * (len(result.rivals) - 1) // 2
        holm = (
            f", corrected by Holm's method for all {pairs} pairs of learners; the intervals are not"
            if pairs > 1
            else ""
        )
        return printed.noting(
            f"A {'positive' if main.higher_is_better else 'negative'} difference favours the learner over "
            f"the reference, {self.against(result).called}.",
            INTERVALS,
            f"The p value is from the {name_of_test(main, result.scheme)} test{holm}.",
            benefit,
            censoring(result),
        )

    def caption(self, result: Result) -> str:
        return f"Paired differences from the reference, {self.against(result).called}."

    def blocks(self, result: Result, found: ViewTable) -> Iterator[Block]:
        yield Table.of_printed(self.name, self.caption(result), self.printed(result, found.frame), found.frame)


class AddedBenefit(AgainstReference):
    name = "added-benefit"
    title = "Net benefit against a reference"
    help = (
        "Above zero, acting on the learner does more good than acting on the reference. The band is a 95% interval at "
        "each threshold by itself."
    )
    outcomes = (TwoClasses,)
    is_curve = needs_risks = True

    @classmethod
    def applies(cls, result: Result) -> bool:
        return super().applies(result) and sum(not run.ranks_only for run in result.rivals) > 1

    @classmethod
    def routine(cls, result: Result) -> list[Self]:
        return [] if _usual(result).ranks_only else super().routine(result)

    def table(self, result: Result) -> pd.DataFrame:
        """At the decision curve's thresholds: learner, reference, threshold, value, low, high."""
        reference = self.against(result)
        if reference.ranks_only:
            raise WorkbenchError(
                f"{reference.called} only ranks patients, so it has no net benefit. Calibrate it, or choose another "
                "reference."
            )
        thresholds, usual = np.unique(DecisionCurve().table(result)["threshold"]), result.scored(reference)
        rows = [
            (run.name, reference.name, threshold, *gain.cells()[:3])
            for run in result.rivals
            if run is not reference
            for threshold, gain in zip(
                thresholds, benefit_differences(result.scored(run), usual, thresholds), strict=True
            )
        ]
        return learner_rows(result, rows, ["reference", "threshold", "value", "low", "high"])

    def compute(self, on: Subject) -> ViewTable:
        return ViewTable(self.table(on.result), censoring(on.result))

    def chart(self, table: pd.DataFrame) -> Chart:
        import altair as alt

        from workbench.charts.panels import padded, panels
        from workbench.charts.theme import Series, guide, tips

        # Where no patient is treated differently there is no interval, and the band closes on the line.
        closed = table.fillna({"low": table["value"], "high": table["value"]})
        series, top = Series(closed.drop(columns="reference")), float(table["threshold"].max())
        x = alt.X(
            "threshold:Q",
            title="Threshold probability",
            scale=alt.Scale(domain=[0, top]),
            axis=alt.Axis(tickCount=4, format="~g"),
        )
        scale = alt.Scale(domain=padded(closed[["low", "high"]].assign(zero=0.0)), nice=False)
        y = alt.Y("value:Q", title="Difference in net benefit", scale=scale)
        base = alt.Chart().encode(x, color=series.colour(legend=False))
        tooltip = tips("learner", threshold="Threshold", value="Difference", low="From", high="To")
        marks = [
            base.mark_line(strokeWidth=1.5).encode(y, tooltip=tooltip),
            base.mark_area(fillOpacity=0.18).encode(y="low:Q", y2="high:Q"),
        ]
        return panels(series, [guide([0, top], [0, 0])], marks)

    def caption(self, result: Result) -> str:
        return f"Net benefit of each learner minus that of the reference, {self.against(result).called}."
