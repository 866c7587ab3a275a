"""A grown tree of Weka's as a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from workbench.data.sample import Predictors
from workbench.learners.learner import Model
from workbench.learners.nodes import LEAF, Nodes, spans
from workbench.learners.parts import ModelParts
from workbench.weka.trees.nursery import Sapling
from workbench.weka.trees.printing import Layout, tree_text


@dataclass(frozen=True, eq=False)
class WekaTree(Model, kind="weka-tree"):
    """`called` is the class that each node is printed with, and `tallies` the weights that are printed beside it."""

    nodes: Nodes
    layout: Layout
    called: np.ndarray
    tallies: np.ndarray

    def predict(self, predictors: Predictors) -> np.ndarray:
        return _as_risks(self.nodes.answers(predictors.values, downwards=self.layout.scheme == "J48"))

    def holds_patients(self) -> bool:
        return self.layout.own_values or _isolates(self.nodes)

    def parts(self) -> ModelParts:
        return ModelParts(tree=self.nodes, text=partial(tree_text, self.nodes, self.layout, self.called, self.tallies))


@dataclass(frozen=True, eq=False)
class WekaForest(Model, kind="weka-forest"):
    nodes: Nodes
    roots: np.ndarray

    def predict(self, predictors: Predictors) -> np.ndarray:
        votes = self.nodes.answers(predictors.values, self.roots)
        return _as_risks(votes / totals(votes)[:, None])

    def holds_patients(self) -> bool:
        return True  # a bag's weights count draws, so no leaf's weight shows that it has more than one patient


def _as_risks(shares: np.ndarray) -> np.ndarray:
    """A count that was found by subtraction can lie a rounding error under 0. That breaks ties, so it goes last."""
    return shares.clip(0, 1)


def _isolates(nodes: Nodes) -> bool:
    """Whether the cuts above some leaf may fence in a single patient."""
    return bool(((nodes.rows > 0) & (nodes.rows < 2)).any())


def totals(counts: np.ndarray) -> np.ndarray:
    """Each line's sum, added from left to right."""
    return np.cumsum(counts, axis=1)[:, -1]


def parents_of(tree: Sapling) -> np.ndarray:
    """Each node's parent. A root is its own."""
    parents = np.arange(len(tree.width))
    owners, children = spans(tree.first, tree.width)
    parents[children] = owners
    return parents


def cut_back(tree: Sapling, wrong: np.ndarray, margin: float = 0.0, children_first: bool = True) -> None:
    """Make a leaf of each node whose leaves get as much `wrong` as it does, less the margin.

    Unless `children_first`, its leaves are those that it had before any cut.
    """
    below, own, first = wrong.tolist(), wrong.tolist(), tree.first.tolist()
    for node in np.flatnonzero(tree.width)[::-1].tolist():
        leaves = 0.0
        for each in below[first[node] : first[node] + tree.width[node]]:
            leaves += each  # `sum` would make up for rounding, which Weka does not
        is_cut = leaves >= own[node] - margin
        if is_cut:
            tree.width[node] = 0
        if not (is_cut and children_first):
            below[node] = leaves


def living(tree: Sapling) -> tuple[Sapling, np.ndarray]:
    """The tree without the nodes that pruning has cut off, and where each of the others stood."""
    levels = [np.zeros(1, np.intp)]
    while len(level := levels[-1]):
        levels.append(spans(tree.first[level], tree.width[level])[1])
    kept = np.concatenate(levels)
    tree = Sapling(*(array[kept] for array in tree))
    return tree._replace(first=(1 + np.cumsum(tree.width) - tree.width).astype(np.int32)), kept


def class_shares(tree: Sapling, empty: np.ndarray | None = None, added: float = 0.0) -> np.ndarray:
    """Each node's answer, with something `added` to each count. An empty node gives its parent's."""
    empty = totals(tree.counts) <= 0 if empty is None else empty
    counts = tree.counts[np.where(empty, parents_of(tree), np.arange(len(empty)))]
    weights = totals(counts)[:, None] + added * counts.shape[1]
    # A root with no weight favours no class.
    return np.divide(counts + added, weights, out=np.full_like(counts, 1 / counts.shape[1]), where=weights > 0)


def as_nodes(tree: Sapling, scores: np.ndarray) -> Nodes:
    """The stored form. What a leaf held before it was pruned is wiped."""
    inner = tree.width > 0
    children = np.where(inner[:, None], np.column_stack([tree.first, tree.first + tree.width - 1]), np.int32(LEAF))
    cut, rows = np.where(inner, tree.cut, 0), totals(tree.counts).clip(0)
    return Nodes(tree.column * inner, cut, children, rows, scores, tree.test * inner, tree.share)


def joined(trees: Sequence[Sapling]) -> tuple[Sapling, np.ndarray]:
    """Trees end to end, and their roots."""
    sizes = [len(tree.width) for tree in trees]
    roots = np.cumsum(sizes) - sizes
    forest = Sapling(*map(np.concatenate, zip(*trees, strict=True)))
    return forest._replace(first=forest.first + np.repeat(roots, sizes).astype(np.int32)), roots
