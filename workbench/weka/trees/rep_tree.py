"""Weka's REPTree: grown on some of the rows, and pruned on the rest."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from workbench.data.sample import Sample
from workbench.learners.learner import Model
from workbench.weka.java_random import JavaRandom
from workbench.weka.learner import Seed
from workbench.weka.sampling import with_a_class
from workbench.weka.trees.gain import grow
from workbench.weka.trees.grown import WekaTree, as_nodes, class_shares, cut_back, living, totals
from workbench.weka.trees.held_out import held_out_counts
from workbench.weka.trees.learner import TreeLearner, Variance, pruning_folds
from workbench.weka.trees.nursery import Nursery, Sapling
from workbench.weka.trees.printing import Layout
from workbench.weka.zero_r import ZeroR


class RepTree(TreeLearner):
    name = "weka-rep-tree"
    title = "Weka's REPTree"
    java_class = "weka.classifiers.trees.REPTree"
    flags: ClassVar[dict[str, str]] = {
        "-M": "leaf",
        "-V": "variance",
        "-N": "folds",
        "-S": "seed",
        "-L": "depth",
        "-P": "unpruned",
        "-I": "initial_count",
    }
    lacking: ClassVar[dict[str, str]] = {"-R": "spreading the initial count"}

    leaf: int = Field(2, ge=0, lt=2**30, description="The fewest rows that two of a split's branches must each have.")
    variance: Variance = 0.001
    folds: int = Field(3, ge=2, le=1_000_000, description="One of so many parts of the rows is kept for pruning.")
    seed: Seed = Field(1, description="The seed that deals those parts.")
    depth: int = Field(
        -1, ge=-1, lt=2**31, description="The most questions that are asked of a patient; -1 is no limit."
    )
    unpruned: bool = Field(False, description="Grow on all rows, and do not prune.")
    initial_count: float = Field(0.0, ge=0, le=1e12, description="What each class's count in a leaf starts from.")

    def recipe(self) -> str:
        if self.unpruned:
            return "An unpruned decision tree was grown on information gain."
        return (
            f"A decision tree was grown on information gain from {self.folds - 1} of {self.folds} parts of the "
            "training rows. It was pruned where that added no errors on the last part, which then joined its counts."
        )

    def build(self, sample: Sample) -> Model:
        if not sample.predictors.columns:
            return ZeroR().build(sample)
        nursery, rows, random = Nursery(sample), with_a_class(sample), JavaRandom(self.seed)
        folds = min(self.folds, len(rows)) if self.unpruned else self.folds
        parts = pruning_folds(sample, random.shuffled(rows), folds, "REPTree")
        growing = np.concatenate(parts) if self.unpruned else random.shuffled(np.concatenate(parts[1:]))
        tree = self._grown(nursery, growing, sample.row_weights[growing], random)
        called = class_shares(tree, added=self.initial_count).argmax(axis=1)
        held_out = np.zeros_like(tree.counts)
        if not self.unpruned:
            held_out, wrong = held_out_counts(nursery, tree, called, parts[0], sample.row_weights[parts[0]], 0.0)
            cut_back(tree, wrong)
        tree, kept = living(tree)
        return self._model(tree, held_out[kept])

    def _grown(self, nursery: Nursery, rows: np.ndarray, weights: np.ndarray, random: JavaRandom) -> Sapling:
        columns, least = len(nursery.lanes), float(self.leaf)
        # Every column is tried, so the order in which they are drawn changes nothing.
        options = (nursery.lanes, np.arange(columns), random.state, columns, least, least, self.depth)
        return nursery.grown(
            nursery.in_lanes(rows),
            weights,
            lambda: grow(nursery.table, nursery.tree, nursery.pool, nursery.bench, *options),
        )

    def _model(self, tree: Sapling, held_out: np.ndarray) -> WekaTree:
        both = tree._replace(counts=tree.counts + held_out)
        scores = class_shares(both, added=self.initial_count)
        called, nodes = scores.argmax(axis=1), np.arange(len(scores))
        tallies = []
        for counts in (tree.counts, held_out):
            tallies += [totals(counts), totals(counts) - counts[nodes, called]]
        return WekaTree(as_nodes(both, scores), Layout("REPTree"), called, np.column_stack(tallies))
