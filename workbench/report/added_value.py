"""The answer to: is it better than the score in use, and does a marker add anything?"""

from math import isnan

import numpy as np

from workbench.errors import listing
from workbench.measures.estimate import ALPHA
from workbench.measures.measure import Measure
from workbench.numerals import decimals_for, figure, p_stated, percent, stated
from workbench.study.added_value import Gain, gains, reference_of, shared_threshold
from workbench.study.differences import NO_SKILL
from workbench.study.lines import parse_candidate
from workbench.study.result import Result, Run
from workbench.views.kit.names import learner_in_sentence

ADDED_NAMED = 4


def _lead(result: Result) -> tuple[Run, list[Gain]] | None:
    """The reference and the gains over it: first the same learner with more predictors, or the best fitted one."""
    if (reference := reference_of(result)) is None:
        return None
    found, sign = [each for each in gains(result, reference.name) if each.main.defined], result.main_measure.sign
    found.sort(key=lambda each: (not _added(result, each.run, reference), each.run.is_score, -sign * each.main.value))
    return (reference, found) if found else None


def _claim(result: Result, reference: Run, gain: Gain) -> str:
    name, standing = learner_in_sentence(reference), _standing(gain, result.main_measure)
    if added := _added(result, gain.run, reference):
        did = {1: "improved", -1: "worsened", 0: "is not shown to improve"}[standing]
        return f"Adding {listing(map(result.titles.label, added), ADDED_NAMED)} {did} {name}"
    was = {1: "was better than", -1: "was worse than", 0: "is not shown to differ from"}[standing]
    return f"{gain.run.called} {was} {name}"


def pair_stated(result: Result) -> set[str]:
    """The two learners whose difference `added_value` gives."""
    lead = _lead(result)
    return {lead[0].name, lead[1][0].run.name} if lead else set()


def added_in_brief(result: Result) -> str:
    if (lead := _lead(result)) is None:
        return ""
    (reference, [gain, *_]), measure = lead, result.main_measure
    values = [result.main_estimate(run).value for run in (gain.run, reference)]
    ours, theirs = (figure(value, decimals_for(measure, values[0])) for value in values)
    return f"{_claim(result, reference, gain)}: {measure.in_sentence} {ours} against {theirs}."


def added_value(result: Result) -> str:
    if (lead := _lead(result)) is None:
        return ""
    (reference, [gain, *others]), measure = lead, result.main_measure
    said, standing = _claim(result, reference, gain), _standing(gain, measure)
    said += f": the difference in {measure.in_sentence} was {stated(gain.main, measure, _test(result, gain))}"
    if gain.benefit is not None and gain.benefit.defined:
        threshold = percent(float(np.mean(shared_threshold(result))))
        said += f", and in net benefit at a threshold of {threshold} it was {stated(gain.benefit)}"
    if not others:
        return f"{said}."
    better = [learner_in_sentence(each.run) for each in others if _standing(each, measure) > 0]
    if not better:
        return f"{said}. No {'other ' if standing > 0 else ''}learner is shown to be better than the reference."
    return f"{said}. {'Also better' if standing > 0 else 'Better'} than the reference: {listing(better, ADDED_NAMED)}."


def _standing(gain: Gain, measure: Measure) -> int:
    return int(np.sign(measure.sign * gain.main.value)) if gain.p < ALPHA else 0


def _added(result: Result, run: Run, reference: Run) -> list[str]:
    """Its further predictors, where the two differ in nothing else."""
    given = run.columns or result.predictors
    if reference.is_score or run.family != reference.family or not set() < set(reference.columns) < set(given):
        return []
    ours, theirs = (parse_candidate(each.line) for each in (run, reference))
    is_alike = (ours.learner, ours.steps) == (theirs.learner, theirs.steps)
    return [name for name in given if name not in reference.columns] if is_alike else []


def _test(result: Result, gain: Gain) -> str:
    if isnan(gain.p):
        return ", but neither is shown to beat chance" if NO_SKILL in gain.main.reason else ""
    if len(result.rivals) < 3:
        return f"; {p_stated(gain.p)}"
    return f", uncorrected; {p_stated(gain.p)} after correcting for all the pairs"


def added_value_methods(result: Result) -> list[str]:
    if (reference := reference_of(result)) is None:
        return []
    said = f"The reference for the other learners was {learner_in_sentence(reference)}."
    if result.positive is None or reference.ranks_only or result.scheme == "leave-one-out":
        return [said]
    how = "the corrected t on paired fold differences" if result.scheme == "folds" else "a paired jackknife t"
    return [said, f"Differences from it in net benefit were taken at a common threshold, with intervals from {how}."]
