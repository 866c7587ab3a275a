"""Naive Bayes, by scikit-learn, with calibrated risks."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.data.responses import Response
from workbench.learners.abilities import Abilities
from workbench.learners.held_out import held_out_link
from workbench.learners.rows import EncodedRows, all_rows, tuning_text
from workbench.learners.scoring import ScoringLearner
from workbench.learners.solvers.scikit_learn import LibraryModel, scikit_learn
from workbench.learners.training import Training

VARIANCE_FLOOR = 0.01


class NaiveBayes(ScoringLearner):
    """Weighs each predictor's evidence as if it were independent of the others."""

    name = "naive-bayes"
    title = "Naive Bayes"
    abilities = Abilities(saveable=False, encodes=True)

    def fit_encoded(self, training: Training) -> LibraryModel:
        link = held_out_link(training, lambda some, x: Evidence.of(some).scores(x))
        return LibraryModel(link, {}, Evidence.of(all_rows(training)).scores)

    def methods(self, rows: int, response: Response) -> str:
        return (
            "Naive Bayes (scikit-learn) took numbers as Gaussian within each class, and two-valued columns as "
            "Bernoulli with Laplace's correction. Since it counts related predictors twice, its log odds were "
            f"compressed by arcsinh and recalibrated by Platt scaling on {tuning_text(rows)}."
        )


@dataclass(frozen=True, eq=False)
class Evidence:
    """Naive Bayes in two halves: Bernoulli for the `two_valued` columns, cut at `middle`, and Gaussian for the rest."""

    two_valued: np.ndarray
    middle: np.ndarray
    bernoulli: Any
    gaussian: Any
    classes: int

    @classmethod
    def of(cls, rows: EncodedRows) -> "Evidence":
        bayes, x, y = scikit_learn("naive_bayes"), rows.x, rows.y
        least, most = x.min(axis=0), x.max(axis=0)
        two_valued = ((x == least) | (x == most)).all(axis=0)
        middle, bernoulli, gaussian = ((least + most) / 2)[two_valued], None, None
        if two_valued.any():
            bernoulli = bayes.BernoulliNB().fit(x[:, two_valued] - middle, y, rows.weights)
        if not two_valued.all():
            gaussian = bayes.GaussianNB(var_smoothing=VARIANCE_FLOOR).fit(x[:, ~two_valued], y, rows.weights)
        return cls(two_valued, middle, bernoulli, gaussian, len(rows.response.present))

    def scores(self, x: np.ndarray) -> np.ndarray:
        joint = np.zeros(1)
        if self.bernoulli:
            joint = self.bernoulli.predict_joint_log_proba(x[:, self.two_valued] - self.middle)
        if self.gaussian:
            counted = self.bernoulli.class_log_prior_ if self.bernoulli else 0
            joint = joint - counted + self.gaussian.predict_joint_log_proba(x[:, ~self.two_valued])
        # A class that this split lacks is as unlikely as its least likely one.
        logs = np.repeat(joint.min(axis=1, keepdims=True), self.classes, axis=1)
        logs[:, (self.bernoulli or self.gaussian).classes_] = joint
        # A few patients get log odds in the hundreds, and would otherwise decide the calibration of all.
        return np.arcsinh(logs[:, 1:] - logs[:, :1] if self.classes == 2 else logs - logs.max(axis=1, keepdims=True))
