"""How strongly each predictor, taken alone, goes with the outcome."""

from dataclasses import dataclass

import numpy as np

from workbench.data.sample import MANY_CELLS, Sample, blocks

PROBE_ROWS = 10_000


@dataclass(frozen=True, eq=False)
class Association:
    """For each column: `effect` from 0 to 1, and `z`, the evidence on a scale that all kinds of column share."""

    effect: np.ndarray
    z: np.ndarray


def probe_rows(y: np.ndarray, classes: int, seed: int = 0, most: int = PROBE_ROWS) -> np.ndarray:
    """Every row of a small table, or about `most` of a large one, shared among the classes so that none is lost."""
    if len(y) <= most:
        return np.arange(len(y))
    rng = np.random.default_rng(seed)
    if not classes:
        return np.sort(rng.choice(len(y), most, replace=False))
    members = [np.flatnonzero(y == label) for label in np.flatnonzero(np.bincount(y))]
    drawn, left = [], most
    for done, rows in enumerate(sorted(members, key=len)):
        drawn.append(rng.choice(rows, min(len(rows), left // (len(members) - done)), replace=False))
        left -= len(drawn[-1])
    return np.sort(np.concatenate(drawn))


def ranked(columns: np.ndarray) -> np.ndarray:
    """Each row of `columns` as mid-ranks from 0 to 1. NaN stays NaN."""
    missing = np.isnan(columns)
    filled = np.ascontiguousarray(np.where(missing, np.inf, columns))  # sorting is far slower with NaN
    order = np.argsort(filled, axis=1)
    count, length = filled.shape
    order += np.arange(count)[:, None] * length
    ordered = filled.ravel()[order]
    starts_tie = np.ones(filled.shape, dtype=bool)
    starts_tie[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    starts = np.flatnonzero(starts_tie)
    sizes = np.diff(starts, append=filled.size)
    ranks = np.empty(filled.shape)
    ranks.ravel()[order.ravel()] = np.repeat(starts % length + sizes / 2, sizes)
    ranks /= np.maximum(length - missing.sum(axis=1, keepdims=True), 1)
    ranks[missing] = np.nan
    return ranks


def comparable(sample: Sample, rows: np.ndarray) -> np.ndarray:
    """Those rows' predictors, a column a row, with numbers as ranks so that no wild value counts for much."""
    columns, is_number = sample.predictors.values.T, ~sample.predictors.is_category
    ranks = np.empty((len(columns), len(rows)), np.float32 if len(columns) * len(rows) >= MANY_CELLS else float)
    for block in blocks(*ranks.shape):
        own = columns[block, rows]
        own[is_number[block]] = ranked(own[is_number[block]])
        ranks[block] = own
    return ranks


def associate(
    columns: np.ndarray, is_category: np.ndarray, y: np.ndarray, classes: int, weights: np.ndarray | None = None
) -> Association:
    """Tests of `comparable` columns on their present values: Kruskal-Wallis, Spearman or Pearson's chi-squared."""
    weights = np.ones(len(y)) if weights is None else weights / weights.mean()
    outcome = y if classes else ranked(y[None])[0]
    effect, statistic, freedom = np.zeros((3, len(columns)))
    with np.errstate(divide="ignore", invalid="ignore"):
        for kind, test in ((~is_category, _of_numbers), (is_category, _of_categories)):
            for picked in map(np.flatnonzero(kind).__getitem__, blocks(int(kind.sum()), len(y))):
                effect[picked], statistic[picked], freedom[picked] = test(
                    columns[picked].astype(float), outcome, classes, weights
                )
        # The signed root of Chernoff's (1952) exponent orders chi-squared tails far beyond where p-values underflow.
        exponent = statistic - freedom - freedom * np.log(np.maximum(statistic, 1e-12) / freedom)
        z = np.sign(statistic - freedom) * np.sqrt(np.maximum(exponent, 0))
    usable = np.isfinite(z) & (freedom > 0)
    return Association(np.where(usable, effect, 0), np.where(usable, z, -np.inf))


def _of_numbers(ranks: np.ndarray, y: np.ndarray, classes: int, weights: np.ndarray) -> tuple[np.ndarray, ...]:
    present = ~np.isnan(ranks)
    counted = present * weights
    total = counted.sum(axis=1)
    centred = np.where(present, ranks, 0)
    centred -= ((centred * counted).sum(axis=1) / total)[:, None]
    weighted = centred * counted
    spread = (weighted * centred).sum(axis=1)
    if classes:
        member = np.eye(classes)[y]
        sizes = counted @ member
        between, freedom = np.nansum((weighted @ member) ** 2 / sizes, axis=1), (sizes > 0).sum(axis=1) - 1
    else:
        between, freedom = (weighted @ y) ** 2 / (counted @ y**2 - (counted @ y) ** 2 / total), np.ones(len(ranks))
    effect = between / np.where(spread > 1e-12, spread, np.nan)
    return effect, (total - 1) * effect, freedom


def _of_categories(codes: np.ndarray, y: np.ndarray, classes: int, weights: np.ndarray) -> tuple[np.ndarray, ...]:
    # All columns' labels are laid end to end, so that one count serves them all.
    column, row = np.nonzero(~np.isnan(codes))
    widths = np.fmax.reduce(codes, axis=1, initial=0).astype(np.intp) + 1
    starts, labels = np.cumsum(widths) - widths, widths.sum()
    label, weight = starts[column] + codes[column, row].astype(np.intp), weights[row]
    sizes = np.bincount(label, weight, labels)
    total, used = np.add.reduceat(sizes, starts), np.add.reduceat(sizes > 0, starts, dtype=np.intp)
    if not classes:
        sums, squares = (np.bincount(label, weight * y[row] ** power, labels) for power in (1, 2))
        level = np.add.reduceat(sums, starts) ** 2 / total
        between = np.add.reduceat(np.nan_to_num(sums**2 / sizes), starts) - level
        effect = between / (np.add.reduceat(squares, starts) - level)
        return effect, (total - 1) * effect, used - 1
    table = np.bincount(label * classes + y[row], weight, labels * classes).reshape(labels, classes)
    by_class = np.add.reduceat(table, starts)
    terms = np.nansum(table**2 / sizes[:, None] / np.repeat(by_class, widths, axis=0), axis=1)
    phi_squared, classes_used = np.add.reduceat(terms, starts) - 1, (by_class > 0).sum(axis=1)
    freedom = np.maximum(used - 1, 0) * (classes_used - 1)
    return phi_squared / (np.minimum(used, classes_used) - 1), total * phi_squared, freedom
