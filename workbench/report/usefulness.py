"""The answer beyond the ranking: whether the simplest model will do, its calibration, and its net benefit."""

from functools import partial
from itertools import groupby
from math import isnan

import numpy as np

from workbench.errors import WorkbenchError
from workbench.measures.calibration import line_slope, oe_ratio, slope
from workbench.measures.counts import benefit, net_benefit
from workbench.measures.estimate import ALPHA, Estimate
from workbench.measures.patients import averaged_classes
from workbench.numerals import decimals_for, figure, percent, stated
from workbench.study.differences import paired
from workbench.study.result import Result, Run
from workbench.study.winner import contenders, p_against_chance
from workbench.views.decision import DecisionCurve
from workbench.views.kit.names import learner_in_sentence

REGRESSIONS = ("logistic", "linear", "cox")
NEGLIGIBLE = 0.02  # a gain in AUC or accuracy, or as a share of the error in a number
SLIGHT_BENEFIT = 0.01  # as a share of the most that any model could have
LEVEL, SPREAD = ("too high on average", "too low on average"), ("too extreme", "too moderate")


def prints_alike(result: Result, run: Run, other: Run) -> bool:
    """Whether the two main scores, or their difference and zero, cannot be told apart in print."""
    first, second = (result.main_estimate(each).value for each in (run, other))
    shown = partial(figure, decimals=decimals_for(result.main_measure, first))
    return shown(first) == shown(second) or shown(first - second) == shown(0)


def _unbeaten_regression(result: Result) -> tuple[Run, float] | None:
    """The best regression, if it beats a guess and no learner of another kind beats it, and the most that one may."""
    runs, measure = contenders(result), result.main_measure
    plain = next((run for run in runs if run.family.endswith(REGRESSIONS)), None)
    flexible = {run.name: run for run in runs if not run.family.endswith(REGRESSIONS) and not run.is_score}
    if plain is None or not flexible or result.inflating or not p_against_chance(result, plain) < ALPHA:
        return None
    if result.labels and any(result.scored(run).gives_no_risks for run in flexible.values()):
        return None  # its AUC understates it
    gains = []
    for each in paired(result, measure):
        other = flexible.get(each.b if each.a == plain.name else each.a)
        if other is not None and plain.name in (each.a, each.b):
            value, low, high = np.multiply(
                each.estimate.cells()[:3], measure.sign * (-1 if each.b == other.name else 1)
            )
            if value > 0 and not each.p >= ALPHA and not prints_alike(result, plain, other):
                return None
            gains.append(value if isnan(low) else max(low, high))
    return plain, float(max(gains))


def simplest(result: Result) -> str:
    """A regression will do only where the intervals rule out a gain that matters. No proof of a gain is less."""
    if (found := _unbeaten_regression(result)) is None:
        return ""
    (plain, gain), measure = found, result.main_measure
    name, size = learner_in_sentence(plain), result.main_estimate(plain).value
    shown = figure(gain, decimals_for(measure, size))
    if gain <= NEGLIGIBLE * (size if measure.in_units else 1):
        most = f"a gain in {measure.in_sentence} of more than {shown}" if float(shown) > 0 else "any gain"
        return f"The simplest model, {name}, will do: the intervals rule out {most} from a more complex one."
    return (
        f"No more complex model is shown to improve on {name}, although a gain in {measure.in_sentence} of up to "
        f"{shown} is not ruled out."
    )


def featured(result: Result) -> Run | None:
    """The learner to describe: an unbeaten regression, or else the best of those that give risks."""
    if found := _unbeaten_regression(result):
        return found[0]
    with_risks = (run for run in contenders(result) if not run.ranks_only and not run.ignores_predictors)
    return next((run for run in with_risks if not (result.labels and result.scored(run).gives_no_risks)), None)


def calibration(result: Result) -> str:
    if (run := featured(result)) is None:
        return ""
    name = _named_again(result, run)
    if not result.labels:
        steepness = line_slope.estimate(result.scored(run))
        said = f"For {name}, the slope of the observed on the predicted values was"
        return f"{said} {_judged(steepness, 'its predictions', SPREAD)}." if steepness.defined else ""
    if result.positive is None:
        each_class = [result.scored(run, result.labels[at]) for at in averaged_classes(result.held_out)]
        ratios, slopes = (_ranged([each.estimate(of) for of in each_class]) for each in (oe_ratio, slope))
        return ratios and (
            f"Over the classes, {name} had a ratio of observed to expected cases of {ratios}"
            f"{slopes and f', and a calibration slope of {slopes}'}; 1 is ideal."
        )
    ratio, steepness = (each.estimate(result.scored(run)) for each in (oe_ratio, slope))
    if not ratio.defined:
        return ""
    said = f"For {name}, the ratio of observed to expected events was "
    if all(each.low <= 1 <= each.high for each in (ratio, steepness)):
        both = f"{stated(ratio)} and the calibration slope {stated(steepness)}"
        return f"{said}{both}; neither is shown to differ from the ideal of 1."
    said += f"{_judged(ratio, 'its risks', LEVEL)}."
    return f"{said} The calibration slope was {_judged(steepness, 'its risks', SPREAD)}." if steepness.defined else said


def _judged(estimate: Estimate, what: str, faults: tuple[str, str]) -> str:
    """A figure whose ideal is 1, and what follows from it. `faults` are for one under 1 and one over."""
    if isnan(estimate.low):
        return f"{stated(estimate)}; 1 is ideal"
    if estimate.low <= 1 <= estimate.high:
        return f"{stated(estimate)}, which is not shown to differ from the ideal of 1"
    return f"{stated(estimate)}, so {what} were {faults[bool(estimate.low > 1)]}"


def usefulness(result: Result) -> str:
    """Where acting on the risks beats treating all and treating none, and by how much at the study's threshold."""
    if result.positive is None or (run := featured(result)) is None:
        return ""
    try:
        curve = DecisionCurve().table(result)
    except WorkbenchError:
        return ""
    scored, curve = result.scored(run), curve[curve["learner"] == run.name]
    share, name, thresholds = scored.weighing.mean(scored.case), _named_again(result, run), curve["threshold"].tolist()
    is_ahead = (curve["net_benefit"] > curve["treat_all"].clip(lower=0) + SLIGHT_BENEFIT * share).tolist()
    stretches = [[*places] for ahead, places in groupby(range(len(curve)), is_ahead.__getitem__) if ahead]
    longest = max(stretches, key=len, default=[])
    if len(longest) < 3 or not p_against_chance(result, run) < ALPHA:
        return (
            f"Acting on the risks of {name} had no clear net benefit over treating all or treating none, at thresholds "
            f"up to {_percent(thresholds[-1])}."
        )
    low, high = thresholds[longest[0]], thresholds[longest[-1]]
    reach = f"{'at least ' if high == thresholds[-1] else ''}{_percent(high)}"
    said = (
        f"Acting on the risks of {name} had a higher estimated net benefit than treating all or treating none at "
        f"thresholds from {_percent(low)} to {reach}."
    )
    if not (found := net_benefit.estimate(scored)).defined or scored.threshold is None:
        return said
    everyone = scored.weighing.mean(benefit(scored.case, ~scored.case, scored.threshold))
    return (
        f"{said} At {'about ' if np.ndim(scored.threshold) else ''}{percent(float(np.mean(scored.threshold)))} it was "
        f"{stated(found)}, against {figure(everyone)} for treating all and 0 for treating none."
    )


def _ranged(estimates: list[Estimate]) -> str:
    values = [each.value for each in estimates if each.defined]
    return " to ".join(dict.fromkeys(figure(each(values), 2) for each in (min, max))) if values else ""


def _percent(risk: float) -> str:
    return f"{100 * risk:.2g}%" if risk < 0.995 else "100%"


def _named_again(result: Result, run: Run) -> str:
    """The summary has named a saved model already."""
    return "the model" if result.development else learner_in_sentence(run)
