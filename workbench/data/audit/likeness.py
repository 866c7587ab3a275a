"""What the rows that share a key have in common, beyond what rows with the next key have.

Rows of one age are no more alike than rows a year apart. One patient's rows are far more alike than the next patient's.
"""

from dataclasses import dataclass

import numpy as np

from workbench.data.association import ranked
from workbench.data.audit.survey import Survey

WITNESSES = 30
ROWS_COMPARED = 4_000
ROWS_A_KEY = 12
FEWEST_KEYS = 5
FEWEST_REPEATS = 15
# A witness is alike where the key holds this share of its variance, by so many standard errors.
ALIKE, CLEAR_Z = 0.15, 3.5
# It is fixed where no more than this share of its variance is left within keys.
FIXED = 0.02
TYPICAL, CLOSE = 0.35, 0.5


@dataclass(frozen=True)
class Likeness:
    """Of so many `witnesses`, how many are `alike` within a key, and how many of those are `fixed`.

    `strength` is the mean share of their variance that the key holds, and `outcome` that of the outcome's, if it is
    clear. `crossed` says that some column, such as the visit or the side, never repeats within a key.
    """

    witnesses: int = 0
    alike: int = 0
    fixed: int = 0
    strength: float = 0
    outcome: float = 0
    one_outcome: bool = False
    crossed: bool = False

    @property
    def typical(self) -> bool:
        """Whether most columns are alike. A site or a diagnosis moves only a few, and not far."""
        return self.alike >= max(2, self.witnesses / 2) and self.strength >= TYPICAL

    @property
    def close(self) -> bool:
        """Whether that alone is enough to take the rows for one patient's."""
        return self.one_outcome or (self.typical and self.strength >= CLOSE)


def likeness(survey: Survey, keys: np.ndarray, witnesses: np.ndarray) -> Likeness:
    """`keys` are of the survey's probe rows, with NaN for a row that is not to count. `witnesses` is a mask."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(keys)))  # the file's order must not count
    rows = rows[np.argsort(keys[rows], kind="stable")]
    rows = rows[np.arange(len(rows)) - np.searchsorted(keys[rows], keys[rows]) < ROWS_A_KEY][:ROWS_COMPARED]
    key = np.unique(keys[rows], return_inverse=True)[1]
    count = len(np.bincount(key))
    if count < FEWEST_KEYS or len(rows) < count + FEWEST_REPEATS:
        return Likeness()
    indices = np.flatnonzero(witnesses)
    if len(indices) > WITNESSES:  # what is known of a patient usually comes first
        spread = np.linspace(WITNESSES // 2, len(indices) - 1, WITNESSES // 2).astype(np.intp)
        indices = np.append(indices[: WITNESSES // 2], indices[spread])
    y = survey.sample.y[survey.probe[rows]].astype(float)
    table = np.vstack(
        [survey.ranks[np.ix_(indices, rows)], ranked(y[None])[0] if survey.sample.response.numeric else y]
    )
    counters = np.array([survey.distinct[at] < count and _counts(key, table[n]) for n, at in enumerate(indices)], bool)
    for values in (table[at] for at in np.flatnonzero([*survey.is_category[indices], survey.sample.classes > 0])):
        _split_labels(values)
    share, z, left = _held_by_key(table, key)
    alike = (share >= ALIKE) & (z >= CLEAR_Z)
    fixed, counted = alike & (left <= FIXED), np.isfinite(z[:-1]) & ~counters
    return Likeness(
        int(counted.sum()),
        int(alike[:-1].sum()),
        int(fixed[:-1].sum()),
        float(share[:-1][counted].clip(0, 1).sum() / max(counted.sum(), 1)),
        float(share[-1]) if alike[-1] else 0,
        bool(fixed[-1]),
        bool(counters.any()),
    )


def _split_labels(codes: np.ndarray) -> None:
    """Turns labels into two halves in place, since their codes have no order."""
    present = ~np.isnan(codes)
    labels = codes[present].astype(np.intp)
    codes[present] = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels] % 2


def _counts(key: np.ndarray, values: np.ndarray) -> bool:
    """Whether a column's values all but never repeat within a key, though chance would often repeat them."""
    present = ~np.isnan(values)
    codes, sizes = np.unique(values[present], return_inverse=True, return_counts=True)[1:]
    expected = _pairs(np.bincount(key[present])) * _pairs(sizes) / max(_pairs(present.sum(keepdims=True)), 1)
    if expected < FEWEST_REPEATS:
        return False
    return _pairs(np.unique(key[present] * len(sizes) + codes, return_counts=True)[1]) <= expected / FEWEST_REPEATS


def _pairs(sizes: np.ndarray) -> float:
    return float((sizes * (sizes - 1)).sum() / 2)


def _held_by_key(table: np.ndarray, key: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each row of the table: the share of its variance that the key holds, its z, and the share left within keys.

    This is a one-way analysis of variance, with von Neumann's (1941) successive differences between the keys, so that
    a trend along the key counts for nothing.
    """
    present, starts = ~np.isnan(table), np.flatnonzero(np.diff(key, prepend=-1))
    rows = present.sum(axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        centred = np.where(present, table - (np.nansum(table, axis=1) / rows)[:, None], 0)
        squares = centred**2
        variance = squares.sum(axis=1) / rows
        sizes = np.add.reduceat(present, starts, axis=1, dtype=np.intp)
        means = np.add.reduceat(centred, starts, axis=1) / sizes
        repeats = rows - np.count_nonzero(sizes, axis=1)
        within = (rows * variance - np.nansum(sizes * means**2, axis=1)) / repeats / variance
        weights = 1 / (1 / sizes[:, 1:] + 1 / sizes[:, :-1])
        steps = np.count_nonzero(weights, axis=1)
        between = np.nansum(weights * np.diff(means, axis=1) ** 2, axis=1) / steps / variance
        # A rare answer agrees within a few pairs by luck, which its kurtosis allows for.
        kurtosis = (squares**2).sum(axis=1) / rows / variance**2
        error = np.sqrt(np.maximum((kurtosis + 1) / 2, 2) * (1 / repeats + 1.5 / steps))
        share = (between - within) * steps / (2 * weights.sum(axis=1))
        return share, np.where(variance > 1e-12, (between - within) / error, np.nan), within
