"""The radial basis function network: k-means centres, Gaussian units and a linear output layer."""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from pydantic import Field

from workbench.learners.centres import centres_of, gaussian, squared_distances
from workbench.learners.link import best_link
from workbench.learners.penalised import Basis, Loss, Trial, penalty_path, try_penalties
from workbench.learners.rows import Rows, all_rows, held_out_outcomes, tuning_splits, tuning_text
from workbench.learners.scoring import ScoringLearner, ScoringModel
from workbench.learners.training import Training

ROWS_A_CENTRE = 4
WIDTHS = (2, 1, 0.5)


@dataclass(frozen=True, eq=False)
class RbfModel(ScoringModel, kind="rbf"):
    """`centres` are encoded rows, each the mean of `patients` patients. `weights` is centres × outputs."""

    centres: np.ndarray
    patients: np.ndarray
    width: float
    weights: np.ndarray
    intercepts: np.ndarray

    def activations(self, x: np.ndarray) -> np.ndarray:
        return _units(self.centres, self.width, x)

    def scores(self, x: np.ndarray) -> np.ndarray:
        return self.activations(x) @ self.weights + self.intercepts

    def holds_patients(self) -> bool:
        return bool((self.patients == 1).any())


class Rbf(ScoringLearner):
    """Scores a patient by their likeness to typical patients."""

    name = "rbf"
    title = "RBF network"
    for_numbers = True

    centres: int | None = Field(None, ge=1, le=2000, description="How many Gaussian units there are.")
    width: float | None = Field(
        None, ge=1e-6, le=1e6, description="How far a unit reaches, in standard deviations of the predictors."
    )
    penalty: float | None = Field(
        None, ge=0, le=1e9, description="The ridge penalty on the output weights. Larger values give a smoother model."
    )

    def fit_encoded(self, training: Training) -> RbfModel:
        rows, splits = all_rows(training), tuning_splits(training)
        count, loss = self.centres or usual_centres(len(rows)), Loss.usual(rows.outcome)

        @cache
        def basis_of(width: float, some: Rows) -> Basis:
            return Basis.of(some, partial(_units, centres_of(training, some, count).points, width))

        def attempt(width: float) -> Trial:
            path = penalty_path(count, 1e-4) if self.penalty is None else np.array([self.penalty])
            return try_penalties(splits, partial(basis_of, width), loss, path)

        widths = [self.width] if self.width else [float(f"{w * rows.variance**0.5:.2g}") for w in WIDTHS]
        trials = {width: attempt(width) for width in widths}
        width, best = min(trials.items(), key=lambda pair: pair[1].loss)
        link = best_link(rows.outcome, len(rows), best.scores[None], *held_out_outcomes(splits))[1]
        centres = centres_of(training, rows, count)
        tuned = self.open_options(centres=len(centres.points), width=width, penalty=best.penalty)
        weights, intercepts = basis_of(width, rows).solve(loss, best.penalty, 1e-6)
        return RbfModel(link, tuned, centres.points, centres.patients, width, weights, intercepts)

    def methods(self, rows: int, classes: int) -> str:
        return "An RBF network."


def usual_centres(rows: int) -> int:
    return max(2, min(rows // ROWS_A_CENTRE, max(64, min(rows // 16, 256))))


def _units(centres: np.ndarray, width: float, x: np.ndarray) -> np.ndarray:
    return gaussian(squared_distances(x, centres), 0.5 / width**2)
