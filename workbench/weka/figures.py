"""The figures that Weka prints. Unlike our own scores, all of them are pooled over the held-out rows."""

from dataclasses import dataclass

import numpy as np

from workbench.measures.held_out import HeldOut, Predictions
from workbench.weka.zero_r import smoothed_shares


@dataclass(frozen=True, eq=False)
class Figures:
    """`by_class` has a row a class: TP rate, FP rate, precision, recall, F-measure, MCC, ROC area and PRC area.

    Counts are sums of the rows' weights, and means over the repeats. The two relative errors are percentages. What
    is undefined is NaN.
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
        return rows[rows > 0] @ self.by_class[rows > 0] / rows.sum()

    @property
    def accuracy(self) -> float:
        return self.confusion.trace() / self.confusion.sum()


@np.errstate(divide="ignore", invalid="ignore")
def figures(of: Predictions) -> Figures:
    held_out, classes, weight = of.held_out, of.classes, of.held_out.row_weights
    cells = np.bincount(held_out.y.astype(np.intp) * classes + of.called, weight, classes**2)
    confusion = cells.reshape(classes, classes) / held_out.repeats
    by_chance = confusion.sum(axis=1) @ confusion.sum(axis=0) / confusion.sum() ** 2
    mae, rmse = _errors(of.values, held_out)
    priors = smoothed_shares(np.array([fold.train_weights or fold.train_counts for fold in held_out.folds]))
    prior_mae, prior_rmse = _errors(priors[held_out.per_row(np.arange(len(priors)))], held_out)
    repeats = [held_out.repeat == repeat for repeat in range(1, held_out.repeats + 1)]
    areas = [
        [_areas(risk[rows], held_out.y[rows] == each, weight[rows]) for rows in repeats]
        for each, risk in enumerate(of.values.T)
    ]
    return Figures(
        confusion=confusion,
        kappa=(confusion.trace() / confusion.sum() - by_chance) / (1 - by_chance) if by_chance < 1 else 1.0,
        mae=mae,
        rmse=rmse,
        rae=100 * mae / prior_mae,
        rrse=100 * rmse / prior_rmse,
        by_class=np.column_stack([*_rates(confusion), np.mean(areas, axis=1)]),
    )


def _rates(confusion: np.ndarray) -> list[np.ndarray]:
    # Sums of cells, since a difference of sums of weights may miss 0.
    hits, others = confusion.diagonal(), 1 - np.eye(len(confusion))
    missed, false = (confusion * others).sum(axis=1), (confusion * others).sum(axis=0)
    rejected = (others @ confusion * others).sum(axis=1)
    recall, precision = hits / (hits + missed), hits / (hits + false)
    f_measure = np.where(precision + recall == 0, 0, 2 * precision * recall / (precision + recall))
    margins = (hits + false) * (hits + missed) * (rejected + false) * (rejected + missed)
    mcc = (hits * rejected - false * missed) / np.sqrt(margins)
    return [recall, false / (false + rejected), precision, recall, f_measure, mcc]


def _errors(probabilities: np.ndarray, held_out: HeldOut) -> tuple[float, float]:
    """The mean absolute and root mean squared error, over rows and classes."""
    errors = probabilities - (held_out.y[:, None] == np.arange(probabilities.shape[1]))
    shares = held_out.row_weights / held_out.row_weights.sum()
    return shares @ np.abs(errors).mean(axis=1), np.sqrt(shares @ np.square(errors).mean(axis=1))


def _areas(risk: np.ndarray, case: np.ndarray, weight: np.ndarray) -> tuple[float, float]:
    """Under the ROC curve, by trapezoids, and under the precision-recall curve, by steps."""
    level = np.unique(-risk, return_inverse=True)[1]
    cases, controls = np.bincount(level, weight * case), np.bincount(level, weight * ~case)
    found = cases.cumsum()
    roc = controls @ (found - cases / 2) / (cases.sum() * controls.sum())
    return roc, np.nansum(cases * found / (found + controls.cumsum())) / cases.sum()
