"""An outcome as fitting sees it, with a class a kind: its strata, targets, loss and link."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Self

import numpy as np

from workbench.data.follow_up import CENSORED, COMPETING, EVENT, FREE

OutcomeName = Literal["two classes", "many classes", "number", "event by a horizon"]

NUMERIC_STRATA = 5
SMALLEST_SHARE = 1e-9
SMALLEST_PROBABILITY = 1e-15


@dataclass(frozen=True, eq=False)
class Response:
    """Learners fit `targets` and give scores, which become predictions.

    Targets and scores have a row an output and a column a patient. Predictions have a row a patient.
    `present` lists the classes that have training rows, and `centre` and `scale` take scores to the outcome's units.
    """

    classes: int
    present: np.ndarray
    centre: float = 0.0
    scale: float = 1.0

    numeric: ClassVar[bool]
    loss_name: ClassVar[str]
    fitting_name: ClassVar[str]

    @property
    def name(self) -> OutcomeName:
        raise NotImplementedError

    @property
    def outputs(self) -> int:
        """How many scores a model gives. Two classes need only one, which speaks for the second."""
        return len(self.present) if len(self.present) > 2 else 1

    def settled(self, y: np.ndarray, weights: np.ndarray | None) -> Self:
        """The coding that suits these training rows."""
        raise NotImplementedError

    def strata(self, y: np.ndarray) -> np.ndarray:
        """What folds spread evenly, as a whole number a row. A patient with several counts under the lowest."""
        raise NotImplementedError

    def targets(self, y: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def one_column(self, targets: np.ndarray) -> np.ndarray:
        """The targets as scikit-learn takes them."""
        raise NotImplementedError

    def as_scores(self, means: np.ndarray) -> np.ndarray:
        """The scores that predict these means of the targets. Here the outputs lie on the last axis."""
        raise NotImplementedError

    def predictions(self, linked: np.ndarray, unseen: float) -> np.ndarray:
        """From scores that have been through a Link, a row a patient. Absent classes share `unseen`."""
        raise NotImplementedError

    def score_losses(self, scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Each patient's loss. `scores` may have candidates on a first axis."""
        raise NotImplementedError

    def losses(self, predictions: np.ndarray, y: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def constant(self, y: np.ndarray) -> np.ndarray:
        """What to predict for everyone where the outcome never varies."""
        raise NotImplementedError


class ClassResponse(Response):
    """Targets are 0 or 1 for each class, and scores are log odds."""

    numeric = False
    loss_name = "log loss"
    fitting_name = "maximum likelihood"

    @property
    def name(self) -> OutcomeName:
        return "many classes" if self.classes > 2 else "two classes"

    def settled(self, y: np.ndarray, weights: np.ndarray | None) -> Self:
        return replace(self, present=np.flatnonzero(np.bincount(y)))

    def strata(self, y: np.ndarray) -> np.ndarray:
        return np.argsort(np.argsort(np.bincount(y), kind="stable"))[y]

    def targets(self, y: np.ndarray) -> np.ndarray:
        return (y == self.present[-self.outputs :, None]).astype(np.float64)

    def one_column(self, targets: np.ndarray) -> np.ndarray:
        return members(targets).argmax(axis=0)

    def as_scores(self, means: np.ndarray) -> np.ndarray:
        logs = np.log(np.maximum(means, SMALLEST_SHARE))
        return logs - np.log(np.maximum(1 - means, SMALLEST_SHARE)) if self.outputs == 1 else logs

    def predictions(self, linked: np.ndarray, unseen: float) -> np.ndarray:
        probabilities = np.full((len(linked), self.classes), unseen / max(self.classes - len(self.present), 1))
        probabilities[:, self.present] = np.exp(log_probabilities(linked.T)).T * (1 - unseen)
        return probabilities

    def score_losses(self, scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return -(log_probabilities(scores) * members(targets)).sum(axis=-2)

    def losses(self, predictions: np.ndarray, y: np.ndarray) -> np.ndarray:
        return -np.log(np.maximum(predictions[np.arange(len(y)), y], SMALLEST_PROBABILITY))

    def constant(self, y: np.ndarray) -> np.ndarray:
        each_other = unseen_share(len(y)) / max(self.classes - 1, 1)
        return np.where(np.arange(self.classes) == y[0], 1 - each_other * (self.classes - 1), each_other)


class HorizonResponse(ClassResponse):
    """Two classes, the second of which is the event by the horizon. The times are in the Sample's `follow_up`."""

    name = "event by a horizon"

    def strata(self, y: np.ndarray) -> np.ndarray:
        """From the rows' states at the horizon, in place of their classes."""
        return np.argsort([EVENT, FREE, COMPETING, CENSORED])[y]


class NumericResponse(Response):
    """The target, and the score, is the standardised number. Its strata are its fifths."""

    numeric = True
    name = "number"
    loss_name = "squared error"
    fitting_name = "least squares"

    def settled(self, y: np.ndarray, weights: np.ndarray | None) -> Self:
        size = float(np.abs(y).max()) or 1.0
        centre = np.average(y / size, weights=weights)
        scale = np.sqrt(np.average((y / size - centre) ** 2, weights=weights))
        return replace(self, centre=float(centre * size), scale=float(scale * size))

    def strata(self, y: np.ndarray) -> np.ndarray:
        return np.searchsorted(np.quantile(y, np.arange(1, NUMERIC_STRATA) / NUMERIC_STRATA), y)

    def targets(self, y: np.ndarray) -> np.ndarray:
        return (y[None] - self.centre) / self.scale

    def one_column(self, targets: np.ndarray) -> np.ndarray:
        return targets[0]

    def as_scores(self, means: np.ndarray) -> np.ndarray:
        return means

    def predictions(self, linked: np.ndarray, unseen: float) -> np.ndarray:
        return linked

    def score_losses(self, scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return (scores - targets)[..., 0, :] ** 2

    def losses(self, predictions: np.ndarray, y: np.ndarray) -> np.ndarray:
        return (predictions[:, 0] - y) ** 2

    def constant(self, y: np.ndarray) -> np.ndarray:
        return np.array([float(y[0])])


def response_for(classes: int, present: np.ndarray | None = None) -> Response:
    """The kind that a count of classes stands for, in a Sample and in a saved model. A number has none."""
    kind = ClassResponse if classes else NumericResponse
    return kind(classes, np.arange(classes) if present is None else present)


def members(targets: np.ndarray) -> np.ndarray:
    """Targets of classes with a row for every class, the first of two included."""
    return np.vstack([1 - targets, targets]) if len(targets) == 1 else targets


def unseen_share(rows: int) -> float:
    """The probability left for classes that so many training rows did not show: half a row's worth."""
    return 0.5 / (rows + 1)


def log_probabilities(log_odds: np.ndarray) -> np.ndarray:
    """Classes lie on the second axis from the end. A single output is the second class against the first."""
    if log_odds.shape[-2] == 1:
        log_odds = np.concatenate([np.zeros_like(log_odds), log_odds], axis=-2)
    shifted = log_odds - log_odds.max(axis=-2, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-2, keepdims=True))
