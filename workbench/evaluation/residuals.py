"""A numeric outcome against its prediction, in bands of the prediction."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError
from workbench.evaluation.bins import prediction_bins
from workbench.evaluation.tables import learner_rows
from workbench.study.result import Result

SPREAD = ["lower_quartile", "median", "upper_quartile"]


def predicted_against_observed(result: Result) -> pd.DataFrame:
    """Columns: learner, predicted and observed (a band's means), the observed quartiles, and rows."""
    return _banded(result, "observed", lambda observed, _: observed)


def residuals(result: Result) -> pd.DataFrame:
    """The same for `residual`, which is the observed value minus the predicted one."""
    return _banded(result, "residual", np.subtract)


def _banded(result: Result, name: str, of: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> pd.DataFrame:
    if result.labels:
        raise WorkbenchError(f"This needs a numeric outcome, and {result.study.target} holds classes.")
    held_out, rows = result.held_out, []
    for run in result.runs:
        predicted = run.values[:, 0]
        for inside, _ in prediction_bins(result, run, predicted):
            values = of(held_out.y[inside], predicted[inside])
            quartiles, size = np.quantile(values, [0.25, 0.5, 0.75]), len(values) / held_out.repeats
            rows.append((run.name, predicted[inside].mean(), values.mean(), *quartiles, size))
    return learner_rows(result, rows, ["predicted", name, *SPREAD, "rows"])
