"""A tree as Weka prints it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from workbench.data.sample import Column
from workbench.fitted import Fitted
from workbench.learners.nodes import AT_MOST, EACH_LABEL, ONE_LABEL, UNDER, Nodes
from workbench.weka.entropy import SMALL
from workbench.weka.numbers import java_spelled
from workbench.weka.row_text import number_text, stored_number

SIGNS = {AT_MOST: ("<=", ">"), UNDER: ("<", ">="), ONE_LABEL: ("=", "!=")}


@dataclass(frozen=True)
class Layout(Fitted, kind="weka-tree-layout"):
    """Cuts have so many `decimals`, or all of them. With `own_values`, each is a value that some patient had."""

    scheme: Literal["J48", "RandomTree", "REPTree", "DecisionStump"]
    decimals: Literal[2, 6] | None = 2
    pruned: bool = True
    deepest: int = 0
    own_values: bool = False


def tree_text(
    nodes: Nodes,
    layout: Layout,
    called: np.ndarray,
    tallies: np.ndarray,
    columns: Sequence[Column],
    labels: Sequence[str],
    outcome: str,
) -> str:
    if layout.scheme == "DecisionStump":
        return _stump_text(nodes, called, columns, labels)

    def leaf(node: int) -> str:
        return _leaf(layout, labels[called[node]], tallies[node].tolist()) if not nodes.inner[node] else ""

    size, branches = len(nodes.inner), _depth_first(nodes, columns, layout.decimals)
    lines = ["|   " * depth + test + leaf(node) for node, depth, test in branches] or [leaf(0)]
    gap = [""] if size > 1 else []
    if layout.scheme == "J48":
        heading = [f"J48 {'pruned' if layout.pruned else 'unpruned'} tree", "-" * 18]
        ending = [f"Number of Leaves  : \t{size - nodes.inner.sum()}", "", f"Size of the tree : \t{size}"]
    else:
        heading = [layout.scheme, "=" * (10 if layout.scheme == "RandomTree" else 12)]
        ending = [f"Size of the tree : {size}", *([f"Max depth of tree: {layout.deepest}"] if layout.deepest else [])]
    return "\n".join([*heading, *gap, *lines, "", *ending, ""])


def _depth_first(nodes: Nodes, columns: Sequence[Column], decimals: int | None) -> Iterator[tuple[int, int, str]]:
    """Each node under the root, with its depth from 0 and the test that leads to it."""
    waiting = [(0, -1, "")]
    while waiting:
        node, depth, test = waiting.pop()
        if node:
            yield node, depth, test
        if nodes.inner[node]:
            tests = _tests(nodes, node, columns[nodes.column[node]], decimals)
            below = zip(nodes.branches(node), tests, strict=False)  # only a stump has a branch for the missing
            waiting += reversed([(child, depth + 1, test) for child, test in below])


def _tests(nodes: Nodes, node: int, column: Column, decimals: int | None) -> list[str]:
    test, cut = nodes.test_at(node), float(nodes.cut[node])
    if test == EACH_LABEL:
        return [f"{column.name} = {label}" for label in column.labels or ()]
    if column.labels:
        value = column.labels[int(cut)]
    else:
        cut = stored_number(column, cut)
        value = java_spelled(cut) if decimals is None else number_text(cut, decimals)
    return [*(f"{column.name} {sign} {value}" for sign in SIGNS[test]), f"{column.name} is missing"]


def _leaf(layout: Layout, label: str, tally: list[float]) -> str:
    if layout.scheme == "J48":
        shown = tally if tally[1] > SMALL else tally[:1]
        return f": {label} ({'/'.join(java_spelled(int(each * 100 + 0.5) / 100) for each in shown)})"
    grown, wrong, *held_out = (number_text(each, 2) for each in tally)
    return f" : {label} ({grown}/{wrong})" + (f" [{'/'.join(held_out)}]" if held_out else "")


def _stump_text(nodes: Nodes, called: np.ndarray, columns: Sequence[Column], labels: Sequence[str]) -> str:
    branches = list(_depth_first(nodes, columns, None))
    lines = ["Decision Stump", "", "Classifications", ""]
    lines += [f"{test} : {labels[called[node]]}" for node, _, test in branches]
    lines += ["", "Class distributions", ""]
    for node, _, test in branches:
        lines += [test, "\t".join([*labels, ""]), "\t".join([*map(java_spelled, nodes.scores[node].tolist()), ""])]
    return "\n".join([*lines, ""])
