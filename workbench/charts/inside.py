"""What the pictures of a model's inside share: planes, rules, and the colours of weights."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from workbench.charts.theme import COLOURS, GUIDE, short_label
from workbench.explain.grid import Axis

WIDTH, HEIGHT, PLANE_HEIGHT, LINE = 600, 320, 400, 22
# These planes are pale on light and dark pages alike, so what is drawn on them is always dark.
INK, PAPER = "#1F2328", "#FFFFFF"
SHADES = ["#8FC1E3", PAPER, "#F2B088"]
DASHED = [5, 4]
SIGNS = alt.Scale(domain=["Raises", "Lowers"], range=[COLOURS[1], COLOURS[0]])


def plane(x: Axis, y: Axis) -> dict[str, Any]:
    def channel(kind: Any, field: str, axis: Axis) -> Any:
        years: dict[str, Any] = {"format": ".1f"} if axis.date else {}
        guide = alt.Axis(title=short_label(axis.title, 60), grid=False, tickCount=8, **years)
        scale = alt.Scale(domain=[float(end) for end in axis.limits], nice=False, zero=False)
        return kind(f"{field}:Q", scale=scale, axis=None if axis.labels else guide)

    return {"x": channel(alt.X, "x", x), "y": channel(alt.Y, "y", y)}


def shaded_cells(cells: pd.DataFrame, place: dict[str, Any], colour: alt.Color) -> alt.Chart:
    # Overlapping by a pixel hides the seams between cells.
    squares = alt.Chart(cells).mark_rect(aria=False, x2Offset=1, y2Offset=-1, clip=True)
    return squares.encode(**place, x2="x2", y2="y2", color=colour)


def contours(pieces: pd.DataFrame, place: dict[str, Any], **look: Any) -> alt.Chart:
    return alt.Chart(pieces).mark_rule(color=INK, aria=False, **look).encode(**place, x2="x2", y2="y2")


def effect(table: pd.DataFrame) -> np.ndarray:
    return np.where(table["weight"] >= 0, "Raises", "Lowers")


def rules(places: list[float], **look: Any) -> alt.Chart:
    return alt.Chart(pd.DataFrame({"at": places})).mark_rule(color=GUIDE, **look).encode(x="at:Q")
