"""Curves over time from follow-up, and the weights that allow for censoring.

Where an event and a censoring fall at one time, the event comes first, as it does in R's `survival` and `prodlim`.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.data.follow_up import CENSORED, COMPETING, EVENT, FollowUp


@dataclass(frozen=True, eq=False)
class Curve:
    """A step function. It is `values[0]` before the first of its rising `times`, and keeps its last value for ever."""

    times: np.ndarray
    values: np.ndarray

    def at(self, time: np.ndarray | float) -> np.ndarray:
        return self.values[np.searchsorted(self.times, time, side="right")]

    def before(self, time: np.ndarray | float) -> np.ndarray:
        return self.values[np.searchsorted(self.times, time, side="left")]


@dataclass(frozen=True, eq=False)
class LifeTable:
    """At each distinct time, the rows still followed and those that end there. `place` has each row's time."""

    times: np.ndarray
    place: np.ndarray
    at_risk: np.ndarray
    events: np.ndarray
    competing: np.ndarray
    censored: np.ndarray

    @classmethod
    def of(cls, follow_up: FollowUp, weights: np.ndarray | None = None) -> Self:
        times, place = np.unique(follow_up.time, return_inverse=True)
        ends = np.bincount(follow_up.event.astype(np.intp) * len(times) + place, weights, 3 * len(times))
        ends = ends.reshape(3, len(times)).astype(float)
        at_risk = ends.sum(axis=0)[::-1].cumsum()[::-1]
        return cls(times, place, at_risk, ends[EVENT], ends[COMPETING], ends[CENSORED])

    @property
    def event_free(self) -> Curve:
        """Kaplan and Meier's (1958) chance of having had no event of either kind."""
        return self._surviving(self.events + self.competing, self.at_risk)

    @property
    def incidence(self) -> Curve:
        """Aalen and Johansen's (1978) risk of the event. Where nothing competes, it is 1 less `event_free`."""
        steps = self.event_free.values[:-1] * _shares(self.events, self.at_risk)
        return Curve(self.times, np.concatenate([[0], steps.cumsum()]).clip(max=1))

    @property
    def exposed(self) -> np.ndarray:
        """The rows that could be censored at each time."""
        return self.at_risk - self.events - self.competing

    @property
    def followed(self) -> Curve:
        """The chance of not yet being censored: the reverse Kaplan-Meier curve."""
        return self._surviving(self.censored, self.exposed)

    def _surviving(self, ending: np.ndarray, among: np.ndarray) -> Curve:
        return Curve(self.times, np.concatenate([[1], np.cumprod(1 - _shares(ending, among))]))


def observed_risk(follow_up: FollowUp, weights: np.ndarray | None = None) -> float:
    """The risk of the event by the horizon. Where follow-up ends sooner, it is the risk by then."""
    return float(LifeTable.of(follow_up, weights).incidence.at(follow_up.horizon))


def censoring_weights(follow_up: FollowUp, weights: np.ndarray | None = None) -> np.ndarray:
    """The inverse of each row's chance of being followed until its state at the horizon was known, or 0 if it is not.

    `weights` count in the curve of censoring, and are no factor of the answer. The weighted share of cases is the
    `observed_risk`, and the mean weight is 1, unless censoring ends all follow-up before the horizon.
    """
    chance = LifeTable.of(follow_up, weights).followed.before(np.minimum(follow_up.time, follow_up.horizon))
    return np.divide(follow_up.known, chance, out=np.zeros(len(chance)), where=chance > 0)


def _shares(parts: np.ndarray, wholes: np.ndarray) -> np.ndarray:
    return np.divide(parts, wholes, out=np.zeros(len(parts)), where=wholes > 0).clip(max=1)
