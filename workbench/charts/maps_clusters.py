"""Charts of clusters: how many there are, what sets them apart, and how they meet the classes."""

import altair as alt
import pandas as pd

from workbench.charts.theme import COLOURS, Chart, Series, short_label, shortened, themed

TRAITS_DRAWN = 15


def silhouette_chart(silhouettes: pd.DataFrame) -> Chart:
    base = alt.Chart(silhouettes).encode(
        x=alt.X("k:O", title="Number of clusters", axis=alt.Axis(labelAngle=0)),
        y=alt.Y("silhouette:Q", title="Mean silhouette"),
        tooltip=alt.Tooltip("silhouette:Q", format=".3f"),
    )
    chosen = base.transform_filter("datum.chosen").mark_point(size=160, color=COLOURS[1])
    return themed(alt.layer(base.mark_line(point=True), chosen).properties(width=380))


def profile_chart(profiles: pd.DataFrame) -> Chart:
    """The most telling traits: how far each cluster's mean lies from everyone's."""
    top = profiles.head(TRAITS_DRAWN * profiles["cluster"].nunique())[["cluster", "trait", "difference"]]
    top = top.assign(trait=top["trait"].map(shortened(top["trait"])))
    scale = alt.Scale(domain=[-2, 0, 2], range=[COLOURS[0], "#F4F4F4", COLOURS[1]], interpolate="rgb", clamp=True)
    cells = alt.Chart(top).encode(
        x=alt.X("cluster:O").axis(labelAngle=0, title="Cluster", orient="top"),
        y=alt.Y("trait:N", sort=None, title=None),
    )
    shaded = cells.mark_rect().encode(color=alt.Color("difference:Q", scale=scale, title="SDs from everyone"))
    figures = cells.mark_text(color="black").encode(text=alt.Text("difference:Q", format="+.1f"))
    return themed(alt.layer(shaded, figures).properties(width=alt.Step(44), height=alt.Step(24)))


def classes_chart(crossed: pd.DataFrame, outcome: str) -> Chart:
    """Each cluster's make-up, from a table with a row a cluster and then a column a class."""
    counts = crossed.set_index("cluster").rename_axis(columns="label").stack().rename("patients").reset_index()
    counts["place"] = counts.groupby("cluster").cumcount()
    series = Series(counts, "label", short_label(outcome))
    bars = alt.Chart(series.table, width=alt.Step(44)).mark_bar()
    bars = bars.encode(
        x=alt.X("cluster:O").axis(labelAngle=0, title="Cluster"),
        y=alt.Y("patients:Q", stack="normalize", title="Share of the cluster"),
        color=series.colour(),
        order="place:Q",
        tooltip=[alt.Tooltip("label:N", title="class"), "patients:Q"],
    )
    return themed(bars)


def dendrogram_chart(corners: pd.DataFrame) -> Chart:
    x = alt.X("place:Q", axis=None, scale=alt.Scale(nice=False, padding=12))
    y = alt.Y("height:Q", title="Distance at which groups join")
    lines = alt.Chart(corners).mark_line(strokeWidth=1.2).encode(x=x, y=y, detail="join:N", order="corner:Q")
    sizes = alt.Chart(corners.dropna()).mark_text(dy=12, fontSize=9).encode(x=x, y=y, text=alt.Text("patients:Q"))
    title = alt.Title(
        f"Rows in each branch, of the {corners['patients'].sum():,.0f} that made the tree",
        orient="bottom",
        anchor="middle",
        fontWeight="normal",
    )
    return themed(alt.layer(lines, sizes, title=title).properties(width=600))
