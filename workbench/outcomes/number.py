"""An outcome that is a number."""

import numpy as np
import pandas as pd

from workbench.data.coding import OutcomeCoding, Recoding
from workbench.data.matching import as_numbers
from workbench.data.timing import Timing
from workbench.errors import WorkbenchError
from workbench.measures.blocks import folds
from workbench.measures.calibration import line_slope, mean_error
from workbench.measures.held_out import HeldOut, Predictions, Scheme
from workbench.measures.losses import mae, r2, rmse
from workbench.measures.measure import Measure
from workbench.numerals import plain
from workbench.outcomes.outcome import Outcome, lead_over_chance

LARGEST = 1e50


class NumberCoding(OutcomeCoding):
    def encode(self, column: pd.Series, rows: np.ndarray, file: str) -> np.ndarray:
        numbers = as_numbers(column.iloc[rows], file)
        if (np.abs(numbers) > LARGEST).any():
            raise WorkbenchError(f"In {file}, {column.name} has values too large to square. Use a larger unit.")
        return numbers


class Number(Outcome):
    kind = task = "number"
    learners = ("svm", "mlp", "rbf", "linear", "mean")
    measures = headline = (rmse, mae, r2)
    calibration = (mean_error, line_slope)
    needed, being = "a numeric outcome", "is a number"
    output, value_name = "a number", "prediction"
    in_units, leading = True, 0

    @classmethod
    def describes(cls, labels: tuple[str, ...], positive: str | None, timing: Timing | None) -> bool:
        return not labels

    @classmethod
    def coding(cls, column: pd.Series, rows: np.ndarray, file: str, asked: Recoding) -> OutcomeCoding:
        name = column.name
        if asked.cut is not None:
            raise WorkbenchError(f"A cut makes two classes of {name}, but the task is a number. Remove one of the two.")
        if asked.positive is not None or asked.merge:
            raise WorkbenchError(
                f"{name} is taken as a number, so it has no class to {'merge' if asked.merge else 'call positive'}. "
                "Cut it at a value, or set the task to classes."
            )
        if np.ptp(as_numbers(column.iloc[rows], file)) == 0:
            raise WorkbenchError(
                f"{name} has the same value in all {len(rows):,} rows, so there is nothing to predict."
            )
        return NumberCoding()

    def compared(self, scheme: Scheme) -> tuple[Measure, ...]:
        return self.measures

    def against_guess(self, of: Predictions) -> tuple[float, float]:
        return lead_over_chance(r2, of)

    def by_fold(self, whole: Predictions, of_class: Predictions) -> dict[str, np.ndarray]:
        error, parts = whole.called - whole.held_out.y, folds(whole.held_out)
        return {rmse.key: np.sqrt(parts.means(np.square(error))), mae.key: parts.means(np.abs(error))}

    def decide(self, values: np.ndarray, threshold: float | np.ndarray) -> np.ndarray:
        return values[:, 0]

    def spelled(self, y: np.ndarray) -> np.ndarray:
        return y

    def errors(self, y: np.ndarray, values: np.ndarray) -> tuple[str, np.ndarray]:
        return "Absolute error", np.abs(values[:, 0] - y)

    def predicted(self, label: str | None = None) -> tuple[str, int]:
        return f"Predicted {self.column}", 0

    def in_brief(self, value: float) -> str:
        return f"predicts {plain(value)}"

    def prediction(self, row: pd.Series, threshold: float | None) -> str:
        return f"Predicted {self.column}: {row['predicted']:.4g}."

    def guess(self, scheme: Scheme) -> str:
        return "predicting the mean"

    def estimation(self, held_out: HeldOut, scheme: Scheme) -> list[str]:
        return ["RMSE, MAE and R² were computed on all the held-out predictions together."]

    def intervals(self, scheme: Scheme) -> list[str]:
        return [] if scheme == "folds" else ["The 95% intervals are jackknife t intervals over patients."]

    def tests(self, scheme: Scheme) -> str:
        return "a paired t test over patients"
