"""Survival or cumulative incidence by group, over its numbers at risk."""

import altair as alt
import numpy as np
import pandas as pd

from workbench import numerals
from workbench.charts.theme import GUIDE, HEIGHT, Chart, Series, share_axis, short_label, themed, tips

WIDTH, LINE, DIGIT = 440, 17, 6.2  # pixels
LOW_TO_HIGH = np.array(["#2166AC", "#4FA3A5", "#7F7F7F", "#C98A00", "#D6604D", "#B2182B"])
TOPS = (0.01, 0.02, 0.05, 0.1, 0.15, 0.25, 0.5, 0.75)


def survival_chart(table: pd.DataFrame) -> Chart:
    """From the survival view's table, with the columns `horizon`, `unit` and `competes`."""
    horizon, unit, competes = table[["horizon", "unit", "competes"]].iloc[0]
    series = Series(table[["group", "time", "risk", "low", "high", "at_risk", "is_tick"]], "group", "Predicted risk")
    curves, ticks = series.table.dropna(subset="risk"), series.table[series.table["is_tick"]]
    top = next((top for top in TOPS if curves["high"].max() <= top), 1)
    if competes:
        y = alt.Y("risk:Q", title="Cumulative incidence", **share_axis(top))
    else:
        curves = curves.assign(**{name: 1 - curves[name] for name in ("risk", "low", "high")})
        axis = alt.Axis(values=np.linspace(1 - top, 1, 6).round(6).tolist(), tickCount=6, format="~g")
        y = alt.Y("risk:Q", title="Event-free survival", scale=alt.Scale(domain=[1 - top, 1], nice=False), axis=axis)
    across = alt.Scale(domain=[0, float(table["time"].max())], nice=False)
    axis = alt.Axis(values=sorted(set(ticks["time"])), format=",.4~f", labelFlush=False, labelOverlap=False)
    x = alt.X("time:Q", title=f"Time ({short_label(unit)})" if unit else "Time", scale=across, axis=axis)
    colours = LOW_TO_HIGH[np.linspace(0, len(LOW_TO_HIGH) - 1, len(series.labels)).round().astype(int)].tolist()
    looks = series.lines()
    looks["color"] = looks["color"].scale(domain=series.labels, range=colours)
    base, tooltip = alt.Chart(curves).encode(x), tips("group", time="Time", risk="Estimate")
    marker = alt.Chart(pd.DataFrame({"time": [horizon]})).mark_rule(color=GUIDE, strokeWidth=0.8).encode(x)
    plot = alt.layer(
        base.mark_line().encode(y, tooltip=tooltip, **looks),
        base.mark_area(fillOpacity=0.13).encode(looks["color"], y="low:Q", y2="high:Q"),
        marker,
    )
    counts = ticks.assign(text=[numerals.DASH if np.isnan(n) else numerals.count(n) for n in ticks["at_risk"]])
    names = alt.Axis(
        ticks=False, domain=False, grid=False, labelPadding=12 + counts["text"].str.len().max() * DIGIT / 2
    )
    at_risk = (
        alt.Chart(counts, title=alt.Title("Number at risk", fontWeight="normal", offset=2))
        .mark_text()
        .encode(
            alt.X("time:Q", scale=across, axis=None),
            alt.Y("group:N", title=None, scale=alt.Scale(domain=series.labels), axis=names),
            text="text:N",
        )
    )
    parts = plot.properties(width=WIDTH, height=HEIGHT), at_risk.properties(width=WIDTH, height=LINE * len(colours))
    return themed(alt.vconcat(*parts, spacing=8))
