"""Dealing patients into folds, for the outer cross-validation and the inner splits alike."""

import numpy as np

from workbench.data.sample import Sample


def patients_by_stratum(sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    """Each row's patient, numbered from 0, and each patient's stratum.

    A numeric outcome is stratified by its fifths. A patient with several classes counts under the rarest.
    """
    strata = sample.strata
    if sample.groups is None:
        return np.arange(len(sample)), strata
    patient = np.unique(sample.groups, return_inverse=True)[1]
    of_patient = np.full(patient.max() + 1, strata.max())
    np.minimum.at(of_patient, patient, strata)
    return patient, of_patient


def shuffled_ranks(sample: Sample, rng: np.random.Generator) -> np.ndarray:
    """For each row, its patient's place in a line-up that is sorted by stratum and shuffled within it."""
    patient, strata = patients_by_stratum(sample)
    order = rng.permutation(len(strata))
    order = order[np.argsort(strata[order], kind="stable")]
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    return ranks[patient]


def deal_folds(sample: Sample, folds: int, rng: np.random.Generator) -> np.ndarray:
    """Each row's fold, from 0. With fewer patients than folds, the last folds are empty."""
    return shuffled_ranks(sample, rng) % folds
