"""A Result as plain data, which is what `--json` prints."""

from collections.abc import Mapping, Sequence
from math import isfinite
from typing import TypeAlias

from workbench.errors import Finding
from workbench.measures.counts import confusion_counts
from workbench.measures.estimate import Estimate
from workbench.report.verdict import whole_answer
from workbench.study.added_value import Gain, gains, reference_of
from workbench.study.differences import paired
from workbench.study.result import Result, Run
from workbench.study.winner import Winner, winner

Json: TypeAlias = "str | float | bool | Sequence[Json] | Mapping[str, Json] | None"


def summary(result: Result) -> dict[str, Json]:
    """Only what JSON can hold. What is undefined is None, and a learner's `reasons` say why."""
    best, reference = winner(result), reference_of(result)
    return {
        "target": result.study.target,
        "positive": result.study.positive,
        "labels": list(result.labels),
        "follow_up": result.study.follow_up,
        "horizon": result.study.horizon,
        "verdict": whole_answer(result),
        "winner": _winner(best) if best else None,
        "findings": list(map(finding_record, result.findings)),
        "learners": [_learner(result, run) for run in result.runs],
        "failures": [{"name": each.name, "reason": each.reason} for each in result.failures],
        "reference": reference.name if reference else None,
        "added_value": [_gain(each) for each in gains(result, reference.name)] if reference else [],
        "differences": [
            {"a": each.a, "b": each.b, "measure": measure.key, **_interval(each.estimate), "p": _number(each.p)}
            for measure in result.outcome.compared(result.scheme)
            for each in paired(result, measure)
        ],
    }


def finding_record(each: Finding) -> dict[str, Json]:
    return {"code": each.code, "level": each.level, "seen": each.seen, "done": each.done, "columns": [*each.columns]}


def _winner(best: Winner) -> dict[str, Json]:
    return {"name": best.name, "measure": best.measure.key, "value": best.apparent, "corrected": best.corrected}


def _gain(gain: Gain) -> dict[str, Json]:
    benefit = _interval(gain.benefit) if gain.benefit else None
    return {"name": gain.run.name, **_interval(gain.main), "p": _number(gain.p), "net_benefit": benefit}


def _learner(result: Result, run: Run) -> dict[str, Json]:
    estimates, classes = result.estimates(run, calibration=result.study.is_validation), len(result.labels)
    confusion = confusion_counts(result.held_out, result.scored(run).called, classes).tolist() if classes else None
    return {
        "name": run.name,
        "confusion": confusion,
        "scores": {key: _interval(each) for key, each in estimates.items()},
        "reasons": {key: each.reason for key, each in estimates.items() if each.reason},
        "seconds": run.seconds,
    }


def _interval(estimate: Estimate) -> dict[str, float | None]:
    return {"value": _number(estimate.value), "low": _number(estimate.low), "high": _number(estimate.high)}


def _number(value: float) -> float | None:
    return float(value) if isfinite(value) else None
