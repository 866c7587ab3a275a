"""Pictures of a model's parts: weights, margins, a network, its losses, centres and a tree."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from workbench.charts.inside_planes import DASHED, INK, PAPER, SHADES
from workbench.charts.theme import COLOURS, GUIDE, Chart, Series, shortened, themed
from workbench.explain.network import Network

WIDTH, HEIGHT = 600, 320
MOST_WEIGHTS = 20
MOST_EPOCHS = 1_000
LINE = 22
BOX_WIDTH, BOX_HEIGHT, BOX_GAP = 178, 36, 26
SIGNS = alt.Scale(domain=["Raises", "Lowers"], range=[COLOURS[1], COLOURS[0]])


def weights_chart(weights: pd.DataFrame) -> Chart:
    names, outputs = (shortened(weights[key].unique()[:MOST_WEIGHTS]) for key in ("predictor", "output"))
    top = weights[weights["predictor"].isin(names) & weights["output"].isin(outputs)]
    top = top.assign(predictor=top["predictor"].map(names), output=top["output"].map(outputs), effect=_effect(top))
    base = alt.Chart(top).encode(
        y=alt.Y("predictor:N", sort=None, title=None), tooltip=alt.Tooltip("weight:Q", title="Weight", format=".3f")
    )
    if len(outputs) == 1:
        chart = base.mark_bar().encode(
            alt.X("weight:Q", title="Weight"), alt.Color("effect:N", scale=SIGNS, title=None)
        )
        return themed(chart.properties(width=WIDTH - 100, height=alt.Step(LINE - 3)))
    most = float(top["weight"].abs().max()) or 1.0
    scale = alt.Scale(domain=[-most, 0, most], range=[COLOURS[0], PAPER, COLOURS[1]], interpolate="rgb")
    chart = base.mark_rect().encode(
        alt.X("output:N", sort=None, title=None, axis=alt.Axis(labelAngle=-30)),
        alt.Color("weight:Q", scale=scale, title="Weight"),
    )
    return themed(chart.properties(width=min(WIDTH + 100, 70 * len(outputs)), height=alt.Step(LINE - 3)))


def margin_chart(counts: pd.DataFrame, edges: tuple[float, ...], title: str) -> Chart:
    """A histogram with a line at zero and a dashed one at each of `edges`."""
    top = counts.groupby("from")["rows"].cumsum()
    kinds = Series(counts.assign(top=top, bottom=top - counts["rows"]), "kind")
    bars = alt.Chart(kinds.table).mark_rect(x2Offset=-1)
    bars = bars.encode(
        alt.X("from:Q", title=title, axis=alt.Axis(grid=False)),
        alt.X2("to"),
        alt.Y("bottom:Q", title="Rows"),
        alt.Y2("top"),
        color=kinds.colour(legend=len(kinds.labels) > 1),
    )
    chart = bars + _rules([0], strokeWidth=2) + _rules(list(edges), strokeDash=DASHED, strokeWidth=1.5)
    return themed(chart.properties(width=WIDTH, height=HEIGHT))


def network_chart(network: Network) -> Chart:
    units, links, last = network.units, network.links, len(network.sizes) - 1
    reach = float(units["y"].max()) + 0.6
    place: dict[str, Any] = {
        "x": alt.X("x:Q", axis=None, scale=alt.Scale(domain=[0, last], nice=False)),
        "y": alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[reach, -reach - 1], nice=False)),
    }
    size = links["weight"].abs()
    links = links.assign(effect=_effect(links), size=(size / size.groupby(links["x"]).transform("max")).fillna(0))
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


def loss_chart(losses: pd.DataFrame) -> Chart:
    drawn = losses[:: -(-len(losses) // MOST_EPOCHS)].rename(columns=str.capitalize)
    series = Series(drawn.melt("Epoch", ["Training", "Validation"], "rows", "loss"), "rows")
    lines = alt.Chart(series.table).mark_line(point=len(losses) == 1)
    lines = lines.encode(
        alt.X("Epoch:Q", axis=alt.Axis(title="Epoch", tickMinStep=1, format="d", tickCount=min(len(losses), 10))),
        alt.Y("loss:Q", title="Loss", scale=alt.Scale(zero=False)),
        **series.lines(),
    )
    kept = _rules(losses.loc[losses["kept"], "epoch"].tolist(), strokeDash=DASHED, strokeWidth=1.5)
    return themed((lines + kept).properties(width=WIDTH, height=HEIGHT))


def centres_chart(portraits: pd.DataFrame) -> Chart:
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


def tree_chart(nodes: pd.DataFrame, classes: bool, one_scale: bool) -> Chart:
    """The root is on the left. With `one_scale` the values share a meaning, and shade the boxes."""
    form = "{value:.4g}" if not classes else "risk {value:.0%}" if one_scale else "{value:.0%} '{about}'"
    labels = shortened(nodes["about"], 14)
    values = [form.format(value=value, about=labels[about]) for value, about in nodes[["value", "about"]].to_numpy()]
    left, middle = nodes["depth"] * (BOX_WIDTH + BOX_GAP), (nodes["y"] + 0.5) * (BOX_HEIGHT + 6)
    boxes = nodes.assign(
        x=left,
        x2=left + BOX_WIDTH,
        y=middle - BOX_HEIGHT / 2,
        y2=middle + BOX_HEIGHT / 2,
        title=[shortened([answer], 28)[answer] for answer in nodes["answer"]],
        facts=[f"{rows:,} rows · {value}" for rows, value in zip(nodes["rows"], values, strict=True)],
    )
    boxes.loc[boxes["more"], "facts"] += " …"
    above = (nodes["parent_y"] + 0.5) * (BOX_HEIGHT + 6)
    corners = [(left - BOX_GAP, above), (left - BOX_GAP / 2, above), (left - BOX_GAP / 2, middle), (left, middle)]
    elbows = [pd.DataFrame({"node": nodes["node"], "turn": at, "x": x, "y": y}) for at, (x, y) in enumerate(corners)]
    width, height = float(boxes["x2"].max()), float(boxes["y2"].max()) + 3
    place: dict[str, Any] = {
        "x": alt.X("x:Q", axis=None, scale=alt.Scale(domain=[0, width], nice=False)),
        "y": alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[height, 0], nice=False)),
    }
    ends = [0, 0.5, 1] if classes else np.linspace(nodes["value"].min(), nodes["value"].max() + 1e-12, 3).tolist()
    shade = alt.Color("value:Q", scale=alt.Scale(domain=ends, range=SHADES, interpolate="rgb"), legend=None)
    if not one_scale:
        shade = alt.Color("about:N", scale=alt.Scale(scheme="set3"), legend=None)
    base = alt.Chart(boxes).encode(**place, tooltip=alt.Tooltip("answer:N", title="Answer"))
    links = alt.Chart(pd.concat(elbows)[lambda table: table["node"] > 0]).mark_line(color=GUIDE, strokeWidth=1.2)
    chart = alt.layer(
        links.encode(**place, detail="node:N", order="turn:Q"),
        base.mark_rect(cornerRadius=4, stroke=GUIDE).encode(x2="x2", y2="y2", color=shade),
        base.mark_text(color=INK, align="left", dx=6, dy=11, fontWeight="bold", limit=BOX_WIDTH - 8).encode(
            text="title:N"
        ),
        base.mark_text(color=INK, align="left", dx=6, dy=26, limit=BOX_WIDTH - 8).encode(text="facts:N"),
    )
    return themed(chart.properties(width=width, height=height))


def _effect(table: pd.DataFrame) -> np.ndarray:
    return np.where(table["weight"] >= 0, "Raises", "Lowers")


def _rules(places: list[float], **look: Any) -> alt.Chart:
    return alt.Chart(pd.DataFrame({"at": places})).mark_rule(color=GUIDE, **look).encode(x="at:Q")
