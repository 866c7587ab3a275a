"""The units and weights of a network."""

from dataclasses import replace
from functools import partial
from typing import Any

import altair as alt
import pandas as pd

from workbench.charts.inside import SIGNS, WIDTH, effect
from workbench.charts.theme import GUIDE, Chart, shortened, themed
from workbench.explain.fitted_model import FittedModel
from workbench.explain.weights import NetworkLayout, network_layout
from workbench.views.model_view import ModelView
from workbench.views.view import Shown


class NetworkDiagram(ModelView):
    name = "network"
    title = "Network"
    help = "The network's units, and the weights between them."

    @classmethod
    def applies(cls, model: FittedModel) -> bool:
        return model.parts.layers is not None and len(model.parts.layers.weights) > 1

    def show(self, model: FittedModel) -> Shown:
        layers, found = model.parts.layers, network_layout(model)
        assert layers
        notes = [f"The model averages {layers.nets} nets, and this is the first."] if layers.nets > 1 else []
        notes.append(
            "Each line is a weight: the thicker, the larger within its layer. Where a layer has many units, the most "
            "strongly linked are drawn."
        )
        units, links = model.titles.worded(found.units, "name"), model.titles.worded(found.links, "from")
        return Shown(self.title, found.weights, notes, partial(_chart, replace(found, units=units, links=links)))


def _chart(network: NetworkLayout) -> Chart:
    units, links, last = network.units, network.links, len(network.sizes) - 1
    reach = float(units["y"].max()) + 0.6
    place: dict[str, Any] = {
        "x": alt.X("x:Q", axis=None, scale=alt.Scale(domain=[0, last], nice=False)),
        "y": alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[reach, -reach - 1], nice=False)),
    }
    size = links["weight"].abs()
    links = links.assign(effect=effect(links), size=(size / size.groupby(links["x"]).transform("max")).fillna(0))
    strength: dict[str, Any] = {
        "strokeWidth": alt.StrokeWidth("size:Q", scale=alt.Scale(domain=[0, 1], range=[0.2, 3.5]), legend=None),
        "opacity": alt.Opacity("size:Q", scale=alt.Scale(domain=[0, 1], range=[0.05, 0.95]), legend=None),
        "color": alt.Color(
            "effect:N", scale=SIGNS, title=None, legend=alt.Legend(orient="bottom", symbolType="stroke")
        ),
    }
    tooltip = [alt.Tooltip("from:N"), alt.Tooltip("to:N"), alt.Tooltip("weight:Q", format=".3f")]
    named = units.assign(name=units["name"].map(shortened(units["name"], 30)))
    titles = ["Inputs", *(["Hidden units"] * (last - 1)), "Output"]
    heads = [
        (at, -reach - 0.6, title if drawn == size else f"{title} ({drawn} of {size:,})")
        for at, (title, drawn, size) in enumerate(zip(titles, units.groupby("x").size(), network.sizes, strict=True))
    ]
    texts: dict[str, Any] = {"text": "name:N", **place}
    chart = alt.layer(
        alt.Chart(links.sort_values("size")).mark_rule().encode(**place, x2="x2", y2="y2", **strength, tooltip=tooltip),
        alt.Chart(units).mark_circle(size=170, color=GUIDE, opacity=1).encode(**place, tooltip="name:N"),
        alt.Chart(named[named["x"] == 0]).mark_text(align="right", dx=-12).encode(**texts),
        alt.Chart(named[named["x"] == last]).mark_text(align="left", dx=12).encode(**texts),
        alt.Chart(pd.DataFrame(heads, columns=["x", "y", "name"])).mark_text(fontWeight="bold").encode(**texts),
    )
    return themed(chart.properties(width=max(WIDTH, 130 * last), height=max(150, 26 * (2 * reach + 1))))
