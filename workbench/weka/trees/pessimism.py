"""C4.5's pruning, by a pessimistic estimate of each leaf's errors (Quinlan, 1993)."""

import math

import numpy as np

from workbench.compiled import INNER, as_int, kernel
from workbench.weka.entropy import SMALL
from workbench.weka.trees.gain_ratio import majority, send_down
from workbench.weka.trees.nursery import FULL, Pool, Sapling, Table, count_classes, take_up, total

# What a task is for. These stand in the place of its depth, and `divide` gives its children one more.
ENTER, LEAVE, TRIED, TRY = 0, -2, -3, -(2**62)


@kernel(_nrt=False)
def prune(
    table: Table,
    tree: Sapling,
    pool: Pool,
    errors: np.ndarray,
    counts: np.ndarray,
    shares: np.ndarray,
    confidence: float,
    z: float,
    raises: bool,
) -> int:
    """Children first. `errors` takes each subtree's estimate, and `counts` and `shares` are room for a trial.

    A node is counted afresh on entry, so a branch that takes its parent's place is just entered again.
    """
    top, tasks, as_branch = as_int(1), pool.tasks, 0.0
    while top > 0:
        top -= 1
        node, start, end, stage = tasks[top, 0], tasks[top, 1], tasks[top, 2], tasks[top, 3]
        first, width = tree.first[node], tree.width[node]
        if stage >= ENTER or stage < TRIED:
            trying = stage < TRIED
            tally = counts if trying else tree.counts[node]
            take_up(pool, start, end)
            count_classes(table.y, pool.rows[0, start:end], pool.weight, tally)
            if width:
                if not trying:
                    tasks[top, 3] = LEAVE
                    top += 1
                    tasks[top, 0], tasks[top, 1], tasks[top, 2], tasks[top, 3] = node, start, end, ENTER
                # The rows of a node that will be left stay where they are, under its children's.
                base = start if trying and stage != TRY else end
                fresh = shares[:width] if trying else tree.share[first : first + width]
                top = send_down(table.values[tree.column[node]], tree, pool, top, base, fresh)
            elif trying:
                as_branch += _estimate(tally, confidence, z)
            else:
                errors[node] = _estimate(tally, confidence, z)
            continue
        heaviest, most, as_tree = first, 0.0, 0.0
        for child in range(first, first + width):
            as_tree += errors[child]
            if most - total(tree.counts[child]) < SMALL:
                heaviest, most = child, total(tree.counts[child])
        if stage == LEAVE and raises:
            tasks[top, 3], as_branch = TRIED, 0.0
            tasks[top + 1, 0], tasks[top + 1, 1], tasks[top + 1, 2], tasks[top + 1, 3] = heaviest, start, end, TRY
            top += 2
            continue
        as_leaf, raised = _estimate(tree.counts[node], confidence, z), as_branch if raises else np.inf
        if as_leaf - (min(as_tree, raised) + 0.1) < SMALL:
            tree.width[node], errors[node] = 0, as_leaf
        elif raised - (as_tree + 0.1) < SMALL:
            tree.column[node], tree.test[node] = tree.column[heaviest], tree.test[heaviest]
            tree.cut[node], tree.first[node] = tree.cut[heaviest], tree.first[heaviest]
            tree.width[node], tasks[top, 3] = tree.width[heaviest], ENTER
            top += 1
        else:
            errors[node] = as_tree
    return FULL if top == FULL else 0


@kernel(**INNER)
def _estimate(counts: np.ndarray, confidence: float, z: float) -> float:
    weight = total(counts)
    if weight < SMALL:
        return 0.0
    wrong = weight - counts[majority(counts)]
    if confidence > 0.5:
        return wrong
    if wrong >= 1:
        return wrong + _added(weight, wrong, z)
    at_none = weight * (1 - confidence ** (1 / weight))
    return wrong + at_none + wrong * (_added(weight, 1.0, z) - at_none)


@kernel(**INNER)
def _added(n: float, wrong: float, z: float) -> float:
    """From the errors to the upper end of their Wilson interval, with a continuity correction."""
    if wrong + 0.5 >= n:
        return max(n - wrong, 0.0)
    p = (wrong + 0.5) / n
    upper = (p + z * z / (2 * n) + z * math.sqrt(p / n - p * p / n + z * z / (4 * n * n))) / (1 + z * z / n)
    return upper * n - wrong
