"""Charts with a row an estimate and a bar for its interval: scores, differences, subgroups, classes, importance."""

from typing import Any

import altair as alt
import pandas as pd

from workbench.charts.theme import COLOURS, GUIDE, Chart, Series, shortened, themed
from workbench.errors import WorkbenchError
from workbench.evaluation import printing
from workbench.evaluation.measures import Measure, in_sentence, measure

ROW, PLOT = 22, 280
MOST_PREDICTORS = 20


def forest_chart(scores: pd.DataFrame, key: str | None = None) -> Chart:
    """One measure of `evaluation.scores.scores`; by default the first that is defined."""
    rows, shown = _of_measure(scores, key)
    series = Series(rows)
    table = series.table.assign(name=series.table["learner"])
    return _forest(table, f"{shown.title} (95% interval)", None, series.points(legend=False))


def differences_chart(differences: pd.DataFrame, key: str | None = None) -> Chart:
    """One measure of `evaluation.differences.differences`, with the corrected p beside each pair."""
    rows, shown = _of_measure(differences, key)
    short = shortened([*rows["a"], *rows["b"]], 24)
    table = rows.assign(
        name=[f"{short[a]} − {short[b]}" for a, b in zip(rows["a"], rows["b"], strict=True)],
        remark=[f", p {'' if p < 0.001 else '= '}{printing.p_value(p).replace('<', '< ')}" for p in rows["p"]],
    )
    return _forest(table, f"Difference in {in_sentence(shown)} (95% interval)", 0, {"color": alt.value(COLOURS[0])})


def importance_chart(table: pd.DataFrame, most: int = MOST_PREDICTORS) -> Chart:
    """The first predictors of `evaluation.importance.importance`."""
    series, shown = Series(table.head(most)), measure(table["measure"].iloc[0])
    names = series.table["predictor"]
    title = f"{'Fall' if shown.higher_is_better else 'Rise'} in {in_sentence(shown)} when shuffled (95% interval)"
    named = series.table.assign(name=names.map(shortened(names)))
    decimals = printing.decimals_to_show(table["value"].max())
    return _forest(named, title, 0, series.points(legend=False), decimals)


def grouped_chart(table: pd.DataFrame, by: str, key: str | None = None) -> Chart:
    """One measure with the learners side by side in each `subgroup`, class (`label`) or `dataset`."""
    rows, shown = _of_measure(table, key)
    series, groups = Series(rows), shortened(rows[by])
    table = _worded(series.table.assign(name=series.table[by].map(groups)))
    band = 8 * len(series.labels) + 10
    base = alt.Chart(table[["name", "learner", "value", "low", "high", "text"]]).encode(
        _rows(list(groups.values()), paddingInner=0.25, paddingOuter=0.12),
        alt.YOffset("learner:N", scale=alt.Scale(domain=series.labels)),
    )
    marks = _intervals(base, f"{shown.title} (95% interval)", series.points(), 34)
    return themed(alt.layer(*marks).properties(width=PLOT + 60, height=band * len(groups)))


def _of_measure(table: pd.DataFrame, key: str | None) -> tuple[pd.DataFrame, Measure]:
    defined = table["measure"][table["value"].notna()]
    if defined.empty or (key is not None and key not in set(defined)):
        raise WorkbenchError(f"There is no {measure(key).title if key else 'score'} to draw.")
    shown = measure(key or defined.iloc[0])
    return table[table["measure"] == shown.key], shown


def _worded(table: pd.DataFrame, decimals: int | None = None) -> pd.DataFrame:
    rows = table[["value", "low", "high", "measure"]].to_numpy()
    text = [printing.with_interval(value, low, high, key, decimals) for value, low, high, key in rows]
    return table.assign(text=text + table["remark"] if "remark" in table else text)


def _rows(names: list[str], **padding: Any) -> alt.Y:
    axis = alt.Axis(ticks=False, domain=False, labelPadding=8, labelLimit=400, grid=bool(padding), tickBand="extent")
    return alt.Y("name:N", title=None, scale=alt.Scale(domain=names, **padding), axis=axis)


def _intervals(base: alt.Chart, title: str, looks: dict, size: int) -> list[alt.Chart]:
    x = alt.X(
        "value:Q",
        title=title,
        scale=alt.Scale(zero=False, padding=10, nice=False),
        axis=alt.Axis(tickCount=6, labelFlush=False),
    )
    tooltip = [alt.Tooltip("name:N", title="Row"), alt.Tooltip("text:N", title="Estimate")]
    bars = base.mark_rule(strokeWidth=1.5).encode(x="low:Q", x2="high:Q", color=looks["color"])
    return [bars, base.mark_point(filled=True, opacity=1, size=size).encode(x, tooltip=tooltip, **looks)]


def _forest(table: pd.DataFrame, title: str, line: float | None, looks: dict, decimals: int | None = None) -> Chart:
    table = _worded(table, decimals).filter(["name", "learner", "value", "low", "high", "text"])
    base = alt.Chart(table).encode(_rows(table["name"].tolist()))
    marks = _intervals(base, title, looks, 60)
    if line is not None:
        marks.insert(0, alt.Chart(pd.DataFrame({"value": [line]})).mark_rule(color=GUIDE).encode(x="value:Q"))
    figures = base.mark_text(align="left", dx=12).encode(x=alt.value("width"), text="text:N")
    return themed(alt.layer(*marks, figures).properties(width=PLOT, height=ROW * len(table)))
