"""The top of a decision tree as boxes, for Inside a model and for reports."""

import re
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from workbench.charts.inside import INK, SHADES
from workbench.charts.theme import GUIDE, Chart, shortened, themed
from workbench.data.titles import Titles
from workbench.explain.fitted_model import FittedModel
from workbench.explain.tree import branches, follows_steps, laid_out
from workbench.measures.patients import FEWEST_SHOWN
from workbench.numerals import count
from workbench.outcomes.classes import Classes
from workbench.outcomes.many_classes import ManyClasses

BOX_WIDTH, BOX_HEIGHT, BOX_GAP = 178, 36, 26
LINE_HEIGHT, CLASS_WIDTH = 21, 110
PAGE_WIDTH, PAGE_HEIGHT = 720, 900
LONG_CUT = re.compile(r"(?<= [≤<>≥] )-?\d+\.\d{4,}$")
FORMS = {"number": "{value:.4g}", "risk": "risk {value:.0%}", "class": "{value:.0%} '{about}'"}


def boxes_of(model: FittedModel, table: pd.DataFrame, depth: int | None) -> pd.DataFrame:
    """The nodes that are drawn, with their places, the class that each leaf names, and the `kind` of their value."""
    nodes, outcome = laid_out(table, depth), model.outcome
    kind = "class" if isinstance(outcome, ManyClasses) else "risk" if isinstance(outcome, Classes) else "number"
    return nodes.assign(called=_called(model, nodes), kind=kind)


def labelled(nodes: pd.DataFrame, titles: Titles) -> pd.DataFrame:
    """With the column that starts each answer under its label and unit."""

    def worded(answer: str) -> str:
        ends = (mark.start() for mark in re.finditer(r" (?:[=≠≤<>≥]|is) ", answer))
        end = next((end for end in ends if titles.title(answer[:end]) != answer[:end]), None)
        return answer if end is None else titles.title(answer[:end]) + answer[end:]

    return nodes.assign(answer=nodes["answer"].map(worded))


def reading(model: FittedModel, table: pd.DataFrame, nodes: pd.DataFrame) -> list[str]:
    notes = ["Start at the left, and follow the answers that fit the patient."]
    if model.core:
        notes.append("A missing number counts as the median.")
    elif not (table["answer"].str.endswith(" is missing").any() or len(table) == 1):
        notes.append("A patient who lacks the answer is shared among the branches, so counts can be fractions.")
    if (nodes["rows"] == 0).any():
        notes.append("A branch with no rows answers as the box before it does.")
    if model.outcome.positive is not None:
        notes.append(f"The risk is that of '{table['about'][0]}'.")
    if nodes["answer"].str.contains(LONG_CUT).any():
        notes.append("The picture rounds long cuts. The table has them in full.")
    if follows_steps(model):
        notes.append("Values are as the preprocessing steps left them.")
    return notes


def facts(nodes: pd.DataFrame) -> list[str]:
    """Each box's rows and value, unless those are hidden."""
    labels, lines = shortened(nodes["about"], 14), []
    for rows, value, about, kind, leaf in nodes[["rows", "value", "about", "kind", "leaf"]].to_numpy():
        few = [f"n < {FEWEST_SHOWN}"] if leaf else []
        parts = few if np.isnan(rows) else [f"n = {count(rows)}"]
        if not np.isnan(value):
            parts.append(FORMS[kind].format(value=value, about=labels[about]))
        elif kind == "class":
            parts.append(f"'{labels[about]}'")
        lines.append(" · ".join(parts))
    return lines


def _called(model: FittedModel, nodes: pd.DataFrame) -> list[str]:
    """The class that each leaf names, where its box gives only a risk."""
    outcome = model.outcome
    if outcome.positive is None or outcome.focus is None:
        return [""] * len(nodes)
    risks = branches(model).set_index("node")["value"][nodes["node"]].to_numpy()  # hidden ones too
    values = np.where(np.arange(2) == outcome.focus, risks[:, None], 1 - risks[:, None])
    called = outcome.decide(values, 0.5 if model.threshold is None else model.threshold)
    return [outcome.labels[at] if leaf else "" for at, leaf in zip(called, nodes["leaf"], strict=True)]


def _rounded(answer: str) -> str:
    def cut(found: re.Match[str]) -> str:
        value = float(found[0])
        return f"{value:.2f}" if abs(value) >= 100 else f"{value:.4g}"

    return LONG_CUT.sub(cut, answer)


def _across(nodes: pd.DataFrame) -> pd.DataFrame:
    """Each box's corners, with the root on the left, and where the link from its parent starts and turns."""
    x, y = nodes["depth"] * (BOX_WIDTH + BOX_GAP), nodes["y"] * (BOX_HEIGHT + 6) + 3
    above = nodes["parent_y"] * (BOX_HEIGHT + 6) + 3 + BOX_HEIGHT / 2
    return nodes.assign(x=x, x2=x + BOX_WIDTH, y=y, y2=y + BOX_HEIGHT, start=x - BOX_GAP, above=above)


def _listed(nodes: pd.DataFrame) -> pd.DataFrame:
    """The same with each box on a line of its own, indented under its parent."""
    children, waiting, lines = nodes.groupby("parent")["node"].agg(list), [0], dict[int, int]()
    while waiting:
        lines[node := waiting.pop()] = len(lines)
        waiting += children.get(node, [])[::-1]
    x, y = nodes["depth"] * BOX_GAP, nodes["node"].map(lines) * (LINE_HEIGHT + 4) + 3
    above = nodes["parent"].map(lines) * (LINE_HEIGHT + 4) + 3 + LINE_HEIGHT
    return nodes.assign(x=x, x2=x + 2 * BOX_WIDTH, y=y, y2=y + LINE_HEIGHT, start=x - BOX_GAP / 2, above=above)


def _pages(boxes: pd.DataFrame) -> float:
    """How many times too wide or too tall it is for a page."""
    return max((boxes["x2"].max() + CLASS_WIDTH) / PAGE_WIDTH, boxes["y2"].max() / PAGE_HEIGHT, 1)


def tree_chart(nodes: pd.DataFrame, for_a_page: bool = False) -> Chart:
    """On a page, it takes the layout that must shrink least. Values that share a meaning shade the boxes."""
    kind, is_listed = nodes["kind"].iloc[0], for_a_page and _pages(_listed(nodes)) < _pages(_across(nodes))
    boxes = (_listed if is_listed else _across)(nodes).assign(
        title=[shortened([answer], 28)[answer] for answer in map(_rounded, nodes["answer"])], facts=facts(nodes)
    )
    named = nodes["called"] != ""
    left, middle, above = boxes["x"], (boxes["y"] + boxes["y2"]) / 2, boxes["above"]
    leaves = boxes.assign(x=boxes["x2"], y=middle)[named]
    boxes.loc[boxes["more"], "facts"] += " …"
    corners = [(boxes["start"], above), (left - BOX_GAP / 2, above), (left - BOX_GAP / 2, middle), (left, middle)]
    elbows = [pd.DataFrame({"node": nodes["node"], "turn": at, "x": x, "y": y}) for at, (x, y) in enumerate(corners)]
    width, height = float(boxes["x2"].max()) + (CLASS_WIDTH if named.any() else 0), float(boxes["y2"].max()) + 3
    beside, under = (BOX_WIDTH, 0) if is_listed else (0, 15)
    place: dict[str, Any] = {
        "x": alt.X("x:Q", axis=None, scale=alt.Scale(domain=[0, width], nice=False)),
        "y": alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[height, 0], nice=False)),
    }
    ends = (
        [0, 0.5, 1] if kind != "number" else np.linspace(nodes["value"].min(), nodes["value"].max() + 1e-12, 3).tolist()
    )
    shade = alt.Color("value:Q", scale=alt.Scale(domain=ends, range=SHADES, interpolate="rgb"), legend=None)
    if kind == "class":
        shade = alt.Color("about:N", scale=alt.Scale(scheme="set3"), legend=None)
    base = alt.Chart(boxes).encode(**place, tooltip=alt.Tooltip("answer:N", title="Answer"))
    links = alt.Chart(pd.concat(elbows)[lambda table: table["node"] > 0]).mark_line(color=GUIDE, strokeWidth=1.2)
    chart = alt.layer(
        links.encode(**place, detail="node:N", order="turn:Q"),
        # A box whose value is hidden has no shade.
        base.mark_rect(cornerRadius=4, stroke=GUIDE, fill="white").encode(x2="x2", y2="y2"),
        base.mark_rect(cornerRadius=4, stroke=GUIDE).encode(x2="x2", y2="y2", color=shade),
        base.mark_text(color=INK, align="left", dx=6, dy=11, fontWeight="bold", limit=BOX_WIDTH - 8).encode(
            text="title:N"
        ),
        base.mark_text(color=INK, align="left", dx=6 + beside, dy=11 + under, limit=BOX_WIDTH - 8).encode(
            text="facts:N"
        ),
        alt.Chart(leaves)
        .mark_text(align="left", dx=6, fontWeight="bold", limit=CLASS_WIDTH - 6)
        .encode(**place, text="called:N"),
    )
    return themed(chart.properties(width=width, height=height))
