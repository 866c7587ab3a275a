"""Tuning and calibrating on the inner splits, for learners that fit one split at a time."""

from collections.abc import Callable

import numpy as np

from workbench.learners.link import Link, calibrated_link
from workbench.learners.rows import EncodedRows, Inner, all_rows, held_out_outcomes, tuning_splits
from workbench.learners.training import Training

# From a split's training rows and held-out predictors to rows × outputs, with any candidates on a first axis.
Scorer = Callable[[EncodedRows, np.ndarray], np.ndarray]


def best_candidate(training: Training, score: Scorer) -> int:
    """The first with the least log loss or squared error, where scores need no calibration."""
    splits = tuning_splits(training)
    targets, weights = held_out_outcomes(splits)
    return int(np.argmin(splits[0].rows.response.score_losses(_scores(splits, score), targets) @ weights))


def held_out_link(training: Training, score: Scorer) -> Link:
    splits = tuning_splits(training)
    return calibrated_link(all_rows(training), splits, _scores(splits, score))


def _scores(splits: list[Inner], score: Scorer) -> np.ndarray:
    """Outputs × rows on the last axes, in the order of `held_out_outcomes`."""
    parts = []
    for inner in splits:
        scores = [score(inner.rows.take(np.flatnonzero(~flags)), inner.rows.x[flags]) for flags in inner.held_out]
        parts.append(np.concatenate(scores, axis=-2)[..., np.argsort(inner.held_out.nonzero()[1]), :])
    return np.concatenate(parts, axis=-2).mT
