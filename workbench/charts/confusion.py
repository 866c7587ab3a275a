"""A confusion matrix as a heat map."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from workbench import numerals
from workbench.charts.theme import HEAT, Chart, shortened, themed

WIDEST = 520
ROW, AXIS = 1150, 130  # pixels across a page, and beside each matrix
CELL = 72
MOST_WITH_FIGURES, MOST_WITH_BOTH = 30, 12


def confusion_chart(counts: pd.DataFrame, shares: bool = False, title: str = "") -> Chart:
    """From a matrix of counts, or of `shares` of the actual class. Each cell has its place as `down` and `across`.

    The shading is by share either way, so that a rare class can be read beside a common one.
    """
    labels, classes = list(shortened(counts.index, 28).values()), len(counts)
    values = counts.to_numpy(dtype=float, na_value=0)
    share = values / np.maximum(values.sum(axis=1, keepdims=True), 1e-9)
    down, across = np.nonzero(values) if classes > 6 else np.indices(values.shape).reshape(2, -1)
    table = pd.DataFrame(
        {
            "actual": np.take(labels, down),
            "predicted": np.take(labels, across),
            "down": down,
            "across": across,
            "share": share[down, across],
            "rows": [numerals.count(value) for value in values[down, across]],
        }
    )
    percentages = [_percentage(value, classes) for value in table["share"]]
    table["percent"] = np.where(values.any(axis=1)[down], percentages, numerals.DASH)
    table["text"] = table["percent" if shares else "rows"]
    cell, both = min(CELL, WIDEST / classes), not shares and classes <= MOST_WITH_BOTH
    upright = max(map(len, labels)) * 6.2 > cell
    font = float(np.clip(cell * 1.15 / max(3, table["text"].str.len().max()), 7, 13))
    axis: dict[str, Any] = {"ticks": False, "domain": False, "labelPadding": 5, "grid": True, "tickBand": "extent"}
    axis["labelFontSize"] = min(11, cell)
    base = alt.Chart(table).encode(
        alt.X(
            "predicted:N",
            title="Predicted",
            scale=alt.Scale(domain=labels),
            axis=alt.Axis(labelAngle=-45 * upright, **axis),
        ),
        alt.Y("actual:N", title="Actual", scale=alt.Scale(domain=labels), axis=alt.Axis(**axis)),
        tooltip=["actual:N", "predicted:N", *([] if shares else ["rows:N"]), alt.Tooltip("share:Q", format=".1%")],
    )
    shade = alt.Fill("share:Q", scale=alt.Scale(domain=[0, 1], range=list(HEAT), interpolate="rgb"), legend=None)
    layers = [base.mark_rect().encode(shade)]
    if classes <= MOST_WITH_FIGURES:
        ink = alt.when(alt.datum.share > 0.68).then(alt.value("white")).otherwise(alt.value("black"))
        layers.append(base.mark_text(fontSize=font + 2 * both, dy=-7 * both).encode(text="text:N", color=ink))
        if both:
            layers.append(base.mark_text(fontSize=10.5, dy=9).encode(text="percent:N", color=ink))
    chart = alt.layer(*layers).properties(width=cell * classes, height=min(cell, 44) * classes)
    return themed(chart.properties(title=alt.Title(shortened([title], 60)[title], frame="group")) if title else chart)


def side_by_side(matrices: list[Chart]) -> Chart:
    for each in matrices:
        each.config = alt.Undefined  # only the outermost chart may have a theme
    return themed(alt.concat(*matrices, columns=max(1, int(ROW // (matrices[0].width + AXIS)))))


def _percentage(share: float, classes: int) -> str:
    return f"{share:.1%}" if classes <= 6 else "<1%" if share < 0.005 else f"{share:.0%}"
