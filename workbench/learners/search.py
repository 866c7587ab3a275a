"""A search over the option values that the analyst gives, made inside the training fold."""

import math
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from workbench.data.responses import Response
from workbench.data.sample import Predictors, Sample
from workbench.errors import WorkbenchError, listing
from workbench.learners.framing import at_horizon
from workbench.learners.inner_predictions import INNER_FOLDS, inner_predictions
from workbench.learners.learner import Learner, Model
from workbench.learners.parts import ModelParts
from workbench.learners.training import Training
from workbench.options import settings, spell, value_type

POINTS_IN_RANGE = 5
MOST_COMBINATIONS = 200


@dataclass(frozen=True, eq=False)
class Searched(Model, kind="searched"):
    model: Model
    winner: dict[str, float | str]

    def predict(self, predictors: Predictors) -> np.ndarray:
        return self.model.predict(predictors)

    def chosen(self) -> Mapping[str, float | str]:
        return {**self.model.chosen(), **self.winner}

    def parameters(self) -> int | None:
        return self.model.parameters()

    def holds_patients(self) -> bool:
        return self.model.holds_patients()


class Search(Learner):
    """Stands in for one kind of learner, and fits whichever of its `rivals` has the least inner loss."""

    rivals: tuple[Learner, ...]
    words: tuple[tuple[str, str], ...]

    # What a learner's class declares, a search takes from the learner that it searches.
    name = property(lambda self: self.rivals[0].name)
    title = property(lambda self: self.rivals[0].title)
    abilities = property(lambda self: self.rivals[0].abilities)
    correction = property(lambda self: self.rivals[0].correction)

    def line(self) -> str:
        return " ".join([self.name, *(f"{key}={shlex.quote(text)}" for key, text in self.words)])

    def check(self, sample: Sample) -> None:
        for rival in self.rivals:
            rival.check(sample)

    def fit(self, training: Training) -> Model:
        sample = at_horizon(training.sample)
        of_rows = (sample.response.losses(inner_predictions(rival, training), sample.y) for rival in self.rivals)
        losses = [np.average(each, weights=sample.weights) for each in of_rows]
        best = self.rivals[int(np.argmin(np.nan_to_num(losses, nan=np.inf)))]
        winner = {key: getattr(best, key) for key in self._searched()}
        plain = {key: value if type(value) in (int, float) else spell(value) for key, value in winner.items()}
        return Searched(best.fit(training), plain)

    def parts_of(self, model: Model, training: Training) -> ModelParts:
        assert isinstance(model, Searched)
        return self._winner(model).parts_of(model.model, training)

    def examined(self, model: Model, training: Training) -> Model:
        assert isinstance(model, Searched)
        return replace(model, model=self._winner(model).examined(model.model, training))

    def _winner(self, model: Searched) -> Learner:
        won = {key: spell(value) for key, value in model.winner.items()}
        return next(each for each in self.rivals if won == {key: spell(getattr(each, key)) for key in won})

    def methods(self, rows: int, response: Response) -> str:
        tried = listing(f"{key} ({', '.join(values)})" for key, values in self._searched().items())
        return (
            f"Within each training set, {tried} was searched by {INNER_FOLDS}-fold inner cross-validation for the "
            f"least {response.loss_name}, and the best was refitted. The first candidate was "
            f"as follows, and the others differed only in those options. {self.rivals[0].methods(rows, response)}"
        )

    def _searched(self) -> dict[str, list[str]]:
        """Each option that differs between the rivals, with its values."""
        values = {
            key: list(dict.fromkeys(spell(getattr(rival, key)) for rival in self.rivals))
            for key in type(self.rivals[0]).model_fields
        }
        return {key: spelled for key, spelled in values.items() if len(spelled) > 1}


def parse_learner(kind: type[Learner], line: str) -> Learner:
    """The learner that a line spells: a Search where it gives alternatives (`C=1/10`) or a range (`C=0.1..100`)."""
    words = settings(line)
    choices = {key: _alternatives(kind, key, text) for key, text in words.items()}
    if (count := math.prod(map(len, choices.values()))) > MOST_COMBINATIONS:
        raise WorkbenchError(f"'{line}' makes {count:,} combinations. The limit is {MOST_COMBINATIONS}: give fewer.")
    combinations = (dict(zip(choices, values, strict=True)) for values in product(*choices.values()))
    rivals = tuple(dict.fromkeys(map(kind.from_words, combinations)))
    return rivals[0] if len(rivals) == 1 else Search(rivals=rivals, words=tuple(words.items()))


def _alternatives(kind: type[Learner], key: str, text: str) -> list[str]:
    field = kind.model_fields.get(kind.field_name(key))
    if field and field.annotation == tuple[str, ...]:  # columns, whose names may hold a slash or dots
        return [text]
    low, dots, high = text.partition("..")
    if not dots:
        return text.split("/")
    # Parsing the ends as the option itself checks its name, type and range.
    ends = [getattr(kind.from_words({key: end}), kind.field_name(key)) for end in (low, high)]
    annotation = value_type(kind.model_fields[kind.field_name(key)].annotation)
    if annotation not in (int, float) or not ends[0] < ends[1]:
        raise WorkbenchError(f"{kind.name}: {key}={text} is not a range from a lower number to a higher. Try a/b/c.")
    spread = np.geomspace if ends[0] > 0 and ends[1] >= 10 * ends[0] else np.linspace
    inner = spread(ends[0], ends[1], POINTS_IN_RANGE)[1:-1]
    return [low, *(str(round(point)) if annotation is int else f"{point:.3g}" for point in inner), high]
