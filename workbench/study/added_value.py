"""Each learner against one reference: the score in use, or the model that lacks a marker."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.errors import WorkbenchError
from workbench.measures.counts import net_benefit
from workbench.measures.differences import difference
from workbench.measures.estimate import Estimate
from workbench.measures.held_out import Predictions
from workbench.remembered import remembered
from workbench.study.differences import paired
from workbench.study.result import Result, Run


@dataclass(frozen=True, eq=False)
class Gain:
    """A learner's score minus the reference's. `p` is that of the main measure, corrected as for any other pair."""

    run: Run
    main: Estimate
    p: float
    benefit: Estimate | None  # None unless there are two classes


def reference_of(result: Result) -> Run | None:
    """The one that the study names; else the first existing score; else the one with the fewest predictors of its own.

    There is none where it failed, or has nobody to be set against.
    """
    runs, named = result.rivals, result.study.reference
    if named is not None:
        found = [run for run in runs if named in (run.name, run.alias)]
    else:
        own = sorted((run for run in runs if run.columns), key=lambda run: (not run.is_score, len(run.columns)))
        found = own if len({run.columns for run in runs}) > 1 or any(run.is_score for run in own) else []
    return found[0] if found and runs[1:] else None


def shared_threshold(result: Result) -> float | np.ndarray:
    """Net benefits compare only at one threshold: the study's or, where a rule gives each its own, the prevalence."""
    if result.moved_threshold is not None:
        return result.moved_threshold
    if result.study.rule.kind == "fixed":
        return result.study.rule.value
    totals = np.array([fold.train_weights or fold.train_counts for fold in result.held_out.folds])
    return result.held_out.per_row(totals[:, result.positive] / totals.sum(axis=1))


@remembered
def gains(result: Result, name: str, threshold: float | None = None) -> tuple[Gain, ...]:
    """Those of the other learners that use the predictors, over the one with this name."""
    reference, measure = result.run(name), result.main_measure
    if reference not in result.rivals:
        raise WorkbenchError(f"{reference.called} ignores the predictors, so it is no reference. Choose another.")
    tests = {each.b if each.a == name else each.a: each for each in paired(result, measure) if name in (each.a, each.b)}

    def treating(run: Run) -> Predictions:
        cut = shared_threshold(result) if threshold is None else threshold
        return replace(result.scored(run), called=result.outcome.decide(run.values, cut), threshold=cut)

    usual = None if result.positive is None else treating(reference)
    return tuple(
        Gain(
            run,
            replace(
                difference(measure, result.scored(run), result.scored(reference))[0],
                reason=tests[run.name].estimate.reason,
            ),
            tests[run.name].p,
            difference(net_benefit, treating(run), usual)[0] if usual else None,
        )
        for run in result.rivals
        if run is not reference
    )
