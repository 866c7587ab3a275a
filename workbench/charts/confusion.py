"""A confusion matrix as a heat map."""

from collections.abc import Mapping
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from workbench import numerals
from workbench.charts.theme import HEAT, Chart, short_label, shortened, themed, title_lines

WIDEST = 520
ROW, AXIS, LETTER = 1230, 62, 6.2  # pixels across a screen, beside a matrix without its labels, and for one letter
PAGE = 730  # pixels across a printed page
CELL, LOW_CELL = (72, 44), (34, 26)  # width and height
IN_A_ROW, ROW_HEIGHT = 4, 180  # what a first screen has room for
LONGEST_LABEL, LONGEST_TITLE = 28, 60
MOST_WITH_FIGURES, MOST_WITH_BOTH = 30, 12


def confusion_chart(
    counts: pd.DataFrame, shares: bool = False, title: str = "", among: int = 1, first: bool = True, row: int = ROW
) -> Chart:
    """From a matrix of counts, or of `shares` of the actual class. Each cell has its place as `down` and `across`.

    The shading is by share either way, so that a rare class can be read beside a common one.
    One that stands `among` others shrinks to share a row with them, and leaves long names of classes to the `first`.
    """
    labels, classes = list(shortened(counts.index, LONGEST_LABEL).values()), len(counts)
    longest = max(map(len, labels)) * LETTER
    cell, height = _cell(classes, among, longest, row)
    rows = columns = labels
    if among > 1 and classes > 2 and longest > cell:
        columns = [str(number) for number in range(1, classes + 1)]
        rows = [f"{label} ({number})" for label, number in zip(labels, columns, strict=True)] if first else columns
    values = counts.to_numpy(dtype=float, na_value=0)
    share = values / np.maximum(values.sum(axis=1, keepdims=True), 1e-9)
    down, across = np.nonzero(values) if classes > 6 else np.indices(values.shape).reshape(2, -1)
    table = pd.DataFrame(
        {
            "actual": np.take(labels, down),
            "predicted": np.take(labels, across),
            "row": np.take(rows, down),
            "column": np.take(columns, across),
            "down": down,
            "across": across,
            "share": share[down, across],
            "count": [numerals.count(value) for value in values[down, across]],
        }
    )
    percentages = [_percentage(value, classes) for value in table["share"]]
    table["percent"] = np.where(values.any(axis=1)[down], percentages, numerals.DASH)
    table["text"] = table["percent" if shares else "count"]
    both, is_low = not shares and classes <= MOST_WITH_BOTH, height < 36
    slant = -45 if columns is labels and longest > cell else 0
    font = float(np.clip(cell * 1.15 / max(3, table["text"].str.len().max()), 7, 13))
    axis: dict[str, Any] = {"ticks": False, "domain": False, "labelPadding": 5, "grid": True, "tickBand": "extent"}
    axis["labelFontSize"] = min(11, cell)
    base = alt.Chart(table).encode(
        alt.X(
            "column:N",
            title="Predicted",
            scale=alt.Scale(domain=columns),
            axis=alt.Axis(labelAngle=slant, **axis),
        ),
        alt.Y("row:N", title="Actual", scale=alt.Scale(domain=rows), axis=alt.Axis(**axis)),
        tooltip=["actual:N", "predicted:N", *([] if shares else ["count:N"]), alt.Tooltip("share:Q", format=".1%")],
    )
    shade = alt.Fill("share:Q", scale=alt.Scale(domain=[0, 1], range=list(HEAT), interpolate="rgb"), legend=None)
    layers = [base.mark_rect().encode(shade)]
    if classes <= MOST_WITH_FIGURES:
        ink = alt.when(alt.datum.share > 0.68).then(alt.value("white")).otherwise(alt.value("black"))
        size, up, small, under = (min(font, 12.5), 6, 9.5, 7) if is_low else (font + 2 if both else font, 7, 10.5, 9)
        layers.append(base.mark_text(fontSize=size, dy=-up if both else 0).encode(text="text:N", color=ink))
        if both:
            layers.append(base.mark_text(fontSize=small, dy=under).encode(text="percent:N", color=ink))
    chart = alt.layer(*layers).properties(width=cell * classes, height=height * classes)
    lines = title_lines(short_label(title, LONGEST_TITLE), cell * classes + 30)
    return themed(chart.properties(title=alt.Title(lines, frame="group")) if title else chart)


def side_by_side(counts: Mapping[str, pd.DataFrame], shares: bool = False, row: int = ROW) -> Chart:
    """A matrix for each learner, in rows of so many pixels."""
    titles = shortened(counts, LONGEST_TITLE).items()
    matrices = [
        confusion_chart(counts[name], shares, title, len(counts), not at, row)
        for at, (name, title) in enumerate(titles)
    ]
    for each in matrices:
        each.config = alt.Undefined  # only the outermost chart may have a theme
    return themed(alt.concat(*matrices, columns=max(1, int(row // (matrices[0].width + AXIS)))))


def _cell(classes: int, among: int, longest: float, row: int) -> tuple[float, float]:
    """Its width and height. The `longest` label takes its room from the row once."""
    width = min(CELL[0], WIDEST / classes)
    height = min(CELL[1], width)
    if among == 1:
        return width, height
    room = (row - longest) / min(among, IN_A_ROW) - AXIS
    return min(width, max(room // classes, LOW_CELL[0])), min(height, max(ROW_HEIGHT // classes, LOW_CELL[1]))


def _percentage(share: float, classes: int) -> str:
    return f"{share:.1%}" if classes <= 6 else "<1%" if share < 0.005 else f"{share:.0%}"
