"""The contract of a learner, and of the model that it fits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Protocol

import numpy as np

from workbench.data.responses import Response
from workbench.data.sample import Predictors, Sample
from workbench.fitted import Fitted
from workbench.learners.abilities import FOLLOW_UP, Abilities
from workbench.learners.parts import ModelParts
from workbench.learners.training import Training
from workbench.options import Options
from workbench.steps.step import Step, Transform

CUT_OFF_IN = "cut-off in "  # with a predictor's name, a key of what a model chose
ADAPTED = "Its inputs were adapted to the outcome."  # opens a passage of the methods, which ends with the inner splits


class Model(Fitted):
    """A fitted learner."""

    def predict(self, predictors: Predictors) -> np.ndarray:
        """A row a patient: the probability of each class, or one column for a numeric outcome."""
        raise NotImplementedError

    def chosen(self) -> Mapping[str, float | str]:
        """The options that were chosen from the training rows."""
        return {}

    def parameters(self) -> int | None:
        """How many coefficients a regression estimated, besides intercepts. Those that a lasso set to 0 count too."""
        return None

    def holds_patients(self) -> bool:
        """Whether the values of single patients can be read from it."""
        return False

    def parts(self) -> ModelParts:
        """What can be shown of its inside."""
        return ModelParts()

    def having_predicted(self, predictors: Predictors) -> "Model":
        """The model as it is left by predicting these rows. Only Weka's IBk is changed by that."""
        return self

    def for_new_patients(self) -> "Model":
        """The form that is saved, in which no patient's answer depends on who else is scored."""
        held = {each.name: getattr(self, each.name) for each in fields(self)}  # type: ignore[arg-type]
        inner = {name: _for_new_patients(value) for name, value in held.items()}
        return replace(self, **{name: value for name, value in inner.items() if value is not None})  # type: ignore[type-var]


def _for_new_patients(value: object) -> Model | tuple[Model, ...] | None:
    if isinstance(value, tuple) and all(isinstance(item, Model) for item in value):
        return tuple(item.for_new_patients() for item in value)
    return value.for_new_patients() if isinstance(value, Model) else None


@dataclass(frozen=True, eq=False)
class Preprocessed(Model, kind="preprocessed"):
    """A model behind the transform that made its inputs."""

    transform: Transform
    model: Model

    def predict(self, predictors: Predictors) -> np.ndarray:
        return self.model.predict(self.transform.apply(predictors))

    def chosen(self) -> Mapping[str, float | str]:
        return self.model.chosen()

    def parameters(self) -> int | None:
        return self.model.parameters()

    def holds_patients(self) -> bool:
        return self.model.holds_patients()

    def parts(self) -> ModelParts:
        return self.model.parts()


@dataclass(frozen=True, eq=False)
class Constant(Model, kind="constant"):
    """The same prediction for everyone."""

    values: np.ndarray

    def predict(self, predictors: Predictors) -> np.ndarray:
        return np.tile(self.values, (len(predictors), 1))


class Estimator(Protocol):
    """A classifier, regressor or pipeline that follows scikit-learn's conventions."""

    def fit(self, X: Any, y: Any, /) -> Any: ...
    def predict(self, X: Any, /) -> Any: ...
    def get_params(self, deep: bool = True) -> dict[str, Any]: ...


class Learner(Options):
    """A way to fit a model. Options left as None are tuned on the training rows; the rest are obeyed."""

    abilities: ClassVar[Abilities] = Abilities()
    correction: ClassVar[str] = ""  # how it mends the risks that a step has skewed, for the methods; if it does

    def label(self) -> str:
        """Its name in tables and charts."""
        return self.line()

    def proper_name(self) -> str:
        """What a reader knows it as, with any options that were set."""
        options = self.label().partition(" ")[2]
        return f"{self.title} ({options})" if options else self.title

    def check(self, sample: Sample) -> None:
        """Raise a WorkbenchError, before any fitting, if it cannot learn from such a sample."""

    def taken_apart(self) -> "tuple[tuple[Step, ...], Learner]":
        """Any steps that it holds within itself, and the learner behind them."""
        return (), self

    def named_predictors(self) -> list[str]:
        """Those that its options seem to name."""
        return []

    def check_at_hand(self) -> None:
        """Raise a WorkbenchError if a saved study names it, but cannot bring it back."""

    def fit(self, training: Training) -> Model:
        """A model that takes raw predictors, with the training's steps inside it."""
        raise NotImplementedError

    def parts_of(self, model: Model, training: Training) -> ModelParts:
        """The parts of a model that it fitted, with any that need its options or the training rows."""
        return model.parts()

    def examined(self, model: Model, training: Training) -> Model:
        """A model that it fitted, with the checks that are published beside it. No fold needs those."""
        return model

    def methods(self, rows: int, response: Response) -> str:
        """The methods text for training on so many rows, for a learner whose recipe depends on the size."""
        return self.describe()

    def account(self, rows: int, response: Response, steps: Sequence[Step] = ()) -> str:
        """The methods text, and how it took any follow-up or balancing."""
        framing = self.abilities.framing.text if response.name in FOLLOW_UP else ""
        correction = self.correction if not response.numeric and any(step.skews_risks for step in steps) else ""
        return " ".join(filter(None, [self.methods(rows, response), framing, correction]))
