"""A single perceptron: one unit that corrects its weights after each mistake."""

import numpy as np
from pydantic import Field

from workbench.compiled import kernel
from workbench.data.responses import Response
from workbench.learners.held_out import held_out_link
from workbench.learners.linear import LinearModel
from workbench.learners.rows import EncodedRows, all_rows, tuning_text
from workbench.learners.scoring import ScoringLearner
from workbench.learners.training import Training

MOST_EPOCHS = 20
ROWS_SEEN = 500_000


class Perceptron(ScoringLearner):
    """Draws one straight boundary between the classes."""

    name = "perceptron"
    title = "Single perceptron"

    epochs: int | None = Field(
        None, ge=1, le=10_000, description="Passes over the training rows. If unset, 20, or fewer on a large table."
    )
    averaged: bool = Field(
        True, description="Use the mean of the weights over training. The last weights never settle if classes overlap."
    )

    def fit_encoded(self, training: Training) -> LinearModel:
        rows = all_rows(training)
        epochs = self._epochs(len(rows))

        def score(some: EncodedRows, x: np.ndarray) -> np.ndarray:
            weights, intercepts = self._learn(some, epochs, training.seed)
            return x @ weights + intercepts

        link = held_out_link(training, score)
        return LinearModel(link, self.open_options(epochs=epochs), *self._learn(rows, epochs, training.seed))

    def methods(self, rows: int, response: Response) -> str:
        units = "One perceptron for each class against the rest" if response.classes > 2 else "A single perceptron"
        kept = "averaged over training (Freund and Schapire 1999)" if self.averaged else "taken from the last step"
        return (
            f"{units} was trained by Rosenblatt's rule for {self._epochs(rows)} shuffled passes, with its weights "
            f"{kept}. Its output was turned into probabilities by Platt scaling on {tuning_text(rows)}."
        )

    def _epochs(self, rows: int) -> int:
        return self.epochs or int(np.clip(ROWS_SEEN // max(rows, 1), 2, MOST_EPOCHS))

    def _learn(self, rows: EncodedRows, epochs: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
        rng, x = np.random.default_rng(seed), np.ascontiguousarray(rows.x)
        signs = np.ascontiguousarray(2 * rows.targets - 1)
        last, dated = np.zeros((2, len(signs), x.shape[1] + 1))
        for epoch in range(epochs):
            correct_mistakes(x, signs, rows.weights, rng.permutation(len(x)), epoch * len(x), last, dated)
        found = last - dated / (epochs * len(x)) if self.averaged else last
        # Only the direction matters. A fixed length lets the inner splits' calibration carry over to the final fit.
        found = found / (np.linalg.norm(found[:, :-1]) or 1.0)
        return found[:, :-1].T.copy(), found[:, -1].copy()


@kernel()
def correct_mistakes(
    x: np.ndarray,
    signs: np.ndarray,
    row_weights: np.ndarray,
    order: np.ndarray,
    step: int,
    units: np.ndarray,
    dated: np.ndarray,
) -> None:
    """One pass of Rosenblatt's rule. `dated` sums each change times its step, which gives the mean weights."""
    width = x.shape[1]
    for row in order:
        for unit in range(len(units)):
            score = units[unit, width]
            for column in range(width):
                score += units[unit, column] * x[row, column]
            if signs[unit, row] * score <= 0:
                for column in range(width + 1):
                    change = signs[unit, row] * row_weights[row] * (x[row, column] if column < width else 1.0)
                    units[unit, column] += change
                    dated[unit, column] += step * change
        step += 1
