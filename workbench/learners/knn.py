"""The k nearest neighbours."""

from collections.abc import Callable
from functools import partial

import numpy as np
from pydantic import Field

from workbench.data.responses import Response
from workbench.learners.abilities import CLASSES, NUMBER, Abilities
from workbench.learners.held_out import best_candidate
from workbench.learners.link import plain_link
from workbench.learners.rows import EncodedRows, all_rows, tuning_text
from workbench.learners.scoring import ScoringLearner
from workbench.learners.solvers.scikit_learn import LibraryModel, as_columns
from workbench.learners.training import Training
from workbench.neighbours import nearest

NEIGHBOURS = (1, 3, 5, 9, 15, 25, 45, 75, 125)


class Knn(ScoringLearner):
    """Gives a patient the mean outcome of the most alike training patients."""

    name = "knn"
    title = "Nearest neighbours"
    abilities = Abilities(CLASSES | NUMBER, saveable=False, encodes=True)

    k: int | None = Field(None, ge=1, le=10_000, description="How many neighbours are asked.")

    def fit_encoded(self, training: Training) -> LibraryModel:
        rows, k = all_rows(training), self.k
        if k is None:
            k = NEIGHBOURS[best_candidate(training, lambda some, x: _asker(some, NEIGHBOURS, training.seed)(x))]
        scorer = partial(as_columns, _asker(rows, (k,), training.seed))
        return LibraryModel(plain_link(rows.response, len(rows)), self.open_options(k=k), scorer, keeps_rows=True)

    def methods(self, rows: int, response: Response) -> str:
        tried = f"k, from {NEIGHBOURS[0]} to {NEIGHBOURS[-1]},"
        tuned = f"{tried} was chosen for the lowest {response.loss_name} in {tuning_text(rows)}"
        return (
            "The k nearest neighbours by Euclidean distance gave their mean outcome, with the training "
            f"set's mean as one more neighbour; {f'k was {self.k}' if self.k else tuned}."
        )


def _asker(rows: EncodedRows, counts: tuple[int, ...], seed: int) -> Callable[[np.ndarray], np.ndarray]:
    # Which of equally near rows are taken depends on their order, so sorting by outcome would tilt the vote.
    rows = rows.take(np.random.default_rng(seed).permutation(len(rows)))
    return partial(_neighbour_scores, rows, counts)


def _neighbour_scores(rows: EncodedRows, counts: tuple[int, ...], x: np.ndarray) -> np.ndarray:
    """The scores with each count of neighbours, as counts × rows × outputs."""
    near = nearest(rows.x, min(max(counts), len(rows)), x)[0]
    weights, overall = rows.weights[near][:, :, None], rows.mean_targets
    votes = rows.targets.T[near] * weights
    means = [(votes[:, :k].sum(axis=1) + overall) / (weights[:, :k].sum(axis=1) + 1) for k in counts]
    return rows.response.as_scores(np.stack(means))
