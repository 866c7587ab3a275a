"""The model as Weka prints it."""

import pandas as pd

from workbench.explain.fitted_model import FittedModel
from workbench.views.kit.weka_notes import model_notes
from workbench.views.kit.weka_printing import printed_model, selection_texts
from workbench.views.model_view import ModelView
from workbench.views.view import Shown


class ModelAsText(ModelView):
    name = "text"
    title = "As Weka prints it"
    help = "Its tree, rules or coefficients, in Weka's layout."

    @classmethod
    def applies(cls, model: FittedModel) -> bool:
        return model.parts.text is not None or bool(selection_texts(model.model, model.sample))

    def show(self, model: FittedModel) -> Shown:
        text = printed_model(model.model, model.sample, model.outcome)
        return Shown(self.title, pd.DataFrame({"line": text.splitlines()}), model_notes(text), text=text)
