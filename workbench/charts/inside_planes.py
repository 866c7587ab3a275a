"""Pictures of a plane: a model's decision regions, and a network's error surface."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from workbench.charts.theme import COLOURS, HEAT, Chart, Series, shortened, themed
from workbench.explain.network import Surface
from workbench.explain.regions import Axis, Regions

WIDTH, HEIGHT = 600, 400
# These planes are pale on light and dark pages alike, so what is drawn on them is always dark.
INK, PAPER = "#1F2328", "#FFFFFF"
SHADES = ["#8FC1E3", PAPER, "#F2B088"]
DASHED = [5, 4]


def regions_chart(regions: Regions, outcome: str, positive: str | None) -> Chart:
    place = _place(regions.x, regions.y)
    cells, points = regions.cells, regions.points
    title = shortened([outcome])[outcome]
    looks: dict[str, Any]
    ground: Chart
    if not isinstance(points["outcome"].dtype, pd.CategoricalDtype):
        ends = np.quantile(np.concatenate([points["outcome"], cells["value"]]), [0.01, 0.99]).tolist()
        scale = alt.Scale(domain=ends, scheme="yellowgreenblue", clamp=True)
        ground = _cells(cells, place, alt.Color("value:Q", scale=scale, legend=alt.Legend(title=title)))
        looks = {"color": alt.Color("outcome:Q", scale=scale, legend=None)}
    else:
        if positive is not None:
            others = [label for label in points["outcome"].cat.categories if label != positive]
            first = sorted(others, key=lambda label: label not in set(points["outcome"].unique()))
            points = points.assign(outcome=points["outcome"].cat.reorder_categories([*first[:1], positive, *first[1:]]))
            risk = alt.Legend(title=f"Risk of {shortened([positive])[positive]}", format=".0%", gradientLength=110)
            shade = alt.Color(
                "value:Q", scale=alt.Scale(domain=[0, 0.5, 1], range=SHADES, interpolate="rgb"), legend=risk
            )
            ground = _cells(cells, place, shade)
        else:
            classes = Series(cells, "predicted")
            strength = alt.Opacity("value:Q", scale=alt.Scale(domain=[0, 1], range=[0.05, 0.45]), legend=None)
            tints = alt.Chart(classes.table).mark_rect(aria=False)
            tints = tints.encode(**place, x2="x2", y2="y2", color=classes.colour(False), opacity=strength)
            ground = alt.layer(alt.Chart(pd.DataFrame({"one": [1]})).mark_rect(color=PAPER, aria=False), tints)
        series = Series(points, "outcome", title)
        points, looks = series.table, series.points()
    size = 45 if len(points) < 400 else 24
    tooltip = [alt.Tooltip("row:Q", title="Row"), alt.Tooltip("outcome:N", title="Outcome")]
    patients = alt.Chart(points).mark_point(
        filled=True, size=size, opacity=0.9, stroke=PAPER, strokeWidth=0.5, aria=False
    )
    patients = patients.encode(**place, **looks, tooltip=tooltip)
    rings = alt.Chart(points[points["support"]]).mark_point(size=size * 2.6, color=INK, strokeWidth=0.6, aria=False)
    lines = regions.lines
    plane = alt.layer(
        ground,
        rings.encode(**place),
        patients,
        _lines(lines[lines["kind"] == "margin"], place, strokeWidth=1.2, strokeDash=DASHED),
        _lines(lines[lines["kind"] == "boundary"], place, strokeWidth=2, strokeCap="round"),
    ).resolve_scale(color="independent", shape="independent")
    names = [_labels(axis, channel) for axis, channel in ((regions.x, "x"), (regions.y, "y")) if axis.labels]
    whole = alt.layer(plane, *names).resolve_scale(x="independent", y="independent") if names else plane
    return themed(whole.properties(width=WIDTH, height=HEIGHT))


def surface_chart(surface: Surface) -> Chart:
    cells, path = surface.cells, surface.path
    x, y = (
        Axis(f"{order} direction of the weights", (cells[key].min(), cells[f"{key}2"].max()))
        for order, key in (("First", "x"), ("Second", "y"))
    )
    place = _place(x, y)
    scale = alt.Scale(domain=np.quantile(cells["loss"], [0, 0.9]).tolist(), range=[HEAT[0], COLOURS[6]], clamp=True)
    steps = alt.Chart(path).encode(**place)
    marked = path[path["kept"] | (path["epoch"] == 0)]
    marked = marked.assign(text=np.where(marked["kept"], "Kept: epoch " + marked["epoch"].astype(str), "Start"))
    ends = alt.Chart(marked).encode(**place)
    tooltip = [alt.Tooltip("epoch:Q", title="Epoch"), alt.Tooltip("loss:Q", title="Loss", format=".3f")]
    chart = alt.layer(
        _cells(cells, place, alt.Color("loss:Q", scale=scale, title="Training loss")),
        _lines(surface.lines, place, strokeWidth=0.5, opacity=0.5),
        steps.mark_line(color=COLOURS[1]).encode(order="epoch:Q"),
        steps.mark_circle(color=COLOURS[1], size=28, opacity=1).encode(tooltip=tooltip),
        ends.mark_point(color=INK, size=120),
        ends.mark_text(color=INK, dy=17, fontWeight="bold").encode(text="text:N"),
    )
    return themed(chart.properties(width=WIDTH, height=HEIGHT))


def _place(x: Axis, y: Axis) -> dict[str, Any]:
    def channel(kind: Any, field: str, axis: Axis) -> Any:
        years: dict[str, Any] = {"format": ".1f"} if axis.date else {}
        guide = alt.Axis(title=shortened([axis.title], 60)[axis.title], grid=False, tickCount=8, **years)
        scale = alt.Scale(domain=[float(end) for end in axis.limits], nice=False, zero=False)
        return kind(f"{field}:Q", scale=scale, axis=None if axis.labels else guide)

    return {"x": channel(alt.X, "x", x), "y": channel(alt.Y, "y", y)}


def _labels(axis: Axis, channel: str) -> alt.Chart:
    """A category's axis. Its labels are data, since on a numeric axis they would have to be an expression."""
    labels = list(shortened(axis.labels, 20).values())
    guide = alt.Axis(title=shortened([axis.title], 60)[axis.title], orient="bottom" if channel == "x" else "left")
    guide.labelAngle = -30 if channel == "x" and len(labels) > 5 else 0
    scale = alt.Scale(domain=labels if channel == "x" else labels[::-1], padding=0.5)
    along = (alt.X if channel == "x" else alt.Y)("label:N", scale=scale, axis=guide)
    return alt.Chart(pd.DataFrame({"label": labels})).mark_point(size=0, opacity=0, aria=False).encode(along)


def _cells(cells: pd.DataFrame, place: dict[str, Any], colour: alt.Color) -> alt.Chart:
    # Overlapping by a pixel hides the seams between cells.
    squares = alt.Chart(cells).mark_rect(aria=False, x2Offset=1, y2Offset=-1, clip=True)
    return squares.encode(**place, x2="x2", y2="y2", color=colour)


def _lines(pieces: pd.DataFrame, place: dict[str, Any], **look: Any) -> alt.Chart:
    return alt.Chart(pieces).mark_rule(color=INK, aria=False, **look).encode(**place, x2="x2", y2="y2")
