"""The decision curve (Vickers and Elkin, 2006): the good done by acting on a learner's risks, at each threshold."""

import numpy as np
import pandas as pd

from workbench.evaluation.tables import for_each_learner, outcome_of
from workbench.study.result import Result, Run

POINTS = 99


def decision_curve(result: Result, label: str | None = None) -> pd.DataFrame:
    """Columns: learner, threshold, net_benefit, treat_all. Treating nobody has a net benefit of 0."""
    focus, case = outcome_of(result, label)
    # A rare outcome is acted on at low risks, so its thresholds stop sooner and lie closer together.
    top = next(top for top in (0.1, 0.2, 0.5, 1) if top >= min(10 * case.mean(), 1))
    thresholds = (np.arange(1, POINTS + 1) * top / (POINTS + 1)).round(6)

    def called(risk: np.ndarray) -> np.ndarray:
        return (len(risk) - np.searchsorted(np.sort(risk), thresholds)) / len(case)

    def curve(run: Run) -> dict:
        risk = run.values[:, focus]
        return {
            "threshold": thresholds,
            "net_benefit": net_benefit(called(risk[case]), called(risk[~case]), thresholds),
            "treat_all": net_benefit(case.mean(), 1 - case.mean(), thresholds),
        }

    return for_each_learner(result, curve)


def net_benefit(true_positives: np.ndarray, false_positives: np.ndarray, threshold: np.ndarray | float) -> np.ndarray:
    return true_positives - false_positives * (threshold / (1 - threshold))
