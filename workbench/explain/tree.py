"""Inside a decision tree: each node with the answer that leads to it, in the predictors' own units."""

import numpy as np
import pandas as pd

from workbench.data.sample import Column
from workbench.explain.fitted_model import FittedModel
from workbench.learners.learner import Preprocessed
from workbench.learners.nodes import AT_MOST, EACH_LABEL, LEAF, ONE_LABEL, UNDER, Nodes
from workbench.measures.patients import FEWEST_SHOWN
from workbench.numerals import predictor_value
from workbench.steps.encode import MISSING, Encoding
from workbench.steps.step import Chain

MOST_NODES = 20_000
MOST_BRANCHES = 12  # that are drawn from one node
USUAL_DEPTH, MOST_ENDS = 4, 40
FEW_LEAVES = 20  # such a tree is drawn whole
SIGNS = {AT_MOST: "≤>", UNDER: "<≥", ONE_LABEL: "=≠"}


def branches(model: FittedModel) -> pd.DataFrame:
    """A row a node, level by level: node, parent, depth, answer, leaf, rows, `about` and `value`.

    `value` is the probability of the class that it is `about`, or the predicted number.
    """
    nodes, outcome = model.parts.tree, model.outcome
    assert nodes
    # Ours asks about encoded columns and gives scores. Weka's ask about the columns as they are, and give risks.
    predictions, columns = model.core.link.apply(nodes.scores) if model.core else nodes.scores.clip(0, 1), model.columns
    found = [(0, LEAF, 0, "All rows")]
    for node, _, depth, _ in found:  # the list grows as it is walked
        if nodes.inner[node] and len(found) < MOST_NODES:
            at, below = nodes.column[node], nodes.branches(node)
            answers = (
                _decoded(model.encoding, at, nodes.cut[node]) if model.core else _answers(nodes, node, columns[at])
            )
            found += [(child, node, depth + 1, text) for child, text in zip(below, answers, strict=False)]
    table = pd.DataFrame(found, columns=["node", "parent", "depth", "answer"])
    at = table["node"].to_numpy()
    about = predictions[at].argmax(axis=1) if outcome.leading is None else np.full(len(at), outcome.leading)
    return table.assign(
        leaf=~nodes.inner[at],
        rows=nodes.rows[at],
        about=np.array(outcome.labels or [outcome.column], dtype=object)[about],
        value=predictions[at, about],
    )


def with_few_hidden(table: pd.DataFrame) -> pd.DataFrame:
    """Without the rows and value of a small node, or of one from which they could be found by subtraction."""
    unseen = dict.fromkeys([LEAF, *table["node"]], 0.0)  # under each node, the rows that no shown node counts
    for node, parent, rows in reversed(list(table[["node", "parent", "rows"]].itertuples(index=False))):
        if rows < FEWEST_SHOWN:
            unseen[node] = rows
        elif unseen[node] >= FEWEST_SHOWN:
            unseen[node] = 0.0
        unseen[parent] += unseen[node]
    hidden = table["node"].map(unseen) > 0
    # An empty branch has its parent's value.
    return table.assign(rows=table["rows"].mask(hidden), value=table["value"].mask(hidden | (table["rows"] == 0)))


def follows_steps(model: FittedModel) -> bool:
    """Whether a step or a filter came before the tree. Our own encoding is undone, so it does not count."""
    steps, inner = 0, model.model
    while isinstance(inner, Preprocessed):
        steps += len(inner.transform.transforms) if isinstance(inner.transform, Chain) else 1
        inner = inner.model
    return steps > (1 if model.core else 0)


def laid_out(table: pd.DataFrame, depth: int | None) -> pd.DataFrame:
    """The top of the tree with each node's `y` and its parent's. `more` marks where it goes on undrawn."""
    usual = FEW_LEAVES if table["leaf"].sum() <= FEW_LEAVES else USUAL_DEPTH
    top = _drawn(table, usual if depth is None else depth)
    while depth is None and (~top["node"].isin(top["parent"])).sum() > MOST_ENDS:
        top = top[top["depth"] < top["depth"].max()]
    undrawn = table.loc[~table["node"].isin(top["node"]), "parent"]
    top = top.set_index("node")
    children = top.groupby("parent").groups
    heights: dict[int, float] = {}
    ends = iter(range(len(top)))

    def place(node: int) -> float:
        heights[node] = float(np.mean([place(child) for child in children[node]]) if node in children else next(ends))
        return heights[node]

    place(0)
    more = top.index.isin(undrawn) | (~top["leaf"] & ~top.index.isin(list(children)))
    return top.assign(y=pd.Series(heights), parent_y=top["parent"].map(heights), more=more).reset_index()


def _drawn(table: pd.DataFrame, depth: int) -> pd.DataFrame:
    """The top levels, with only the largest of a node's many branches."""
    top = table[table["depth"] <= depth]
    top = top[top.groupby("parent")["rows"].rank(method="first", ascending=False, na_option="bottom") <= MOST_BRANCHES]
    while (orphans := ~top["parent"].isin([LEAF, *top["node"]])).any():
        top = top[~orphans]
    return top


def _answers(nodes: Nodes, node: int, column: Column) -> list[str]:
    """The answer that leads down each branch. Only a stump has a branch for the last."""
    test, cut = nodes.test_at(node), nodes.cut[node]
    if test == EACH_LABEL:
        return [f"{column.name} = {label}" for label in column.labels or ()]
    if column.labels or column.date:
        value = predictor_value(column, np.ceil(cut) if test == UNDER else cut)
    else:
        value = f"{cut:z.10g}"  # a patient may lie on the cut, so rounding it would change the answer
    return [*(f"{column.name} {sign} {value}" for sign in SIGNS[test]), f"{column.name} is missing"]


def _decoded(encoding: Encoding, at: int, cut: float) -> tuple[str, str]:
    """What it means to be under a cut of an encoded column, and over it."""
    column, numbers = encoding.inputs[encoding.source[at]], len(encoding.numbers.source)
    if at < numbers:
        value = predictor_value(column, encoding.numbers.restore(np.where(np.arange(numbers) == at, cut, 0))[at])
        return f"{column.name} ≤ {value}", f"{column.name} > {value}"
    code = encoding.indicators.code[at - numbers]
    if code == MISSING:
        return f"{column.name} is known", f"{column.name} is missing"
    return f"{column.name} ≠ {predictor_value(column, code)}", f"{column.name} = {predictor_value(column, code)}"
