"""Charts with a line a learner: ROC, precision-recall, the decision curve and the learning curve."""

import altair as alt
import pandas as pd

from workbench.charts.theme import GUIDE, HEIGHT, SQUARE, WIDTH, Chart, Series, guide, share_axis, themed, tips
from workbench.evaluation.measures import measure
from workbench.evaluation.printing import figure

POLICY, THICK, THIN = f"{GUIDE}99", 4.5, 1.4


def roc_chart(table: pd.DataFrame) -> Chart:
    """From `evaluation.roc.roc`."""
    series = _scored(table, "auc", "AUC")
    lines = alt.Chart(series.table.assign(step=range(len(table)))).mark_line()
    lines = lines.encode(
        alt.X("false_positive_rate:Q", title="1 − specificity", **share_axis()),
        alt.Y("sensitivity:Q", title="Sensitivity", **share_axis()),
        order="step:Q",
        tooltip=tips("learner", false_positive_rate="1 − specificity", sensitivity="Sensitivity"),
        **series.lines(),
    )
    return themed(alt.layer(guide([0, 1], [0, 1]), lines).properties(width=SQUARE, height=SQUARE))


def precision_recall_chart(table: pd.DataFrame) -> Chart:
    """From `evaluation.roc.precision_recall`. The grey line is the prevalence, which is what a guess gets."""
    series = _scored(table, "average_precision", "average precision")
    lines = alt.Chart(series.table).mark_line()
    lines = lines.encode(
        alt.X("sensitivity:Q", title="Sensitivity (recall)", **share_axis()),
        alt.Y("ppv:Q", title="PPV (precision)", **share_axis()),
        tooltip=tips("learner", sensitivity="Sensitivity", ppv="PPV"),
        **series.lines(),
    )
    chance = guide([0, 1], [table["prevalence"].max()] * 2)
    return themed(alt.layer(chance, lines).properties(width=SQUARE, height=SQUARE))


def _scored(table: pd.DataFrame, field: str, title: str) -> Series:
    """The learners, each with its score after its name in the legend."""
    scores = dict(zip(table["learner"], table[field], strict=True))
    after = {name: f" ({figure(score)})" for name, score in scores.items()}
    return Series(table.drop(columns=field), title=f"Learner ({title})", after=after)


def decision_chart(table: pd.DataFrame) -> Chart:
    """From `evaluation.decision_curve.decision_curve`."""
    series = Series(table.drop(columns="treat_all"))
    everyone = table.drop_duplicates("threshold")
    top = max(table["net_benefit"].max(), everyone["treat_all"].max(), 0.001) * 1.05
    end, floor = round(table["threshold"].max() + table["threshold"].min(), 6), -0.15 * top
    x = alt.X("threshold:Q", title="Threshold of risk", scale=alt.Scale(domain=[0, end]))
    y = alt.Y("net_benefit:Q", title="Net benefit", scale=alt.Scale(domain=[floor, top], nice=False))
    tooltip = tips("learner", threshold="Threshold", net_benefit="Net benefit")
    lines = alt.Chart(series.table).mark_line(clip=True).encode(x, y, tooltip=tooltip, **series.lines())
    # The two plain policies are named in a legend, since a learner's curve can run anywhere in the plot.
    treat_all = everyone[["threshold"]].assign(net_benefit=everyone["treat_all"], policy="Treat all")
    treat_none = pd.DataFrame({"threshold": [0, end], "net_benefit": 0.0, "policy": "Treat none"})
    key = alt.Legend(symbolType="stroke", symbolSize=700, symbolStrokeColor=POLICY)
    widths = alt.Scale(domain=["Treat all", "Treat none"], range=[THICK, THIN])
    policies = alt.Chart(pd.concat([treat_all, treat_none])).mark_line(color=POLICY, clip=True)
    # The line takes its width from `size`, but only `strokeWidth` gives a legend of lines.
    size = alt.when(alt.datum.policy == "Treat all").then(alt.value(THICK)).otherwise(alt.value(THIN))
    policies = policies.encode(x, y, alt.StrokeWidth("policy:N", title=None, scale=widths, legend=key), size=size)
    return themed(alt.layer(policies, lines).properties(width=WIDTH, height=HEIGHT))


def learning_curve_chart(table: pd.DataFrame) -> Chart:
    """From `evaluation.learning_curve.learning_curve`. The bands are 95% intervals."""
    title = measure(table["measure"].iloc[0]).title
    series = Series(table[["learner", "rows", "value", "low", "high"]].dropna(subset="value"))
    sizes = sorted(table["rows"].unique().tolist())
    axis = alt.Axis(values=sizes, format=",d", labelOverlap=True)
    base = alt.Chart(series.table).encode(
        alt.X("rows:Q", title="Training rows", scale=alt.Scale(type="log", nice=False, padding=12), axis=axis)
    )
    y = alt.Y("value:Q", title=f"Held-out {title}", scale=alt.Scale(zero=False))
    bands = base.mark_area(opacity=0.09).encode(y="low:Q", y2="high:Q", color=series.colour(legend=False))
    tooltip = tips("learner", value=title, low="From", high="To")
    points = base.mark_point(filled=True, opacity=1, size=40).encode(y, tooltip=tooltip, **series.points(legend=False))
    chart = alt.layer(bands, base.mark_line().encode(y, **series.lines()), points)
    return themed(
        chart.resolve_legend(color="independent", strokeDash="independent").properties(width=WIDTH, height=HEIGHT)
    )
