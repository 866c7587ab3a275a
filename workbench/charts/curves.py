"""A curve a learner, between two shares."""

import altair as alt
import pandas as pd

from workbench.charts.theme import SQUARE, Chart, Series, share_axis, themed, tips
from workbench.numerals import figure


def square_curves(table: pd.DataFrame, axes: dict[str, str], score: str, title: str, chance: alt.Chart) -> Chart:
    """`axes` has the two fields with their titles. The legend gives each learner's `score`, which `title` names."""
    after = {name: f" ({figure(value)})" for name, value in zip(table["learner"], table[score], strict=True)}
    series, (x, y) = Series(table[["learner", *axes]], title=f"Learner ({title})", after=after), axes
    lines = alt.Chart(series.table.assign(step=range(len(table)))).mark_line()
    lines = lines.encode(
        alt.X(f"{x}:Q", title=axes[x], **share_axis()),
        alt.Y(f"{y}:Q", title=axes[y], **share_axis()),
        order="step:Q",
        tooltip=tips("learner", **axes),
        **series.lines(),
    )
    return themed(alt.layer(chance, lines).properties(width=SQUARE, height=SQUARE))
