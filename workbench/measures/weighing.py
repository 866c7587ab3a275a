"""How much each row counts in a score: all alike, or so as to stand in for the rows that were censored."""

from collections.abc import Sequence

import numpy as np

from workbench.data.follow_up import CENSORED, FREE, FollowUp
from workbench.data.survival import LifeTable, censoring_weights

ALL = slice(None)
FEWEST_AT_A_SITE = 10


class Weighing:
    """Every row's outcome is known, and every row counts once. Nothing is copied or multiplied."""

    weights: np.ndarray | None = None
    lacking = ""  # why no weights can make up for the censoring, if none can

    def known(self, rows: np.ndarray) -> np.ndarray:
        """Those of the marked rows whose outcome is known."""
        return rows

    def weighted(self, values: np.ndarray, rows: np.ndarray | slice = ALL) -> np.ndarray:
        """The values of these rows, which lie on the last axis, times their weights."""
        return values

    def completed(self, values: np.ndarray) -> np.ndarray:
        """A value for every row, known or not, with the sum of `weighted`. Their spread is that of the sum."""
        return values

    def mean(self, values: np.ndarray) -> float:
        return float(np.average(values, weights=self.weights))


class ForCensoring(Weighing):
    """Inverse probability of censoring weights (Graf and others, 1999), from these rows' own follow-up."""

    weights: np.ndarray
    _outlasted: np.ndarray

    def __init__(self, follow_up: FollowUp) -> None:
        table = LifeTable.of(follow_up)
        leaving = (table.censored > 0) & (table.times < follow_up.horizon)
        self.weights, self._known = censoring_weights(follow_up), follow_up.known
        # Of the times at which rows were censored: how many each row outlasted, and how many rows outlasted each.
        self._outlasted = (np.cumsum(leaving) - leaving)[table.place]
        self._staying = (table.exposed - table.censored)[leaving]
        self._hazard = table.censored[leaving] / table.exposed[leaving]
        if not self._staying.all():
            self.lacking = "None of these patients was followed to the horizon."

    def known(self, rows: np.ndarray) -> np.ndarray:
        return rows & self._known

    def weighted(self, values: np.ndarray, rows: np.ndarray | slice = ALL) -> np.ndarray:
        return values * self.weights[rows]

    def completed(self, values: np.ndarray) -> np.ndarray:
        """These are infinitesimal jackknife pseudo-values, which allow for the weights being estimated.

        A censored row takes the mean of those that outlasted it, and all that could have been censored then pay for it.
        """
        weighted = self.weighted(values)
        later = np.bincount(self._outlasted, weighted, len(self._hazard) + 1)[:0:-1].cumsum()[::-1]
        taken = later / np.maximum(self._staying, 1)
        paid = np.concatenate([[0], np.cumsum(taken * self._hazard)])
        net = np.append(taken - paid[1:], 0)
        return np.where(self._known, weighted - paid[self._outlasted], net[self._outlasted])


class BySite(ForCensoring):
    """With a curve of censoring for each site, since sites often differ both in risk and in how long they follow."""

    def __init__(self, follow_up: FollowUp, sites: Sequence[slice]) -> None:
        self._sites = [(rows, ForCensoring(follow_up.take(rows))) for rows in sites]
        self.weights, self._known = np.concatenate([own.weights for _, own in self._sites]), follow_up.known

    def completed(self, values: np.ndarray) -> np.ndarray:
        return np.concatenate([own.completed(values[rows]) for rows, own in self._sites])


EQUAL = Weighing()


def weighing_for(follow_up: FollowUp | None, sites: Sequence[slice] = ()) -> Weighing:
    """The `sites`, which lie one after another, share a curve of censoring if any has too few patients for its own."""
    if follow_up is None:
        return EQUAL
    if sites and all(is_followed(follow_up.take(rows), FEWEST_AT_A_SITE) for rows in sites):
        return BySite(follow_up, sites)
    return ForCensoring(follow_up)


def is_followed(follow_up: FollowUp, fewest: int = 1) -> bool:
    """Whether so many rows reach the horizon to stand for those that were censored, if any were."""
    states = np.bincount(follow_up.state, minlength=FREE + 1)
    return bool(states[FREE] >= fewest or not states[CENSORED])
