"""The figures that Weka prints. Unlike our own scores, all of them are pooled over the held-out rows."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.measures.auc import fold_areas
from workbench.measures.counts import confusion_counts
from workbench.measures.held_out import HeldOut, Predictions
from workbench.weka.zero_r import smoothed_shares


@dataclass(frozen=True, eq=False)
class Figures:
    """`by_class` has a row a class: TP rate, FP rate, precision, recall, F-measure and ROC area.

    Counts are means over the repeats, and the two relative errors are percentages.
    """

    confusion: np.ndarray
    kappa: float
    mae: float
    rmse: float
    rae: float
    rrse: float
    by_class: np.ndarray

    @property
    def weighted(self) -> np.ndarray:
        """The mean of each column of `by_class`, by the classes' rows."""
        rows = self.confusion.sum(axis=1)
        return np.average(self.by_class[rows > 0], axis=0, weights=rows[rows > 0])


def figures(of: Predictions) -> Figures:
    held_out, confusion = of.held_out, confusion_counts(of.held_out, of.called, of.classes)
    hits, actual, called, rows = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0), confusion.sum()
    by_chance = actual @ called / rows**2
    mae, rmse = _errors(of.values, held_out.y)
    priors = smoothed_shares(np.array([fold.train_counts for fold in held_out.folds]))
    prior_mae, prior_rmse = _errors(priors[held_out.per_row(np.arange(len(priors)))], held_out.y)
    recall = _share(hits, actual)
    rates = [
        recall,
        _share(called - hits, rows - actual),
        _share(hits, called),
        recall,
        _share(2 * hits, actual + called),
    ]
    return Figures(
        confusion=confusion,
        kappa=(hits.sum() / rows - by_chance) / (1 - by_chance) if by_chance < 1 else 1.0,
        mae=mae,
        rmse=rmse,
        rae=100 * mae / prior_mae,
        rrse=100 * rmse / prior_rmse,
        by_class=np.column_stack([*rates, _pooled_areas(held_out, of.values)]),
    )


def _errors(probabilities: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """The mean absolute and root mean squared error, over rows and classes."""
    errors = probabilities - (y[:, None] == np.arange(probabilities.shape[1]))
    return np.abs(errors).mean(), np.sqrt(np.square(errors).mean())


def _share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return np.divide(part, whole, out=np.zeros(len(part)), where=whole > 0)


def _pooled_areas(held_out: HeldOut, probabilities: np.ndarray) -> np.ndarray:
    """Each class's AUC against the rest, with the folds of a repeat taken as one."""
    sizes = np.bincount(held_out.repeat)[1:].tolist()
    repeats = tuple(replace(held_out.folds[0], repeat=index, test_rows=size) for index, size in enumerate(sizes, 1))
    pooled = HeldOut(repeats, held_out.row, held_out.y)
    return np.array([fold_areas(pooled, risk, pooled.y == k)[0].mean() for k, risk in enumerate(probabilities.T)])
