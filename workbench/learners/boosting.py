"""Gradient boosting, fitted by scikit-learn and kept as plain arrays."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pydantic import Field

from workbench.data.responses import Response, members
from workbench.learners.abilities import ANY_OUTCOME, Abilities
from workbench.learners.held_out import held_out_link
from workbench.learners.link import plain_link
from workbench.learners.nodes import Nodes, joined
from workbench.learners.rows import EncodedRows, all_rows, inner_splits
from workbench.learners.scoring import CORRECTION, ScoringLearner, ScoringModel
from workbench.learners.solvers.scikit_learn import boosted_trees, one_thread, scikit_learn
from workbench.learners.training import Training

MOST_ROUNDS, PATIENCE, STOPPING_FOLDS = 500, 10, 5
LEAST_GAIN = 1e-3  # in mean loss, over PATIENCE rounds


@dataclass(frozen=True, eq=False)
class BoostedModel(ScoringModel, kind="boosting"):
    """Each tree adds to the scores that everyone has at the `start`."""

    nodes: Nodes
    roots: np.ndarray
    start: np.ndarray

    def scores(self, x: np.ndarray) -> np.ndarray:
        return self.start + self.nodes.answers(x, self.roots)

    def holds_patients(self) -> bool:
        return self.nodes.holds_patients


class Boosting(ScoringLearner):
    """Adds small trees one by one, each fitted to what the others got wrong."""

    name = "boosting"
    title = "Gradient boosting"
    abilities = Abilities(ANY_OUTCOME, encodes=True)
    correction = f"{CORRECTION} Before that, they were calibrated to the rebalanced classes by inner cross-validation."

    rounds: int | None = Field(
        None, ge=1, le=10_000, description="How many trees are added. If unset, it stops when they stop helping."
    )
    learning_rate: float = Field(0.1, gt=0, le=1, description="How much of each tree's correction is taken.")
    depth: int = Field(4, ge=1, le=30, description="The depth of each tree.")

    def fit_encoded(self, training: Training) -> BoostedModel:
        with one_thread():
            rounds = self.rounds or self._best_rounds(training)
            model = self._boosted(all_rows(training), rounds, training.seed)
            if not training.is_skewed:
                return model

            def score(some: EncodedRows, x: np.ndarray) -> np.ndarray:
                # A split that lacks a class could not score it.
                is_whole = members(some.targets).any(axis=1).all()
                return self._boosted(some, rounds, training.seed).scores(x) if is_whole else 0 * model.scores(x)

            # The trees learn the few rows of a rare class by heart, which partly undoes the balancing.
            return replace(model, link=held_out_link(training, score))

    def _boosted(self, rows: EncodedRows, rounds: int, seed: int) -> BoostedModel:
        booster = self._booster(rows, seed, max_iter=rounds, early_stopping=False)
        booster.fit(rows.x, rows.y, rows.weights)
        start, trees = boosted_trees(booster)
        link = plain_link(rows.response, len(rows))
        return BoostedModel(link, self.open_options(rounds=rounds), *joined(trees), start)

    def methods(self, rows: int, response: Response) -> str:
        stopped = (
            f"The number of rounds, at most {MOST_ROUNDS}, was that with the least loss on a held-out fifth of the "
            "training set's patients, and the model was then refitted on all of them."
        )
        rounds = f"It ran {self.rounds} rounds." if self.rounds else stopped
        return (
            f"Gradient boosting (scikit-learn's histogram method) used trees of depth {self.depth}, a learning rate of "
            f"{self.learning_rate:g} and a ridge penalty of 1. {rounds}"
        )

    def _booster(self, rows: EncodedRows, seed: int, **stopping: Any) -> Any:
        ensemble = scikit_learn("ensemble")
        kind = (
            ensemble.HistGradientBoostingRegressor if rows.response.numeric else ensemble.HistGradientBoostingClassifier
        )
        return kind(
            learning_rate=self.learning_rate,
            max_depth=self.depth,
            min_samples_leaf=int(np.clip(len(rows) // 20, 1, 20)),
            l2_regularization=1,
            random_state=seed,
            **stopping,
        )

    def _best_rounds(self, training: Training) -> int:
        """scikit-learn's own early stopping would put one patient's rows on both sides of its split."""
        inner = inner_splits(training, STOPPING_FOLDS)[0]
        rows, y, held = inner.rows, inner.rows.y, inner.held_out[0]
        checked = held if rows.response.numeric else held & np.isin(y, y[~held])
        if not checked.any() or np.ptp(y[~held]) == 0:
            return PATIENCE
        booster = self._booster(
            rows, training.seed, max_iter=MOST_ROUNDS, early_stopping=True, n_iter_no_change=PATIENCE, tol=LEAST_GAIN
        )
        validation = {"X_val": rows.x[checked], "y_val": y[checked], "sample_weight_val": rows.weights[checked]}
        booster.fit(rows.x[~held], y[~held], rows.weights[~held], **validation)
        return max(1, int(booster.validation_score_.argmax()))
