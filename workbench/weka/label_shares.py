"""How often each class has each label: the tables behind NaiveBayes and BayesNet."""

from dataclasses import dataclass

import numpy as np

from workbench.fitted import Fitted


@dataclass(frozen=True, eq=False)
class LabelShares(Fitted, kind="weka-label-shares"):
    """`shares` has a column a class, and a row for each label of each predictor, whose first is at `starts`."""

    starts: np.ndarray
    shares: np.ndarray

    def of(self, labels: np.ndarray) -> np.ndarray:
        """Rows × predictors × classes. Where the label is missing, the answer means nothing."""
        return self.shares[self.starts + np.nan_to_num(labels).astype(np.intp)]


def label_shares(
    labels: np.ndarray, widths: np.ndarray, y: np.ndarray, weights: np.ndarray, classes: int, added: float
) -> LabelShares:
    """Within each class, with `added` added to every count. Predictor `i` has `widths[i]` labels; gaps are skipped."""
    widths = np.maximum(widths, 1)
    starts = np.cumsum(widths) - widths
    rows, columns = np.nonzero(~np.isnan(labels))
    cells = (starts[columns] + labels[rows, columns].astype(np.intp)) * classes + y[rows]
    counts = np.bincount(cells, weights[rows], widths.sum() * classes).reshape(-1, classes) + added
    totals = np.repeat(np.add.reduceat(counts, starts), widths, axis=0)
    return LabelShares(starts, np.divide(counts, totals, out=np.zeros(counts.shape), where=totals > 0))
