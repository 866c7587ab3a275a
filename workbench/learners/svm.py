"""The support vector machine, for classes and for a numeric outcome."""

from functools import cache, partial

import numpy as np
from pydantic import Field

from workbench.learners.centres import centres_of
from workbench.learners.descent import SQUARED_ERROR, SQUARED_HINGE
from workbench.learners.kernels import Kernel, KernelName, SvmModel
from workbench.learners.link import best_link
from workbench.learners.penalised import Basis, Loss, penalty_path, try_penalties
from workbench.learners.rows import Inner, Rows, all_rows, held_out_outcomes, tuning_splits, tuning_text
from workbench.learners.scoring import ScoringLearner
from workbench.learners.smo import optimise
from workbench.learners.training import Training

MOST_EXACT_ROWS = 3_000
LANDMARKS = 256
GAMMAS = (1 / 16, 1 / 4, 1)
COSTS = (0.25, 1, 4, 16)
TUNING_TOLERANCE, FINAL_TOLERANCE = 0.1, 1e-3
BALANCE = 0


class Svm(ScoringLearner):
    """Finds the widest margin between classes, or the flattest fit to a number, in a kernel's space."""

    name = "svm"
    title = "Support vector machine"
    for_numbers = True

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
    epsilon: float = Field(
        0.1, ge=0, le=2, description="For a numeric outcome, the error that costs nothing, in SDs of the outcome."
    )

    def fit_encoded(self, training: Training) -> SvmModel:
        few = len(all_rows(training)) <= MOST_EXACT_ROWS
        return self._fit_exactly(training) if few else self._fit_on_landmarks(training)

    def methods(self, rows: int, classes: int) -> str:
        return "An SVM."

    def _kernels(self, rows: Rows) -> list[Kernel]:
        coef0 = float(self.kernel == "polynomial") if self.coef0 is None else self.coef0
        if self.gamma or self.kernel == "linear":
            return [Kernel(self.kernel, self.gamma or 1.0, self.degree, coef0)]
        return [Kernel(self.kernel, float(f"{gamma / rows.variance:.2g}"), self.degree, coef0) for gamma in GAMMAS]

    def _tuned(self, kernel: Kernel, cost: float) -> dict[str, float | str]:
        return self.open_options(C=cost) if self.kernel == "linear" else self.open_options(C=cost, gamma=kernel.gamma)

    def _fit_exactly(self, training: Training) -> SvmModel:
        rows, splits = all_rows(training), tuning_splits(training)
        kernels = self._kernels(rows)
        unit = 1 / rows.variance if self.kernel == "linear" else 1
        costs = [self.C] if self.C else [float(f"{cost * unit:.2g}") for cost in COSTS]

        @cache
        def pairs_of(some: Rows) -> np.ndarray:
            return kernels[0].pairs(some.x, some.x).astype(np.float32)

        def held_out(inner: Inner, kernel: Kernel) -> np.ndarray:
            gram = kernel.of(pairs_of(inner.rows))
            scores = self._solve(gram, inner.rows, inner.training_weights, costs, TUNING_TOLERANCE)[2]
            return scores[:, inner.held_out.argmax(axis=0)[inner.scored], :, inner.scored].transpose(1, 2, 0)

        scores = np.concatenate([np.concatenate([held_out(inner, k) for k in kernels]) for inner in splits], axis=2)
        best, link = best_link(rows.outcome, len(rows), scores, *held_out_outcomes(splits))
        kernel, path = kernels[best // len(costs)], costs[: best % len(costs) + 1]
        betas, intercepts, _ = self._solve(
            kernel.of(pairs_of(rows)), rows, rows.weights[None], path[-1:], FINAL_TOLERANCE
        )
        support = np.flatnonzero(betas.any(axis=0))
        vectors, coefficients = rows.x[support], betas.T[support]
        weights = vectors.T @ coefficients if self.kernel == "linear" else None
        patients = np.ones(len(support), np.int64)
        return SvmModel(
            link, self._tuned(kernel, path[-1]), kernel, vectors, patients, False, coefficients, intercepts, weights
        )

    def _solve(
        self, gram: np.ndarray, rows: Rows, weights: np.ndarray, costs: list[float], tolerance: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The last cost's coefficients and intercepts, and the scores as costs × splits × outputs × rows."""
        outputs, classes = len(rows.targets), rows.outcome.classes
        targets, limits = np.tile(rows.targets, (len(weights), 1)), np.repeat(weights, outputs, axis=0)
        if classes:
            if BALANCE:
                share = np.clip((limits * targets).sum(1, keepdims=True) / limits.sum(1, keepdims=True), 0.01, 0.99)
                limits = limits * np.where(targets == 1, 0.5 / share, 0.5 / (1 - share)) ** BALANCE
            targets, bounds = 2 * targets - 1, np.stack([limits * (targets - 1), limits * targets])
        else:
            bounds = np.stack([-limits, limits])
        betas, intercepts = np.zeros(targets.shape), np.empty(len(targets))
        scores = np.empty((len(costs), *targets.shape))
        epsilon, steps = 0.0 if classes else self.epsilon, int(len(rows) / tolerance) + 10_000
        optimise(gram, targets, bounds, np.array(costs), epsilon, tolerance, steps, betas, intercepts, scores)
        return betas, intercepts, scores.reshape(len(costs), len(weights), outputs, len(rows))

    def _fit_on_landmarks(self, training: Training) -> SvmModel:
        rows, splits = all_rows(training), tuning_splits(training)
        loss = Loss(SQUARED_HINGE) if rows.outcome.classes else Loss(SQUARED_ERROR, self.epsilon)

        @cache
        def basis_of(kernel: Kernel, some: Rows) -> Basis:
            if kernel.name == "linear":
                return Basis.of(some)
            points = centres_of(training, some, LANDMARKS).points
            values, vectors = np.linalg.eigh(kernel.between(points, points))
            kept = np.abs(values) > np.abs(values).max() * 1e-9
            return Basis.of(some, partial(kernel.between, b=points), vectors[:, kept] / np.sqrt(np.abs(values[kept])))

        unit = rows.variance if self.kernel == "linear" else 1
        path = np.array([0.5 / self.C]) if self.C else penalty_path(100 * unit, 1e-3 * unit)
        trials = {
            kernel: try_penalties(splits, partial(basis_of, kernel), loss, path) for kernel in self._kernels(rows)
        }
        scores = np.stack([trial.scores for trial in trials.values()])
        best, link = best_link(rows.outcome, len(rows), scores, *held_out_outcomes(splits))
        kernel, trial = list(trials.items())[best]
        weights, intercepts = basis_of(kernel, rows).solve(loss, trial.penalty, 1e-6)
        tuned = self._tuned(kernel, 0.5 / trial.penalty)
        if kernel.name == "linear":
            return SvmModel(
                link, tuned, kernel, rows.x[:0].copy(), np.empty(0, np.int64), True, weights[:0], intercepts, weights
            )
        centres = centres_of(training, rows, LANDMARKS)
        return SvmModel(link, tuned, kernel, centres.points, centres.patients, True, weights, intercepts, None)
