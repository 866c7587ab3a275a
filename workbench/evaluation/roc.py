"""The ROC and precision-recall curves, on a fixed grid whatever the number of rows."""

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError
from workbench.evaluation.auc import NO_AUC_LEAVE_ONE_OUT, discrimination, order_within_folds
from workbench.evaluation.blocks import folds
from workbench.evaluation.tables import for_each_learner, outcome_of
from workbench.study.result import HeldOut, Result, Run

POINTS = 200


def roc(result: Result, label: str | None = None) -> pd.DataFrame:
    """Columns: learner, false_positive_rate, sensitivity, auc.

    Sensitivity is averaged over the folds at each false-positive rate, so the area under the curve is the stated AUC.
    """
    focus, case = outcome_of(result, label)
    if result.scheme == "leave-one-out":
        raise WorkbenchError(f"{NO_AUC_LEAVE_ONE_OUT} The same holds for the ROC curve.")
    # Midpoints keep clear of the round rates at which a fold's curve jumps.
    rates = np.concatenate([[1e-9], (np.arange(POINTS) + 0.5) / POINTS])

    def curve(run: Run) -> dict:
        auc = discrimination(result, run, focus).estimate
        if not auc.defined:
            raise WorkbenchError(f"There is no ROC curve. {auc.reason}")
        return {
            "false_positive_rate": [0, 0, *rates[1:], 1],
            "sensitivity": [0, *_mean_sensitivity(result.held_out, run.values[:, focus], case, rates).round(6), 1],
            "auc": auc.value,
        }

    return for_each_learner(result, curve)


def _mean_sensitivity(held_out: HeldOut, risk: np.ndarray, case: np.ndarray, rates: np.ndarray) -> np.ndarray:
    order, fold = order_within_folds(held_out, -risk), folds(held_out).of_row
    risk, case = risk[order], case[order]
    cases, controls = np.bincount(fold, case), np.bincount(fold, ~case)
    holds = cases * controls > 0
    corners = np.append((risk[1:] != risk[:-1]) | (fold[1:] != fold[:-1]), True) & holds[fold]
    # Laid end to end, with each fold one unit along and one up from the last, all the curves are read in one call.
    x = np.cumsum(~case * (holds / np.maximum(controls, 1))[fold])[corners]
    y = np.cumsum(case * (holds / np.maximum(cases, 1))[fold])[corners]
    shift = np.arange(holds.sum())[:, None]
    return (np.interp(rates + shift, np.append(0, x), np.append(0, y)) - shift).mean(axis=0).clip(0, 1)


def precision_recall(result: Result, label: str | None = None) -> pd.DataFrame:
    """Columns: learner, sensitivity, ppv, average_precision, prevalence.

    The folds are pooled, because precision within a small fold is biased upwards.
    """
    focus, case = outcome_of(result, label)
    levels = np.arange(1, POINTS + 1) / POINTS

    def curve(run: Run) -> dict:
        order = np.argsort(-run.values[:, focus])
        risk = run.values[order, focus]
        corners = np.flatnonzero(np.append(risk[1:] != risk[:-1], True))
        found = np.cumsum(case[order])[corners]
        recall, precision = found / found[-1], found / (corners + 1)
        return {
            "sensitivity": levels,
            "ppv": precision[np.searchsorted(recall, levels)],
            "average_precision": np.sum(np.diff(recall, prepend=0) * precision),
            "prevalence": case.mean(),
        }

    return for_each_learner(result, curve)
