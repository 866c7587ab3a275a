"""Weka's IBk: a vote among the nearest training rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from workbench.data.sample import Predictors, Sample
from workbench.errors import WorkbenchError
from workbench.learners.learner import Model
from workbench.weka.distances import Near, Search
from workbench.weka.flags import or_its_line
from workbench.weka.learner import WekaLearner
from workbench.weka.neighbour_search import LinearSearch


@dataclass(frozen=True, eq=False)
class Neighbours(Model, kind="weka-neighbours"):
    """Each row to be predicted widens the ranges `low` and `high`. With `in_turn` they stay so for the later rows."""

    points: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    classes: int
    low: np.ndarray
    high: np.ndarray
    count: int
    say: Literal["equal", "inverse", "similarity"]
    power: int
    scaled: bool
    in_turn: bool = True
    count_was_chosen: bool = False

    def predict(self, predictors: Predictors) -> np.ndarray:
        votes = np.full((len(predictors), self.classes), 1 / len(self.points))
        totals = np.full(len(predictors), self.classes / len(self.points))
        with np.errstate(over="ignore", invalid="ignore"):
            for near in self.nearest(predictors):
                np.add.at(totals, near.query, self.add_votes(votes, near))
        return votes / totals[:, None]

    def nearest(self, predictors: Predictors, skip_self: bool = False) -> Iterator[Near]:
        values = predictors.values
        low, high = np.fmin(self.low, values), np.fmax(self.high, values)
        if self.in_turn:
            low, high = np.fmin.accumulate(low), np.fmax.accumulate(high)
        low, width = np.nan_to_num(low), np.nan_to_num(high - low)
        search = Search(self.points, values, predictors.is_category, low, width, self.power, self.scaled)
        for near in search.nearest(self.count, skip_self):
            yield replace(near, distance=np.sqrt(near.distance)) if self.power == 2 else near

    def add_votes(self, votes: np.ndarray, near: Near) -> np.ndarray:
        """Gives what each neighbour added."""
        says = self.weights[near.point]
        if self.say != "equal":
            distance = np.sqrt(near.distance * near.distance / max(self.points.shape[1], 1))
            says = says * (1 / (distance + 0.001) if self.say == "inverse" else 1 - distance)
        np.add.at(votes, (near.query, self.y[near.point]), says)
        return says

    def having_predicted(self, predictors: Predictors) -> Self:
        low, high = np.fmin.reduce(predictors.values), np.fmax.reduce(predictors.values)
        low, high = np.fmin(self.low, low), np.fmax(self.high, high)
        same = np.array_equal([low, high], [self.low, self.high], equal_nan=True)
        return self if same else replace(self, low=low, high=high)

    def for_new_patients(self) -> Self:
        # Otherwise one mistyped value would change the risk of every patient below it in the file.
        return replace(self, in_turn=False)

    def chosen(self) -> Mapping[str, float | str]:
        return {"neighbours": self.count} if self.count_was_chosen else {}

    def holds_patients(self) -> bool:
        return True


class IBk(WekaLearner):
    name = "weka-ibk"
    title = "Weka's IBk"
    java_class = "weka.classifiers.lazy.IBk"
    flags: ClassVar[dict[str, str]] = {
        "-K": "neighbours",
        "-W": "window",
        "-X": "cross_validated",
        "-I": "by_inverse",
        "-F": "by_similarity",
        "-A": "search",
    }
    idle_switches: ClassVar[tuple[str, ...]] = (*WekaLearner.idle_switches, "-E")  # for a numeric outcome

    neighbours: int = Field(1, ge=1, lt=2**31, description="How many of the nearest rows vote, with any that tie.")
    window: int = Field(0, ge=0, lt=2**31, description="How many of the last training rows are kept; 0 is all.")
    cross_validated: bool = Field(False, description="Whether leave-one-out may choose fewer neighbours.")
    by_inverse: bool = Field(False, description="Whether a neighbour's vote counts 1 / its distance.")
    by_similarity: bool = Field(False, description="Whether a neighbour's vote counts 1 − its distance.")
    search: Annotated[LinearSearch, or_its_line(LinearSearch.from_line)] = Field(
        default_factory=LinearSearch, description="The search, as a line of its own."
    )

    def check_together(self, settings: Mapping[str, Any]) -> None:
        if self.by_inverse and self.by_similarity:
            raise WorkbenchError("IBk -I and -F are two ways to weight the neighbours. Keep one.")
        if self.by_similarity and (self.search.distance.unscaled or self.search.distance.power == 1):
            raise WorkbenchError(
                "IBk -F is only available with the scaled EuclideanDistance: others can pass 1, and then a "
                "neighbour's vote is negative. Use -I."
            )

    def recipe(self) -> str:
        distance = self.search.distance
        many = f"{self.neighbours} nearest training rows" if self.neighbours > 1 else "nearest training row"
        words = [
            f"Each patient was classed by the {many}, and any that tied, by "
            f"{distance.short_name().removesuffix('Distance')} distance over "
            f"{'unscaled predictors' if distance.unscaled else 'predictors scaled to 0–1'}."
        ]
        if self.by_inverse or self.by_similarity:
            words.append(f"A neighbour's vote counted {'1 /' if self.by_inverse else '1 −'} its distance.")
        if self.cross_validated:
            words.append("Fewer neighbours were used where leave-one-out among the training rows did as well.")
        if self.window:
            words.append(f"Only the last {self.window:,} training rows were kept.")
        return " ".join(words)

    def cells(self, sample: Sample) -> int:
        return sample.predictors.values.size

    def build(self, sample: Sample) -> Model:
        if 0 < self.window < len(sample):
            sample = sample.take(np.arange(len(sample) - self.window, len(sample)))
        points, distance = sample.predictors.values, self.search.distance
        model = Neighbours(
            points,
            sample.y,
            sample.row_weights,
            sample.classes,
            np.fmin.reduce(points),
            np.fmax.reduce(points),
            self.neighbours,
            "inverse" if self.by_inverse else "similarity" if self.by_similarity else "equal",
            distance.power,
            not distance.unscaled,
        )
        if self.cross_validated:
            return replace(model, count=_best_count(model, sample), count_was_chosen=True)
        return model


def _best_count(model: Neighbours, sample: Sample) -> int:
    """The fewest neighbours that make the fewest errors, as each training row is left out in turn."""
    errors, votes = np.zeros(min(model.count, len(sample))), np.empty((len(sample), sample.classes))
    for near in model.nearest(sample.predictors, skip_self=True):
        rows = slice(near.query[0], near.query[-1] + 1)
        for index in range(len(errors)):
            votes[rows] = 1 / len(sample)
            model.add_votes(votes, near.take(near.within(index + 1)))
            errors[index] += np.count_nonzero(votes[rows].argmax(axis=1) != sample.y[rows])
    return int(errors.argmin()) + 1
