"""A flat map of patients, and the charts that explain how it was made."""

from dataclasses import dataclass
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from workbench.charts.theme import COLOURS, GUIDE, Chart, Series, short_label, shortened, themed, tip
from workbench.data.dataset import kind_of
from workbench.data.matching import coded
from workbench.data.sample import MISSING, OTHER
from workbench.maps.images import address, spread_out
from workbench.numerals import as_recorded

MAP_WIDTH, MAP_HEIGHT = 620, 420
REGION = "region"
MOST_COLOURS = 12
THUMBNAILS_ACROSS = 14
THUMBNAIL_PIXELS, HOVERED_PIXELS = 24, 48
TRAINING_OPACITY = 0.3
LOADINGS_DRAWN = 12


@dataclass(frozen=True, eq=False)
class Drawing:
    """The patients who are drawn, out of `total`. `colour`, `hovered` and `images` follow the rows of `points`.

    `points` has row, x, y, perhaps z, `ringed`, and on a supervised map `part`.
    """

    points: pd.DataFrame
    axes: list[str]
    colour: pd.Series | None
    hovered: pd.DataFrame | None
    images: np.ndarray | None
    total: int
    placed: pd.DataFrame | None = None  # new patients
    selected: bool = False
    flattering: bool = False  # a saved network was trained on some of these rows

    @property
    def faint(self) -> np.ndarray:
        return (self.points["part"] == "training").to_numpy() if "part" in self.points else np.zeros(len(self), bool)

    def __len__(self) -> int:
        return len(self.points)

    def caption(self) -> str:
        """What a reader of the picture alone must know."""
        notes = [f"A random {len(self):,} of {self.total:,} rows."] if len(self) < self.total else []
        if self.selected:
            notes.append("Only the selected region.")
        if "part" in self.points:
            notes.append("Faint marks are training rows." if self.faint.any() else "Held-out rows only.")
        if self.flattering:
            notes.append("The network was trained on these rows, which parts their classes.")
        if self.placed is not None:
            notes.append("Crosses are new patients.")
        return " ".join(notes)

    def colour_title(self) -> str:
        name = "" if self.colour is None or self.colour.name is None else self.colour.name
        return short_label(name, 48)

    def shades(self) -> pd.Series:
        """The colour's values, as numbers or else as a few categories with none missing."""
        if self.colour is None:
            return pd.Series(["patients"] * len(self), dtype="category")
        colour = self.colour.reset_index(drop=True)
        if kind_of(colour.dtype) == "date":
            return colour.dt.year + (colour.dt.day_of_year - 1) / 366
        if kind_of(colour.dtype) == "number":
            colour = colour.astype(float).replace([np.inf, -np.inf], np.nan)
            if colour.nunique() > len(COLOURS) or (colour % 1 > 0).any():
                return colour
        codes, labels = coded(colour)
        shades = pd.Series(pd.Categorical.from_codes(codes, labels))
        if len(labels) > MOST_COLOURS:
            common = shades.value_counts().index[: MOST_COLOURS - 1]
            kept = [label for label in labels if label in common]
            shades = shades.astype(object).where(shades.isin(kept) | shades.isna(), OTHER)
            labels = (*kept, OTHER)
        return shades.astype(pd.CategoricalDtype(list(dict.fromkeys([*labels, MISSING])))).fillna(MISSING)

    def hover_texts(self) -> list[tuple[str, list[str]]]:
        """Each line of the tooltip: its title, and its text for each patient."""
        if self.hovered is None:
            return []
        columns = [column for _, column in self.hovered.items()]
        if self.colour is not None and self.colour.name not in self.hovered:
            columns.insert(0, self.colour)
        titles = shortened(column.name for column in columns)
        return [("Row", _texts(self.points["row"])), *((titles[column.name], _texts(column)) for column in columns)]


def colour_range(shades: pd.Series) -> list[float]:
    """From the 1st to the 99th centile, so that one wild value does not give everyone else the same colour."""
    low, high = shades.quantile([0.01, 0.99])
    return [low, high] if low < high else [shades.min(), shades.max()]


def flat_map(drawing: Drawing, thumbnails: bool = False, dark: bool = False) -> Chart:
    """Dragging on it selects the rectangle named REGION."""
    table, shades = drawing.points[["x", "y", "ringed"]].assign(faint=drawing.faint), drawing.shades()
    table["shade"] = shades
    looks: dict[str, Any]
    if isinstance(shades.dtype, pd.CategoricalDtype):
        series = Series(table, "shade", drawing.colour_title())
        table, looks = series.table, series.points(legend=drawing.colour is not None)
    else:
        # Viridis's ends are lost on a dark page and on a light one.
        scheme = alt.SchemeParams("viridis", extent=[0.2, 1] if dark else [0, 0.95])
        scale = alt.Scale(scheme=scheme, domain=colour_range(shades), clamp=True)
        by_value = alt.Color("shade:Q", scale=scale, title=drawing.colour_title())
        looks = {"color": alt.when("isValid(datum.shade)").then(by_value).otherwise(alt.value(GUIDE))}
    tooltip = []
    for at, (title, texts) in enumerate(drawing.hover_texts()):
        table[f"text{at}"] = texts
        tooltip.append(tip(f"text{at}", title))
    if drawing.images is not None and tooltip:
        table["image"] = [address(image, HOVERED_PIXELS, small=True) for image in drawing.images]
        tooltip.append(alt.Tooltip("image:N"))
    axis = alt.Axis(grid=False, tickCount=6)
    scale = alt.Scale(zero=False, nice=False, padding=16)
    place: dict[str, Any] = {
        "x": alt.X("x:Q", title=drawing.axes[0], scale=scale, axis=axis),
        "y": alt.Y("y:Q", title=drawing.axes[1], scale=scale, axis=axis),
    }
    size = float(np.clip(45_000 / max(len(table), 1), 12, 70))
    opacity = alt.when("datum.faint").then(alt.value(TRAINING_OPACITY)).otherwise(alt.value(0.8))
    dots = alt.Chart(table).mark_point(filled=True, size=size, invalid="show")
    dots = dots.encode(**place, **looks, opacity=opacity, **({"tooltip": tooltip} if tooltip else {}))
    layers = [dots.add_params(alt.selection_interval(REGION, encodings=["x", "y"]))]
    if thumbnails and drawing.images is not None:
        some = spread_out(table[["x", "y"]].to_numpy(), THUMBNAILS_ACROSS)
        addresses = [address(image, HOVERED_PIXELS) for image in drawing.images[some]]
        apart = alt.Chart(table.iloc[some].assign(image=addresses)).encode(**place)
        frames = apart.mark_square(size=(THUMBNAIL_PIXELS + 4) ** 2, opacity=1, invalid="show")
        pictures = apart.mark_image(width=THUMBNAIL_PIXELS, height=THUMBNAIL_PIXELS)
        layers += [frames.encode(color=looks["color"]), pictures.encode(url="image:N", tooltip=tooltip)]
    ink = "white" if dark else "black"
    if drawing.placed is not None:
        crosses = alt.Chart(drawing.placed).encode(**place, tooltip=alt.Tooltip("row:Q", title="New row"))
        layers.append(crosses.mark_point(shape="M-1,-1L1,1M-1,1L1,-1", size=60, color=ink, opacity=1))
    if table["ringed"].any():
        rings = alt.Chart(table.loc[table["ringed"], ["x", "y"]]).encode(**place)
        layers.append(rings.mark_point(size=size + 110, color=ink))
    caption = alt.Title(drawing.caption(), fontWeight="normal")
    return themed(alt.layer(*layers, title=caption).properties(width=MAP_WIDTH, height=MAP_HEIGHT), dark)


def variance_chart(explained: pd.DataFrame) -> Chart:
    base = alt.Chart(explained).encode(x=alt.X("component:N", sort=None, title=None, axis=alt.Axis(labelAngle=0)))
    percent = alt.Axis(format="%", title="Variance explained: each (bars), in all (line)")
    bars = base.mark_bar().encode(y=alt.Y("share:Q", axis=percent), tooltip=alt.Tooltip("share:Q", format=".1%"))
    line = base.mark_line(color=COLOURS[1], point={"color": COLOURS[1]}).encode(y=alt.Y("cumulative:Q", axis=percent))
    return themed(alt.layer(bars, line).properties(width=360))


def loadings_chart(loadings: pd.DataFrame, components: list[str]) -> Chart:
    top = loadings.head(LOADINGS_DRAWN)
    top = top.assign(predictor=top["predictor"].map(shortened(top["predictor"])))
    long = top.melt("predictor", components, "component", "loading")
    bars = alt.Chart(long, width=130, height=alt.Step(20)).mark_bar()
    bars = bars.encode(
        x=alt.X("loading:Q", title="Loading", axis=alt.Axis(tickCount=4)),
        y=alt.Y("predictor:N", sort=None, title=None),
        column=alt.Column("component:N", sort=components, title=None),
        tooltip=alt.Tooltip("loading:Q", format=".3f"),
    )
    return themed(bars)


def divergence_chart(divergence: pd.DataFrame) -> Chart:
    line = alt.Chart(divergence).mark_line(point=True)
    return themed(
        line.encode(x=alt.X("iteration:Q", title="Iteration"), y=alt.Y("divergence:Q", title="KL divergence"))
    )


def _texts(column: pd.Series) -> list[str]:
    if pd.api.types.is_float_dtype(column.dtype):
        return ["–" if pd.isna(value) else as_recorded(value) for value in column]
    return column.astype("str").fillna("–").str.slice(0, 60).tolist()
