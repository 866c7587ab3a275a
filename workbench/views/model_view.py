"""The contract of a view of one fitted model."""

from workbench.explain.fitted_model import FittedModel
from workbench.views.view import Shown, View


class ModelView(View):
    @classmethod
    def applies(cls, model: FittedModel) -> bool:
        """Whether the model has the parts that it shows."""
        return True

    def show(self, model: FittedModel) -> Shown:
        """Its table, the sentences of its reading, and a function that draws its chart."""
        raise NotImplementedError
