"""The one look of every chart, on screen and on paper.

Field names in a chart are always our own. A user's text enters through `shortened`, as a value or a title.
Vega-Lite pastes titles into the expressions of spoken labels and tooltips, so the theme turns off those that it would
write unasked, and a tooltip takes a user's text as its title only through `tip`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle, islice
from os.path import commonprefix
from textwrap import wrap
from typing import Any

import altair as alt
import pandas as pd

from workbench.charts.notebook import offline

Chart = alt.Chart | alt.LayerChart | alt.FacetChart | alt.HConcatChart | alt.VConcatChart | alt.ConcatChart

# Okabe and Ito's colours, with grey and olive for their black and yellow, each of which is lost on one kind of page.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#858585", "#E69F00", "#56B4E9", "#999933")
# Seven dashes and shapes against eight colours give 56 series before a pairing comes round again.
DASHES = ([1, 0], [7, 3], [2, 2], [9, 3, 2, 3], [4, 4], [13, 3], [6, 2, 2, 2, 2, 2])
SHAPES = ("circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "triangle-right")
GUIDE = "#8C8C8C"
HEAT = ("#F4F8FC", "#08519C")
FONT = "Helvetica, Arial, Liberation Sans, sans-serif"
WIDTH, HEIGHT, SQUARE = 400, 240, 270
LABEL_LENGTH = 36
LEARNER_LENGTH = 56  # its options end its name
SHORTEST_CUT, LONGEST_WORD = 8, 12
TITLE_LETTER = 6.8  # pixels
# Vega draws nothing where a value in a scale's domain is the name of something that every JavaScript object has.
BREAKS_VEGA = re.compile(
    r"constructor|valueOf|to(Locale)?String|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|__\w+__"
)
# What would end, or escape from, the double quotes around a title in a tooltip's expression.
UNQUOTED = str.maketrans({"\\": "⧵", '"': "”"})


def themed(chart: Chart, dark: bool = False) -> Chart:
    """The chart for white paper or a light page, or for a dark one. A themed chart can be themed again."""
    copy = offline(chart)
    copy.config = theme(dark)
    return copy


def theme(dark: bool) -> dict[str, Any]:
    page, ink, grid = ("#0E1117", "#E8EAED", "#2A2F3A") if dark else ("#FFFFFF", "#1F2328", "#ECEEF0")
    text = {"labelColor": ink, "titleColor": ink, "labelFontSize": 11, "titleFontSize": 12, "labelLimit": 400}
    return {
        "aria": False,
        "font": FONT,
        "background": page,
        "view": {"stroke": None, "continuousWidth": WIDTH, "continuousHeight": HEIGHT},
        "axis": {**text, "titleFontWeight": "normal", "titlePadding": 8, "titleLimit": 420}
        | {"domainColor": ink, "tickColor": ink, "gridColor": grid},
        "legend": {**text, "titleFontWeight": "normal", "titleLimit": 240, "symbolLimit": 60},
        "header": {**text, "labelFontSize": 12, "labelFontWeight": "bold"},
        "title": {"color": ink, "subtitleColor": ink, "fontSize": 12, "anchor": "start", "limit": 560},
        "text": {"color": ink, "fontSize": 11},
        "mark": {"color": COLOURS[0], "tooltip": False},
        "line": {"strokeWidth": 1.8},
        "range": {"category": list(COLOURS), "heatmap": list(HEAT)},
    }


def shortened(names: Iterable[object], most: int = LABEL_LENGTH) -> dict[Any, str]:
    """A printable label for each name. Long ones lose their middle, and no two come out alike."""
    labels: dict[Any, str] = {}
    seen: Counter[str] = Counter()
    texts = {
        name: "".join(letter if letter.isprintable() else " " for letter in str(name)) for name in dict.fromkeys(names)
    }
    cut = _cut(set(texts.values()), most)
    for name, text in texts.items():
        stem = label = _harmless(cut[text])
        while label in seen:
            seen[stem] += 1
            label = f"{stem} ({seen[stem]})"
        labels[name], seen[label] = label, 1
    return labels


def short_label(name: object, most: int = LABEL_LENGTH) -> str:
    """The same for a name that stands alone."""
    return shortened([name], most)[name]


def _harmless(label: str) -> str:
    return f"{label}\N{NO-BREAK SPACE}" if BREAKS_VEGA.fullmatch(label) else label


def _cut(texts: Iterable[str], most: int) -> dict[str, str]:
    """Each text by its two ends. Those that share both keep a little of their start, and then the part that differs."""
    alike = defaultdict(list)
    for text in texts:
        alike[text if len(text) <= most else f"{text[: most // 2]}…{text[-(most // 2 - 1) :]}"].append(text)
    labels, head = dict[str, str](), most // 3
    for label, group in alike.items():
        if len(group) == 1 or most - head - 2 < SHORTEST_CUT:
            labels |= dict.fromkeys(group, label)
            continue
        start = _shared(group)
        end = _shared([text[start:][::-1] for text in group])
        middles = {text: text[start : len(text) - end] for text in group}
        short = _cut(middles.values(), most - head - 2)
        before, after = f"{label[: min(head, start)]}…" if start else "", "…" if end else ""
        labels |= {text: before + short[middle] + after for text, middle in middles.items()}
    return labels


def _shared(texts: list[str]) -> int:
    """How many letters all start with, short of the word in which they part."""
    start = commonprefix(texts)  # noqa: RUF071 - these are no paths
    word = re.split(r"[\s_(),]", start)[-1]
    return len(start) - (len(word) if len(word) <= LONGEST_WORD else 0)


def title_lines(label: str, pixels: float) -> list[str]:
    """A title in lines of this width. Vega would cut off its end, where a learner has its options."""
    return list(map(_harmless, wrap(label, int(pixels / TITLE_LETTER), break_on_hyphens=False))) or [label]


def in_order(column: pd.Series) -> list[Any]:
    """A column's categories, used or not, or else its values as they first appear."""
    return list(column.cat.categories if isinstance(column.dtype, pd.CategoricalDtype) else column.unique())


class Series:
    """The colour, dash and shape of each name in one field, such as `learner`.

    They go by a name's place among the column's categories, so a learner looks the same in a chart of a filtered table.
    `table` is the given one with that field's names made into labels, each followed by its text in `after`.
    """

    def __init__(
        self, table: pd.DataFrame, field: str = "learner", title: str | None = None, after: Mapping[str, str] = {}
    ) -> None:
        short = shortened(in_order(table[field]), LEARNER_LENGTH if field == "learner" else LABEL_LENGTH)
        labels = {name: label + after.get(name, "") for name, label in short.items()}
        used = set(table[field].unique())
        self.field, self.title, self.label_of = field, title, labels
        self.places = [place for place, name in enumerate(labels) if name in used]
        self.labels = [label for name, label in labels.items() if name in used]
        self.table = table.assign(**{field: table[field].astype(object).map(labels)})

    def colour(self, legend: bool = True, symbol: str | None = None) -> alt.Color:
        return alt.Color(**self._channel(COLOURS, legend, symbol))

    def lines(self) -> dict[str, Any]:
        """The encodings of a line a name, with one legend for them."""
        return {
            "color": self.colour(True, "stroke"),
            "strokeDash": alt.StrokeDash(**self._channel(DASHES, True, "stroke")),
        }

    def points(self, legend: bool = True) -> dict[str, Any]:
        """The encodings of a symbol a name."""
        return {"color": self.colour(legend), "shape": alt.Shape(**self._channel(SHAPES, legend, None))}

    def _channel(self, looks: Sequence[Any], legend: bool, symbol: str | None) -> dict[str, Any]:
        dealt = list(islice(cycle(looks), max(self.places, default=0) + 1))
        key = alt.Legend(symbolType=symbol, symbolSize=700, symbolStrokeWidth=2) if symbol else alt.Legend()
        return {
            "field": self.field,
            "type": "nominal",
            "title": self.title,
            "scale": alt.Scale(domain=self.labels, range=[dealt[place] for place in self.places]),
            "legend": key if legend else None,
        }


def predictor_axis(**options: Any) -> alt.Axis:
    """For a predictor's numbers, of which four digits may be a year."""
    return alt.Axis(labelExpr="abs(datum.value) < 1e4 ? replace(datum.label, ',', '') : datum.label", **options)


def share_axis(top: float = 1) -> dict[str, Any]:
    """The scale and axis of a risk or a share."""
    return {
        "scale": alt.Scale(domain=[0, top]),
        "axis": alt.Axis(
            values=[top * step / 5 for step in range(6)],
            tickCount=6,
            format=".4~f",  # with no precision, Vega takes that of its own ticks, and prints 0.15 as 0.1
            labelOverlap=False,
            labelFlush=False,
        ),
    }


def tips(*names: str, **numbers: str) -> list[alt.Tooltip]:
    """A tooltip of text fields, and of numeric fields under their titles."""
    words = [alt.Tooltip(f"{name}:N", title=name.capitalize()) for name in names]
    return words + [alt.Tooltip(f"{name}:Q", title=title, format=".3f") for name, title in numbers.items()]


def tip(field: str, title: str) -> alt.Tooltip:
    """A line of a tooltip under a title that a user wrote, such as a column's name."""
    # The joiner keeps "image" from being taken for the address of one, and "constructor" for JavaScript's own.
    return alt.Tooltip(f"{field}:N", title=f"{short_label(title).translate(UNQUOTED)}\u2060")


def guide(x: Iterable[float], y: Iterable[float]) -> alt.Chart:
    """A thin grey line to read a curve against, such as the diagonal."""
    line = alt.Chart(pd.DataFrame({"x": list(x), "y": list(y)})).mark_line(color=GUIDE, strokeWidth=0.8, clip=True)
    return line.encode(x="x:Q", y="y:Q")
