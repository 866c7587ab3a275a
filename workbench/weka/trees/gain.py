"""Growing a tree on information gain, as RandomTree and REPTree do."""

import numpy as np

from workbench.compiled import INNER, as_int, kernel
from workbench.learners.nodes import EACH_LABEL, UNDER
from workbench.weka.entropy import LN2, SMALL, entropy, entropy_given_rows, expect, falls_short, x_log_x
from workbench.weka.java_random import next_below
from workbench.weka.sorting import known_among, sort_rows
from workbench.weka.trees.nursery import (
    FULL,
    Bench,
    Pool,
    Sapling,
    Table,
    clear,
    copy,
    count_classes,
    count_labels,
    divide,
    mark_branches,
    midway,
    take_up,
    total,
)

ROUNDING = 1e-8  # bits: far more than a gain's sums can be out by


@kernel(_nrt=False)
def grow(
    table: Table,
    tree: Sapling,
    pool: Pool,
    bench: Bench,
    lanes: np.ndarray,
    window: np.ndarray,
    random: np.ndarray,
    tries: int,
    least: float,
    least_branch: float,
    deepest: int,
) -> int:
    """Grow from the pool's one task, and give the number of nodes.

    Each node draws at least `tries` columns from `window`. With one lane in the pool, it sorts its rows for each.
    """
    nodes, top = 1, as_int(1)
    while top > 0:
        top -= 1
        node, start, end, depth = pool.tasks[top, 0], pool.tasks[top, 1], pool.tasks[top, 2], pool.tasks[top, 3]
        counts, tree.width[node] = tree.counts[node], 0
        take_up(pool, start, end)
        if node == 0 or start == end:
            count_classes(table.y, pool.rows[0, start:end], pool.weight, counts)
        weight, most = total(counts), 0.0
        for at in range(len(counts)):
            most = max(most, counts[at])
        if weight < 2 * least or abs(weight - most) < SMALL or depth == deepest:
            continue
        best, chosen, width, left = SMALL, -1, as_int(0), len(window)
        while left and (len(window) - left < tries or chosen < 0):
            drawn = next_below(random, left)
            left -= 1
            column = window[drawn]
            window[drawn], window[left] = window[left], column
            rows = pool.rows[lanes[column] if len(pool.rows) > 1 else 0, start:end]
            values, branches, cut = table.values[column], table.labels[column], 0.0
            if branches:
                known = count_labels(values, table.y, rows, pool.weight, bench.tried[:branches])
            else:
                if len(pool.rows) == 1:
                    sort_rows(values, rows, bench.keys, bench.room)
                known, branches = known_among(values, rows), 2
                cut = _best_cut(values, table.y, rows[:known], pool.weight, bench, best, weight)
                if cut != cut:
                    continue
            tried, shares = bench.tried[:branches], bench.sizes[:branches]
            _take_shares(tried, shares)
            if known < len(rows):
                _add_missing(values, table.y, rows[0 if table.labels[column] else known :], pool.weight, tried, shares)
            gain = _entropy_before(tried) - entropy_given_rows(tried)
            if gain > best or (gain == best and column < chosen):
                if nodes + branches > len(tree.cut):
                    return FULL
                best, chosen, width, tree.cut[node] = gain, column, branches, cut
                for branch in range(branches):
                    copy(tried[branch], tree.counts[nodes + branch])
                    tree.share[nodes + branch] = shares[branch]
        heavy = 0
        for branch in range(width):
            heavy += total(tree.counts[nodes + branch]) >= least_branch
        if heavy < 2:
            continue
        test = EACH_LABEL if table.labels[chosen] else UNDER
        tree.column[node], tree.test[node], tree.first[node], tree.width[node] = chosen, test, nodes, width
        mark_branches(table.values[chosen], test, tree.cut[node], pool.rows[0, start:end], pool.branch)
        top = divide(pool, top, start, as_int(nodes), tree.share[nodes : nodes + width], 0.0)
        nodes += width
    return FULL if top == FULL else nodes


@kernel(**INNER)
def _best_cut(
    values: np.ndarray, y: np.ndarray, rows: np.ndarray, weight: np.ndarray, bench: Bench, rival: float, whole: float
) -> float:
    """The best cut among sorted rows, whose table is left in `bench.tried`. NaN if none can match the `rival` gain.

    Sharing out the rest of the node's `whole` weight can only dilute a gain, since information is convex.
    """
    running, best, left, right = bench.running, bench.tried, bench.running[0], bench.running[1]
    clear(running, len(running))
    count_classes(y, rows, weight, right)
    known, below = expect(right, bench.expected), 0.0
    before, most, cut = np.nan, -np.inf, np.nan
    needed = (rival - ROUNDING) * whole * LN2 if known > 2 * SMALL else 0.0
    for at in range(len(rows) - 1):
        row = rows[at]
        left[y[row]] += weight[row]
        right[y[row]] -= weight[row]
        below += weight[row]
        if falls_short(left, bench.expected, below, known, needed) or values[rows[at + 1]] == values[row]:
            continue
        if before != before:
            before = entropy(bench.expected[2])
        gain = before - entropy_given_rows(running)
        if gain > most:
            most, cut = gain, midway(values[row], values[rows[at + 1]], as_int(UNDER))
            needed = max(needed, (gain - ROUNDING) * known * LN2)
            copy(left, best[0])
            copy(right, best[1])
    return cut


@kernel(**INNER)
def _take_shares(table: np.ndarray, shares: np.ndarray) -> None:
    for branch in range(len(shares)):
        shares[branch] = total(table[branch])
    known = total(shares)
    for branch in range(len(shares)):
        shares[branch] = shares[branch] / known if abs(known) >= SMALL else 1 / len(shares)


@kernel(**INNER)
def _add_missing(
    values: np.ndarray, y: np.ndarray, rows: np.ndarray, weight: np.ndarray, table: np.ndarray, shares: np.ndarray
) -> None:
    for at in range(len(rows)):
        row = rows[at]
        if values[row] != values[row]:
            for branch in range(len(shares)):
                table[branch, y[row]] += shares[branch] * weight[row]


@kernel(**INNER)
def _entropy_before(table: np.ndarray) -> float:
    terms, everyone = 0.0, 0.0
    for each in range(table.shape[1]):
        size = 0.0
        for branch in range(len(table)):
            size += table[branch, each]
        terms -= x_log_x(size)
        everyone += size
    return 0.0 if everyone < SMALL else (terms + x_log_x(everyone)) / (everyone * LN2)
