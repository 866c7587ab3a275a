"""How often each class has each label: the tables behind NaiveBayes and BayesNet."""

from collections.abc import Sequence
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
    labels: np.ndarray,
    widths: Sequence[int],
    y: np.ndarray,
    weights: np.ndarray,
    classes: int,
    added: float,
    contexts: Sequence[int] | None = None,
) -> LabelShares:
    """Within each class, with `added` added to every count. Predictor `i` has `widths[i]` labels; gaps are skipped.

    With `contexts`, it has so many runs of them, one for each combination of its parents' labels.
    """
    lengths, repeats = np.array(widths, np.intp), np.array(contexts or 1, np.intp)
    starts, runs = np.cumsum(lengths * repeats) - lengths * repeats, np.repeat(lengths, repeats)
    rows, columns = np.nonzero(~np.isnan(labels))
    cells = (starts[columns] + labels[rows, columns].astype(np.intp)) * classes + y[rows]
    counts = np.bincount(cells, weights[rows], runs.sum() * classes).reshape(-1, classes) + added
    totals = np.repeat(np.add.reduceat(counts, np.cumsum(runs) - runs), runs, axis=0)
    return LabelShares(starts, counts / totals)
