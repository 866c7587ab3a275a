"""Every pair of a Result's learners, set against each other."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from workbench.measures.differences import difference, name_of_test
from workbench.measures.estimate import ALPHA, Estimate, holm
from workbench.measures.measure import Measure
from workbench.remembered import remembered
from workbench.study.result import Result, Run
from workbench.study.winner import p_against_chance

NO_SKILL = "No p value: neither learner is shown to do better than chance, so this difference may be luck."


@dataclass(frozen=True)
class Difference:
    """Learner `a`'s score minus `b`'s. `p` is corrected for the number of pairs, and the interval is not."""

    a: str
    b: str
    estimate: Estimate
    p: float
    test: str


@remembered
def paired(result: Result, measure: Measure, against: Run | None = None) -> tuple[Difference, ...]:
    """In the order of the learners. Holm's correction runs over all these pairs.

    A learner that ignores the predictors is in no pair, unless it is the one that all are set `against`.
    """
    others = [run for run in result.rivals if run is not against]
    pairs = [(run, against) for run in others] if against else list(combinations(others, 2))
    found = [difference(measure, result.scored(a), result.scored(b)) for a, b in pairs]
    corrected = holm(np.array([p for _, p in found], dtype=float)).tolist()
    differences = []
    for (a, b), (estimate, _), p in zip(pairs, found, corrected, strict=True):
        if p < ALPHA and _without_skill(result, measure, a, b):
            estimate, p = estimate.with_caution(NO_SKILL), np.nan
        differences.append(Difference(a.name, b.name, estimate, p, name_of_test(measure, result.scheme)))
    return tuple(differences)


def _without_skill(result: Result, measure: Measure, *runs: Run) -> bool:
    """On noise the folds' scores are more alike than the corrected t allows for, so it finds too many differences.

    Two guesses rank patients equally well. In other measures, such as the Brier score, they can really differ.
    """
    if result.scheme != "folds" or measure.rests_on != "ranks":
        return False
    return not any(p_against_chance(result, run, measure) < ALPHA for run in runs)
