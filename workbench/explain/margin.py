"""Inside a support vector machine: its margin and support vectors."""

import numpy as np
import pandas as pd

from workbench.explain.fitted_model import FittedModel


def is_support_vector(model: FittedModel) -> np.ndarray:
    """Which of the rows the machine keeps. One that was fitted on landmarks keeps none."""
    margin, x = model.parts.margin, model.encoded.values
    if margin is None or margin.support_vectors is None:
        return np.zeros(len(x), bool)
    # Rows are told apart by one random weighted sum, since a step's rounding can depend on the order of the rows.
    direction = np.random.default_rng(0).random(x.shape[1])
    kept, sums = np.sort(margin.support_vectors @ direction), x @ direction
    slack = 1e-10 * (1 + np.abs(sums))
    return np.searchsorted(kept, sums + slack) > np.searchsorted(kept, sums - slack)


def margins(model: FittedModel) -> pd.DataFrame:
    """Each row's outcome, `margin` and whether it is a support vector, in the file's order.

    The margin is the score towards the row's own class: past 1 it is clear, and under 0 it is on the wrong side. With
    many classes, that is the score of its class against the rest. For a number it is the error, in SDs.
    A row that was censored early has no class of its own, and is left out.
    """
    core = model.core
    assert core
    scores, y, link = core.scores(model.encoded.values), model.sample.y, core.link
    if model.outcome.in_units:
        margin = (y - link.apply(scores)[:, 0]) / link.slope
    elif scores.shape[1] == 1:
        margin = np.where(y == link.present[1], 1, -1) * scores[:, 0]
    else:
        margin = scores[np.arange(len(y)), np.minimum(np.searchsorted(link.present, y), len(link.present) - 1)]
    table = pd.DataFrame({"row": model.row, "outcome": model.outcome.spelled(y), "margin": margin})
    known = slice(None) if model.sample.follow_up is None else model.sample.follow_up.known
    return table.assign(**{"support vector": is_support_vector(model)})[known].sort_values("row", ignore_index=True)
