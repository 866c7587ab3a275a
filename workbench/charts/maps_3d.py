"""A map of patients that can be rotated. Vega cannot draw one, so this chart alone is Plotly's."""

import html
import sys
from typing import Any

import altair as alt
import numpy as np
import pandas as pd
import plotly.graph_objects as go

from workbench.charts.maps import MAP_HEIGHT, TRAINING_OPACITY, Drawing, colour_range
from workbench.charts.notebook import framed
from workbench.charts.theme import COLOURS, FONT, GUIDE, Series, themed
from workbench.charts.thumbnails_3d import thumbnails_mesh

SYMBOLS = ("circle", "diamond")
CAMERA: dict[str, dict[str, float]] = {"eye": {"x": 1.3, "y": 1.3, "z": 0.7}, "center": {"x": 0, "y": 0, "z": -0.17}}
# No logo and no way to send the chart anywhere.
CONTROLS = {"displaylogo": False, "modeBarButtons": [["toImage", "orbitRotation", "pan3d", "resetCameraDefault3d"]]}


class SolidMap(go.Figure):
    """A figure that brings its own script to a notebook."""

    _ipython_display_ = None  # IPython would prefer Plotly's, which loads scripts from the internet

    def _repr_mimebundle_(self, *_: Any, **__: Any) -> dict[str, str]:
        return framed(self.to_html(config=CONTROLS, include_plotlyjs=True, full_html=False))

    def show(self, *arguments: Any, **keywords: Any) -> None:
        ipython = sys.modules.get("IPython")
        if ipython and hasattr(ipython.get_ipython(), "kernel") and not (arguments or keywords):
            ipython.display.display(self)
        else:
            super().show(*arguments, **keywords)


def solid_map(drawing: Drawing, dark: bool = False, thumbnails: bool = False) -> go.Figure:
    points, shades, faint = drawing.points, drawing.shades(), drawing.faint
    lines = [[f"{_text(title)}: {_text(text)}" for text in texts] for title, texts in drawing.hover_texts()]
    hover = np.array(["<br>".join(each) for each in zip(*lines, strict=True)] or [""] * len(points), dtype=object)
    size = float(np.clip(160 / len(points) ** 0.5, 2.5, 6))
    figure, frames = SolidMap(), np.full(len(points), GUIDE)

    def add(chosen: np.ndarray, name: str, marker: dict[str, object], by_value: bool = False) -> None:
        for rows, opacity in ((chosen & ~faint, 0.9), (chosen & faint, TRAINING_OPACITY)):
            if rows.any():
                figure.add_scatter3d(
                    **{axis: points[axis].to_numpy()[rows] for axis in "xyz"},
                    mode="markers",
                    marker={"size": size, "opacity": opacity} | marker | ({"color": shades[rows]} if by_value else {}),
                    name=_text(name),
                    legendgroup=name,
                    showlegend=bool(name) and all(trace.legendgroup != name for trace in figure.data),
                    hovertext=hover[rows],
                    hoverinfo="text" if lines else "none",
                )

    if isinstance(shades.dtype, pd.CategoricalDtype):
        series = Series(pd.DataFrame({"shade": shades}), "shade")
        for place, label in zip(series.places, series.labels, strict=True):
            symbol, colour = divmod(place, len(COLOURS))
            name = "" if drawing.colour is None else label
            chosen = (series.table["shade"] == label).to_numpy()
            add(chosen, name, {"color": COLOURS[colour], "symbol": SYMBOLS[symbol]})
            frames[chosen] = COLOURS[colour]
    else:
        add(shades.notna().to_numpy(), "", {"coloraxis": "coloraxis"}, by_value=True)
        add(shades.isna().to_numpy(), "", {"color": GUIDE})
        low, high = colour_range(shades)
        bar = {"title": {"text": _text(drawing.colour_title()), "side": "right"}, "thickness": 14, "len": 0.7}
        figure.update_layout(coloraxis={"colorscale": "Viridis", "cmin": low, "cmax": high, "colorbar": bar})
    if thumbnails and drawing.images is not None:
        eye = np.array(list(CAMERA["eye"].values()))
        figure.add_trace(thumbnails_mesh(points[["x", "y", "z"]].to_numpy(), drawing.images, frames.tolist(), eye))
    theme = themed(alt.Chart(), dark).config
    page, ink, grid = theme["background"], theme["text"]["color"], theme["axis"]["gridColor"]
    if drawing.placed is not None:
        places = {axis: drawing.placed[axis] for axis in "xyz"}
        marker = {"color": ink, "symbol": "cross", "size": 8}
        figure.add_scatter3d(**places, mode="markers", marker=marker, showlegend=False, hoverinfo="skip")
    add(points["ringed"].to_numpy(), "", {"color": ink, "symbol": "circle-open", "size": size + 5})
    axis = {"gridcolor": GUIDE if dark else grid, "zeroline": False, "showspikes": False, "nticks": 6}
    axes = {f"{name}axis": axis | {"title": {"text": title}} for name, title in zip("xyz", drawing.axes, strict=True)}
    return figure.update_layout(
        template="none",
        title={"text": drawing.caption(), "x": 0.01, "font": {"size": 12}},
        scene=axes | {"aspectmode": "cube", "camera": CAMERA},
        legend={"title": {"text": _text(drawing.colour_title())}, "itemsizing": "constant", "y": 0.9},
        font={"family": FONT, "color": ink, "size": 11},
        paper_bgcolor=page,
        margin={"l": 0, "r": 0, "t": 28, "b": 0},
        height=MAP_HEIGHT + 60,
        uirevision="map",
    )


def _text(text: str) -> str:
    """Plotly reads tags and links in a label, `%{...}` as a template, and text between dollar signs as TeX."""
    return html.escape(text, quote=False).replace("%{", "%\u2060{").replace("$", "&#36;")
