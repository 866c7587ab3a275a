"""Growing a tree on gain ratio, as C4.5 does (Quinlan, 1993)."""

import math

import numpy as np

from workbench.compiled import INNER, as_int, kernel
from workbench.learners.nodes import AT_MOST, EACH_LABEL, ONE_LABEL
from workbench.weka.entropy import LN2, SMALL, expect, falls_short, x_log_x
from workbench.weka.sorting import known_among
from workbench.weka.trees.nursery import (
    FULL,
    MISSING,
    Bench,
    Pool,
    Sapling,
    Table,
    clear,
    count_classes,
    count_labels,
    divide,
    mark_branches,
    midway,
    take_up,
    total,
)

NO_OFFER = (np.nan, 0.0, 0.0)  # an offer is a gain, its ratio and a cut


@kernel(_nrt=False)
def grow(
    table: Table,
    tree: Sapling,
    pool: Pool,
    bench: Bench,
    lanes: np.ndarray,
    averaged: np.ndarray,
    offers: np.ndarray,
    least: float,
    two_way: bool,
    corrected: bool,
) -> int:
    """Grow from the pool's one task, and give the number of nodes. Only `averaged` columns set the gain to reach."""
    nodes, top = 1, as_int(1)
    while top > 0:
        top -= 1
        node, start, end = pool.tasks[top, 0], pool.tasks[top, 1], pool.tasks[top, 2]
        rows, counts, tree.width[node] = pool.rows[0, start:end], tree.counts[node], 0
        take_up(pool, start, end)
        count_classes(table.y, rows, pool.weight, counts)
        weight = total(counts)
        if 2 * least - weight > SMALL or weight - counts[majority(counts)] < SMALL:
            continue
        gains, offered = 0.0, 0
        for column in range(len(offers)):
            values, labels = table.values[column], bench.tried[: table.labels[column]]
            if len(labels):
                count_labels(values, table.y, rows, pool.weight, labels)
                offer = _one_label(labels, bench.running, weight, least) if two_way else _rated(labels, weight, least)
            else:
                ordered = pool.rows[lanes[column], start:end]
                ordered = ordered[: known_among(values, ordered)]
                offer = _best_cut(values, table.y, ordered, pool.weight, bench, weight, least, corrected)
            offers[column, 0], offers[column, 1], offers[column, 2] = offer
            if averaged[column] and not math.isnan(offer[0]):
                gains += offer[0]
                offered += 1
        best, chosen = 0.0, -1
        for column in range(len(offers) if offered else 0):
            if offers[column, 0] >= gains / offered - 1e-3 and offers[column, 1] - best > SMALL:
                best, chosen = offers[column, 1], column
        if chosen < 0:
            continue
        test = AT_MOST if table.labels[chosen] == 0 else ONE_LABEL if two_way else EACH_LABEL
        width = table.labels[chosen] if test == EACH_LABEL else 2
        if nodes + width > len(tree.cut):
            return FULL
        tree.column[node], tree.test[node], tree.cut[node] = chosen, test, offers[chosen, 2]
        tree.first[node], tree.width[node] = nodes, width
        top = send_down(table.values[chosen], tree, pool, top, start, tree.share[nodes : nodes + width])
        nodes += width
    return FULL if top == FULL else nodes


@kernel(**INNER)
def send_down(values: np.ndarray, tree: Sapling, pool: Pool, top: int, base: int, shares: np.ndarray) -> int:
    """Take `shares` afresh from the rows of task `top`, which are at hand, and `divide` them."""
    node, rows = pool.tasks[top, 0], pool.rows[0, pool.tasks[top, 1] : pool.tasks[top, 2]]
    mark_branches(values, as_int(tree.test[node]), tree.cut[node], rows, pool.branch)
    for branch in range(len(shares)):
        shares[branch] = 0
    weight = 0.0
    for at in range(len(rows)):
        if pool.branch[rows[at]] != MISSING:
            shares[pool.branch[rows[at]]] += pool.weight[rows[at]]
            weight += pool.weight[rows[at]]
    known, unknown = weight, 0.0
    for at in range(len(rows)):
        if pool.branch[rows[at]] == MISSING:
            unknown += pool.weight[rows[at]]
            weight += pool.weight[rows[at]]
    for branch in range(len(shares)):
        part = shares[branch] / known if known >= SMALL else 1 / len(shares)
        shares[branch] = (shares[branch] + part * unknown) / weight if weight > 0 else 0.0
    return divide(pool, top, base, as_int(tree.first[node]), shares, SMALL)


@kernel(**INNER)
def majority(counts: np.ndarray) -> int:
    best, most = 0, 0.0
    for at in range(len(counts)):
        if counts[at] - most > SMALL:
            best, most = at, counts[at]
    return best


@kernel(**INNER)
def _best_cut(
    values: np.ndarray,
    y: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    bench: Bench,
    weight: float,
    least: float,
    corrected: bool,
) -> tuple[float, float, float]:
    running, left, right = bench.running, bench.running[0], bench.running[1]
    clear(running, len(running))
    count_classes(y, rows, weights, right)
    known = expect(right, bench.expected)
    side = 0.1 * known / len(right)
    side = least if side - least < SMALL else min(side, 25.0)
    if 2 * side - len(rows) > SMALL:
        return NO_OFFER
    before, below, cuts = _before(running), 0.0, 0
    best, best_below, cut, needed = 0.0, 0.0, 0.0, 0.0
    for at in range(len(rows) - 1):
        row = rows[at]
        left[y[row]] += weights[row]
        right[y[row]] -= weights[row]
        below += weights[row]
        if values[row] + 1e-5 < values[rows[at + 1]] and side - min(below, known - below) < SMALL:
            cuts += 1
            if falls_short(left, bench.expected, below, known, needed):
                continue
            gain = _gain(running, before, known, weight)
            if gain - best > SMALL:
                best, best_below, cut = gain, below, midway(values[row], values[rows[at + 1]], as_int(AT_MOST))
                needed = best * LN2 * weight - 1e-4 * len(left)  # more than `_f` can add by dropping tiny counts
    if corrected and cuts:
        best -= math.log(cuts) / LN2 / weight
    if best < SMALL:
        return NO_OFFER
    return best, _ratio(best, _f(best_below) + _f(known - best_below), known, weight), cut


@kernel(**INNER)
def _one_label(labels: np.ndarray, pair: np.ndarray, weight: float, least: float) -> tuple[float, float, float]:
    best = NO_OFFER
    for label in range(len(labels)):
        if least - total(labels[label]) >= SMALL:
            continue
        clear(pair, len(pair))
        for other in range(len(labels)):
            for at in range(labels.shape[1]):
                pair[int(other != label), at] += labels[other, at]
        gain, ratio, _ = _rated(pair, weight, least)
        if not math.isnan(gain) and (math.isnan(best[0]) or ratio - best[1] > SMALL):
            best = (gain, ratio, float(label))
    return best


@kernel(**INNER)
def _rated(split: np.ndarray, weight: float, least: float) -> tuple[float, float, float]:
    heavy, known, terms = 0, 0.0, 0.0
    for branch in range(len(split)):
        size = total(split[branch])
        heavy += least - size < SMALL
        known += size
        terms += _f(size)
    if heavy < 2:
        return NO_OFFER
    gain = _gain(split, _before(split), known, weight)
    return gain, _ratio(gain, terms, known, weight), 0.0


@kernel(**INNER)
def _before(split: np.ndarray) -> float:
    """The classes' entropy in nats, times their weight."""
    terms, known = 0.0, 0.0
    for at in range(split.shape[1]):
        size = 0.0
        for branch in range(len(split)):
            size += split[branch, at]
        terms += _f(size)
        known += size
    return _f(known) - terms


@kernel(**INNER)
def _gain(split: np.ndarray, before: float, known: float, weight: float) -> float:
    terms = before
    for branch in range(len(split)):
        for at in range(split.shape[1]):
            terms += _f(split[branch, at])
        terms -= _f(total(split[branch]))
    bits = terms / LN2 * (known / weight)
    return bits / known if bits >= SMALL else 0.0


@kernel(**INNER)
def _ratio(gain: float, branch_terms: float, known: float, weight: float) -> float:
    bits = (_f(weight) - branch_terms - _f(weight - known)) / LN2
    return gain / (bits / weight) if bits >= SMALL else 0.0


@kernel(**INNER)
def _f(x: float) -> float:
    return x_log_x(x) if x >= SMALL else 0.0
