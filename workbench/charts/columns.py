"""Charts of a table's columns: a distribution by outcome, and the missing values."""

from typing import Any

import altair as alt
import pandas as pd

from workbench.charts.theme import COLOURS, GUIDE, WIDTH, Chart, Series, short_label, shortened, themed, tips

MOST_PANELS = 8
MOST_COLUMNS = 30
PANEL_HEIGHT = 70
ROW_HEIGHT = 18
SHARE = alt.Axis(format="%", tickCount=3)


def distribution_chart(table: pd.DataFrame, column: str) -> Chart:
    """From `data.audit.distributions.distribution`: a panel for each of the largest classes, on shared axes."""
    sizes = table.groupby("outcome", observed=True)["rows"].sum()
    largest = table[table["outcome"].isin(sizes.nlargest(MOST_PANELS).index)]
    series, name = Series(largest, "outcome"), short_label(column, 60)
    bands = shortened(table["band"], 24)
    bars = series.table.assign(band=series.table["band"].map(bands))
    # Dates keep their bands' names, since their edges are counts of days.
    ruled = bool(table["low"].notna().any()) and not table["band"].str.contains(r"\d-\d\d-\d\d").any()
    if ruled and table["band"].str.contains("^under |or more$").any():
        name += " (the end bars include values beyond)"
    top = float(bars["share"][bars["low"].notna() | (not ruled)].max())
    panels = []
    for outcome in sizes.index[sizes.index.isin(largest["outcome"])]:
        label = series.label_of[outcome]
        own, last = bars[bars["outcome"] == label], label == series.labels[-1]
        missing = int(own["rows"][own["low"].isna()].sum()) if ruled else 0
        title = f"{'Class ' if label.isdigit() else ''}{label}: {sizes[outcome]:,} rows"
        title += f", {missing:,} missing" if missing else ""
        axis: dict[str, Any] = {"title": name if last else None, "labels": last, "grid": False}
        if ruled:
            ends = alt.Scale(domain=[table["low"].min(), table["high"].max()], nice=False, zero=False)
            across = {"x": alt.X("low:Q", bin="binned", scale=ends, axis=alt.Axis(**axis, tickCount=8)), "x2": "high:Q"}
        else:
            slant = 0 if len(bands) * max(map(len, bands.values())) <= 60 else -40
            across = {"x": alt.X("band:N", sort=list(bands.values()), axis=alt.Axis(**axis, labelAngle=slant))}
        panels.append(
            alt.Chart(own[own["low"].notna()] if ruled else own, width=WIDTH, height=PANEL_HEIGHT)
            .mark_bar()
            .encode(
                y=alt.Y("share:Q", title=None, scale=alt.Scale(domain=[0, top]), axis=SHARE, stack=None),
                color=series.colour(legend=False),
                tooltip=[*tips("outcome", "band"), alt.Tooltip("rows:Q", title="Rows", format=",")],
                **across,
            )
            .properties(title=alt.Title(title, fontWeight="normal", frame="group"))
        )
    heading = f"The {MOST_PANELS} largest of {len(sizes)} classes" if len(sizes) > MOST_PANELS else alt.Undefined
    return themed(alt.vconcat(*panels, spacing=8, title=heading))


def missing_chart(table: pd.DataFrame) -> Chart:
    """From `data.audit.distributions.missing_by_outcome`: the share that is missing in each class."""
    names = shortened(table["column"].unique()[:MOST_COLUMNS])
    largest = table.groupby("outcome", observed=True)["rows"].max().nlargest(MOST_PANELS).index
    series = Series(table[table["column"].isin(names) & table["outcome"].isin(largest)], "outcome", "Outcome")
    base = alt.Chart(series.table.assign(column=series.table["column"].map(names))).encode(
        y=alt.Y("column:N", title=None, sort=list(names.values()), axis=alt.Axis(grid=True))
    )
    x = alt.X("share:Q", title="Missing", axis=alt.Axis(format="%", tickCount=5))
    counts = [alt.Tooltip(f"{field}:Q", title=field.capitalize(), format=",") for field in ("missing", "rows")]
    points = base.mark_point(filled=True, size=60, opacity=0.9).encode(
        x, tooltip=[*tips("column", "outcome"), *counts], **series.points()
    )
    spans = base.mark_rule(color=GUIDE).encode(x=alt.X("min(share):Q", title="Missing"), x2="max(share):Q")
    return themed(alt.layer(spans, points).properties(width=WIDTH, height=alt.Step(ROW_HEIGHT)))


def missing_patterns_chart(table: pd.DataFrame) -> Chart:
    """From `data.audit.distributions.missing_patterns`: a row a pattern, with a dark cell for each missing column."""
    names = shortened(table["column"], 24)
    cells = table.assign(
        column=table["column"].map(names),
        value=table["missing"].map({True: "missing", False: "present"}),
        count=table["rows"].map("{:,}".format),
    )
    y = alt.Y("pattern:O", axis=None)
    shades = alt.Scale(domain=["missing", "present"], range=[COLOURS[0], f"{GUIDE}40"])
    grid = alt.Chart(cells, width=alt.Step(ROW_HEIGHT), height=alt.Step(ROW_HEIGHT)).mark_rect()
    grid = grid.encode(
        x=alt.X("column:N", title=None, sort=list(names.values()), scale=alt.Scale(paddingInner=0.12)).axis(
            labelAngle=-50, domain=False, ticks=False, labelPadding=5
        ),
        y=y.scale(paddingInner=0.12),
        color=alt.Color("value:N", title=None, scale=shades, legend=alt.Legend(orient="top")),
        tooltip=tips("column", "value"),
    )
    rows = alt.Chart(cells.drop_duplicates("pattern"), width=120, height=alt.Step(ROW_HEIGHT)).encode(
        x=alt.X("rows:Q", title="Rows", axis=alt.Axis(tickCount=2, grid=False)), y=y.scale(paddingInner=0.12)
    )
    counts = rows.mark_bar(color=GUIDE) + rows.mark_text(align="left", dx=4).encode(text="count:N")
    return themed(alt.hconcat(grid, counts, spacing=10))
