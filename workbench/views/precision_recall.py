"""Precision-recall curves."""

from typing import Self

import numpy as np
import pandas as pd

from workbench.study.result import Result, Run
from workbench.views.kit.tables import cases_of, for_each_learner
from workbench.views.result_view import Chart, ClassView

POINTS = 200


class PrecisionRecall(ClassView):
    name = "precision-recall"
    title = "Precision-recall curves"
    help = "The PPV, as more of the cases are found. The grey line is guessing."
    tab = "ROC"
    is_curve = True

    @classmethod
    def routine(cls, result: Result) -> list[Self]:
        return [] if result.positive is None else [cls()]

    def table(self, result: Result) -> pd.DataFrame:
        """Columns: learner, sensitivity, ppv, average_precision, prevalence.

        The folds are pooled, because precision within a small fold is biased upwards.
        """
        focus, case = cases_of(result, self.label)
        levels = np.arange(1, POINTS + 1) / POINTS
        weighing = result.held_out.weighing
        weights = weighing.weighted(np.ones(len(case)))
        known = np.flatnonzero(weights)

        def curve(run: Run) -> dict:
            order = known[np.argsort(-run.values[known, focus])]
            risk = run.values[order, focus]
            corners = np.flatnonzero(np.append(risk[1:] != risk[:-1], True))
            found, called = (np.cumsum(each[order])[corners] for each in (weighing.weighted(case), weights))
            recall, precision = found / found[-1], found / called
            return {
                "sensitivity": levels,
                "ppv": precision[np.searchsorted(recall, levels)],
                "average_precision": np.sum(np.diff(recall, prepend=0) * precision),
                "prevalence": weighing.mean(case),
            }

        return for_each_learner(result, curve)

    def chart(self, table: pd.DataFrame) -> Chart:
        from workbench.charts.curves import square_curves
        from workbench.charts.theme import guide

        axes = {"sensitivity": "Sensitivity (recall)", "ppv": "PPV (precision)"}
        chance = guide([0, 1], [table["prevalence"].max()] * 2)
        return square_curves(table, axes, "average_precision", "average precision", chance)

    def in_appendix(self, result: Result) -> bool:
        return True

    def legend(self, result: Result) -> str:
        return "The grey line is the share of patients with the outcome, which is the PPV of a guess."
