"""A training fold as the numeric learners see it, and its inner splits."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.data.folds import deal_folds, patients_by_stratum
from workbench.data.responses import Response, members
from workbench.data.sample import Sample
from workbench.errors import WorkbenchError
from workbench.learners.training import Training

MANY_ROWS = 2_000
MOST_TUNING_ROWS = 10_000


@dataclass(frozen=True, eq=False)
class EncodedRows:
    """Encoded predictors `x`, with the Response's `targets` and weights that are all above zero."""

    x: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    patients: np.ndarray
    response: Response

    @classmethod
    def of(cls, sample: Sample, response: Response) -> "EncodedRows":
        weights = np.ones(len(sample)) if sample.weights is None else sample.weights
        patients = np.arange(len(sample)) if sample.groups is None else sample.groups
        return cls(sample.predictors.values, response.targets(sample.y), weights, patients, response)

    def __len__(self) -> int:
        return len(self.x)

    def take(self, rows: np.ndarray) -> "EncodedRows":
        return EncodedRows(self.x[rows], self.targets[:, rows], self.weights[rows], self.patients[rows], self.response)

    @property
    def y(self) -> np.ndarray:
        """Each row's position among the classes that are present, or its standardised number."""
        return self.response.one_column(self.targets)

    @property
    def mean_targets(self) -> np.ndarray:
        return np.average(self.targets, axis=1, weights=self.weights)

    def costs(self, balanced: bool) -> np.ndarray:
        """A factor for each row's weight: 1, or else what gives every class the same total."""
        if not balanced:
            return np.ones(len(self))
        of_class = members(self.targets)
        factors = 1 / ((of_class @ self.weights) @ of_class)
        return factors / np.average(factors, weights=self.weights)

    @cached_property
    def variance(self) -> float:
        """The predictors' variances added up: half the mean squared distance between two rows."""
        return float(self.x[:: 1 + len(self) // MOST_TUNING_ROWS].var(axis=0).sum()) or 1.0


@dataclass(frozen=True, eq=False)
class Inner:
    """Rows, and the splits for which their encoding is fair. `held_out` has a row of flags a split."""

    rows: EncodedRows
    held_out: np.ndarray

    @cached_property
    def scored(self) -> np.ndarray:
        """The rows that some split holds out."""
        return np.flatnonzero(self.held_out.any(axis=0))

    @property
    def training_weights(self) -> np.ndarray:
        return self.rows.weights * ~self.held_out

    def held_out_of(self, scores: np.ndarray) -> np.ndarray:
        """From splits × outputs × rows, each scored row's scores in the split that held it out."""
        return scores[self._holder, :, self.scored].T

    @cached_property
    def _holder(self) -> np.ndarray:
        return self.held_out.argmax(axis=0)[self.scored]


def all_rows(training: Training) -> EncodedRows:
    sample = training.encoded()[1]
    return training.shared("rows", lambda: EncodedRows.of(sample, sample.response.settled(sample.y, sample.weights)))


def inner_folds(rows: int) -> int:
    return 5 if rows <= MANY_ROWS else 3


def tuning_splits(training: Training) -> list[Inner]:
    """Inner cross-validation for tuning and calibrating, on a sample of the patients where there are very many."""
    return inner_splits(training, inner_folds(len(all_rows(training))), MOST_TUNING_ROWS)


def tuning_text(rows: int) -> str:
    """Names the splits of `tuning_splits`, for the methods."""
    sampled = f", on a stratified sample of about {MOST_TUNING_ROWS:,} of its rows" if rows > MOST_TUNING_ROWS else ""
    return f"{inner_folds(rows)}-fold cross-validation within the training set{sampled}"


def tuning_scores(rows: int) -> str:
    return f"held-out scores from {tuning_text(rows)}"


def inner_splits(training: Training, folds: int, most_rows: int | None = None) -> list[Inner]:
    """Splits that keep each patient whole. A step that looks at the outcome is fitted afresh for each of them."""
    if most_rows is not None and len(all_rows(training)) <= most_rows:
        most_rows = None
    return training.shared(("inner", folds, most_rows), lambda: _split(training, folds, most_rows))


def held_out_outcomes(splits: list[Inner]) -> tuple[np.ndarray, np.ndarray]:
    """The targets and weights of every scored row, in the order in which the splits give their scores."""
    targets = np.hstack([inner.rows.targets[:, inner.scored] for inner in splits])
    return targets, np.concatenate([inner.rows.weights[inner.scored] for inner in splits])


def _split(training: Training, folds: int, most_rows: int | None) -> list[Inner]:
    sample, rows = training.encoded()[1], all_rows(training)
    rng = np.random.default_rng([training.seed, folds])
    used = np.arange(len(sample))
    if most_rows is not None:
        used, stands_for = _thinned(sample, most_rows, rng)
        weights = rows.weights[used] * stands_for
        sample = replace(sample.take(used), weights=weights / weights.mean())
        rows = EncodedRows.of(sample, rows.response)
    fold = deal_folds(sample, folds, rng)
    if not fold.any():
        raise WorkbenchError("A training set holds one patient, which is too few to tune or calibrate a model on.")
    held_out = fold == np.arange(fold.max() + 1)[:, None]
    if not any(step.supervised for step in training.steps):
        return [Inner(rows, held_out)]
    stepped = training.prepared()[1].weights
    raw = used if stepped is None else np.flatnonzero(stepped > 0)[used]
    refitted = []
    for flags in held_out:
        chain = training.subset(raw[~flags]).encoded()[0]
        x = chain.apply(training.sample.predictors.take(raw)).values
        refitted.append(Inner(replace(rows, x=x), flags[None]))
    return refitted


def _thinned(sample: Sample, most_rows: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """About so many rows, of whole patients, and how many rows each stands for. Rare classes are thinned less."""
    patient, strata = patients_by_stratum(sample)
    sizes = np.bincount(strata)
    share = most_rows / len(sample)
    fewest = max(2, share * len(strata) / (4 * np.count_nonzero(sizes)))
    wanted = np.minimum(sizes, np.ceil(np.maximum(share * sizes, fewest))).astype(np.int64)
    taken = np.zeros(len(strata), dtype=bool)
    for stratum in np.flatnonzero(sizes):
        taken[rng.choice(np.flatnonzero(strata == stratum), wanted[stratum], replace=False)] = True
    used = np.flatnonzero(taken[patient])
    return used, (sizes / np.maximum(wanted, 1))[strata[patient[used]]]
