"""Correlation-based feature selection (Hall, 1999): predictors that go with the outcome, and not with each other."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from workbench.data.sample import Sample
from workbench.errors import WorkbenchError
from workbench.weka.selection.parts import Evaluator, Search
from workbench.weka.selection.tables import Binned

LEAST_GAIN = 1e-5
Associations = Callable[[int], np.ndarray]  # of one predictor with each


class Cfs(Evaluator):
    java_class = "weka.attributeSelection.CfsSubsetEval"
    measure = "symmetric uncertainty with the outcome"
    flags: ClassVar[dict[str, str]] = {"-L": "no_additions", "-P": "pool", "-E": "threads"}
    idle_switches: ClassVar[tuple[str, ...]] = (*Evaluator.idle_switches, "-D", "-Z")
    lacking: ClassVar[dict[str, str]] = {"-M": "missing as a value of its own"}

    no_additions: bool = Field(False, description="Do not add the locally predictive predictors after the search.")
    pool: int = Field(1, ge=0, description="Weka's pool of threads. It changes no result.")
    threads: int = Field(1, ge=0, description="Weka's threads. They change no result.")


class BestFirst(Search):
    java_class = "weka.attributeSelection.BestFirst"
    flags: ClassVar[dict[str, str]] = {"-D": "direction", "-N": "patience"}
    idle_values: ClassVar[tuple[str, ...]] = ("-S",)
    lacking: ClassVar[dict[str, str]] = {"-P": "a set to start from"}

    direction: int = Field(1, ge=0, le=2, description="1 searches forward, from no predictor.")
    patience: int = Field(5, ge=1, le=1000, description="After how many sets in a row that bring no gain it stops.")

    def check_together(self, settings: Mapping[str, Any]) -> None:
        if self.direction != 1:
            way = "in both directions" if self.direction else "backward"
            raise WorkbenchError(f"BestFirst -D {self.direction} (searching {way}) is not available here. Use -D 1.")

    def check(self, evaluator: Evaluator) -> None:
        if not isinstance(evaluator, Cfs):
            raise WorkbenchError(
                f"{evaluator.short_name()} scores predictors one by one, so its search must be Ranker and not "
                'BestFirst. To keep the best 10, give -S "Ranker -N 10".'
            )

    def choose(self, evaluator: Evaluator, sample: Sample) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        assert isinstance(evaluator, Cfs)
        binned = Binned.of(sample)
        # Only predictors that enter a set are crossed with the rest, so a wide table needs no table of all pairs.
        scores, between = binned.with_outcome(), cache(binned.with_predictor)
        kept, order = self._best_set(scores, between), np.argsort(-scores, kind="stable")
        if not evaluator.no_additions:
            kept = _with_locally_predictive(kept, order, scores, between)
        return np.array(sorted(kept), dtype=np.intp), order, scores

    def _best_set(self, scores: np.ndarray, between: Associations) -> list[int]:
        queue: list[tuple[float, list[int]]] = [(0.0, [])]
        (best_merit, best), stale = queue[0], 0
        while queue and stale < self.patience:
            head = queue.pop(0)[1]
            absent = np.delete(np.arange(len(scores)), head)
            merits = _merits(head, scores, between)[absent]
            stale += 1
            for at in np.flatnonzero(merits - best_merit > LEAST_GAIN).tolist():
                if merits[at] - best_merit > LEAST_GAIN:
                    best_merit, best, stale = merits[at], [*head, int(absent[at])], 0
            leading = np.argsort(-merits, kind="stable")[: self.patience]
            queue += [(merits[at], [*head, int(absent[at])]) for at in leading]
            queue = sorted(queue, key=lambda entry: -entry[0])[: self.patience]
        return best

    def recipe(self, evaluator: Evaluator) -> str:
        return "The predictors found by correlation-based feature selection (Hall, 1999) with a best-first search"


def _merits(members: list[int], scores: np.ndarray, between: Associations) -> np.ndarray:
    """A set's merit with each predictor added. Doubles add single-precision numbers exactly, in any order."""
    with_members, pairs = np.zeros(len(scores)), 0.0
    for member in members:
        pairs += with_members[member]
        with_members += between(member)
    return (scores[members].sum() + scores) / np.sqrt(len(members) + 1 + 2 * (pairs + with_members))


def _with_locally_predictive(
    kept: list[int], order: np.ndarray, scores: np.ndarray, between: Associations
) -> list[int]:
    """Adds each predictor that goes with the outcome at least as much as with any that is already kept."""
    kept, closest = list(kept), np.zeros(len(scores))
    for member in kept:
        closest = np.maximum(closest, between(member))
    for at in order[~np.isin(order, kept)].tolist():
        if closest[at] <= scores[at]:
            kept.append(at)
            closest = np.maximum(closest, between(at))
    return kept
