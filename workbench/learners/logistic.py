"""Logistic regression."""

from workbench.learners.linear import Regression


class Logistic(Regression):
    """Maximum likelihood, for two classes or many. Its probabilities are the model's own."""

    name = "logistic"
    title = "Logistic regression"
