"""Shapley values of any model's prediction, for which an absent predictor takes each background row's value in turn."""

from collections.abc import Callable
from math import comb

import numpy as np

from workbench.threads import as_ready

Predict = Callable[[np.ndarray], np.ndarray]
Progress = Callable[[int, int], None]  # gets how many are done, and of how many

MOST_EXACT = 6  # predictors
TRIES = 800  # rows scored for one patient, but for the least that many predictors need
PATIENTS_A_TASK = 8


class _EverySubset:
    """The definition itself. `kept` marks the patient's own values, as background rows × subsets × predictors."""

    def __init__(self, rows: int, count: int) -> None:
        subsets, bits = np.arange(2**count), 1 << np.arange(count)
        has = subsets[:, None] & bits > 0
        self.donors, self.kept = np.arange(rows), np.broadcast_to(has[1:-1], (rows, len(has) - 2, count))
        self._joined = subsets[:, None] | bits
        by_size = np.array([*(1 / (count * comb(count - 1, size)) for size in range(count)), 0])
        self._weights = by_size[has.sum(axis=1)]

    def shares(self, values: np.ndarray) -> np.ndarray:
        worth = values.mean(axis=0)
        return self._weights @ (worth[self._joined] - worth[:, None])


class _SomeOrders:
    """Each background row becomes the patient one predictor at a time, in a random order and in its reverse.

    Such a pair is exact where predictors act alone or in twos (Mitchell and others, 2022).
    """

    def __init__(self, rows: int, count: int, seed: int) -> None:
        pairs = rows * max(1, TRIES // (2 * rows * (count - 1)))
        turns = np.random.default_rng(seed).permuted(np.tile(np.arange(count), (pairs, 1)), axis=1)
        self._turns = np.vstack([turns, count - 1 - turns])
        self.donors = np.arange(2 * pairs) % rows
        self.kept = self._turns[:, None] <= np.arange(count - 1)[:, None]

    def shares(self, values: np.ndarray) -> np.ndarray:
        return np.take_along_axis(np.diff(values), self._turns, axis=1).mean(axis=0)


def _skipping_repeats(predict: Predict, rows: np.ndarray) -> np.ndarray:
    """A row equals the one before wherever the patient and the donor agree, as on most yes-or-no predictors."""
    bits = np.ascontiguousarray(rows, float).view(np.int64)  # so that two gaps agree too
    is_new = np.append(True, (bits[1:] != bits[:-1]).any(axis=1))
    return predict(rows[is_new])[is_new.cumsum() - 1]


def shapley_values(
    predict: Predict,
    background: np.ndarray,
    patients: np.ndarray,
    outputs: np.ndarray,
    own: np.ndarray,
    seed: int,
    progress: Progress | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Each patient's base, and the reasons that lead from it to `own`: the prediction in that patient's output.

    Everyone gets the same orders and is scored alone, so that nobody's reasons depend on who else is there.
    """
    rows, count = background.shape
    plan = _EverySubset(rows, count) if count <= MOST_EXACT else _SomeOrders(rows, count, seed)
    starts, donors = predict(background), background[plan.donors, None]
    reasons = np.empty(patients.shape)

    def explain(first: int) -> None:
        for at in range(first, min(first + PATIENTS_A_TASK, len(patients))):
            mixed = np.where(plan.kept, patients[at], donors).reshape(-1, count)
            between = _skipping_repeats(predict, mixed)[:, outputs[at]] if len(mixed) else np.empty(0)
            ends = starts[plan.donors, outputs[at]], np.full(len(donors), own[at])
            with np.errstate(all="ignore"):
                reasons[at] = plan.shares(np.column_stack([ends[0], between.reshape(plan.kept.shape[:2]), ends[1]]))

    firsts = range(0, len(patients), PATIENTS_A_TASK)
    for done, _ in enumerate(as_ready(explain, firsts), 1):
        if progress:
            progress(done, len(firsts))
    return starts.mean(axis=0)[outputs], reasons
