"""A nomogram: a ruler for the points, a scale a predictor, and the rulers from total points to the prediction."""

from typing import Any

import altair as alt
import pandas as pd

from workbench.charts.theme import GUIDE, Chart, shortened, themed

WIDTH, LINE, LANE, LETTER, GAP = 470, 33, 12, 6.4, 6  # pixels
LONGEST_NAME, LONGEST_VALUE = 38, 26


def nomogram_chart(table: pd.DataFrame) -> Chart:
    """From the table of `explain.equation.nomogram`."""
    names = shortened([*table["scale"], *table["where"]], LONGEST_NAME)
    values = shortened(table["value"], LONGEST_VALUE)
    rules, labels, titles, y = list[tuple[float, ...]](), [], [], 0.0
    for line, rows in table.groupby("line"):
        y += LINE + (LANE if line in (1, table["line"].max() - 1) else 0)
        along = rows["position"][rows["kind"] != "missing"] * WIDTH
        rules.append((along.min(), along.max(), y, y))
        placed = _placed(rows.assign(value=rows["value"].map(values)))
        for x, text, lane in placed:
            rules.append((x, x, y, y + (4 + LANE * (lane - 1) if lane else -4)))
            labels.append((x, y + (LANE * lane if lane else -LANE + 2), text))
        scale, where = rows[["scale", "where"]].iloc[0]
        titles += [(y - LANE, names[scale], True), (y, names[where], False)] if where else [(y, names[scale], True)]
        y += LANE * max([0, *(lane for *_, lane in placed)])
    left = min(x - LETTER * len(text) / 2 for x, _, text in labels) - 12

    def drawn(records: list[Any], *columns: str) -> alt.Chart:
        data = pd.DataFrame(records, columns=list(columns))
        return alt.Chart(data).encode(alt.X("x:Q", scale=None), alt.Y("y:Q", scale=None))

    layers = [
        drawn(rules, "x", "x2", "y", "y2").mark_rule(color=GUIDE, strokeWidth=1.2).encode(x2="x2:Q", y2="y2:Q"),
        drawn(labels, "x", "y", "text").mark_text(fontSize=10).encode(text="text:N"),
    ]
    named, settings = ([(left, at, text) for at, text, is_name in titles if is_name == kind] for kind in (True, False))
    layers.append(drawn(named, "x", "y", "text").mark_text(align="right", fontWeight="bold").encode(text="text:N"))
    layers.append(drawn(settings, "x", "y", "text").mark_text(align="right", fontSize=10).encode(text="text:N"))
    return themed(alt.layer(*layers).properties(width=WIDTH, height=y + LANE))


def _placed(rows: pd.DataFrame) -> list[tuple[float, str, int]]:
    """Each label's place and lane: 0 is above the scale, and the others below.

    A number that finds no room is left out, with the outermost placed first. A word goes down until it finds some.
    """
    ticks = rows[rows["kind"] != "end"].sort_values("position", kind="stable")
    order = sorted(range(len(ticks)), key=lambda at: 0 < at < len(ticks) - 1)
    placed: list[tuple[float, str, int]] = []
    for position, text, kind in ticks[["position", "value", "kind"]].iloc[order].itertuples(index=False):
        x, lane = position * WIDTH, int(kind == "missing")
        taken = {at for other, said, at in placed if abs(x - other) < LETTER * len(text + said) / 2 + GAP}
        while lane in taken:
            lane += 1
        if kind != "number" or lane == 0 or len(placed) == 1:
            placed.append((x, text, lane))
    return placed
