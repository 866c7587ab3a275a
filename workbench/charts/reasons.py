"""One patient's reasons, as bars to either side of zero."""

import altair as alt
import pandas as pd

from workbench.charts.inside import SIGNS, effect, rules
from workbench.charts.theme import Chart, shortened

WIDTH, LINE = 190, 23
ROOM_FOR_TEXT = 0.3  # of the bars' span, on each side that has one
LONGEST_TITLE, LONGEST_VALUE = 28, 14


def reasons_chart(bars: pd.DataFrame, axis: str) -> Chart:
    """`bars` has a `title`, the patient's `value` in words, a `weight` and that weight's `text`, in the order shown."""
    titles, values = shortened(bars["title"], LONGEST_TITLE), shortened(bars["value"], LONGEST_VALUE)
    pairs = zip(bars["title"], bars["value"], strict=True)
    labels = [f"{titles[title]}: {values[value]}" if value else titles[title] for title, value in pairs]
    table = pd.DataFrame({"label": labels, "weight": bars["weight"], "text": bars["text"], "effect": effect(bars)})
    low, high = min(table["weight"].min(), 0), max(table["weight"].max(), 0)
    room = ROOM_FOR_TEXT * (high - low or 1)
    scale = alt.Scale(domain=[low - room if low < 0 else 0, high + room], nice=False)
    x = alt.X("weight:Q", scale=scale, axis=alt.Axis(title=axis, tickCount=4, grid=False))
    y = alt.Y(
        "label:N", sort=None, scale=alt.Scale(domain=labels), axis=alt.Axis(title=None, ticks=False, domain=False)
    )
    raising = table["weight"] >= 0
    return alt.layer(
        alt.Chart(table).mark_bar(height=14).encode(x, y, color=alt.Color("effect:N", scale=SIGNS, legend=None)),
        alt.Chart(table[raising]).mark_text(align="left", dx=4).encode(x, y, text="text:N"),
        alt.Chart(table[~raising]).mark_text(align="right", dx=-4).encode(x, y, text="text:N"),
        rules([0]),
    ).properties(width=WIDTH, height=LINE * len(table))
