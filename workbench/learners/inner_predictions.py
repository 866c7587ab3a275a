"""Honest predictions for training rows, by cross-validation inside the training fold."""

import numpy as np

from workbench.errors import WorkbenchError
from workbench.learners.learner import Learner
from workbench.learners.training import Training

INNER_FOLDS = 5


def inner_predictions(learner: Learner, training: Training) -> np.ndarray:
    """Each training row's prediction from a model, steps included, that never saw its patient."""
    splits = training.splits(INNER_FOLDS)
    if not splits:
        raise WorkbenchError("A training fold holds one patient, which is too few to choose anything from.")
    sample = training.sample
    parts = [learner.fit(training.subset(train)).predict(sample.predictors.take(held)) for train, held in splits]
    return np.concatenate(parts)[np.argsort(np.concatenate([held for _, held in splits]))]
