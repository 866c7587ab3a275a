"""The centres of an RBF network, as typical patients."""

from functools import partial

import altair as alt
import pandas as pd

from workbench.charts.inside import (
    INK,
    LINE,
    SHADES,
)
from workbench.charts.theme import GUIDE, Chart, shortened, themed
from workbench.explain.centres import centre_tables
from workbench.explain.fitted_model import FittedModel
from workbench.views.model_view import ModelView, whose_score
from workbench.views.view import Shown


class TypicalCentres(ModelView):
    name = "centres"
    title = "Centres"
    help = "Each centre as a typical patient, with its width and weight."
    shows_patients = True

    @classmethod
    def applies(cls, model: FittedModel) -> bool:
        return model.parts.centres is not None

    def show(self, model: FittedModel) -> Shown:
        centres = model.parts.centres
        assert centres
        found = centre_tables(model, centres)
        note = (
            f"The network has {len(centres.points):,} centres, each shown as the median of the rows nearest to it. "
            f"Being like a centre adds its weight to the score for {whose_score(model)}. Likeness fades over a width "
            f"of {centres.width:.3g} standard deviations. The centres with the strongest weights are drawn."
        )
        return Shown(self.title, found.table, [note], partial(_chart, found.portraits))


def _chart(portraits: pd.DataFrame) -> Chart:
    longest = {"centre": 40, "predictor": 22, "text": 12}
    table = portraits.assign(**{key: portraits[key].map(shortened(portraits[key], n)) for key, n in longest.items()})
    base = alt.Chart(table.assign(whole=portraits["text"])).encode(
        alt.X("predictor:N", sort=None, title=None, axis=alt.Axis(orient="top", labelAngle=-25)),
        alt.Y("centre:N", sort=None, title=None),
        tooltip=alt.Tooltip("whole:N", title="Value"),
    )
    scale = alt.Scale(domain=[0, 0.5, 1], range=SHADES, interpolate="rgb")
    shade = alt.Color("centile:Q", scale=scale, legend=alt.Legend(title="Centile", format=".0%"))
    chart = base.mark_rect(stroke=GUIDE, strokeWidth=0.3).encode(shade) + base.mark_text(color=INK).encode(
        text="text:N"
    )
    return themed(chart.properties(width=alt.Step(76), height=alt.Step(LINE + 4)))
