"""Charts with a panel a learner: calibration, risks by outcome, and a numeric outcome against its prediction."""

import altair as alt
import pandas as pd

from workbench.charts.theme import GUIDE, Chart, Series, guide, share_axis, themed, tips
from workbench.evaluation.printing import figure

PANEL, PANELS_ACROSS = 165, 3


def calibration_chart(table: pd.DataFrame, scores: pd.DataFrame | None = None) -> Chart:
    """From `evaluation.calibration.calibration`. `calibration_scores` adds each slope and intercept."""
    series = Series(table)
    highest = table[["predicted", "high"]].max().max()
    top = next((top for top in (0.05, 0.1, 0.25, 0.5) if highest <= top), 1)
    x = alt.X("predicted:Q", title="Predicted risk", **share_axis(top))
    y = alt.Y("observed:Q", title="Observed share", **share_axis(top))
    tooltip = tips("learner", predicted="Predicted", observed="Observed", low="From", high="To")
    marks = _ranges(series, x, y, ("low", "high"), tooltip)
    remarks = {}
    if scores is not None:
        for name, rows in scores.groupby("learner", observed=True):
            found = dict(zip(rows["measure"], rows["value"], strict=True))
            remarks[series.label_of.get(name, "")] = (
                f"slope {figure(found['slope'])}, intercept {figure(found['intercept'])}"
            )
    return _panels(series, [guide([0, top], [0, top])], marks, remarks)


def risks_chart(table: pd.DataFrame) -> Chart:
    """From `evaluation.risks.risks_by_outcome`. Each panel has its own height, since only the shapes matter."""
    series = Series(table)
    outcomes = Series(series.table, "outcome", "Outcome")
    series.table = outcomes.table
    base = alt.Chart().encode(
        alt.X("risk:Q", title="Predicted risk", **share_axis()),
        alt.Y("density:Q", title="Density", stack=None, axis=alt.Axis(labels=False, ticks=False, grid=False)),
    )
    looks = outcomes.lines()
    # Colours that no learner has in the default comparison, so that an outcome is not taken for one.
    looks["color"] = looks["color"].scale(domain=outcomes.labels, range=["#B2182B", GUIDE])
    marks = [base.mark_line().encode(**looks), base.mark_area(fillOpacity=0.15).encode(looks["color"])]
    return _panels(series, [], marks, height=120)


def observed_chart(table: pd.DataFrame) -> Chart:
    """From `evaluation.residuals.predicted_against_observed`. The bars run between the quartiles."""
    values = table[["predicted", "observed", "lower_quartile", "upper_quartile"]]
    ends = _padded(values)
    return _banded(table, "observed", ends, ends, guide(ends, ends))


def residuals_chart(table: pd.DataFrame) -> Chart:
    """From `evaluation.residuals.residuals`. The bars run between the quartiles."""
    ends, reach = _padded(table[["predicted"]]), table[["residual", "lower_quartile", "upper_quartile"]].abs()
    return _banded(table, "residual", ends, _padded(pd.concat([reach, -reach])), guide(ends, [0, 0]))


def _padded(values: pd.DataFrame) -> list[float]:
    low, high = (float(values.min().min()), float(values.max().max())) if len(values) else (0, 1)
    margin = 0.06 * (high - low) or 1
    return [low - margin, high + margin]


def _banded(table: pd.DataFrame, field: str, across: list[float], up: list[float], line: alt.Chart) -> Chart:
    series, title = Series(table), {"observed": "Observed", "residual": "Observed − predicted"}[field]
    x = alt.X("predicted:Q", title="Predicted", scale=alt.Scale(domain=across, nice=False, zero=False))
    y = alt.Y(f"{field}:Q", title=title, scale=alt.Scale(domain=up, nice=False, zero=False))
    tooltip = tips("learner", predicted="Predicted", **{field: title})
    return _panels(series, [line], _ranges(series, x, y, ("lower_quartile", "upper_quartile"), tooltip))


def _ranges(series: Series, x: alt.X, y: alt.Y, ends: tuple[str, str], tooltip: list[alt.Tooltip]) -> list[alt.Chart]:
    """Joined points, each on a bar."""
    base = alt.Chart().encode(x, color=series.colour(legend=False))
    points = base.mark_point(filled=True, opacity=1, size=32).encode(y, tooltip=tooltip, **series.points(legend=False))
    bars = base.mark_rule(strokeWidth=1).encode(y=f"{ends[0]}:Q", y2=f"{ends[1]}:Q")
    return [bars, base.mark_line(strokeWidth=1.2).encode(y), points]


def _panels(
    series: Series,
    guides: list[alt.Chart],
    marks: list[alt.Chart],
    remarks: dict[str, str] | None = None,
    height: int = PANEL,
) -> Chart:
    if not series.labels:
        words = alt.Chart(pd.DataFrame({"text": ["There are too few patients to draw this without showing one."]}))
        return themed(words.mark_text().encode(text="text:N").properties(width=2 * PANEL, height=40))
    panels = [
        alt.layer(*guides, *marks, data=series.table[series.table["learner"] == label]).properties(
            width=PANEL,
            height=height,
            title=alt.Title(label, subtitle=(remarks or {}).get(label, ""), frame="group", limit=PANEL + 25),
        )
        for label in series.labels
    ]
    across = 2 if len(panels) == 4 else PANELS_ACROSS
    return themed(alt.concat(*panels, columns=across, spacing=18))
