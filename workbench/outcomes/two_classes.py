"""An outcome of two classes, one of which is positive. The file may declare others that no row has."""

from typing import ClassVar

import numpy as np
import pandas as pd

from workbench.data.timing import Timing
from workbench.measures.calibration import intercept, oe_ratio, slope
from workbench.measures.counts import lr_negative, lr_positive, mcc
from workbench.measures.held_out import Scheme
from workbench.measures.losses import brier, log_loss
from workbench.measures.measure import Measure
from workbench.outcomes.classes import Classes, percent, widened

SHARES = "sensitivity, specificity and the predictive values"


class TwoClasses(Classes):
    kind = "two classes"
    measures: ClassVar[tuple[Measure, ...]] = (
        *Classes.headline,
        mcc,
        lr_positive,
        lr_negative,
        brier,
        log_loss,
        oe_ratio,
    )
    calibration = (intercept, slope)

    @classmethod
    def describes(cls, labels: tuple[str, ...], positive: str | None, timing: Timing | None) -> bool:
        return positive is not None and timing is None

    def decide(self, values: np.ndarray, threshold: float | np.ndarray) -> np.ndarray:
        """The positive class from the threshold up. At 0.5 it is the more probable, as in Weka."""
        if np.ndim(threshold) == 0 and threshold == 0.5:
            return super().decide(values, threshold)
        focus, others = self.class_of(None), values.copy()
        others[:, focus] = -1
        return np.where(values[:, focus] >= threshold, focus, others.argmax(axis=1))

    def prediction(self, row: pd.Series, threshold: float | None) -> str:
        return (
            f"{self._risk_called()}: {percent(row[f'p_{self.positive}'])}. "
            f"At the threshold of {threshold:.1%}, the prediction is '{row['predicted']}'."
        )

    def _risk_called(self) -> str:
        return f"Risk that {self.column} is '{self.positive}'"

    def intervals(self, scheme: Scheme) -> list[str]:
        if scheme == "folds":
            return [
                widened("accuracy, F1, the Brier score, log loss and calibration"),
                f"Wilson intervals were used for {SHARES}, and intervals on the log scale for likelihood ratios; "
                "both count each case once.",
            ]
        if scheme == "leave-one-out":
            return [f"The 95% intervals are Wilson's for accuracy, {SHARES}; other measures have none."]
        return [
            f"The 95% intervals are DeLong's for AUC; Wilson's for accuracy, {SHARES}; on the log scale for "
            "likelihood ratios and observed over expected events; and jackknife t intervals for the rest."
        ]
