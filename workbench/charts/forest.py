"""Charts with a row an estimate and a bar for its interval: scores, differences, subgroups, classes, importance."""

from typing import Any

import altair as alt
import pandas as pd

from workbench.charts.theme import GUIDE, Chart, Series, shortened, themed
from workbench.errors import WorkbenchError
from workbench.measures.measure import Measure, measure
from workbench.numerals import with_interval

ROW, PLOT, SIDE_BY_SIDE = 22, 280, 480
DRAWN = ["name", "learner", "value", "low", "high", "text"]


def forest_chart(scores: pd.DataFrame, key: str | None = None) -> Chart:
    """One measure of a long table of scores; by default the first that is defined."""
    rows, shown = of_measure(scores, key)
    series = Series(rows)
    table = series.table.assign(name=series.table["learner"])
    return forest(table, f"{shown.title} (95% CI)", None, series.points(legend=False))


def grouped_chart(table: pd.DataFrame, by: str) -> Chart:
    """One measure with the learners side by side in each `subgroup`, class (`label`) or `dataset`."""
    rows, shown = of_measure(table, None)
    series, groups = Series(rows), shortened(rows[by])
    table = _worded(series.table.assign(name=series.table[by].map(groups)))
    panel = _by_group(table, series, list(groups.values()), f"{shown.title} (95% CI)")
    return themed(panel.properties(width=PLOT + 60))


def measures_by_group(table: pd.DataFrame, by: str, ideals: dict[str, float]) -> Chart:
    """A panel for each measure that is defined, side by side, with a line at its ideal value if it has one."""
    of_measure(table, None)
    series, groups = Series(table), shortened(table[by], 24)
    worded = _worded(series.table.assign(name=series.table[by].map(groups)))
    keys, names = worded["measure"][worded["value"].notna()].unique(), list(groups.values())
    panels: list[Any] = []
    for key in keys:
        own = worded[worded["measure"] == key]
        panel = _by_group(own, series, names, measure(key).title, ideals.get(key), labels=not panels)
        panels.append(panel.properties(width=SIDE_BY_SIDE // max(len(keys), 2)))
    return themed(alt.hconcat(*panels, spacing=14)).configure_legend(orient="bottom", columns=2)


def _by_group(
    table: pd.DataFrame, series: Series, names: list[str], title: str, line: float | None = None, labels: bool = True
) -> Chart:
    base = alt.Chart(table[DRAWN]).encode(
        _rows(names, labels, paddingInner=0.25, paddingOuter=0.12),
        alt.YOffset("learner:N", scale=alt.Scale(domain=series.labels)),
    )
    band = 8 * len(series.labels) + 10
    return alt.layer(*_line(line), *_intervals(base, title, series.points(), 34)).properties(height=band * len(names))


def _line(at: float | None) -> list[alt.Chart]:
    return [] if at is None else [alt.Chart(pd.DataFrame({"value": [at]})).mark_rule(color=GUIDE).encode(x="value:Q")]


def of_measure(table: pd.DataFrame, key: str | None) -> tuple[pd.DataFrame, Measure]:
    defined = table["measure"][table["value"].notna()]
    if defined.empty or (key is not None and key not in set(defined)):
        raise WorkbenchError(f"There is no {measure(key).title if key else 'score'} to draw.")
    shown = measure(key or defined.iloc[0])
    return table[table["measure"] == shown.key], shown


def _worded(table: pd.DataFrame, decimals: int | None = None) -> pd.DataFrame:
    rows = table[["value", "low", "high", "measure"]].to_numpy()
    text = [with_interval(value, low, high, measure(key), decimals) for value, low, high, key in rows]
    return table.assign(text=text + table["remark"] if "remark" in table else text)


def _rows(names: list[str], labels: bool = True, **padding: Any) -> alt.Y:
    axis = alt.Axis(
        labels=labels, ticks=False, domain=False, labelPadding=8, labelLimit=400, grid=bool(padding), tickBand="extent"
    )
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


def forest(table: pd.DataFrame, title: str, line: float | None, looks: dict, decimals: int | None = None) -> Chart:
    table = _worded(table, decimals).filter(DRAWN)
    base = alt.Chart(table).encode(_rows(table["name"].tolist()))
    marks = [*_line(line), *_intervals(base, title, looks, 60)]
    figures = base.mark_text(align="left", dx=12).encode(x=alt.value("width"), text="text:N")
    return themed(alt.layer(*marks, figures).properties(width=PLOT, height=ROW * len(table)))
