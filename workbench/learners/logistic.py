"""Logistic regression with a ridge penalty."""

from workbench.data.responses import Response
from workbench.learners.linear import RidgeRegression


class Logistic(RidgeRegression):
    """Maximum likelihood, for two classes or many. Its probabilities are the model's own."""

    name = "logistic"
    title = "Logistic regression"

    def methods(self, rows: int, response: Response) -> str:
        kind = "Multinomial logistic" if response.classes > 2 else "Logistic"
        return f"{kind} regression was fitted by maximum likelihood with {self.penalty_text(rows, 'log loss')}."
