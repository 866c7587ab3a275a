"""Sending rows that a tree was not grown on down it, to prune it by their errors."""

import numpy as np

from workbench.compiled import as_int, kernel
from workbench.weka.trees.nursery import Nursery, Pool, Sapling, Table, count_classes, divide, mark_branches, take_up


def held_out_counts(
    nursery: Nursery, tree: Sapling, majority: np.ndarray, rows: np.ndarray, weights: np.ndarray, least: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each node's counts of these rows, and the weight that its majority gets wrong. See `divide` for `least`."""
    wrong = np.zeros(len(majority))

    def work() -> int:
        return _count(nursery.table, nursery.tree, nursery.pool, majority, wrong, least)

    return nursery.rerun(tree, rows, weights, work).counts, wrong


@kernel(_nrt=False)
def _count(table: Table, tree: Sapling, pool: Pool, majority: np.ndarray, wrong: np.ndarray, least: float) -> int:
    top = as_int(1)
    while top > 0:
        top -= 1
        node, start, end = pool.tasks[top, 0], pool.tasks[top, 1], pool.tasks[top, 2]
        rows, first, wrong[node] = pool.rows[0, start:end], as_int(tree.first[node]), 0
        take_up(pool, start, end)
        count_classes(table.y, rows, pool.weight, tree.counts[node])
        for at in range(len(rows)):
            if table.y[rows[at]] != majority[node]:
                wrong[node] += pool.weight[rows[at]]
        if tree.width[node]:
            mark_branches(table.values[tree.column[node]], as_int(tree.test[node]), tree.cut[node], rows, pool.branch)
            top = divide(pool, top, start, first, tree.share[first : first + tree.width[node]], least)
    return top
