"""Logistic regression with a ridge penalty."""

from workbench.learners.linear import RidgeRegression


class Logistic(RidgeRegression):
    """Maximum likelihood, for two classes or many. Its probabilities are the model's own."""

    name = "logistic"
    title = "Logistic regression"
