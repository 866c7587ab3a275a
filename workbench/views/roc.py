"""ROC curves, on a fixed grid whatever the number of rows."""

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError
from workbench.measures.auc import NO_AUC_LEAVE_ONE_OUT, auc, order_within_folds
from workbench.measures.blocks import folds
from workbench.measures.held_out import HeldOut
from workbench.study.result import Result, Run
from workbench.views.kit.tables import cases_of, for_each_learner
from workbench.views.result_view import Chart, ClassView

POINTS = 200


class Roc(ClassView):
    name = "roc"
    title = "ROC curves"
    help = "Cases found against false alarms, over every threshold. The diagonal is guessing."
    tab = "ROC"
    is_curve = True

    def table(self, result: Result) -> pd.DataFrame:
        """Columns: learner, false_positive_rate, sensitivity, auc.

        Sensitivity is averaged over the folds at each false-positive rate, so the curve's area is the stated AUC.
        """
        focus, case = cases_of(result, self.label)
        if result.scheme == "leave-one-out":
            raise WorkbenchError(f"{NO_AUC_LEAVE_ONE_OUT} The same holds for the ROC curve.")
        # Midpoints keep clear of the round rates at which a fold's curve jumps.
        rates = np.concatenate([[1e-9], (np.arange(POINTS) + 0.5) / POINTS])

        def curve(run: Run) -> dict:
            area = auc.estimate(result.scored(run, self.label))
            if not area.defined:
                raise WorkbenchError(f"There is no ROC curve. {area.reason}")
            return {
                "false_positive_rate": [0, 0, *rates[1:], 1],
                "sensitivity": [0, *_mean_sensitivity(result.held_out, run.values[:, focus], case, rates).round(6), 1],
                "auc": area.value,
            }

        return for_each_learner(result, curve)

    def chart(self, table: pd.DataFrame) -> Chart:
        from workbench.charts.curves import square_curves
        from workbench.charts.theme import guide

        axes = {"false_positive_rate": "1 − specificity", "sensitivity": "Sensitivity"}
        return square_curves(table, axes, "auc", "AUC", guide([0, 1], [0, 1]))

    def legend(self, result: Result) -> str:
        averaged = "Each curve is the mean of the folds' curves. " if result.scheme == "folds" else ""
        return f"{averaged}The diagonal is chance."


def _mean_sensitivity(held_out: HeldOut, risk: np.ndarray, case: np.ndarray, rates: np.ndarray) -> np.ndarray:
    order, fold = order_within_folds(held_out, -risk), folds(held_out).of_row
    risk, case = risk[order], case[order]
    case, control = (held_out.weighing.weighted(rows, order) for rows in (case, ~case))
    cases, controls = np.bincount(fold, case), np.bincount(fold, control)
    holds = (cases * controls > 0) & held_out.is_followed
    corners = np.append((risk[1:] != risk[:-1]) | (fold[1:] != fold[:-1]), True) & holds[fold]
    # Laid end to end, with each fold one unit along and one up from the last, all the curves are read in one call.
    x = np.cumsum(control * (holds / np.maximum(controls, 1))[fold])[corners]
    y = np.cumsum(case * (holds / np.maximum(cases, 1))[fold])[corners]
    shift = np.arange(holds.sum())[:, None]
    return (np.interp(rates + shift, np.append(0, x), np.append(0, y)) - shift).mean(axis=0).clip(0, 1)
