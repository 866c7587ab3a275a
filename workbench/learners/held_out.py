"""Scores of the inner splits' held-out rows, for learners that fit one split at a time."""

from collections.abc import Callable

import numpy as np

from workbench.learners.rows import EncodedRows, Inner, held_out_outcomes


def held_out_scores(splits: list[Inner], score: Callable[[EncodedRows, np.ndarray], np.ndarray]) -> np.ndarray:
    """Candidates × outputs × rows, in the order of `held_out_outcomes`.

    `score` gets a split's training rows and held-out predictors, and gives candidates × rows × outputs.
    """
    parts = []
    for inner in splits:
        scores = [score(inner.rows.take(np.flatnonzero(~flags)), inner.rows.x[flags]) for flags in inner.held_out]
        parts.append(np.concatenate(scores, axis=1)[:, np.argsort(inner.held_out.nonzero()[1])])
    return np.concatenate(parts, axis=1).transpose(0, 2, 1)


def least_loss(splits: list[Inner], scores: np.ndarray) -> int:
    """The first candidate with the least log loss or squared error, where scores need no calibration."""
    targets, weights = held_out_outcomes(splits)
    return int(np.argmin(splits[0].rows.response.score_losses(scores, targets) @ weights))
