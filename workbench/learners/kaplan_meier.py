"""The baseline for an event by a horizon, which ignores the predictors."""

import numpy as np

from workbench.learners.abilities import FOLLOW_UP, Abilities
from workbench.learners.framing import AS_TIMES
from workbench.learners.learner import Constant, Learner, Model
from workbench.learners.training import Training


class KaplanMeier(Learner):
    """Gives everyone the risk by the horizon among the training rows."""

    name = "kaplan-meier"
    title = "Kaplan–Meier"
    abilities = Abilities(FOLLOW_UP, baseline=True, ignores_predictors=True, cuts_at_half=True, framing=AS_TIMES)

    def fit(self, training: Training) -> Model:
        risk = training.sample.share(1)
        return Constant(np.array([1 - risk, risk]))

    def describe(self) -> str:
        return (
            "The Kaplan–Meier baseline gave every patient the training set's risk by the horizon, which was the "
            "Aalen–Johansen estimate if events competed."
        )
