"""Decision regions: a model's predictions over a plane, with the patients on top."""

from functools import partial
from typing import Annotated, Any

import altair as alt
import numpy as np
import pandas as pd
from pydantic import Field

from workbench.charts.inside import (
    DASHED,
    INK,
    PAPER,
    PLANE_HEIGHT,
    SHADES,
    WIDTH,
    contours,
    plane,
    shaded_cells,
)
from workbench.charts.theme import Chart, Series, shortened, themed
from workbench.errors import WorkbenchError
from workbench.explain.fitted_model import FittedModel
from workbench.explain.grid import Axis
from workbench.explain.regions import Regions, over_components, over_predictors
from workbench.steps.encode import Encoding
from workbench.views.model_view import ModelView
from workbench.views.view import Offer, Shown, Switch


def _predictors(axis: int, apart_from: str | None = None) -> Offer:
    return Offer(
        lambda model: model.measured.names if model.measured.names[1:] else (),
        lambda model: (model.telling_pair or model.measured.names)[axis],
        apart_from,
    )


class DecisionRegions(ModelView):
    name = "regions"
    title = "Decision regions"
    help = "The predictions over a plane, with the threshold's boundary and the patients on top."
    shows_patients = True

    components: Annotated[bool, Switch(lambda model: model.telling_pair is None, hides=("x", "y"))] = Field(
        False,
        title="Draw over two components",
        description="Components are the two mixtures of all predictors along which the patients differ most.",
    )
    x: Annotated[str | None, _predictors(0)] = Field(None, title="Across", description="The predictor across.")
    y: Annotated[str | None, _predictors(1, apart_from="x")] = Field(None, title="Up", description="The predictor up.")

    @classmethod
    def applies(cls, model: FittedModel) -> bool:
        """A plane through pixels holds nothing like an image, so it says little of a network that looks for shapes."""
        return isinstance(model.chain.transforms[-1], Encoding)

    def show(self, model: FittedModel) -> Shown:
        if (self.x is None) != (self.y is None) or (self.components and self.x is not None):
            raise WorkbenchError("Name a predictor for each of the two axes, or ask for components, or do neither.")
        pair = model.telling_pair if self.x is None or self.y is None else (self.x, self.y)
        if pair and not self.components:
            found = over_predictors(model, *pair)
            notes = [
                "The shading is the prediction as these two predictors vary and any others stay at typical values."
            ]
        else:
            found = over_components(model)
            notes = ["The shading is the prediction over the flat slice that passes closest to the patients."]
        if (found.lines["kind"] == "boundary").any():
            notes.append(f"The solid line is the threshold, {model.threshold:.4g}.")
        if (found.lines["kind"] == "margin").any():
            notes.append("Dashed lines are the edges of the margin.")
        some = f"{len(found.points):,} of " if len(found.points) < model.total else ""
        notes.append(f"The marks are {some}the {model.total:,} training rows.")
        if found.points["support"].any():
            notes.append("Ringed ones are support vectors.")
        notes.append(
            "A patient's own prediction depends on all their values, so it can differ from the shade beneath them."
        )
        return Shown(
            self.title,
            found.cells,
            notes,
            partial(_chart, found, model.titles.title(model.outcome.column), model.outcome.positive),
        )


def _chart(regions: Regions, outcome: str, positive: str | None) -> Chart:
    place = plane(regions.x, regions.y)
    cells, points = regions.cells, regions.points
    title = shortened([outcome])[outcome]
    looks: dict[str, Any]
    ground: Chart
    if not isinstance(points["outcome"].dtype, pd.CategoricalDtype):
        ends = np.quantile(np.concatenate([points["outcome"], cells["value"]]), [0.01, 0.99]).tolist()
        scale = alt.Scale(domain=ends, scheme="yellowgreenblue", clamp=True)
        ground = shaded_cells(cells, place, alt.Color("value:Q", scale=scale, legend=alt.Legend(title=title)))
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
            ground = shaded_cells(cells, place, shade)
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
    marks = alt.layer(
        ground,
        rings.encode(**place),
        patients,
        contours(lines[lines["kind"] == "margin"], place, strokeWidth=1.2, strokeDash=DASHED),
        contours(lines[lines["kind"] == "boundary"], place, strokeWidth=2, strokeCap="round"),
    ).resolve_scale(color="independent", shape="independent")
    names = [_labels(axis, channel) for axis, channel in ((regions.x, "x"), (regions.y, "y")) if axis.labels]
    whole = alt.layer(marks, *names).resolve_scale(x="independent", y="independent") if names else marks
    return themed(whole.properties(width=WIDTH, height=PLANE_HEIGHT))


def _labels(axis: Axis, channel: str) -> alt.Chart:
    """A category's axis. Its labels are data, since on a numeric axis they would have to be an expression."""
    labels = list(shortened(axis.labels, 20).values())
    guide = alt.Axis(title=shortened([axis.title], 60)[axis.title], orient="bottom" if channel == "x" else "left")
    guide.labelAngle = -30 if channel == "x" and len(labels) > 5 else 0
    scale = alt.Scale(domain=labels if channel == "x" else labels[::-1], padding=0.5)
    along = (alt.X if channel == "x" else alt.Y)("label:N", scale=scale, axis=guide)
    return alt.Chart(pd.DataFrame({"label": labels})).mark_point(size=0, opacity=0, aria=False).encode(along)
