"""The paired difference between two learners' scores, with its test."""

from math import nan, sqrt

import numpy as np

from workbench.measures.blocks import blocks
from workbench.measures.counts import benefit
from workbench.measures.estimate import ROUNDING, Estimate, Z, around
from workbench.measures.held_out import Predictions, Scheme
from workbench.measures.measure import Measure
from workbench.measures.patients import Patients, patients


def name_of_test(measure: Measure, scheme: Scheme) -> str:
    return "corrected t" if scheme == "folds" else measure.test


def difference(measure: Measure, a: Predictions, b: Predictions) -> tuple[Estimate, float]:
    """The first score minus the second, with a p value that is not yet corrected."""
    if name_of_test(measure, a.scheme) == "McNemar":
        return mcnemar(patients(a.held_out), a.right, b.right)
    first, second = measure.estimate(a), measure.estimate(b)
    if not (first.defined and second.defined):
        return (second if first.defined else first), nan
    value = first.value - second.value
    if first.spread is None or second.spread is None:
        return Estimate(value, reason=(second if first.spread else first).reason), nan
    spread, span = first.spread - second.spread, measure.high - measure.low
    if abs(value) + spread.error(value) <= ROUNDING * abs(first.value):
        return Estimate(0.0, reason="No interval: the two learners score alike throughout."), 1.0
    return around(value, spread).within(-span, span), spread.p(value)


def mcnemar(people: Patients, first: np.ndarray, second: np.ndarray) -> tuple[Estimate, float]:
    """McNemar's exact test on the rows that one learner alone gets right, with Bonett and Price's (2012) interval.

    Counts are divided by the design effect of the patients, so that five like visits weigh as one. Under censoring
    they are sums of weights, and that effect takes in the weights too.
    """
    from scipy.special.cython_special import betainc

    gain = people.weighing.weighted(first.astype(float) - second)
    won, lost = float(gain[gain > 0].sum()), float(-gain[gain < 0].sum())
    effect = max(np.square(people.total(gain)).sum() / (won + lost), 1) if won + lost else len(gain) / people.count
    more, fewer = max(won, lost) / effect, min(won, lost) / effect
    p = min(1.0, 2 * betainc(float(more), float(fewer + 1), 0.5)) if more > fewer else 1.0
    rows = len(gain) / effect + 2
    up, down = (won / effect + 1) / rows, (lost / effect + 1) / rows
    margin = Z * sqrt((up + down - (up - down) ** 2) / rows)
    return Estimate(float(gain.mean()), max(float(up - down - margin), -1.0), min(float(up - down + margin), 1.0)), p


def benefit_differences(a: Predictions, b: Predictions, thresholds: np.ndarray) -> list[Estimate]:
    """The first's net benefit minus the second's at each of some rising thresholds, in one pass over the rows."""
    parts, bins = blocks(a), len(thresholds) + 1

    def called(of: Predictions, rows: np.ndarray) -> np.ndarray:
        reached = np.searchsorted(thresholds, of.values[:, of.focus], side="right")
        return parts.tally(reached, bins, of.weighing.weighted(rows))[:, :0:-1].cumsum(axis=1)[:, ::-1]

    found, alarms = (called(a, rows) - called(b, rows) for rows in (a.case, ~a.case))
    gains = benefit(found, alarms, thresholds) / np.maximum(parts.total(a.weighing.weights), 1)[:, None]
    return [parts.estimate(each) for each in gains.T]
