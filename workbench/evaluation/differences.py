"""Paired differences between learners, with their tests."""

from dataclasses import dataclass, replace
from itertools import combinations
from math import nan, sqrt

import numpy as np
import pandas as pd

from workbench.evaluation.estimate import ESTIMATE_COLUMNS, ROUNDING, Estimate, Z, around, holm
from workbench.evaluation.measures import MEASURES
from workbench.evaluation.patients import Patients, patients
from workbench.evaluation.remembered import remembered
from workbench.evaluation.scores import estimates, predicted
from workbench.study.result import Result, Run


@dataclass(frozen=True)
class Difference:
    """Learner `a`'s score minus `b`'s. `p` is corrected for the number of pairs, and the interval is not."""

    a: str
    b: str
    measure: str
    estimate: Estimate
    p: float
    test: str


def differences(result: Result) -> pd.DataFrame:
    """A row a pair and measure: a, b, measure, value, low, high, reason, p, test.

    Holm's correction runs over every pair of learners that finished, baselines included, within each measure.
    """
    rows = [
        (each.a, each.b, key, *each.estimate.cells(), each.p, each.test)
        for key in compared_measures(result)
        for each in paired(result, key)
    ]
    return pd.DataFrame(rows, columns=["a", "b", "measure", *ESTIMATE_COLUMNS, "p", "test"])


def compared_measures(result: Result) -> tuple[str, ...]:
    if not result.labels:
        return ("rmse", "mae", "r2")
    return ("accuracy",) if result.scheme == "leave-one-out" else ("auc", "accuracy", "brier")


@remembered
def paired(result: Result, key: str) -> tuple[Difference, ...]:
    """Every pair's difference in one measure, in the order of the learners."""
    pairs = list(combinations(result.runs, 2))
    found = [difference(result, a, b, key) for a, b in pairs]
    corrected = holm(np.array([p for _, p in found], dtype=float)).tolist()
    return tuple(
        Difference(a.name, b.name, key, estimate, p, name_of_test(result, key))
        for (a, b), (estimate, _), p in zip(pairs, found, corrected, strict=True)
    )


def name_of_test(result: Result, key: str) -> str:
    if result.scheme == "folds":
        return "corrected t"
    return {"auc": "DeLong", "accuracy": "McNemar"}.get(key, "paired t")


def difference(result: Result, a: Run, b: Run, key: str) -> tuple[Estimate, float]:
    """One difference, with a p value that is not yet corrected."""
    if name_of_test(result, key) == "McNemar":
        y = result.held_out.y
        return mcnemar(patients(result.held_out), predicted(result, a) == y, predicted(result, b) == y)
    first, second = estimates(result, a)[key], estimates(result, b)[key]
    if not (first.defined and second.defined):
        return (second if first.defined else first), nan
    value = first.value - second.value
    if first.spread is None or second.spread is None:
        return Estimate(value, reason=(second if first.spread else first).reason), nan
    spread, span = first.spread - second.spread, MEASURES[key].high - MEASURES[key].low
    if abs(value) + spread.error(value) <= ROUNDING * abs(first.value):
        return Estimate(0.0, reason="No interval: the two learners score alike throughout."), 1.0
    return around(value, spread, replace(MEASURES[key], low=-span, high=span)), spread.p(value)


def mcnemar(people: Patients, first: np.ndarray, second: np.ndarray) -> tuple[Estimate, float]:
    """McNemar's exact test on the rows that one learner alone gets right, with Bonett and Price's (2012) interval.

    Counts are divided by the design effect of the patients, so that five like visits weigh as one.
    """
    from scipy.special import betainc

    gain = first.astype(float) - second
    won, lost = np.count_nonzero(gain > 0), np.count_nonzero(gain < 0)
    effect = max(np.square(people.total(gain)).sum() / (won + lost), 1) if won + lost else len(gain) / people.count
    more, fewer = max(won, lost) / effect, min(won, lost) / effect
    p = min(1.0, 2 * float(betainc(more, fewer + 1, 0.5))) if more > fewer else 1.0
    rows = len(gain) / effect + 2
    up, down = (won / effect + 1) / rows, (lost / effect + 1) / rows
    margin = Z * sqrt((up + down - (up - down) ** 2) / rows)
    return Estimate(float(gain.mean()), max(float(up - down - margin), -1.0), min(float(up - down + margin), 1.0)), p
