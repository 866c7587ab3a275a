"""Weka's J48, which is C4.5."""

from collections.abc import Mapping
from statistics import NormalDist
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from workbench.data.sample import Sample
from workbench.errors import WorkbenchError
from workbench.learners.learner import Model
from workbench.learners.nodes import AT_MOST
from workbench.weka.entropy import SMALL
from workbench.weka.java_random import JavaRandom
from workbench.weka.learner import Seed
from workbench.weka.sampling import with_a_class
from workbench.weka.sorting import clearly_most
from workbench.weka.trees.gain_ratio import grow
from workbench.weka.trees.grown import WekaTree, as_nodes, class_shares, cut_back, living, parents_of, totals
from workbench.weka.trees.held_out import held_out_counts
from workbench.weka.trees.learner import TreeLearner, pruning_folds
from workbench.weka.trees.nursery import Nursery, Sapling
from workbench.weka.trees.pessimism import prune
from workbench.weka.trees.printing import Layout

USUAL_CONFIDENCE = 0.25


class J48(TreeLearner):
    name = "weka-j48"
    title = "Weka's J48"
    java_class = "weka.classifiers.trees.J48"
    flags: ClassVar[dict[str, str]] = {
        "-O": "uncollapsed",
        "-U": "unpruned",
        "-S": "no_raising",
        "-C": "confidence",
        "-R": "reduced_error",
        "-N": "folds",
        "-Q": "seed",
        "-B": "binary",
        "-M": "leaf",
        "-A": "laplace",
        "-J": "no_correction",
        "-doNotMakeSplitPointActualValue": "midpoints",
    }
    idle_switches = (*TreeLearner.idle_switches, "-L")
    tie_margin = SMALL

    confidence: float = Field(USUAL_CONFIDENCE, ge=1e-7, lt=1, description="The lower it is, the more is pruned.")
    leaf: int = Field(2, ge=0, lt=2**30, description="The fewest rows that two of a split's branches must each have.")
    unpruned: bool = Field(False, description="Do not prune.")
    reduced_error: bool = Field(False, description="Prune by the errors on rows that the tree was not grown on.")
    folds: int = Field(3, ge=2, le=1_000_000, description="One of so many parts of the rows is kept for that.")
    seed: Seed = Field(1, description="The seed that shuffles the other parts.")
    binary: bool = Field(False, description="Set one category against the rest, in place of a branch for each.")
    laplace: bool = Field(False, description="Add one to each class's count in a leaf.")
    no_raising: bool = Field(False, description="In pruning, never put a branch in its parent's place.")
    uncollapsed: bool = Field(False, description="Keep splits that correct no training row.")
    no_correction: bool = Field(False, description="Do not mark a number down for its many possible cuts.")
    midpoints: bool = Field(False, description="Cut midway between two values, and not at a patient's own value.")

    def check_together(self, settings: Mapping[str, Any]) -> None:
        defaults = type(self)()
        for flag in self._unused_flags():
            if getattr(self, self.flags[flag]) == getattr(defaults, self.flags[flag]):
                continue
            if flag in ("-N", "-Q") and not self.reduced_error:
                raise WorkbenchError(f"J48 {flag} belongs to reduced-error pruning. Add -R, or leave it out.")
            other = "-U says not to" if self.unpruned else "-R asks for another way"
            raise WorkbenchError(f"J48 {flag} says how to prune, and {other}. Leave one out.")

    def _unused_flags(self) -> tuple[str, ...]:
        if self.unpruned:
            return "-S", "-C", "-R", "-N", "-Q"
        return ("-C",) if self.reduced_error else ("-N", "-Q")

    def option_words(self, brief: bool = False) -> list[str]:
        words = super().option_words(brief)
        for flag in self._unused_flags():  # Weka refuses a line that has them
            if flag in words:
                at, is_switch = words.index(flag), flag in ("-S", "-R")
                del words[at : at + (1 if is_switch else 2)]
        return words

    def recipe(self) -> str:
        how = (
            f"on one of {self.folds} parts of the rows"
            if self.reduced_error
            else f"at a confidence of {self.confidence:g}"
        )
        pruning = "not pruned" if self.unpruned else f"pruned {how}"
        return (
            f"A C4.5 decision tree (Quinlan, 1993) was grown on gain ratio, with at least {self.leaf} rows in two "
            f"branches of each split, and was {pruning}. A row that lacked a value was shared among the branches."
        )

    def build(self, sample: Sample) -> Model:
        nursery, rows = Nursery(sample), with_a_class(sample)
        weights, held_out = sample.row_weights, None
        if self.reduced_error and not self.unpruned:
            *parts, held_out = pruning_folds(sample, rows, self.folds, "J48 -R")
            rows = JavaRandom(self.seed).shuffled(np.concatenate(parts))
        tree = self._grown(nursery, rows, weights[rows])
        if not self.uncollapsed and held_out is None:
            cut_back(tree, _tallies(tree)[1][:, 1], 1e-3, children_first=False)
        tree = living(tree)[0]
        if not self.midpoints:
            _move_cuts_to_values(tree, nursery.table.values)
        if held_out is not None:
            _, wrong = held_out_counts(nursery, tree, _tallies(tree)[0], held_out, weights[held_out], SMALL)
            cut_back(tree, wrong, SMALL)
        elif not self.unpruned:
            tree = self._pruned(nursery, tree, rows, weights[rows])
        return self._model(living(tree)[0])

    def _model(self, tree: Sapling) -> WekaTree:
        called, tallies = _tallies(tree)
        empty = tallies[:, 0] < SMALL
        nodes = as_nodes(tree._replace(share=tree.share * ~empty), class_shares(tree, empty, self.laplace))
        own_values = not self.midpoints and bool((nodes.inner & (tree.test == AT_MOST)).any())
        layout = Layout("J48", None if self.binary else 6, pruned=not self.unpruned, own_values=own_values)
        return WekaTree(nodes, layout, called, tallies)

    def _grown(self, nursery: Nursery, rows: np.ndarray, weights: np.ndarray) -> Sapling:
        table = nursery.table
        averaged = (table.labels == 0) | (0.3 * len(table.y) - table.labels > SMALL)
        averaged |= not averaged.any()
        offers = np.empty((len(averaged), 3))
        options = (nursery.lanes, averaged, offers, float(self.leaf), self.binary, not self.no_correction)
        return nursery.grown(
            nursery.in_lanes(rows), weights, lambda: grow(table, nursery.tree, nursery.pool, nursery.bench, *options)
        )

    def _pruned(self, nursery: Nursery, tree: Sapling, rows: np.ndarray, weights: np.ndarray) -> Sapling:
        confidence = np.float32(self.confidence)  # Weka keeps it in single precision
        z = NormalDist().inv_cdf(float(1 - confidence)) if confidence < 1 else 0.0
        room = (np.empty(len(tree.width)), np.empty(nursery.classes), nursery.bench.sizes)
        options = (*room, float(confidence), z, not self.no_raising)
        return nursery.rerun(tree, rows, weights, lambda: prune(nursery.table, nursery.tree, nursery.pool, *options))


def _tallies(tree: Sapling) -> tuple[np.ndarray, np.ndarray]:
    """Each node's majority, and its weight beside the part that this gets wrong. A later class must be clearly more."""
    (called, most), weights = clearly_most(tree.counts, SMALL), totals(tree.counts)
    return np.where(weights < SMALL, called[parents_of(tree)], called), np.column_stack([weights, weights - most])


def _move_cuts_to_values(tree: Sapling, values: np.ndarray) -> None:
    """Lower each cut to the nearest value that any training row has, with a class or without."""
    numeric = np.flatnonzero((tree.width > 0) & (tree.test == AT_MOST))
    for column in set(tree.column[numeric].tolist()):
        nodes, ordered = numeric[tree.column[numeric] == column], np.sort(values[column])
        tree.cut[nodes] = ordered[np.searchsorted(ordered, tree.cut[nodes], side="right") - 1]
