"""The weights of a model that is a weighted sum."""

from functools import partial

import altair as alt
import pandas as pd

from workbench.charts.inside import LINE, PAPER, SIGNS, WIDTH, effect
from workbench.charts.theme import COLOURS, Chart, shortened, themed
from workbench.explain.fitted_model import FittedModel
from workbench.explain.weights import linear_weights
from workbench.views.model_view import ModelView
from workbench.views.view import Shown

MOST_WEIGHTS = 20
PER_SD = "Weight per SD"


class LinearWeights(ModelView):
    name = "weights"
    title = "Weights"
    help = "How far each encoded predictor moves the score, on one scale."

    @classmethod
    def applies(cls, model: FittedModel) -> bool:
        return model.parts.layers is not None and len(model.parts.layers.weights) == 1

    def show(self, model: FittedModel) -> Shown:
        table = linear_weights(model)
        whose = (
            f"'{model.titles.label(model.outputs[0]) if model.outcome.in_units else model.outputs[0]}'"
            if len(model.outputs) == 1
            else "each output"
        )
        notes = [
            f"The score for {whose} is a weighted sum. Each weight is drawn per standard deviation of "
            "its predictor, so numbers and yes-or-no marks can be compared, and a mark that few patients have counts "
            "for little. Related predictors share their weight, and a weight does not show a cause."
        ]
        if table["predictor"].nunique() > MOST_WEIGHTS:
            notes.append(f"The strongest {MOST_WEIGHTS} are drawn.")
        if len(model.outputs) > MOST_WEIGHTS:
            notes.append(f"Only the first {MOST_WEIGHTS} outputs are drawn.")
        drawn = model.titles.worded(table, "predictor").assign(weight=table["per SD"])
        return Shown(self.title, table, notes, partial(_chart, drawn))


def _chart(weights: pd.DataFrame) -> Chart:
    names, outputs = (shortened(weights[key].unique()[:MOST_WEIGHTS]) for key in ("predictor", "output"))
    top = weights[weights["predictor"].isin(names) & weights["output"].isin(outputs)]
    top = top.assign(predictor=top["predictor"].map(names), output=top["output"].map(outputs), effect=effect(top))
    base = alt.Chart(top).encode(
        y=alt.Y("predictor:N", sort=None, title=None), tooltip=alt.Tooltip("weight:Q", title=PER_SD, format=".3f")
    )
    if len(outputs) == 1:
        chart = base.mark_bar().encode(alt.X("weight:Q", title=PER_SD), alt.Color("effect:N", scale=SIGNS, title=None))
        return themed(chart.properties(width=WIDTH - 100, height=alt.Step(LINE - 3)))
    most = float(top["weight"].abs().max()) or 1.0
    scale = alt.Scale(domain=[-most, 0, most], range=[COLOURS[0], PAPER, COLOURS[1]], interpolate="rgb")
    chart = base.mark_rect().encode(
        alt.X("output:N", sort=None, title=None, axis=alt.Axis(labelAngle=-30)),
        alt.Color("weight:Q", scale=scale, title=PER_SD),
    )
    return themed(chart.properties(width=min(WIDTH + 100, 70 * len(outputs)), height=alt.Step(LINE - 3)))
