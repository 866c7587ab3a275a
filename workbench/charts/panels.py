"""Charts with a panel a learner."""

import altair as alt
import pandas as pd

from workbench.charts.theme import Chart, Series, themed, tips, title_lines

PANEL, NARROW_PANEL, PANELS_ACROSS = 165, 132, 3
LONE_PANEL = 225


def padded(values: pd.DataFrame) -> list[float]:
    low, high = (float(values.min().min()), float(values.max().max())) if len(values) else (0, 1)
    margin = 0.06 * (high - low) or 1
    return [low - margin, high + margin]


def banded(table: pd.DataFrame, field: str, title: str, across: list[float], up: list[float], line: alt.Chart) -> Chart:
    """A field's mean in each band of the prediction. The bars run between its quartiles."""
    series = Series(table)
    x = alt.X("predicted:Q", title="Predicted", scale=alt.Scale(domain=across, nice=False, zero=False))
    y = alt.Y(f"{field}:Q", title=title, scale=alt.Scale(domain=up, nice=False, zero=False))
    tooltip = tips("learner", predicted="Predicted", **{field: title})
    return panels(series, [line], ranges(series, x, y, ("lower_quartile", "upper_quartile"), tooltip))


def ranges(series: Series, x: alt.X, y: alt.Y, ends: tuple[str, str], tooltip: list[alt.Tooltip]) -> list[alt.Chart]:
    """Joined points, each on a bar."""
    base = alt.Chart().encode(x, color=series.colour(legend=False))
    points = base.mark_point(filled=True, opacity=1, size=32).encode(y, tooltip=tooltip, **series.points(legend=False))
    bars = base.mark_rule(strokeWidth=1).encode(y=f"{ends[0]}:Q", y2=f"{ends[1]}:Q")
    return [bars, base.mark_line(strokeWidth=1.2).encode(y), points]


def panels(
    series: Series,
    guides: list[alt.Chart],
    marks: list[alt.Chart],
    remarks: dict[str, str] | None = None,
    height: int = PANEL,
) -> Chart:
    if not series.labels:
        words = alt.Chart(pd.DataFrame({"text": ["There are too few patients to draw this without showing one."]}))
        return themed(words.mark_text().encode(text="text:N").properties(width=2 * PANEL, height=40))
    # Four stand in one row, which leaves no gap beside them on a page.
    across, width = (4, NARROW_PANEL) if len(series.labels) == 4 else (PANELS_ACROSS, PANEL)
    if len(series.labels) == 1:
        width, height = LONE_PANEL, height * LONE_PANEL // PANEL
    panels = [
        alt.layer(*guides, *marks, data=series.table[series.table["learner"] == label]).properties(
            width=width,
            height=min(height, width),
            title=alt.Title(
                title_lines(label, width + 25), subtitle=(remarks or {}).get(label, ""), frame="group", limit=2 * PANEL
            ),
        )
        for label in series.labels
    ]
    return themed(alt.concat(*panels, columns=across, spacing=18))
