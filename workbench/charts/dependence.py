"""The chart of how the prediction moves with one predictor."""

import altair as alt
import pandas as pd

from workbench.charts.theme import HEIGHT, WIDTH, Chart, Series, shortened, themed, tips


def dependence_chart(table: pd.DataFrame) -> Chart:
    """From `evaluation.dependence.dependence`. Bands and bars are the range over the folds' models."""
    first = table.iloc[0]
    predictor, outcome = (shortened([first[field]], 60)[first[field]] for field in ("predictor", "outcome"))
    levels = shortened(table["level"], 24)
    series = Series(table[["learner", "at", "prediction", "low", "high"]].assign(level=table["level"].map(levels)))
    y = alt.Y("prediction:Q", title=outcome, scale=alt.Scale(zero=False))
    tooltip = tips("learner", "level", prediction="Prediction")
    if first["kind"] == "category":
        axis = alt.Axis(labelAngle=-40 * (len(levels) * max(map(len, levels.values())) > 55))
        scale = alt.Scale(domain=list(levels.values()), paddingInner=0.45, paddingOuter=0.25)
        base = alt.Chart(series.table).encode(
            alt.X("level:N", title=predictor, scale=scale, axis=axis),
            alt.XOffset("learner:N", scale=alt.Scale(domain=series.labels)),
        )
        spread = base.mark_rule(strokeWidth=1.5).encode(y="low:Q", y2="high:Q", color=series.colour())
        marks = base.mark_point(filled=True, opacity=1, size=50).encode(y, tooltip=tooltip, **series.points())
    else:
        x = alt.X("at:Q", title=predictor, scale=alt.Scale(zero=False, nice=False))
        if first["kind"] == "date":
            series.table["at"] *= 86_400_000  # Vega counts milliseconds
            x = alt.X("at:T", title=predictor, scale=alt.Scale(type="utc"))
        base = alt.Chart(series.table).encode(x)
        spread = base.mark_area(fillOpacity=0.1).encode(y="low:Q", y2="high:Q", color=series.colour(True, "stroke"))
        marks = base.mark_line().encode(y, tooltip=tooltip, **series.lines())
    return themed(alt.layer(marks, spread).properties(width=WIDTH, height=HEIGHT))
