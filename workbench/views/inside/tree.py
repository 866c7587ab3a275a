"""The top of a decision tree, as boxes."""

import re
from functools import partial
from typing import Any

import altair as alt
import numpy as np
import pandas as pd
from pydantic import Field

from workbench.charts.inside import (
    INK,
    SHADES,
)
from workbench.charts.theme import GUIDE, Chart, shortened, themed
from workbench.explain.fitted_model import FittedModel
from workbench.explain.tree import branches, follows_steps, laid_out
from workbench.numerals import count
from workbench.outcomes.classes import Classes
from workbench.outcomes.many_classes import ManyClasses
from workbench.views.model_view import ModelView
from workbench.views.view import Shown

BOX_WIDTH, BOX_HEIGHT, BOX_GAP = 178, 36, 26
CLASS_WIDTH = 110
LONG_CUT = re.compile(r"(?<= [≤<>≥] )-?\d+\.\d{4,}$")


class TreeDiagram(ModelView):
    name = "tree"
    title = "Tree"
    help = "The tree's questions, with the rows and the prediction at each node."

    depth: int | None = Field(
        None, ge=0, title="Levels drawn", description="A small tree whole, or else up to four. The table has all."
    )

    @classmethod
    def applies(cls, model: FittedModel) -> bool:
        return model.parts.tree is not None

    def show(self, model: FittedModel) -> Shown:
        table, outcome = branches(model), model.outcome
        nodes = laid_out(table, self.depth)
        notes = ["Start at the left, and follow the answers that fit the patient."]
        if model.core:
            notes.append("A missing number counts as the median.")
        elif not (table["answer"].str.endswith(" is missing").any() or len(table) == 1):
            notes.append("A patient who lacks the answer is shared among the branches, so rows can be fractions.")
        if (nodes["rows"] == 0).any():
            notes.append("A branch with no rows answers as the box before it does.")
        if outcome.positive is not None:
            notes.append(f"The risk is that of '{table['about'][0]}'.")
        if nodes["answer"].str.contains(LONG_CUT).any():
            notes.append("The picture rounds long cuts. The table has them in full.")
        if nodes["more"].any():
            notes.append("Boxes that end in … have more branches, which the table lists.")
        if follows_steps(model):
            notes.append("Values are as the preprocessing steps left them.")
        draw = partial(
            _chart,
            nodes.assign(called=_called(model, nodes)),
            isinstance(outcome, Classes),
            not isinstance(outcome, ManyClasses),
        )
        return Shown(self.title, table, notes, draw)


def _called(model: FittedModel, nodes: pd.DataFrame) -> list[str]:
    """The class that each leaf names, where its box gives only a risk."""
    outcome = model.outcome
    if outcome.positive is None or outcome.focus is None:
        return [""] * len(nodes)
    risks = nodes["value"].to_numpy()
    values = np.where(np.arange(2) == outcome.focus, risks[:, None], 1 - risks[:, None])
    called = outcome.decide(values, 0.5 if model.threshold is None else model.threshold)
    return [outcome.labels[at] if leaf else "" for at, leaf in zip(called, nodes["leaf"], strict=True)]


def _rounded(answer: str) -> str:
    def cut(found: re.Match[str]) -> str:
        value = float(found[0])
        return f"{value:.2f}" if abs(value) >= 100 else f"{value:.4g}"

    return LONG_CUT.sub(cut, answer)


def _rows(weight: float) -> str:
    return "1 row" if count(weight) == "1" else f"{count(weight)} rows"


def _chart(nodes: pd.DataFrame, classes: bool, one_scale: bool) -> Chart:
    """The root is on the left. With `one_scale` the values share a meaning, and shade the boxes."""
    form = "{value:.4g}" if not classes else "risk {value:.0%}" if one_scale else "{value:.0%} '{about}'"
    labels = shortened(nodes["about"], 14)
    values = [form.format(value=value, about=labels[about]) for value, about in nodes[["value", "about"]].to_numpy()]
    left, middle = nodes["depth"] * (BOX_WIDTH + BOX_GAP), (nodes["y"] + 0.5) * (BOX_HEIGHT + 6)
    boxes = nodes.assign(
        x=left,
        x2=left + BOX_WIDTH,
        y=middle - BOX_HEIGHT / 2,
        y2=middle + BOX_HEIGHT / 2,
        title=[shortened([answer], 28)[answer] for answer in map(_rounded, nodes["answer"])],
        facts=[f"{_rows(rows)} · {value}" for rows, value in zip(nodes["rows"], values, strict=True)],
    )
    named = nodes["called"] != ""
    leaves = boxes.assign(x=boxes["x2"])[named]
    boxes.loc[boxes["more"], "facts"] += " …"
    above = (nodes["parent_y"] + 0.5) * (BOX_HEIGHT + 6)
    corners = [(left - BOX_GAP, above), (left - BOX_GAP / 2, above), (left - BOX_GAP / 2, middle), (left, middle)]
    elbows = [pd.DataFrame({"node": nodes["node"], "turn": at, "x": x, "y": y}) for at, (x, y) in enumerate(corners)]
    width, height = float(boxes["x2"].max()) + (CLASS_WIDTH if named.any() else 0), float(boxes["y2"].max()) + 3
    place: dict[str, Any] = {
        "x": alt.X("x:Q", axis=None, scale=alt.Scale(domain=[0, width], nice=False)),
        "y": alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[height, 0], nice=False)),
    }
    ends = [0, 0.5, 1] if classes else np.linspace(nodes["value"].min(), nodes["value"].max() + 1e-12, 3).tolist()
    shade = alt.Color("value:Q", scale=alt.Scale(domain=ends, range=SHADES, interpolate="rgb"), legend=None)
    if not one_scale:
        shade = alt.Color("about:N", scale=alt.Scale(scheme="set3"), legend=None)
    base = alt.Chart(boxes).encode(**place, tooltip=alt.Tooltip("answer:N", title="Answer"))
    links = alt.Chart(pd.concat(elbows)[lambda table: table["node"] > 0]).mark_line(color=GUIDE, strokeWidth=1.2)
    chart = alt.layer(
        links.encode(**place, detail="node:N", order="turn:Q"),
        base.mark_rect(cornerRadius=4, stroke=GUIDE).encode(x2="x2", y2="y2", color=shade),
        base.mark_text(color=INK, align="left", dx=6, dy=11, fontWeight="bold", limit=BOX_WIDTH - 8).encode(
            text="title:N"
        ),
        base.mark_text(color=INK, align="left", dx=6, dy=26, limit=BOX_WIDTH - 8).encode(text="facts:N"),
        alt.Chart(leaves)
        .mark_text(align="left", dx=6, dy=BOX_HEIGHT / 2, fontWeight="bold", limit=CLASS_WIDTH - 6)
        .encode(**place, text="called:N"),
    )
    return themed(chart.properties(width=width, height=height))
