"""A measure of performance: what it is called, where its values lie, and how it is estimated."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from workbench.errors import unknown
from workbench.measures.estimate import Estimate
from workbench.measures.held_out import Predictions
from workbench.remembered import remembered

MEASURES: dict[str, "Measure"] = {}
NO_RISKS = "The score gives a ranking but no risks, and was not calibrated."
NAMED = ("brier", "c_index")  # their titles keep their capital
OWN_CUT = "At the score's own cut, which the methods describe, since it gives no risks."


@dataclass(eq=False)
class Measure:
    """Declared by decorating the function that estimates it. An Outcome lists the measures that it has.

    `low` and `high` bound its values, and its intervals are cut to them. `chance` is the score of a guess, where that
    is the same for every table. One that ranks learners has an `influence`: how far each patient moves it.
    """

    key: str
    title: str
    help: str
    low: float = 0
    high: float = 1
    higher_is_better: bool | None = True  # None where the best value lies in the middle
    chance: float | None = None
    spelled_out: str = ""
    of_class: bool = False  # it changes with the class that is called positive
    in_units: bool = False  # of the outcome, so that three decimals may not show it
    test: str = "paired t"  # of a difference, where there are no folds
    influence: Callable[[Predictions], np.ndarray] | None = None
    rests_on: Literal["values", "ranks", "calls"] = "values"
    at_horizon: bool = True  # with follow-up, it needs patients who were followed so long

    def __call__(self, compute: Callable[[Predictions], Estimate]) -> Self:
        self._compute = remembered(compute)
        MEASURES[self.key] = self
        return self

    def estimate(self, predictions: Predictions) -> Estimate:
        if predictions.ranks_only and self.rests_on == "values":
            return Estimate(reason=NO_RISKS)
        if self.at_horizon and predictions.weighing.lacking:
            return Estimate(reason=predictions.weighing.lacking)
        found = self._compute(predictions).within(self.low, self.high)
        return found.with_caution(OWN_CUT) if predictions.ranks_only and self.rests_on == "calls" else found

    @property
    def in_sentence(self) -> str:
        """Its title as it stands in mid-sentence."""
        return self.title.lower() if self.title[1:].islower() and self.key not in NAMED else self.title

    @property
    def sign(self) -> int:
        """What makes a larger value the better one."""
        return 1 if self.higher_is_better else -1


def measure(key: str) -> Measure:
    if key not in MEASURES:
        raise unknown("measure called", key, MEASURES)
    return MEASURES[key]
