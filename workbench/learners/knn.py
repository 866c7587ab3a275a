"""The k nearest neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field

from workbench.data.responses import Response, response_for
from workbench.fitted import Fitted
from workbench.learners.abilities import ANY_OUTCOME, Abilities
from workbench.learners.held_out import best_candidate
from workbench.learners.link import plain_link
from workbench.learners.rows import EncodedRows, all_rows, tuning_text
from workbench.learners.scoring import ScoringLearner, ScoringModel
from workbench.learners.training import Training
from workbench.neighbours import nearest

NEIGHBOURS = (1, 3, 5, 9, 15, 25, 45, 75, 125)
TIE_BREAK = 1e-6  # the most that is added to a squared distance


@dataclass(frozen=True, eq=False)
class Voters(Fitted, kind="knn-voters"):
    """The training rows, with their targets as rows × outputs. Of those that are equally near, the first are asked."""

    points: np.ndarray
    targets: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, rows: EncodedRows, seed: int) -> Self:
        # In a table that is sorted by outcome, the first would tilt the vote.
        rows = rows.take(np.random.default_rng(seed).permutation(len(rows)))
        return cls(rows.x, rows.targets.T.copy(), rows.weights)

    def means(self, x: np.ndarray, counts: Sequence[int]) -> np.ndarray:
        """The mean targets with each count of neighbours, as counts × rows × outputs."""
        near = nearest(self._untied, min(max(counts), len(self.points)), np.column_stack([x, np.zeros(len(x))]))[0]
        weights, overall = self.weights[near][:, :, None], np.average(self.targets, axis=0, weights=self.weights)
        votes = self.targets[near] * weights
        return np.stack([(votes[:, :k].sum(axis=1) + overall) / (weights[:, :k].sum(axis=1) + 1) for k in counts])

    @cached_property
    def _untied(self) -> np.ndarray:
        """One more coordinate settles ties. Rounding would settle them by the machine, and by who else is scored."""
        return np.column_stack([self.points, np.sqrt(np.linspace(0, TIE_BREAK, len(self.points)))])


@dataclass(frozen=True, eq=False)
class KnnModel(ScoringModel, kind="knn"):
    voters: Voters
    k: int

    def scores(self, x: np.ndarray) -> np.ndarray:
        return response_for(self.link.classes, self.link.present).as_scores(self.voters.means(x, [self.k])[0])

    def holds_patients(self) -> bool:
        return True


class Knn(ScoringLearner):
    """Gives a patient the mean outcome of the most alike training patients."""

    name = "knn"
    title = "Nearest neighbours"
    abilities = Abilities(ANY_OUTCOME, encodes=True)

    k: int | None = Field(None, ge=1, le=10_000, description="How many neighbours are asked.")

    def fit_encoded(self, training: Training) -> KnnModel:
        def with_each_count(some: EncodedRows, x: np.ndarray) -> np.ndarray:
            return some.response.as_scores(Voters.of(some, training.seed).means(x, NEIGHBOURS))

        rows, k = all_rows(training), self.k or NEIGHBOURS[best_candidate(training, with_each_count)]
        link = plain_link(rows.response, len(rows))
        return KnnModel(link, self.open_options(k=k), Voters.of(rows, training.seed), k)

    def methods(self, rows: int, response: Response) -> str:
        tried = f"k, from {NEIGHBOURS[0]} to {NEIGHBOURS[-1]},"
        tuned = f"{tried} was chosen for the lowest {response.loss_name} in {tuning_text(rows)}"
        return (
            "The k nearest neighbours by Euclidean distance gave their mean outcome, with the training "
            f"set's mean as one more neighbour; {f'k was {self.k}' if self.k else tuned}."
        )
