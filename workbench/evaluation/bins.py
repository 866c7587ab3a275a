"""Groups of held-out rows with like predictions, none so small that it would show a single patient."""

from collections.abc import Iterator

import numpy as np

from workbench.evaluation.patients import FEWEST_SHOWN, patients
from workbench.evaluation.tables import ignores_predictors
from workbench.study.result import Result, Run

PATIENTS_A_BIN = 20
USUAL_BINS, MANY_BINS, MANY_PATIENTS = 10, 20, 5000


def prediction_bins(result: Result, run: Run, values: np.ndarray) -> Iterator[tuple[np.ndarray, int]]:
    """Each bin's rows as a mask, and its patients, from the lowest values up. Equal values share a bin."""
    people = patients(result.held_out)
    most = MANY_BINS if people.count >= MANY_PATIENTS else USUAL_BINS
    count = 1 if ignores_predictors(run) else max(1, min(most, people.count // PATIENTS_A_BIN))
    below = np.zeros(len(values), dtype=bool)
    for edge in np.unique(np.quantile(values, np.arange(1, count) / count)):
        # Where the highest value is a common one, the rows that have it still get a bin to themselves.
        upto = values <= edge if edge < values.max() else values < edge
        inside = upto & ~below
        if (size := people.among(inside)) >= FEWEST_SHOWN and people.among(~upto) >= FEWEST_SHOWN:
            yield inside, size
            below = upto
    if (size := people.among(~below)) >= FEWEST_SHOWN:
        yield ~below, size
