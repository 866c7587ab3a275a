"""Weka's DecisionStump: one question, with a third branch for a missing answer."""

import numpy as np

from workbench.compiled import as_int, kernel
from workbench.data.sample import Sample
from workbench.learners.learner import Model
from workbench.learners.nodes import AT_MOST, LEAF, ONE_LABEL, Nodes
from workbench.weka.entropy import SMALL, entropy_given_rows
from workbench.weka.sampling import with_a_class
from workbench.weka.sorting import known_among, sort_rows
from workbench.weka.trees.grown import WekaTree, totals
from workbench.weka.trees.learner import TreeLearner
from workbench.weka.trees.nursery import Bench, Nursery, Table, clear, copy, count_labels, midway
from workbench.weka.trees.printing import Layout
from workbench.weka.zero_r import ZeroR


class DecisionStump(TreeLearner):
    name = "weka-stump"
    title = "Weka's DecisionStump"
    java_class = "weka.classifiers.trees.DecisionStump"

    def recipe(self) -> str:
        return "A decision stump asked the one question that left the least entropy, with a branch for missing values."

    def build(self, sample: Sample) -> Model:
        if not sample.predictors.columns:
            return ZeroR().build(sample)
        nursery, rows = Nursery(sample), with_a_class(sample)
        best, weights = np.zeros((4, sample.classes)), np.array(sample.row_weights, np.float64)
        column, cut = _best_split(nursery.table, nursery.bench, rows.astype(np.uint32), weights, best, best[:3].copy())
        under, over, missing, known = best
        counts = np.array([known + missing, under, missing, over])
        sizes = totals(counts)
        answers = np.where((sizes >= SMALL)[:, None], counts, missing if sizes[2] >= SMALL else known)
        scores = answers / totals(answers)[:, None]
        nodes = Nodes(
            column=np.array([column, 0, 0, 0], np.int32),
            cut=np.array([cut, 0, 0, 0]),
            children=np.array([[1, 3], *[[LEAF, LEAF]] * 3], np.int32),
            rows=sizes.clip(0),
            scores=scores,
            test=np.array([ONE_LABEL if nursery.table.labels[column] else AT_MOST, 0, 0, 0], np.int8),
            shares=np.array([0.0, 0, 1, 0]),
        )
        return WekaTree(nodes, Layout("DecisionStump", None), scores.argmax(axis=1), np.empty((4, 0)))


@kernel(_nrt=False)
def _best_split(
    table: Table, bench: Bench, rows: np.ndarray, weight: np.ndarray, best: np.ndarray, split: np.ndarray
) -> tuple[int, float]:
    """The column and its cut or label. `best` gets the counts of the two sides, the missing and the known."""
    least, chosen, cut, y = np.inf, 0, 0.0, table.y
    left, right, missing, known = split[0], split[1], split[2], bench.running[0]
    for column in range(len(table.labels)):
        values, labels = table.values[column], bench.tried[: table.labels[column]]
        clear(split, len(split))
        for at in range(len(rows)):
            split[1 if values[rows[at]] == values[rows[at]] else 2, y[rows[at]]] += weight[rows[at]]
        copy(right, known)
        if column == 0:  # it stands if no column can be split
            copy(right, best[1])
            copy(missing, best[2])
            copy(known, best[3])
        if len(labels):
            count_labels(values, y, rows, weight, labels)
            clear(bench.running, len(bench.running))
            for label in range(len(labels)):
                for each in range(len(known)):
                    known[each] += labels[label, each]
        else:
            sort_rows(values, rows, bench.keys, bench.room)  # and the next column starts from this order
        for at in range(len(labels) if len(labels) else known_among(values, rows) - 1):
            if len(labels):
                for each in range(len(known)):
                    left[each], right[each] = labels[at, each], known[each] - labels[at, each]
            else:
                left[y[rows[at]]] += weight[rows[at]]
                right[y[rows[at]]] -= weight[rows[at]]
                if values[rows[at]] == values[rows[at + 1]]:
                    continue
            entropy = entropy_given_rows(split)
            if entropy < least:
                least, chosen = entropy, column
                cut = float(at) if len(labels) else midway(values[rows[at]], values[rows[at + 1]], as_int(AT_MOST))
                for branch in range(len(split)):
                    copy(split[branch], best[branch])
                copy(known, best[3])
    return chosen, cut
