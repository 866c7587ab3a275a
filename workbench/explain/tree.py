"""Inside a decision tree: each node with the answer that leads to it, in the predictors' own units."""

import numpy as np
import pandas as pd

from workbench.explain.fitted_model import FittedModel
from workbench.learners.tree import LEAF
from workbench.numerals import predictor_value
from workbench.outcomes.classes import Classes
from workbench.steps.encode import MISSING, Encoding

MOST_NODES = 20_000


def branches(model: FittedModel) -> pd.DataFrame:
    """A row a node, level by level: node, parent, depth, answer, leaf, rows, `about` and `value`.

    `value` is the probability of the class that it is `about`, or the predicted number.
    """
    nodes, outcome = model.parts.tree, model.outcome
    assert nodes and model.core
    predictions = model.core.link.apply(nodes.scores)
    found = [(0, LEAF, 0, "All rows")]
    for node, _, depth, _ in found:  # the list grows as it is walked
        if nodes.children[node, 0] != LEAF and len(found) < MOST_NODES:
            answers = _answers(model.encoding, nodes.column[node], nodes.cut[node])
            found += [(child, node, depth + 1, text) for child, text in zip(nodes.children[node], answers, strict=True)]
    table = pd.DataFrame(found, columns=["node", "parent", "depth", "answer"])
    at = table["node"].to_numpy()
    about = predictions[at].argmax(axis=1) if outcome.focus is None else np.full(len(at), outcome.focus)
    return table.assign(
        leaf=nodes.children[at, 0] == LEAF,
        rows=nodes.rows[at],
        about=np.array(outcome.labels if isinstance(outcome, Classes) else [outcome.column], dtype=object)[about],
        value=predictions[at, about],
    )


def laid_out(table: pd.DataFrame, depth: int) -> pd.DataFrame:
    """The top of the tree with each node's `y` and its parent's. `more` marks where it goes on undrawn."""
    top = table[table["depth"] <= depth].set_index("node")
    children = top.groupby("parent").groups
    heights: dict[int, float] = {}
    ends = iter(range(len(top)))

    def place(node: int) -> float:
        heights[node] = float(np.mean([place(child) for child in children[node]]) if node in children else next(ends))
        return heights[node]

    place(0)
    more = ~top["leaf"] & ~top.index.isin(list(children))
    return top.assign(y=pd.Series(heights), parent_y=top["parent"].map(heights), more=more).reset_index()


def _answers(encoding: Encoding, at: int, cut: float) -> tuple[str, str]:
    """What it means to be under a cut of an encoded column, and over it."""
    column, numbers = encoding.inputs[encoding.source[at]], len(encoding.numbers.source)
    if at < numbers:
        value = predictor_value(column, encoding.numbers.restore(np.where(np.arange(numbers) == at, cut, 0))[at])
        return f"{column.name} ≤ {value}", f"{column.name} > {value}"
    code = encoding.indicators.code[at - numbers]
    if code == MISSING:
        return f"{column.name} is known", f"{column.name} is missing"
    return f"{column.name} ≠ {predictor_value(column, code)}", f"{column.name} = {predictor_value(column, code)}"
