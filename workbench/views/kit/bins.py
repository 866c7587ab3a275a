"""Groups of held-out rows with like predictions, none so small that it would show a single patient."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from workbench.measures.patients import FEWEST_SHOWN, patients
from workbench.study.result import Result, Run
from workbench.views.kit.tables import learner_rows

PATIENTS_A_BIN = 20
USUAL_BINS, MANY_BINS, MANY_PATIENTS = 10, 20, 5000


def prediction_bins(result: Result, run: Run, values: np.ndarray) -> Iterator[tuple[np.ndarray, int]]:
    """Each bin's rows as a mask, and its patients, from the lowest values up. Equal values share a bin.

    Only the patients whose outcome is known count towards its size.
    """
    people, below = patients(result.held_out), np.zeros(len(values), dtype=bool)

    def known(rows: np.ndarray) -> int:
        return people.among(people.weighing.known(rows))

    everyone = known(~below)
    most = MANY_BINS if everyone >= MANY_PATIENTS else USUAL_BINS
    count = 1 if run.ignores_predictors else max(1, min(most, everyone // PATIENTS_A_BIN))
    for edge in np.unique(np.quantile(values, np.arange(1, count) / count)):
        # Where the highest value is a common one, the rows that have it still get a bin to themselves.
        upto = values <= edge if edge < values.max() else values < edge
        inside = upto & ~below
        if (size := known(inside)) >= FEWEST_SHOWN and known(~upto) >= FEWEST_SHOWN:
            yield inside, size
            below = upto
    if (size := known(~below)) >= FEWEST_SHOWN:
        yield ~below, size


def banded(result: Result, name: str, of: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> pd.DataFrame:
    """A function of a number and its prediction, in bands: learner, predicted, its mean and quartiles, rows."""
    held_out, rows = result.held_out, []
    for run in result.runs:
        predicted = run.values[:, 0]
        for inside, _ in prediction_bins(result, run, predicted):
            values = of(held_out.y[inside], predicted[inside])
            quartiles, size = np.quantile(values, [0.25, 0.5, 0.75]), len(values) / held_out.repeats
            rows.append((run.name, predicted[inside].mean(), values.mean(), *quartiles, size))
    return learner_rows(result, rows, ["predicted", name, "lower_quartile", "median", "upper_quartile", "rows"])
