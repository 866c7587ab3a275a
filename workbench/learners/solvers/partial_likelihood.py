"""Cox's (1972) partial likelihood, with Efron's (1977) rule for ties, and row weights as R's `survival` takes them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

LOWEST_SCORE = -300  # below the highest, so that no risk set sums to zero


class RiskSets:
    """Who is at risk at each event. The rows may be in any order, and one of no weight takes no part.

    The kth of d tied events, from 0, sees the risk set less the `share` k / d of those d rows.
    """

    def __init__(self, time: np.ndarray, happened: np.ndarray, weights: np.ndarray) -> None:
        events = np.flatnonzero(happened & (weights > 0))
        self.events, self.weights = events[np.argsort(time[events], kind="stable")], weights
        self.times, self.first, self.tie, tied = np.unique(
            time[self.events], return_index=True, return_inverse=True, return_counts=True
        )
        self.reached = np.searchsorted(self.times, time, side="right")  # how many of those times a row is at risk at
        self.share = (np.arange(len(events)) - self.first[self.tie]) / tied[self.tie]
        self.event_weights = (self.by_time(weights[self.events]) / tied)[self.tie]
        self.observed = weights * happened

    def by_time(self, of_events: np.ndarray) -> np.ndarray:
        """Sums over tied events, which lie on the last axis."""
        return np.add.reduceat(of_events, self.first, axis=-1)

    def sums(self, of_rows: np.ndarray) -> np.ndarray:
        """For each event, the sum over its risk set."""
        at_risk = np.bincount(self.reached, of_rows, len(self.times) + 1)[:0:-1].cumsum()[::-1]
        return at_risk[self.tie] - self.share * self.by_time(of_rows[self.events])[self.tie]

    def exposures(self, of_events: np.ndarray) -> np.ndarray:
        """For each row, the sum over the events in whose risk sets it is."""
        totals = np.append(0, self.by_time(of_events).cumsum())[self.reached]
        totals[self.events] -= self.by_time(self.share * of_events)[self.tie]
        return totals

    def at(self, scores: np.ndarray) -> "Likelihood":
        top = scores.max()
        scores = np.maximum(scores - top, LOWEST_SCORE)
        ratios = self.weights * np.exp(scores)
        sums = self.sums(ratios)
        return Likelihood(self, float(self.event_weights @ np.log(sums) - self.observed @ scores), top, ratios, sums)


@dataclass(frozen=True, eq=False)
class Likelihood:
    """At some scores. `loss` is minus its log, and `ratios` are the rows' weighted hazards against a score of `top`."""

    sets: RiskSets
    loss: float
    top: float
    ratios: np.ndarray
    sums: np.ndarray

    @cached_property
    def hazards(self) -> np.ndarray:
        """What each event adds to the cumulative hazard of a score of `top`."""
        return self.sets.event_weights / self.sums

    @cached_property
    def expected(self) -> np.ndarray:
        """Each row's weighted count of expected events."""
        return self.ratios * self.sets.exposures(self.hazards)

    @property
    def residuals(self) -> np.ndarray:
        """Weighted martingale residuals: the slope of the log likelihood in each row's score."""
        return self.sets.observed - self.expected

    def means(self, x: np.ndarray) -> np.ndarray:
        """Events × columns: the mean of each risk set, by hazard."""
        sums = [self.sets.sums(self.ratios * column) for column in x.T]
        return (np.reshape(sums, (-1, len(self.sums))) / self.sums).T

    def information(self, x: np.ndarray, means: np.ndarray, factors: np.ndarray | float = 1.0) -> np.ndarray:
        """The risk sets' covariances added up, each times its event's factor."""
        of_rows = self.ratios * self.sets.exposures(self.hazards * factors)
        return x.T * of_rows @ x - means.T * (self.sets.event_weights * factors) @ means

    def score_residuals(self, x: np.ndarray, means: np.ndarray) -> np.ndarray:
        """Rows × columns: each row's part in the slope of the log likelihood (Lin and Wei 1989)."""
        sets, parts = self.sets, x * self.residuals[:, None]
        for at, mean in enumerate(means.T):
            parts[:, at] += self.ratios * sets.exposures(self.hazards * mean)
        tied_means = (sets.by_time(means.T) / np.bincount(sets.tie)).T[sets.tie]
        parts[sets.events] -= sets.weights[sets.events, None] * tied_means
        return parts
