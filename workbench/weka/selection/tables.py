"""Cross tables of binned predictors, and the statistics that the evaluators take from them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.compiled import kernel
from workbench.data.sample import Sample
from workbench.errors import WorkbenchError
from workbench.weka.coding import label_counts
from workbench.weka.entropy import SMALL, entropy, entropy_given_rows, x_log_x
from workbench.weka.filters.cuts import entropy_cuts
from workbench.weka.filters.filter import numbers_in

INFORMATION_GAIN, GAIN_RATIO, CHI_SQUARED = range(3)
MOST_CELLS = 25_000_000


@dataclass(frozen=True, eq=False)
class Binned:
    """`codes` has a row for each predictor. Its labels run from 0, and its entry in `sizes` stands for a gap."""

    codes: np.ndarray
    sizes: np.ndarray
    sample: Sample

    @classmethod
    def of(cls, sample: Sample) -> Self:
        numbers, values = numbers_in(sample), sample.predictors.values.T
        cuts = entropy_cuts(sample, numbers, count_candidates=True)
        sizes = label_counts(sample.predictors.columns)
        sizes[numbers] = 1 + np.isfinite(cuts).sum(axis=1)
        codes = np.zeros(values.shape, np.int32)
        categories = sample.predictors.is_category
        codes[categories] = np.nan_to_num(values[categories])
        for cut in cuts.T:
            has_one = np.isfinite(cut)
            codes[numbers[has_one]] += values[numbers[has_one]] > cut[has_one, None]
        np.copyto(codes, sizes[:, None], casting="unsafe", where=np.isnan(values))
        return cls(codes, sizes, sample)

    def scores(self, statistic: int) -> np.ndarray:
        return _scores(self.codes, self.sizes, self.sample.y.astype(np.int64), self.sample.classes, statistic)

    def with_outcome(self) -> np.ndarray:
        """Each predictor's symmetric uncertainty with the outcome, in single precision as Weka keeps it."""
        before = max(len(self.codes) - self.sample.after_outcome, 0)
        found = _uncertainties(self.codes, self.sizes, self.sample.y.astype(np.int32), self.sample.classes, before)
        return np.where(found < SMALL, 0, found).astype(np.float32).astype(float)

    def with_predictor(self, at: int) -> np.ndarray:
        """The same with one of them. Weka takes no association at all between predictors for a perfect one."""
        sizes = self.sizes.copy()
        sizes[at] = -1
        if self.sizes[at] * sizes.max() > MOST_CELLS:
            one, other = (self.sample.predictors.columns[each].name for each in (at, sizes.argmax()))
            raise WorkbenchError(f"'{one}' and '{other}' have too many labels to be crossed. Ignore one of them.")
        found = _uncertainties(self.codes, sizes, self.codes[at], int(self.sizes[at]), at)
        return np.where(found < SMALL, 1, found).astype(np.float32).astype(float)


@kernel()
def _totals(table: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    rows, columns, whole = np.zeros(table.shape[0]), np.zeros(table.shape[1]), 0.0
    for row in range(len(rows)):
        for column in range(len(columns)):
            rows[row] += table[row, column]
            columns[column] += table[row, column]
            whole += table[row, column]
    return rows, columns, whole


@kernel()
def _scores(codes: np.ndarray, sizes: np.ndarray, y: np.ndarray, classes: int, statistic: int) -> np.ndarray:
    scores = np.zeros(len(codes))
    for at in range(len(codes)):
        counts = np.zeros((sizes[at] + 1, classes))
        for row in range(len(y)):
            counts[codes[at, row], y[row]] += 1
        table = counts[:-1]
        of_labels, _, known = _totals(table)
        if known < SMALL:
            continue
        for label in range(len(table)):
            for outcome in range(classes):
                table[label, outcome] += of_labels[label] / known * counts[-1, outcome]
        if statistic == INFORMATION_GAIN:
            scores[at] = entropy(_totals(table)[1]) - entropy_given_rows(table)
        elif statistic == GAIN_RATIO:
            of_columns, of_rows, within = _entropy_terms(table)
            scores[at] = 0.0 if abs(of_rows) < SMALL else (of_columns - within) / of_rows
        else:
            scores[at] = _chi_squared(table)
    return scores


@kernel()
def _entropy_terms(table: np.ndarray) -> tuple[float, float, float]:
    """Minus the total times three entropies: of the columns, of the rows, and of the columns within the rows."""
    rows, columns, _ = _totals(table)
    of_columns, of_rows, within, whole = 0.0, 0.0, 0.0, 0.0
    for total in columns:
        of_columns += x_log_x(total)
        whole += total
    for row in range(len(rows)):
        for column in range(len(columns)):
            within += x_log_x(table[row, column])
        of_rows += x_log_x(rows[row])
    return of_columns - x_log_x(whole), of_rows - x_log_x(whole), within - of_rows


@kernel()
def _chi_squared(table: np.ndarray) -> float:
    rows, columns, whole = _totals(table)
    statistic, used_rows, used_columns = 0.0, 0, 0
    for row in range(len(rows)):
        if rows[row] > SMALL:
            used_rows, used_columns = used_rows + 1, 0
            for column in range(len(columns)):
                if columns[column] > SMALL:
                    used_columns += 1
                    expected = columns[column] * rows[row] / whole
                    statistic += (table[row, column] - expected) ** 2 / expected
    return statistic if used_rows > 1 and used_columns > 1 else 0.0


@kernel()
def _uncertainties(codes: np.ndarray, sizes: np.ndarray, one: np.ndarray, size: int, place: int) -> np.ndarray:
    """Each predictor against one column, which stands after `place` of them. One of size -1 is passed over."""
    found = np.zeros(len(codes))
    for at in range(len(codes)):
        if sizes[at] > 0:
            if at < place:
                found[at] = _uncertainty(one, size, codes[at], sizes[at])
            else:
                found[at] = _uncertainty(codes[at], sizes[at], one, size)
    return found


@kernel()
def _uncertainty(later: np.ndarray, height: int, earlier: np.ndarray, width: int) -> float:
    counts = np.zeros((height + 1, width + 1))
    for row in range(len(later)):
        counts[later[row], earlier[row]] += 1
    rows, columns, whole = _totals(counts)
    if rows[-1] == whole or columns[-1] == whole:
        return 0.0
    complete = whole - (rows[-1] + columns[-1] - counts[-1, -1])
    table = np.empty((height, width))
    for row in range(height):
        for column in range(width):
            cell = counts[row, column]
            cell += rows[row] / (whole - rows[-1]) * counts[-1, column]
            cell += columns[column] / (whole - columns[-1]) * counts[row, -1]
            table[row, column] = cell + (counts[row, column] / complete * counts[-1, -1] if complete else 0.0)
    of_columns, of_rows, within = _entropy_terms(table)
    if abs(of_columns) < SMALL or abs(of_rows) < SMALL:
        return 0.0
    return 2 * ((of_columns - within) / (of_columns + of_rows))
