"""Inside a support vector machine: its margin and support vectors."""

import numpy as np
import pandas as pd

from workbench.explain.fitted_model import FittedModel
from workbench.learners.svm import SvmModel

BINS = 40


def is_support_vector(specimen: FittedModel) -> np.ndarray:
    """Which of the rows the machine keeps. One that was fitted on landmarks keeps none."""
    core, x = specimen.core, specimen.encoded.values
    if not isinstance(core, SvmModel) or core.landmarks or not len(core.vectors):
        return np.zeros(len(x), bool)
    # Rows are told apart by one random weighted sum, since a step's rounding can depend on the order of the rows.
    direction = np.random.default_rng(0).random(x.shape[1])
    kept, sums = np.sort(core.vectors @ direction), x @ direction
    slack = 1e-10 * (1 + np.abs(sums))
    return np.searchsorted(kept, sums + slack) > np.searchsorted(kept, sums - slack)


def margins(specimen: FittedModel, core: SvmModel) -> pd.DataFrame:
    """Each row's outcome, `margin` and whether it is a support vector, in the file's order.

    The margin is the score towards the row's own class: past 1 it is clear, and under 0 it is on the wrong side. With
    many classes, that is the score of its class against the rest. For a number it is the error, in SDs.
    """
    scores, y, link = core.scores(specimen.encoded.values), specimen.sample.y, core.link
    if not specimen.labels:
        margin = (y - link.apply(scores)[:, 0]) / link.slope
    elif scores.shape[1] == 1:
        margin = np.where(y == link.present[1], 1, -1) * scores[:, 0]
    else:
        margin = scores[np.arange(len(y)), np.minimum(np.searchsorted(link.present, y), len(link.present) - 1)]
    table = {"row": specimen.row, "outcome": specimen.outcomes, "margin": margin}
    return pd.DataFrame(table | {"support vector": is_support_vector(specimen)}).sort_values("row", ignore_index=True)


def margin_counts(table: pd.DataFrame) -> pd.DataFrame:
    """A histogram of `margins`: from, to, kind and rows."""
    edges = np.histogram_bin_edges(table["margin"], BINS)
    kinds = {"Support vectors": table["support vector"], "Other rows": ~table["support vector"]}
    parts = [
        pd.DataFrame({"from": edges[:-1], "to": edges[1:], "kind": kind, "rows": np.histogram(margin, edges)[0]})
        for kind, rows in kinds.items()
        if len(margin := table["margin"][rows])
    ]
    return pd.concat(parts, ignore_index=True)
