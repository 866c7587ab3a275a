"""Weka's RandomTree, and RandomForest, which bags it."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from workbench.data.sample import Sample
from workbench.errors import WorkbenchError
from workbench.learners.learner import Model
from workbench.weka.java_random import JavaRandom, signed
from workbench.weka.learner import Seed
from workbench.weka.row_text import seeded_by_a_row
from workbench.weka.sampling import WeightedDraws, with_a_class
from workbench.weka.trees.gain import grow
from workbench.weka.trees.grown import WekaForest, WekaTree, as_nodes, class_shares, joined, totals
from workbench.weka.trees.learner import TreeLearner, Variance
from workbench.weka.trees.nursery import Nursery, Sapling
from workbench.weka.trees.printing import Layout
from workbench.weka.zero_r import ZeroR

SORT_IN_LANES = 8  # a sort of a node's rows costs about as much as keeping so many lanes in order


class RandomTree(TreeLearner):
    name = "weka-random-tree"
    title = "Weka's RandomTree"
    java_class = "weka.classifiers.trees.RandomTree"
    flags: ClassVar[dict[str, str]] = {"-K": "tries", "-M": "leaf", "-V": "variance", "-S": "seed", "-depth": "depth"}
    idle_values = (*TreeLearner.idle_values, "-N")
    lacking: ClassVar[dict[str, str]] = {"-U": "leaving rows unclassified", "-B": "breaking ties at random"}

    tries: int = Field(
        0, ge=-(2**31), lt=2**31, description="The predictors tried at a node; 0 is log₂ of all, plus 1."
    )
    leaf: float = Field(1.0, ge=0, le=1e12, description="A node that weighs less than twice this is not split.")
    variance: Variance = 0.001
    seed: Seed = Field(1, description="The seed of its draws.")
    depth: int = Field(0, ge=0, lt=2**31, description="The most questions that are asked of a patient; 0 is no limit.")

    def check_together(self, settings: Mapping[str, Any]) -> None:
        if settings.get("-N", "0") != "0":
            raise WorkbenchError(f"{self.short_name()} -N (backfitting) is not available here. Leave it out.")

    def option_words(self, brief: bool = False) -> list[str]:
        words = super().option_words(brief)
        return words[:-2] if words[-2:] == ["-depth", "0"] else words

    def recipe(self) -> str:
        return f"An unpruned decision tree was grown on information gain, {self._growth()}."

    def _growth(self) -> str:
        tries = self.tries if self.tries > 0 else "log₂ of the number of predictors, plus one,"
        limit = f", to a depth of at most {self.depth}" if self.depth else ""
        return f"trying {tries} predictors at random at each node{limit}"

    def build(self, sample: Sample) -> Model:
        if not sample.predictors.columns:
            return ZeroR().build(sample)
        rows = with_a_class(sample)
        tree = self._grown(Nursery(sample), sample, rows[None], sample.row_weights[rows], self.seed)
        weights = totals(tree.counts)
        tallies = np.column_stack([weights, weights - tree.counts.max(axis=1)])
        layout = Layout("RandomTree", deepest=self.depth)
        return WekaTree(as_nodes(tree, class_shares(tree)), layout, tree.counts.argmax(axis=1), tallies)

    def _tries(self, columns: int) -> int:
        return self.tries if self.tries > 0 else int(math.log(columns) / math.log(2)) + 1

    def _grown(self, nursery: Nursery, sample: Sample, lanes: np.ndarray, weights: np.ndarray, seed: int) -> Sapling:
        random, columns = seeded_by_a_row(sample, seed, lanes[0]), len(nursery.lanes)
        limits = (self._tries(columns), float(self.leaf), -np.inf, self.depth or -1)

        def work() -> int:
            fresh = (np.arange(columns), random.state.copy())
            return grow(nursery.table, nursery.tree, nursery.pool, nursery.bench, nursery.lanes, *fresh, *limits)

        return nursery.grown(lanes, weights, work)


class RandomForest(RandomTree):
    name = "weka-random-forest"
    title = "Weka's RandomForest"
    java_class = "weka.classifiers.trees.RandomForest"
    flags: ClassVar[dict[str, str]] = {"-P": "bag", "-I": "trees", "-num-slots": "slots", **RandomTree.flags}
    lacking: ClassVar[dict[str, str]] = {
        **RandomTree.lacking,
        "-O": "the out-of-bag error",
        "-store-out-of-bag-predictions": "keeping out-of-bag predictions",
        "-output-out-of-bag-complexity-statistics": "out-of-bag statistics",
        "-print": "printing every tree",
        "-attribute-importance": "importance by impurity; the importance view ranks predictors on held-out rows",
    }

    trees: int = Field(100, ge=1, le=100_000, description="The number of trees.")
    bag: int = Field(100, ge=1, le=1000, description="Each tree's draws, as a percentage of the training rows.")
    slots: int = Field(1, ge=0, le=1024, description="Weka's number of threads, which changes no result.")

    def recipe(self) -> str:
        return (
            f"A random forest (Breiman, 2001) averaged {self.trees} unpruned trees. Each was grown on information gain "
            f"from a bootstrap sample of {self.bag}% of the training rows, {self._growth()}."
        )

    def build(self, sample: Sample) -> Model:
        if not sample.predictors.columns:
            return ZeroR().build(sample)
        nursery, draws, seeds = Nursery(sample), WeightedDraws(sample.row_weights), JavaRandom(self.seed)
        rows, size, trees = with_a_class(sample), int(len(sample) * (self.bag / 100)), []
        lanes = nursery.in_lanes(rows) if self._keeps_lanes(nursery) else rows[None]
        for number in range(self.trees):
            copies = np.bincount(draws.rows(JavaRandom(signed(self.seed + number)), size), minlength=len(sample))
            bag = lanes.compress((copies > 0).take(lanes).ravel()).reshape(len(lanes), -1)
            if not bag.size:
                raise WorkbenchError(f"RandomForest -P {self.bag} leaves a tree with no row to learn from. Raise it.")
            trees.append(self._grown(nursery, sample, bag, copies[bag[0]], seeds.integer()))
        forest, roots = joined(trees)
        trees.clear()
        return WekaForest(as_nodes(forest, class_shares(forest)), roots)

    def _keeps_lanes(self, nursery: Nursery) -> bool:
        """Without gaps every weight stays whole and every sum exact, so the order of equal values cannot matter."""
        gaps, columns = np.isnan(nursery.table.values), len(nursery.lanes)
        return columns <= SORT_IN_LANES * self._tries(columns) and not gaps.any()
