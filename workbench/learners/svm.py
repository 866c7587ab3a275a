"""The support vector machine, for classes and for a numeric outcome."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from workbench.data.responses import Response
from workbench.learners.abilities import ANY_OUTCOME, Abilities
from workbench.learners.adapting import AdaptingLearner, CutoffsOption, RelevanceOption, cutoffs_in
from workbench.learners.framing import AROUND_HORIZON
from workbench.learners.learner import Model
from workbench.learners.link import calibrated_link, calibration_text, platt
from workbench.learners.parts import Layers, Margin, ModelParts
from workbench.learners.rows import EncodedRows, Inner, all_rows, held_out_outcomes, tuning_scores, tuning_splits
from workbench.learners.scoring import ScoringModel
from workbench.learners.solvers.centres import KMeansCentres, centres_of, tuning_centres, usual_centres
from workbench.learners.solvers.descent import SQUARED_ERROR, SQUARED_HINGE
from workbench.learners.solvers.kernels import Kernel, KernelName
from workbench.learners.solvers.penalised import Basis, Loss, try_penalties
from workbench.learners.solvers.smo import Dual
from workbench.learners.training import Training
from workbench.learners.tuning import CLEARLY_WORSE, Trial, round_values, smoothest_best, two_figures

MOST_EXACT_ROWS = 3_000
# Over the predictors' summed variance. A steep sigmoid kernel is far from positive definite, and fits erratically.
GAMMAS = {"rbf": (1 / 10, 2 / 5, 8 / 5, 6), "polynomial": (1 / 16, 1 / 4, 1), "sigmoid": (1 / 16, 1 / 4)}
# At a low cost the hinge loss gives nearly everyone the commoner class's score, and needs exactness to rank them.
COSTS = {"squared": (0.03, 300), "hinge": (0.3, 100)}
TUNING_TOLERANCE = {"squared": 0.25, "hinge": 0.03}
FINAL_TOLERANCE = 1e-3
HINGE_ROUNDING = 0.1


@dataclass(frozen=True, eq=False)
class SvmModel(ScoringModel, kind="svm"):
    """Scores are `kernel(x, vectors) @ coefficients + intercepts`, and the margins lie at −1 and 1.

    `vectors` are encoded support vectors, or else `landmarks`; `patients` counts those behind each. A linear kernel
    has `weights` (columns × outputs), and on a large table no vectors at all.
    """

    kernel: Kernel
    vectors: np.ndarray
    patients: np.ndarray
    landmarks: bool
    coefficients: np.ndarray
    intercepts: np.ndarray
    weights: np.ndarray | None

    def scores(self, x: np.ndarray) -> np.ndarray:
        if self.weights is not None:
            return x @ self.weights + self.intercepts
        if not len(self.vectors):
            return np.tile(self.intercepts, (len(x), 1))
        return self.kernel.between(x, self.vectors) @ self.coefficients + self.intercepts

    def holds_patients(self) -> bool:
        return bool((self.patients == 1).any())

    def parts(self) -> ModelParts:
        layers = None if self.weights is None else Layers((self.weights,))
        return ModelParts(layers, Margin(None if self.landmarks else self.vectors))


class Svm(AdaptingLearner):
    """Finds the widest margin between classes, or the flattest fit to a number, in a kernel's space."""

    name = "svm"
    title = "Support vector machine"
    abilities = Abilities(ANY_OUTCOME, encodes=True, framing=AROUND_HORIZON)

    kernel: KernelName = Field("rbf", description="How the likeness of two patients is measured.")
    C: float | None = Field(
        None, ge=1e-6, le=1e6, description="The cost of an error. Larger values follow the training rows more closely."
    )
    gamma: float | None = Field(
        None, ge=1e-9, le=1e6, description="The kernel's steepness. Larger values give a more winding boundary."
    )
    degree: int = Field(3, ge=1, le=10, description="The polynomial kernel's power.")
    coef0: float | None = Field(
        None, ge=-100, le=100, description="The constant in the polynomial kernel (1 if unset) or the sigmoid one (0)."
    )
    loss: Literal["squared", "hinge"] = Field(
        "squared", description="Whether an error costs its square, which gives better risks, or its size, as in LIBSVM."
    )
    balance: bool | None = Field(
        None,
        description="Whether errors on a rarer class cost more. Risks keep the true prevalence either way. "
        "If unset, they do with two classes and the squared loss.",
    )
    epsilon: float = Field(
        0.1, ge=0, le=2, description="For a numeric outcome, the error that costs nothing, in SDs of the outcome."
    )
    cutoffs: CutoffsOption = None
    relevance: RelevanceOption = None

    @property
    def takes_plain_inputs(self) -> bool:
        return self.gamma is not None or self.kernel != "rbf"

    def fit_encoded(self, training: Training) -> SvmModel:
        rows, splits = all_rows(training), tuning_splits(training)
        landmarks = len(rows) > MOST_EXACT_ROWS
        solver = OnLandmarks(self, training) if landmarks else Exact(self, training)
        unit = 1 / rows.variance if self.kernel == "linear" else 1
        costs = np.array([self.C]) if self.C else round_values(*(cost * unit for cost in COSTS[self.loss]))
        kernel, best = smoothest_best(self._kernels(rows), partial(solver.try_costs, splits, costs))
        vectors, coefficients, intercepts, weights = solver.fit(rows, kernel, best.setting)
        tuned = self.open_options(C=best.setting, **({} if self.kernel == "linear" else {"gamma": kernel.gamma}))
        tuned |= cutoffs_in(training)
        link = calibrated_link(rows, splits, best.scores)
        return SvmModel(
            link, tuned, kernel, vectors.points, vectors.patients, landmarks, coefficients, intercepts, weights
        )

    def parts_of(self, model: Model, training: Training) -> ModelParts:
        parts = model.parts()
        return replace(parts, margin=replace(parts.margin, free_error=self.epsilon)) if parts.margin else parts

    def methods(self, rows: int, response: Response) -> str:
        kind, loss = "A support vector machine", "hinge loss"
        if response.numeric:
            kind, loss = "Support vector regression", f"ε-insensitive loss (ε = {self.epsilon:g} SD of the outcome)"
        if self.loss == "squared":
            loss = f"squared {loss}"
        parts = [f"{kind} used {self._kernel_text()} and the {loss}."]
        if self.balanced(response):
            parts.append("The cost of an error was inversely proportional to the size of its class.")
        if response.classes > 2:
            parts.append("Each class was set against the rest.")
        parts += [self._solver_text(rows), *self.adapting_text(rows)]
        options = {"C": self.C} if self.kernel == "linear" else {"C": self.C, "γ": self.gamma}
        return " ".join([*parts, *self.settings_text(options, rows), *calibration_text(response, tuning_scores(rows))])

    def balanced(self, response: Response) -> bool:
        """Unbalanced, the scores for a rare outcome crowd against one margin, and rank patients poorly."""
        if self.balance is None:
            return response.classes == 2 and self.loss == "squared"
        return self.balance and not response.numeric

    def _solver_text(self, rows: int) -> str:
        if rows <= MOST_EXACT_ROWS:
            return "It was solved by sequential minimal optimisation."
        text = f"Training sets of over {MOST_EXACT_ROWS:,} rows were solved in the primal"
        if self.kernel != "linear":
            text += f", on a Nyström approximation with up to {usual_centres(rows)} k-means centres as landmarks"
            text += f" ({tuning_centres(rows)} while tuning)"
        return text + (f", with the loss's corner rounded over {HINGE_ROUNDING:g}." if self.loss == "hinge" else ".")

    def _kernel_text(self) -> str:
        return {
            "rbf": "a Gaussian (RBF) kernel",
            "linear": "a linear kernel",
            "polynomial": f"a polynomial kernel of degree {self.degree} with constant {self._coef0:g}",
            "sigmoid": f"a sigmoid kernel with constant {self._coef0:g}",
        }[self.kernel]

    @property
    def _coef0(self) -> float:
        return float(self.kernel == "polynomial") if self.coef0 is None else self.coef0

    def _kernels(self, rows: EncodedRows) -> list[Kernel]:
        if self.gamma or self.kernel == "linear":
            gammas = [self.gamma or 1.0]
        else:
            gammas = [two_figures(gamma / rows.variance) for gamma in GAMMAS[self.kernel]]
        return [Kernel(self.kernel, gamma, self.degree, self._coef0) for gamma in gammas]


Solution = tuple[KMeansCentres, np.ndarray, np.ndarray, np.ndarray | None]  # vectors, coefficients, intercepts, weights


class Exact:
    """Solves the dual problem on the whole kernel matrix."""

    def __init__(self, svm: Svm, training: Training) -> None:
        self.svm, self.response = svm, training.sample.response
        self.balanced = svm.balanced(self.response)
        self.pairs: dict[EncodedRows, np.ndarray] = {}

    def try_costs(self, splits: list[Inner], costs: np.ndarray, kernel: Kernel) -> Trial:
        duals = [self._dual(inner.rows, inner.training_weights, kernel) for inner in splits]
        (targets, weights), trials = held_out_outcomes(splits), []
        row_costs = np.concatenate([inner.rows.costs(self.balanced)[inner.scored] for inner in splits])
        tolerance = TUNING_TOLERANCE[self.svm.loss]
        for cost in costs.tolist():
            solved = zip(splits, duals, strict=True)
            scores = np.hstack([inner.held_out_of(dual.solve(cost, tolerance)) for inner, dual in solved])
            trials.append(Trial(cost, self._loss(scores, targets, weights, row_costs), scores))
            best = min(trials, key=lambda trial: trial.loss)
            if trials[-1].loss > CLEARLY_WORSE * best.loss:
                break
        return best

    def fit(self, rows: EncodedRows, kernel: Kernel, cost: float) -> Solution:
        dual = self._dual(rows, rows.weights[None], kernel)
        dual.solve(cost, FINAL_TOLERANCE)
        support = np.flatnonzero(dual.betas.any(axis=0))
        vectors, coefficients = rows.x[support], dual.betas.T[support]
        weights = vectors.T @ coefficients if kernel.name == "linear" else None
        return KMeansCentres(vectors, np.ones(len(support), np.int64)), coefficients, dual.intercepts, weights

    def _loss(self, scores: np.ndarray, targets: np.ndarray, weights: np.ndarray, row_costs: np.ndarray) -> float:
        if self.response.numeric:
            return float(self.response.score_losses(scores, targets) @ weights)
        if self.svm.loss == "hinge":  # its scores are no guide to risk until they are calibrated
            return platt(scores, targets, weights)[0]
        return float((np.maximum(1 - (2 * targets - 1) * scores, 0) ** 2).sum(axis=0) @ (weights * row_costs))

    def _dual(self, rows: EncodedRows, weights: np.ndarray, kernel: Kernel) -> Dual:
        if rows not in self.pairs:
            self.pairs[rows] = kernel.pairs(rows.x, rows.x).astype(np.float32)
        return Dual(
            kernel.of(self.pairs[rows]),
            rows,
            weights * rows.costs(self.balanced),
            self.svm.loss == "squared",
            self.svm.epsilon,
        )


class OnLandmarks:
    """Solves the primal problem on Nyström features (Williams and Seeger 2001), in time linear in the rows."""

    def __init__(self, svm: Svm, training: Training) -> None:
        rows = all_rows(training)
        self.training, self.count, self.tuning_count = training, usual_centres(len(rows)), tuning_centres(len(rows))
        kind, margin = (SQUARED_ERROR, svm.epsilon) if rows.response.numeric else (SQUARED_HINGE, 0.0)
        # Descent halves a squared loss, so its penalty is 1 / 2C.
        self.scale = 0.5 if svm.loss == "squared" else 1.0
        self.loss = Loss(kind, margin, 0.0 if svm.loss == "squared" else HINGE_ROUNDING, svm.balanced(rows.response))

    def try_costs(self, splits: list[Inner], costs: np.ndarray, kernel: Kernel) -> Trial:
        trial = try_penalties(splits, partial(self._basis, kernel, self.tuning_count), self.loss, self.scale / costs)
        return Trial(float(costs[np.argmin(np.abs(self.scale / costs - trial.setting))]), trial.loss, trial.scores)

    def fit(self, rows: EncodedRows, kernel: Kernel, cost: float) -> Solution:
        weights, intercepts = self._basis(kernel, self.count, rows).solve_as_tuned(self.loss, self.scale / cost)
        if kernel.name == "linear":
            return KMeansCentres(rows.x[:0].copy(), np.empty(0, np.int64)), weights[:0], intercepts, weights
        return centres_of(self.training, rows, self.count), weights, intercepts, None

    def _basis(self, kernel: Kernel, count: int, rows: EncodedRows) -> Basis:
        if kernel.name == "linear":
            return Basis.of(rows)
        points = centres_of(self.training, rows, count).points
        values, vectors = np.linalg.eigh(kernel.between(points, points))
        sizes = np.abs(values)  # the sigmoid kernel has some below zero
        kept = sizes > sizes.max() * 1e-9
        return Basis.of(rows, partial(kernel.between, b=points), vectors[:, kept] / np.sqrt(sizes[kept]))
