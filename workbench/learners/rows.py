"""A training fold as the numeric learners see it, and its inner splits."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.data.folds import deal_folds, patients_by_stratum
from workbench.data.follow_up import FollowUp
from workbench.data.responses import Response, members
from workbench.data.sample import Sample
from workbench.errors import WorkbenchError
from workbench.learners.training import Training

MANY_ROWS = 2_000
MOST_TUNING_ROWS = 10_000
ENOUGH_HELD_OUT = 1_000
MOST_ADAPTING_ROWS = 40_000


@dataclass(frozen=True, eq=False)
class EncodedRows:
    """Encoded predictors `x`, with the Response's `targets` and weights that are all above zero.

    Where a Framing relabelled them, `outcome` has a line of their true targets, and one of the factors that give those
    their weights. Only a learner of the times themselves is left with `follow_up`.
    """

    x: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    patients: np.ndarray
    response: Response
    follow_up: FollowUp | None = None
    outcome: np.ndarray | None = None

    @classmethod
    def of(cls, sample: Sample, response: Response) -> "EncodedRows":
        x, targets = sample.predictors.values, response.targets(sample.y)
        return cls(x, targets, sample.row_weights, sample.patients, response, sample.follow_up)

    def __len__(self) -> int:
        return len(self.x)

    def take(self, rows: np.ndarray) -> "EncodedRows":
        return EncodedRows(
            self.x[rows],
            self.targets[:, rows],
            self.weights[rows],
            self.patients[rows],
            self.response,
            None if self.follow_up is None else self.follow_up.take(rows),
            None if self.outcome is None else self.outcome[:, rows],
        )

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
    """Rows, and the splits for which they and their encoding are fair. `held_out` has a row of flags a split."""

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
    return training.shared("rows", lambda: _all_rows(training))


def _all_rows(training: Training) -> EncodedRows:
    sample = training.encoded()[1]
    rows = EncodedRows.of(sample, sample.response.settled(sample.y, sample.weights))
    if not training.framing.relabels:
        return rows
    known, kept = training.known(), training.framed().row_weights > 0
    weights = known.row_weights[kept]
    return replace(rows, outcome=np.array([known.y[kept], weights / weights[weights > 0].mean() / rows.weights]))


def inner_folds(rows: int) -> int:
    return 5 if rows <= MANY_ROWS else 3


def tuning_splits(training: Training) -> list[Inner]:
    """Inner cross-validation for tuning and calibrating, on a sample of the patients where there are very many."""
    return inner_splits(training, inner_folds(len(all_rows(training))), MOST_TUNING_ROWS)


def tuning_text(rows: int) -> str:
    """Names the splits of `tuning_splits`, for the methods."""
    sampled = f", on a stratified sample of about {MOST_TUNING_ROWS:,} of its rows" if rows > MOST_TUNING_ROWS else ""
    ended = f" (ended once {ENOUGH_HELD_OUT:,} rows had been held out, any commonest class apart)"
    folds = f"{inner_folds(rows)}-fold cross-validation within the training set"
    return f"{folds}{sampled}{ended if rows > ENOUGH_HELD_OUT else ''}"


def tuning_scores(rows: int) -> str:
    return f"held-out scores from {tuning_text(rows)}"


def inner_splits(training: Training, folds: int, most_rows: int | None = None) -> list[Inner]:
    """Splits that keep each patient whole. A step that looks at the outcome is fitted afresh for each of them."""
    if training.prepared()[1].origins is not None:
        return training.shared(("inner", folds, most_rows), lambda: _split_then_resample(training, folds, most_rows))
    return training.shared(("inner", folds, most_rows), lambda: _split(training, folds, most_rows))


def set_aside(training: Training) -> np.ndarray | None:
    """Flags the part of a large training set to which its inputs are adapted. A smaller set has none to spare.

    Inner splits never hold that part out, so they need not adapt the inputs again.
    """
    sample = training.encoded()[1]
    if len(sample) <= MOST_TUNING_ROWS:
        return None
    parts = max(2, -(-len(sample) // MOST_ADAPTING_ROWS))
    aside = training.shared("aside", lambda: deal_folds(sample, parts, np.random.default_rng(training.seed)) == 0)
    return None if aside.all() else aside


def parts_left_out(training: Training, folds: int) -> Inner:
    """All the fold's rows, dealt by patient, for models that each leave a part out. These are not fit to score on."""
    held_out = _dealt(training.encoded()[1], folds, np.random.default_rng([training.seed, folds]))
    aside = set_aside(training) if training.adaptation else None
    return Inner(all_rows(training), held_out if aside is None else held_out & ~aside)


def held_out_outcomes(splits: list[Inner]) -> tuple[np.ndarray, np.ndarray]:
    """The targets and weights of every scored row, in the order in which the splits give their scores."""
    targets = np.hstack([inner.rows.targets[:, inner.scored] for inner in splits])
    return targets, np.concatenate([inner.rows.weights[inner.scored] for inner in splits])


def to_calibrate(splits: list[Inner], scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The held-out scores, targets and weights of the rows whose true outcome is known."""
    targets, weights = held_out_outcomes(splits)
    outcomes = [inner.rows.outcome[:, inner.scored] for inner in splits if inner.rows.outcome is not None]
    if not outcomes:
        return scores, targets, weights
    true, factors = np.hstack(outcomes)
    known = factors > 0
    return scores[:, known], true[None, known], (weights * factors)[known]


def _split(training: Training, folds: int, most_rows: int | None) -> list[Inner]:
    sample, rows = training.encoded()[1], all_rows(training)
    rng = np.random.default_rng([training.seed, folds])
    used = np.arange(len(sample))
    if most_rows is not None and len(rows) > most_rows:
        used, weights = _thinned(sample, most_rows, rng)
        sample = replace(sample.take(used), weights=weights)
        rows = replace(rows.take(used), weights=weights)
    held_out, afresh = _dealt(sample, folds, rng), any(step.supervised for step in training.steps)
    if training.adaptation and not afresh:
        aside = set_aside(training)
        if aside is None or not (held_out & ~aside[used]).any(axis=1).all():
            afresh = True
        else:
            held_out = held_out & ~aside[used]
    if most_rows is not None:
        held_out = held_out[: _enough(rows, held_out)]
    if not afresh:
        return [Inner(rows, held_out) if len(held_out) > 1 else _held_out_last(rows, held_out[0])]
    stepped = training.framed().weights
    raw = used if stepped is None else np.flatnonzero(stepped > 0)[used]
    refitted = []
    for flags in held_out:
        chain = training.subset(raw[~flags]).encoded()[0]
        x = chain.apply(training.sample.predictors.take(raw)).values
        refitted.append(_held_out_last(replace(rows, x=x), flags))
    return refitted


def _enough(rows: EncodedRows, held_out: np.ndarray) -> int:
    """How many of the splits it takes to hold out enough of the rows that tell settings apart."""
    of_class = None if rows.response.numeric else members(rows.targets)
    telling = held_out if of_class is None else held_out & (of_class[of_class.sum(axis=1).argmax()] == 0)
    return 1 + int(np.searchsorted(telling.sum(axis=1).cumsum(), ENOUGH_HELD_OUT))


def _held_out_last(rows: EncodedRows, flags: np.ndarray) -> Inner:
    """In this order, training need not pass over the rows that are held out."""
    order = np.argsort(flags, kind="stable")
    return Inner(rows.take(order), flags[None, order])


def _split_then_resample(training: Training, folds: int, most_rows: int | None) -> list[Inner]:
    """Each split resamples its own training part, so no made-up row is held out, or made from one that is."""
    rows, rng = all_rows(training), np.random.default_rng([training.seed, folds])
    weights = training.weights_if_held_out()
    real = np.flatnonzero(weights > 0)
    raw = replace(training.sample, groups=training.sample.patients)
    # Where a step keeps few of many rows, the rows held out must not outgrow the solver that was chosen for the few.
    most_held = min(most_rows, max(len(rows), MANY_ROWS)) // folds if most_rows else None
    most_trained = most_rows - most_rows // folds if most_rows else None
    splits = []
    for flags in _dealt(raw.take(real), folds, rng):
        chain, trained = replace(training, sample=raw.take(real[~flags]), classless=None).encoded()
        held = replace(raw.take(real[flags]), weights=weights[real[flags]] / weights[real].mean())
        trained, held = _at_most(trained, most_trained, rng), _at_most(held, most_held, rng)
        both = EncodedRows(
            np.vstack([trained.predictors.values, chain.apply(held.predictors).values]),
            rows.response.targets(np.concatenate([trained.y, held.y])),
            np.concatenate([trained.row_weights, held.row_weights]),
            np.concatenate([trained.patients, held.patients]),
            rows.response,
        )
        splits.append(Inner(both, np.arange(len(both))[None] >= len(trained)))
    return splits


def _dealt(sample: Sample, folds: int, rng: np.random.Generator) -> np.ndarray:
    fold = deal_folds(sample, folds, rng)
    if not fold.any():
        raise WorkbenchError("A training set holds one patient, which is too few to tune or calibrate a model on.")
    return fold == np.arange(fold.max() + 1)[:, None]


def _at_most(sample: Sample, most_rows: int | None, rng: np.random.Generator) -> Sample:
    if most_rows is None or len(sample) <= most_rows:
        return sample
    used, weights = _thinned(sample, most_rows, rng)
    return replace(sample.take(used), weights=weights)


def _thinned(sample: Sample, most_rows: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """About so many rows, of whole patients, and weights that make up for the rest. Rare classes are thinned less."""
    patient, strata = patients_by_stratum(sample)
    sizes = np.bincount(strata)
    share = most_rows / len(sample)
    fewest = max(2, share * len(strata) / (4 * np.count_nonzero(sizes)))
    wanted = np.minimum(sizes, np.ceil(np.maximum(share * sizes, fewest))).astype(np.int64)
    taken = np.zeros(len(strata), dtype=bool)
    for stratum in np.flatnonzero(sizes):
        taken[rng.choice(np.flatnonzero(strata == stratum), wanted[stratum], replace=False)] = True
    used = np.flatnonzero(taken[patient])
    weights = sample.row_weights[used] * (sizes / np.maximum(wanted, 1))[strata[patient[used]]]
    return used, weights / weights.mean()
