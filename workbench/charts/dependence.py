"""A saved model's partial dependence, with a panel a predictor and one scale for all."""

from collections.abc import Callable

import altair as alt
import pandas as pd

from workbench.charts.panels import padded
from workbench.charts.theme import Chart, Series, predictor_axis, short_label, shortened, themed, title_lines

PANEL, HEIGHT, PANELS_ACROSS, LETTERS_ACROSS = 135, 90, 4, 20


def dependence_panels(table: pd.DataFrame, title_of: Callable[[str], str], predicted: str) -> Chart:
    """`table` is an Account's. `predicted` names what goes up each panel."""
    series, several = Series(table, "outcome"), table["outcome"].nunique() > 1
    scale = alt.Scale(domain=padded(table[["prediction"]]), nice=False, zero=False)
    panels = []
    # Categories go last, where their slanting labels make one row tall and not all.
    curves = sorted(series.table.groupby("predictor", sort=False), key=lambda each: "category" in set(each[1]["kind"]))
    for at, (name, rows) in enumerate(curves):
        up = title_lines(short_label(predicted, 40), HEIGHT + 30) if at % PANELS_ACROSS == 0 else None
        y = alt.Y("prediction:Q", title=up, scale=scale, axis=alt.Axis(tickCount=4))
        title, kind = title_lines(short_label(title_of(name), 52), PANEL + 20), rows["kind"].iloc[0]
        levels = shortened(rows["level"], 16)
        rows = rows.assign(level=rows["level"].map(levels))[["outcome", "at", "level", "prediction"]]
        if kind == "category" or len(levels) == 2:
            is_crowded = len(levels) * max(map(len, levels.values())) > LETTERS_ACROSS
            axis = alt.Axis(labelAngle=-40 if is_crowded else 0)
            x = alt.X("level:N", title=title, sort=list(levels.values()), axis=axis)
            panel = alt.Chart(rows).mark_point(filled=True, opacity=1, size=45).encode(x, y)
        else:
            x = alt.X("at:Q", title=title, scale=alt.Scale(zero=False, nice=False), axis=predictor_axis(tickCount=4))
            if kind == "date":
                rows = rows.assign(at=rows["at"] * 86_400_000)  # Vega counts milliseconds
                x = alt.X("at:T", title=title, scale=alt.Scale(type="utc"), axis=alt.Axis(tickCount=3))
            panel = alt.Chart(rows).mark_line().encode(x, y)
        panel = panel.encode(color=series.colour()) if several else panel
        panels.append(panel.properties(width=PANEL, height=HEIGHT))
    return themed(alt.concat(*panels, columns=PANELS_ACROSS, spacing=10))
