"""Linear regression with a ridge penalty, and the model and recipe that it shares with logistic regression."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from pydantic import Field

from workbench.data.responses import Response
from workbench.learners.abilities import NUMBER, Abilities
from workbench.learners.link import plain_link
from workbench.learners.parts import Layers, ModelParts
from workbench.learners.rows import all_rows, tuning_splits, tuning_text
from workbench.learners.scoring import ScoringLearner, ScoringModel
from workbench.learners.solvers.penalised import Basis, Loss, try_penalties
from workbench.learners.training import Training
from workbench.learners.tuning import round_values

TOLERANCE = 1e-11  # the coefficients themselves are read, so they are found more exactly than predictions need


@dataclass(frozen=True, eq=False)
class LinearModel(ScoringModel, kind="linear"):
    """`weights` has a row an encoded column, and a column an output."""

    weights: np.ndarray
    intercepts: np.ndarray

    def scores(self, x: np.ndarray) -> np.ndarray:
        return x @ self.weights + self.intercepts

    def parts(self) -> ModelParts:
        return ModelParts(Layers((self.weights,)))


class RidgeRegression(ScoringLearner):
    """One weighted sum of the encoded predictors for each output."""

    abilities = Abilities(baseline=True, encodes=True)

    penalty: float | None = Field(
        None, ge=0, le=1e9, description="The ridge penalty. Larger values shrink the coefficients more; 0 is none."
    )

    def fit_encoded(self, training: Training) -> LinearModel:
        rows, basis_of = all_rows(training), cache(Basis.of)
        loss, penalty = Loss.usual(rows.response), self.penalty
        if penalty is None:
            splits = tuning_splits(training)
            path = round_values(rows.variance * 1e-3, len(splits[0].rows) * rows.variance)[::-1]
            penalty = try_penalties(splits, basis_of, loss, path).setting
        weights, intercepts = basis_of(rows).solve(loss, penalty, TOLERANCE)
        return LinearModel(
            plain_link(rows.response, len(rows)), self.open_options(penalty=penalty), weights, intercepts
        )

    def methods(self, rows: int, response: Response) -> str:
        kind = "Multinomial logistic regression" if response.classes > 2 else self.title
        penalty = f"a ridge penalty of {self.penalty:g}" if self.penalty else "no penalty"
        if self.penalty is None:
            penalty = f"a ridge penalty, chosen for the lowest {response.loss_name} in {tuning_text(rows)}"
        return f"{kind} was fitted by {response.fitting_name} with {penalty}."


class Linear(RidgeRegression):
    """Least squares, for a numeric outcome."""

    name = "linear"
    title = "Linear regression"
    abilities = Abilities(NUMBER, baseline=True, encodes=True)
