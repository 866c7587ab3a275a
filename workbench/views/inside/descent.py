"""A network's path over its error surface."""

from functools import partial

import altair as alt
import numpy as np

from workbench.charts.inside import INK, PLANE_HEIGHT, WIDTH, contours, plane, shaded_cells
from workbench.charts.theme import COLOURS, HEAT, Chart, themed
from workbench.explain.descent import Surface
from workbench.explain.fitted_model import FittedModel
from workbench.explain.grid import Axis
from workbench.views.model_view import ModelView
from workbench.views.view import Shown


class GradientDescent(ModelView):
    name = "descent"
    title = "Gradient descent"
    help = "The first net's path down its error surface."

    @classmethod
    def applies(cls, model: FittedModel) -> bool:
        return model.surface is not None

    def show(self, model: FittedModel) -> Shown:
        surface = model.surface
        assert surface
        note = (
            "The first net's weights, epoch by epoch, on their way down the training error. The surface is a slice "
            f"through the kept weights, which holds {surface.share:.0%} of their movement. Paler is lower."
        )
        return Shown(self.title, surface.path, [note], partial(_chart, surface))


def _chart(surface: Surface) -> Chart:
    cells, path = surface.cells, surface.path
    x, y = (
        Axis(f"{order} direction of the weights", (cells[key].min(), cells[f"{key}2"].max()))
        for order, key in (("First", "x"), ("Second", "y"))
    )
    place = plane(x, y)
    scale = alt.Scale(domain=np.quantile(cells["loss"], [0, 0.9]).tolist(), range=[HEAT[0], COLOURS[6]], clamp=True)
    steps = alt.Chart(path).encode(**place)
    marked = path[path["kept"] | (path["epoch"] == 0)]
    marked = marked.assign(text=np.where(marked["kept"], "Kept: epoch " + marked["epoch"].astype(str), "Start"))
    ends = alt.Chart(marked).encode(**place)
    tooltip = [alt.Tooltip("epoch:Q", title="Epoch"), alt.Tooltip("loss:Q", title="Loss", format=".3f")]
    chart = alt.layer(
        shaded_cells(cells, place, alt.Color("loss:Q", scale=scale, title="Training loss")),
        contours(surface.lines, place, strokeWidth=0.5, opacity=0.5),
        steps.mark_line(color=COLOURS[1]).encode(order="epoch:Q"),
        steps.mark_circle(color=COLOURS[1], size=28, opacity=1).encode(tooltip=tooltip),
        ends.mark_point(color=INK, size=120),
        ends.mark_text(color=INK, dy=17, fontWeight="bold").encode(text="text:N"),
    )
    return themed(chart.properties(width=WIDTH, height=PLANE_HEIGHT))
