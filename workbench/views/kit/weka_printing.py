"""A model as Weka prints it, after the attributes that AttributeSelectedClassifier chose for it."""

import numpy as np

from workbench.data.sample import Sample
from workbench.explain.fitted_model import model_text
from workbench.learners.learner import Model, Preprocessed
from workbench.outcomes.outcome import Outcome
from workbench.steps.select import Selected
from workbench.steps.step import transformed


def printed_model(model: Model, sample: Sample, outcome: Outcome) -> str:
    """Nothing for a model that has no printed form. `sample` has some of its training rows."""
    selections, text = selection_texts(model, sample), model_text(model, sample, outcome)
    if not selections:
        return text
    return "\n\n".join([*selections, f"Classifier Model\n{text or 'It has no printed form here.'}"])


def selection_texts(model: Model, sample: Sample) -> list[str]:
    texts, first = [], sample.take(np.arange(1))
    while isinstance(model, Preprocessed):
        if isinstance(model.transform, Selected):  # a step's selection would stand in a chain
            texts.append(_selection(model.transform, first))
        first, model = transformed(first, model.transform), model.model
    return texts


def _selection(selected: Selected, sample: Sample) -> str:
    names, kept, ranking = sample.predictors.names, selected.columns.tolist(), selected.ranking
    if ranking and "Ranker" in ranking.method:  # where all are kept, the scheme is fed them in the table's order
        places = {name: at for at, name in enumerate(ranking.names)}
        kept.sort(key=lambda at: places[names[at]])
    # Weka counts from 1, with the class in its place.
    numbers = ",".join(str(at + (2 if at >= len(names) - sample.after_outcome else 1)) for at in kept)
    listed = "".join(f"{'':21}{names[at]}\n" for at in kept)
    return f"=== Attribute Selection on all input data ===\n\nSelected attributes: {numbers} : {len(kept)}\n{listed}"
