"""A few invented patients who stand for the training rows, and against whom a patient's reasons are found."""

import numpy as np
import pandas as pd

from workbench.data.sample import Predictors, Sample
from workbench.learners.learner import Model
from workbench.measures.patients import FEWEST_SHOWN

INVENTED = 20
MOST_PREDICTORS = 500  # the work for one patient grows with the square of their number
MOST_PATIENTS = 20_000
ROWS_SCORED = 2_000
ARRANGEMENTS = 100


def background_of(model: Model, sample: Sample, measured: Predictors, seed: int) -> np.ndarray | None:
    """The invented patients, a row each, or None for too wide a table. `measured` lacks what counts as missing.

    Each column has the middles of the predictor's twentieths. They are dealt to the rows so that their ranks correlate
    as in training (Iman and Conover, 1982). Of several such deals, that is kept whose mean prediction is nearest the
    training patients'.
    """
    if len(measured.columns) > MOST_PREDICTORS:
        return None
    rng = np.random.default_rng(seed)
    shuffled = rng.permutation(np.flatnonzero(sample.row_weights > 0))
    rows = shuffled[np.sort(np.unique(sample.individuals[shuffled], return_index=True)[1])][:MOST_PATIENTS]
    values, weights = measured.values[rows], sample.row_weights[rows]
    pairs = zip(values.T, measured.is_category, strict=True)
    spread = np.column_stack([_spread(column, weights, is_category) for column, is_category in pairs])
    draws = rng.normal(size=(ARRANGEMENTS, *spread.shape)) @ _correlation_factor(values)
    deals = np.take_along_axis(spread[None], draws.argsort(axis=1).argsort(axis=1), axis=1)
    with np.errstate(all="ignore"):
        real = model.predict(sample.predictors.take(rows[:ROWS_SCORED]))
        invented = model.predict(Predictors(np.concatenate(deals), measured.columns))
        means = invented.reshape(ARRANGEMENTS, INVENTED, -1).mean(axis=1)
        misses = np.abs(means - np.average(real, axis=0, weights=weights[:ROWS_SCORED])).sum(axis=1)
    return deals[np.nan_to_num(misses, nan=np.inf).argmin()].copy()


def _spread(values: np.ndarray, weights: np.ndarray, is_category: bool) -> np.ndarray:
    """Evenly spaced values of one predictor, gaps last. Several patients share each, or it is a mean of several."""
    order = np.argsort(values)
    values, weights = values[order], weights[order]
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    rare = (counts[which] < FEWEST_SHOWN) & ~np.isnan(values)
    if is_category or rare.sum() < FEWEST_SHOWN:
        values, weights = values[~rare], weights[~rare]
    else:
        group = np.minimum(np.arange(rare.sum()) // FEWEST_SHOWN, rare.sum() // FEWEST_SHOWN - 1)
        values[rare] = np.bincount(group, values[rare] / np.bincount(group)[group])[group]
    if not len(values):
        return np.full(INVENTED, np.nan)
    reached = np.cumsum(weights)
    return np.sort(values[np.searchsorted(reached, (np.arange(INVENTED) + 0.5) / INVENTED * reached[-1])])


def _correlation_factor(values: np.ndarray) -> np.ndarray:
    """What gives independent draws the columns' rank correlations. Nothing else of the rows goes into it."""
    ranks = pd.DataFrame(values).rank(na_option="bottom").to_numpy() - (len(values) + 1) / 2
    ranks /= np.maximum(np.linalg.norm(ranks, axis=0), 1e-9)
    return np.linalg.cholesky(ranks.T @ ranks + 1e-6 * np.eye(values.shape[1])).T
