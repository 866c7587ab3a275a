"""The radial basis function network: k-means centres, Gaussian units and a linear output layer."""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from pydantic import Field

from workbench.data.responses import Response
from workbench.learners.abilities import ANY_OUTCOME, Abilities
from workbench.learners.adapting import AdaptingLearner, CutoffsOption, RelevanceOption, cutoffs_in
from workbench.learners.framing import AROUND_HORIZON
from workbench.learners.link import calibrated_link, calibration_text
from workbench.learners.parts import Centres, ModelParts
from workbench.learners.rows import EncodedRows, all_rows, tuning_scores, tuning_splits
from workbench.learners.scoring import ScoringModel
from workbench.learners.solvers.centres import centres_of, gaussian, tuning_centres, usual_centres
from workbench.learners.solvers.penalised import Basis, Loss, try_penalties
from workbench.learners.training import Training
from workbench.learners.tuning import Trial, round_values, smoothest_best, two_figures
from workbench.neighbours import squared_distances

WIDTHS = (2, 1, 0.5, 0.25)  # times the root of the predictors' summed variance
LEAST_PENALTY = 1e-4


@dataclass(frozen=True, eq=False)
class RbfModel(ScoringModel, kind="rbf"):
    """`centres` are encoded rows, each the mean of `patients` patients. `weights` is centres × outputs."""

    centres: np.ndarray
    patients: np.ndarray
    width: float
    weights: np.ndarray
    intercepts: np.ndarray

    def scores(self, x: np.ndarray) -> np.ndarray:
        return _units(self.centres, self.width, x) @ self.weights + self.intercepts

    def holds_patients(self) -> bool:
        return bool((self.patients == 1).any())

    def parts(self) -> ModelParts:
        return ModelParts(centres=Centres(self.centres, self.width, self.weights))


class Rbf(AdaptingLearner):
    """Scores a patient by their likeness to typical patients."""

    name = "rbf"
    title = "RBF network"
    abilities = Abilities(ANY_OUTCOME, encodes=True, framing=AROUND_HORIZON)

    centres: int | None = Field(None, ge=1, le=2000, description="How many Gaussian units there are.")
    width: float | None = Field(
        None, ge=1e-6, le=1e6, description="How far a unit reaches, in standard deviations of the predictors."
    )
    penalty: float | None = Field(
        None, ge=0, le=1e9, description="The ridge penalty on the output weights. Larger values give a smoother model."
    )
    cutoffs: CutoffsOption = None
    relevance: RelevanceOption = None

    @property
    def takes_plain_inputs(self) -> bool:
        return self.width is not None

    def fit_encoded(self, training: Training) -> RbfModel:
        rows, splits = all_rows(training), tuning_splits(training)
        (count, few), loss = self._counts(len(rows)), Loss.usual(rows.response)

        @cache
        def basis_of(count: int, width: float, some: EncodedRows) -> Basis:
            return Basis.of(some, partial(_units, centres_of(training, some, count).points, width))

        def attempt(width: float) -> Trial:
            path = round_values(LEAST_PENALTY, few)[::-1] if self.penalty is None else np.array([self.penalty])
            return try_penalties(splits, partial(basis_of, few, width), loss, path)

        widths = [self.width] if self.width else [two_figures(width * rows.variance**0.5) for width in WIDTHS]
        width, best = smoothest_best(widths, attempt)
        # Twice the units share the same work with half the weights, which halves their summed squares.
        centres, penalty = centres_of(training, rows, count), best.setting * count / few
        tuned = self.open_options(centres=len(centres.points), width=width, penalty=penalty) | cutoffs_in(training)
        weights, intercepts = basis_of(count, width, rows).solve_as_tuned(loss, penalty)
        link = calibrated_link(rows, splits, best.scores)
        return RbfModel(link, tuned, centres.points, centres.patients, width, weights, intercepts)

    def _counts(self, rows: int) -> tuple[int, int]:
        """The units of the model, and of those that tune it."""
        count = self.centres or usual_centres(rows)
        return count, tuning_centres(rows) if self.centres is None and self.penalty is None else count

    def methods(self, rows: int, response: Response) -> str:
        count, few = self._counts(rows)
        built = (
            f"A radial basis function network had up to {count} Gaussian units of one width, centred by k-means, and "
            f"a linear output layer, fitted by {response.fitting_name} with a ridge penalty."
        )
        settings = self.settings_text({"width": self.width, "penalty": self.penalty}, rows)
        if few < count:
            settings.append(f"Tuning used {few} units, and the penalty was then raised in proportion.")
        return " ".join([built, *self.adapting_text(rows), *settings, *calibration_text(response, tuning_scores(rows))])


def _units(centres: np.ndarray, width: float, x: np.ndarray) -> np.ndarray:
    return gaussian(squared_distances(x, centres.astype(x.dtype, copy=False)), 0.5 / width**2)
