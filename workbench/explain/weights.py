"""The weights of any model that is a weighted sum or layers of them, whether it is ours or Weka's."""

import numpy as np

from workbench.data.sample import Column
from workbench.explain.fitted_model import FittedModel
from workbench.explain.network import Wiring
from workbench.learners.learner import Preprocessed
from workbench.learners.linear import LinearModel
from workbench.learners.mlp import MlpModel
from workbench.learners.svm import SvmModel
from workbench.weka.perceptron import PerceptronModel
from workbench.weka.smo import SmoModel


def wiring_of(specimen: FittedModel) -> Wiring | None:
    core = specimen.core
    if isinstance(core, MlpModel):
        *hidden, last = core.nets[0].weights
        return Wiring((*hidden, last * specimen.sign), specimen.encoded.names, specimen.outputs)
    if isinstance(core, LinearModel | SvmModel) and core.weights is not None:
        return Wiring((specimen.as_shown(core.weights),), specimen.encoded.names, specimen.outputs)
    return _wekas(specimen, specimen.model) if isinstance(specimen.model, Preprocessed) else None


def _wekas(specimen: FittedModel, whole: Preprocessed) -> Wiring | None:
    model, labels = whole.model, specimen.labels
    if not isinstance(model, PerceptronModel | SmoModel) or not len(model.coding.source):
        return None
    columns = whole.transform.apply(specimen.sample.predictors.take(np.arange(1))).columns
    inputs = [_input(columns[at], label) for at, label in zip(model.coding.source, model.coding.label, strict=True)]
    if isinstance(model, PerceptronModel):
        return Wiring(tuple(layer[1:] for layer in model.layers), inputs, list(labels))
    if not all(pair.machine.linear for pair in model.pairs):
        return None
    weights = np.column_stack([pair.machine.weights @ pair.machine.vectors for pair in model.pairs])
    if len(labels) == 2 and specimen.positive is not None:
        return Wiring((weights if specimen.positive else -weights,), inputs, [labels[specimen.positive]])
    return Wiring((weights,), inputs, [f"{labels[pair.second]} against {labels[pair.first]}" for pair in model.pairs])


def _input(column: Column, label: int) -> str:
    """Weka codes two labels as one input, which marks the second."""
    if column.labels is None or (label < 0 and len(column.labels) != 2):
        return column.name
    return f"{column.name} = {column.labels[label]}"
