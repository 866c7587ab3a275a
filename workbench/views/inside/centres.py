"""The centres of an RBF network, as typical patients."""

from functools import partial

import altair as alt
import pandas as pd

from workbench.charts.inside import INK, LINE, SHADES
from workbench.charts.theme import GUIDE, Chart, shortened, themed
from workbench.explain.centres import FEWEST_DRAWN, centre_tables
from workbench.explain.fitted_model import FittedModel
from workbench.views.model_view import ModelView
from workbench.views.view import Shown


class TypicalCentres(ModelView):
    name = "centres"
    title = "Centres"
    help = "Each centre as a typical patient, with its risk and its number of patients."
    shows_patients = True

    @classmethod
    def applies(cls, model: FittedModel) -> bool:
        return model.parts.centres is not None

    def show(self, model: FittedModel) -> Shown:
        centres = model.parts.centres
        assert centres
        found = centre_tables(model, centres)
        outcome = model.outcome
        if outcome.leading is None:
            told, drawn = "their likeliest class, with its mean probability", "Each class's surest centres"
        else:
            title = outcome.predicted()[0]
            told, drawn = f"their mean {title[0].lower()}{title[1:]}", "The highest and the lowest"
        notes = [
            f"The network has {len(centres.points):,} centres. Each is shown as the median of the rows nearest to it, "
            f"with their number and {told}, by this model. {drawn} are drawn.",
            f"A centre with under {FEWEST_DRAWN} rows is only in the table, unless nearly all are so small.",
        ]
        if len(model.sample) < model.total:
            notes.append(f"The counts are among {len(model.sample):,} random rows of {model.total:,}.")
        return Shown(self.title, found.table, notes, partial(_chart, found.portraits))


def _chart(portraits: pd.DataFrame) -> Chart:
    longest = {"centre": 64, "predictor": 22, "text": 12}
    table = portraits.assign(**{key: portraits[key].map(shortened(portraits[key], n)) for key, n in longest.items()})
    base = alt.Chart(table.assign(whole=portraits["text"])).encode(
        alt.X("predictor:N", sort=None, title=None, axis=alt.Axis(orient="top", labelAngle=-25)),
        alt.Y("centre:N", sort=None, title=None, axis=alt.Axis(labelLimit=420)),
        tooltip=alt.Tooltip("whole:N", title="Value"),
    )
    scale = alt.Scale(domain=[0, 0.5, 1], range=SHADES, interpolate="rgb")
    shade = alt.Color("centile:Q", scale=scale, legend=alt.Legend(title="Centile", format=".0%"))
    chart = base.mark_rect(stroke=GUIDE, strokeWidth=0.3).encode(shade) + base.mark_text(color=INK).encode(
        text="text:N"
    )
    return themed(chart.properties(width=alt.Step(76), height=alt.Step(LINE + 4)))
