"""A network's hidden layer as a description of patients, whether the network is trained here or was saved."""

from dataclasses import dataclass, replace
from typing import TypeAlias

from workbench.data.sample import Predictors, Sample
from workbench.errors import WorkbenchError
from workbench.learners.cnn import Cnn, CnnModel
from workbench.learners.learner import Model, Preprocessed
from workbench.learners.mlp import Mlp, MlpModel
from workbench.learners.recalibrated import Recalibrated
from workbench.learners.search import Searched
from workbench.steps.step import Chain, Step, Transform
from workbench.study.lines import parse_candidate
from workbench.study.trained import Trained
from workbench.threads import one_blas_thread

Network: TypeAlias = MlpModel | CnnModel


@dataclass(frozen=True, eq=False)
class Encoder:
    """Turns raw predictors into vectors: by the steps and the encoding, and then perhaps by a network's layers."""

    transform: Transform
    network: Network | None = None
    layer: int = -1

    def __call__(self, predictors: Predictors) -> Predictors:
        encoded = self.transform.apply(predictors)
        if self.network is None:
            return encoded
        units = self.network.activations(encoded.values, self.layer)
        names = (f"unit {at + 1}" for at in range(units.shape[1]))
        return Predictors(units, tuple(replace(encoded.columns[0], name=name) for name in names))


def trained_layer(
    line: str, layer: int | None, steps: tuple[Step, ...], sample: Sample, seed: int
) -> tuple[Encoder, str]:
    """Train the network of a line. Gives its layer, which counts from 1, and the methods' sentences."""
    candidate = parse_candidate(line, steps)
    learner = candidate.learner
    if not isinstance(learner, Mlp | Cnn):
        raise WorkbenchError(
            f"'{line}' has no hidden layer to map. Give one MLP, such as 'mlp hidden=16', or for images 'cnn'."
        )
    hidden = learner.layers(sample.response) if isinstance(learner, Mlp) else learner.hidden
    layer, text = _chosen(hidden, layer, f"'{candidate.line}'")
    learner.check(candidate.given(sample)[1])
    with one_blas_thread():
        transform, network = _opened(candidate.fit(sample, seed))
    if network is None:
        raise WorkbenchError("The training patients all have one outcome, so no network can be trained on them.")
    return Encoder(transform, network, layer), text


def saved_layer(trained: Trained, layer: int | None) -> tuple[Encoder, str]:
    """The same for a saved model."""
    transform, network = _opened(trained.model)
    if network is None:
        raise WorkbenchError(f"This model is '{trained.name}', which has no hidden layer to map. Save an mlp or a cnn.")
    weights = network.nets[0].weights
    hidden = (len(weights[-2]),) if isinstance(network, CnnModel) else tuple(each.shape[1] for each in weights[:-1])
    layer, text = _chosen(hidden, layer, f"the saved model '{trained.name}'")
    origin = f"It was trained on {trained.rows:,} rows of {trained.study.source.name} on {trained.created[:10]}."
    return Encoder(transform, network, layer), f"{text} {origin}"


def _chosen(hidden: tuple[int, ...], layer: int | None, whose: str) -> tuple[int, str]:
    layer = len(hidden) if layer is None else layer
    if not 1 <= layer <= len(hidden):
        raise WorkbenchError(f"There is no hidden layer {layer}: {whose} has {len(hidden)}, counted from 1.")
    return layer - 1, f"Each patient was described by the {hidden[layer - 1]} units of hidden layer {layer} of {whose}."


def _opened(model: Model) -> tuple[Transform, Network | None]:
    transforms = []
    while isinstance(model, Preprocessed | Searched | Recalibrated):
        transforms += [model.transform] if isinstance(model, Preprocessed) else []
        model = model.model
    return Chain(tuple(transforms)), model if isinstance(model, Network) else None
