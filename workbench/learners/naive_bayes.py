"""Naive Bayes, with calibrated risks."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.data.responses import Response, members
from workbench.fitted import Fitted
from workbench.learners.held_out import held_out_link
from workbench.learners.rows import EncodedRows, all_rows, tuning_text
from workbench.learners.scoring import ScoringLearner, ScoringModel
from workbench.learners.training import Training

VARIANCE_FLOOR = 0.01  # of the largest variance


@dataclass(frozen=True, eq=False)
class Evidence(Fitted, kind="naive-bayes-evidence"):
    """Naive Bayes in two halves: Bernoulli for the `two_valued` columns, cut at `middle`, and Gaussian for the rest.

    `rows` counts each class's training rows. The arrays after it have a row for each class that has any.
    """

    two_valued: np.ndarray
    middle: np.ndarray
    rows: np.ndarray
    priors: np.ndarray
    shares: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    @classmethod
    def of(cls, rows: EncodedRows) -> Self:
        x, of_class = rows.x, members(rows.targets)
        least, most = x.min(axis=0), x.max(axis=0)
        two_valued = ((x == least) | (x == most)).all(axis=0)
        middle, numbers = ((least + most) / 2)[two_valued], x[:, ~two_valued]
        counts = np.count_nonzero(of_class, axis=1)
        weights = of_class[counts > 0] * rows.weights
        totals = weights.sum(axis=1, keepdims=True)
        shares = (weights @ (x[:, two_valued] > middle) + 1) / (totals + 2)
        means = weights @ numbers / totals
        variances = weights @ np.square(numbers - means[weights.argmax(axis=0)]) / totals
        floor = VARIANCE_FLOOR * numbers.var(axis=0).max(initial=0)
        return cls(two_valued, middle, counts, totals[:, 0] / totals.sum(), shares, means, variances + floor)

    def scores(self, x: np.ndarray) -> np.ndarray:
        upper, numbers = x[:, self.two_valued] > self.middle, x[:, ~self.two_valued]
        joint = np.log(self.priors) + upper @ np.log(self.shares).T + ~upper @ np.log1p(-self.shares).T
        for at, (mean, variance) in enumerate(zip(self.means, self.variances, strict=True)):
            joint[:, at] -= (np.square(numbers - mean) @ (1 / variance) + np.log(variance).sum()) / 2
        # A class that this split lacks is as unlikely as its least likely one.
        logs = np.repeat(joint.min(axis=1, keepdims=True), len(self.rows), axis=1)
        logs[:, self.rows > 0] = joint
        odds = logs[:, 1:] - logs[:, :1] if len(self.rows) == 2 else logs - logs.max(axis=1, keepdims=True)
        # A few patients get log odds in the hundreds, and would otherwise decide the calibration of all.
        return np.arcsinh(odds)


@dataclass(frozen=True, eq=False)
class BayesModel(ScoringModel, kind="naive-bayes"):
    evidence: Evidence

    def scores(self, x: np.ndarray) -> np.ndarray:
        return self.evidence.scores(x)

    def holds_patients(self) -> bool:
        """The means of a class of one are that patient's values, and a class of two lies an SD on either side."""
        return bool(np.isin(self.evidence.rows, (1, 2)).any())


class NaiveBayes(ScoringLearner):
    """Weighs each predictor's evidence as if it were independent of the others."""

    name = "naive-bayes"
    title = "Naive Bayes"

    def fit_encoded(self, training: Training) -> BayesModel:
        link = held_out_link(training, lambda some, x: Evidence.of(some).scores(x))
        return BayesModel(link, {}, Evidence.of(all_rows(training)))

    def methods(self, rows: int, response: Response) -> str:
        return (
            "Naive Bayes took numbers as Gaussian within each class, and two-valued columns as "
            "Bernoulli with Laplace's correction. Since it counts related predictors twice, its log odds were "
            f"compressed by arcsinh and recalibrated by Platt scaling on {tuning_text(rows)}."
        )
