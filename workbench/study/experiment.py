"""The same learners on several tables, as in Weka's Experimenter."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import isnan, nan

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from workbench.errors import WorkbenchError, unknown
from workbench.measures.estimate import ALPHA, ESTIMATE_COLUMNS, Estimate
from workbench.measures.measure import Measure
from workbench.study.differences import NO_SKILL, Difference, paired
from workbench.study.result import Result, Run

Results = Mapping[str, Result]  # by the table's name
OPPOSITE = {"better": "worse", "worse": "better"}


def experiment(results: Results, key: str | None = None, baseline: str | None = None) -> pd.DataFrame:
    """A row a table and learner: dataset, learner, measure, value, low, high, reason, rank, p, standing.

    `standing` is better, worse or tie against the baseline (by default the first of the `rivals`), by the test and the
    corrected p of `differences`. It is empty where there is no test. Only the rivals are ranked.
    """
    shown = _measure(results, key)
    learners, contenders = _learners(results), rivals(results)
    baseline = baseline or contenders[0]
    if baseline not in learners:
        raise unknown("learner called", baseline, learners)
    rows = []
    for dataset, result in results.items():
        found = {run.name: shown.estimate(result.scored(run)) for run in result.runs}
        found |= {each.name: Estimate(reason=f"Failed: {each.reason}") for each in result.failures}
        blind = next((run for run in result.runs if run.name == baseline and run.ignores_predictors), None)
        standings = _standings(result, shown, blind)
        for name in learners:
            cells = found.get(name, Estimate(reason="It was not run on this table.")).cells()
            rows.append((dataset, name, shown.key, *cells, *standings.get((name, baseline), (nan, ""))))
    table = pd.DataFrame(rows, columns=["dataset", "learner", "measure", *ESTIMATE_COLUMNS, "p", "standing"])
    table["learner"] = pd.Categorical(table["learner"], learners)
    values = table["value"][table["learner"].isin(contenders)]
    ranks = values.round(12).groupby(table["dataset"]).rank(ascending=not shown.higher_is_better)
    # A rank among fewer learners would flatter them, so only tables on which all were scored are ranked.
    table.insert(7, "rank", ranks.where(values.notna().groupby(table["dataset"]).transform("all")))
    return table


def ranking(results: Results, key: str | None = None) -> pd.DataFrame:
    """A row a rival, best first: learner, mean_rank, and its wins, ties and losses against all the others."""
    shown = _measure(results, key)
    ranks = _ranks(experiment(results, shown.key)).reindex(columns=rivals(results))
    tally = Counter(
        (name, standing)
        for result in results.values()
        for (name, _), (_, standing) in _standings(result, shown).items()
    )
    table = pd.DataFrame({"learner": ranks.columns, "mean_rank": ranks.mean().to_numpy()})
    for column, standing in (("wins", "better"), ("ties", "tie"), ("losses", "worse")):
        table[column] = [tally[name, standing] for name in table["learner"]]
    return table.sort_values("mean_rank", kind="stable", ignore_index=True)


def rivals(results: Results) -> list[str]:
    """The learners that use the predictors, unless none does."""
    blind = {run.name for result in results.values() for run in result.runs if run.ignores_predictors}
    return [name for name in _learners(results) if name not in blind] or _learners(results)


def shared_measures(results: Sequence[Result]) -> list[Measure]:
    """The measures that have a test on every table. The first is the one to rank by."""
    tested = [result.outcome.compared(result.scheme) for result in results]
    return [each for each in tested[0] if all(each in others for others in tested)]


def _ranks(long: pd.DataFrame) -> pd.DataFrame:
    return (
        long.dropna(subset="rank").astype({"learner": "str"}).pivot(index="dataset", columns="learner", values="rank")
    )


def _measure(results: Results, key: str | None) -> Measure:
    """The one that is asked for, or else the first that has a test on every table."""
    if not results:
        raise WorkbenchError("There are no results to set side by side.")
    common = {each.key: each for each in shared_measures(list(results.values()))}
    if not common:
        raise WorkbenchError("Some of these outcomes are classes and some are numbers. Compare one kind at a time.")
    if key is not None and key not in common:
        raise unknown("measure that all these tables can be tested on called", key, common)
    return common[key or next(iter(common))]


def _learners(results: Results) -> list[str]:
    names = (
        name
        for each in results.values()
        for name in [run.name for run in each.runs] + [one.name for one in each.failures]
    )
    return list(dict.fromkeys(names))


def _standings(result: Result, shown: Measure, against: Run | None = None) -> dict[tuple[str, str], tuple[float, str]]:
    """The p value and the first learner's standing, for each pair both ways round."""
    found = {}
    for each in paired(result, shown, against):
        standing = _standing(each, shown)
        found[each.a, each.b], found[each.b, each.a] = (each.p, standing), (each.p, OPPOSITE.get(standing, standing))
    return found


def _standing(difference: Difference, shown: Measure) -> str:
    if not difference.p < ALPHA:
        return "" if isnan(difference.p) and NO_SKILL not in difference.estimate.reason else "tie"
    return "better" if (difference.estimate.value > 0) == shown.higher_is_better else "worse"


def friedman(long: pd.DataFrame) -> float:
    """The p value that the ranks in a table of `experiment` differ: Friedman's (1937) test, allowing for ties."""
    ranks = _ranks(long).to_numpy(dtype=float)
    tables, learners = ranks.shape
    centred = ranks - (learners + 1) / 2
    if tables < 2 or learners < 3 or not centred.any():
        return nan
    return float(chdtrc(learners - 1, (learners - 1) * np.square(centred.sum(axis=0)).sum() / np.square(centred).sum()))
