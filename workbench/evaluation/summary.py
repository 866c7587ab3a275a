"""A Result as plain data, which is what `--json` prints."""

from math import isfinite
from typing import Any

from workbench.evaluation.confusion import confusion_counts
from workbench.evaluation.differences import compared_measures, paired
from workbench.evaluation.estimate import Estimate
from workbench.evaluation.scores import estimates
from workbench.evaluation.verdict import verdict
from workbench.evaluation.winner import winner
from workbench.study.result import Result


def summary(result: Result) -> dict[str, Any]:
    """Only what JSON can hold. What is undefined is None, and a learner's `reasons` say why."""
    best = winner(result)
    return {
        "target": result.study.target,
        "positive": result.study.positive,
        "labels": list(result.labels),
        "verdict": verdict(result),
        "winner": best
        and {"name": best.name, "measure": best.measure.key, "value": best.apparent, "corrected": best.corrected},
        "findings": [
            {"code": each.code, "level": each.level, "seen": each.seen, "done": each.done, "columns": [*each.columns]}
            for each in result.findings
        ],
        "learners": [
            {
                "name": run.name,
                "confusion": confusion_counts(result, run).tolist() if result.labels else None,
                "scores": {key: _interval(each) for key, each in estimates(result, run).items()},
                "reasons": {key: each.reason for key, each in estimates(result, run).items() if each.reason},
                "seconds": run.seconds,
            }
            for run in result.runs
        ],
        "failures": [{"name": each.name, "reason": each.reason} for each in result.failures],
        "differences": [
            {"a": each.a, "b": each.b, "measure": key, **_interval(each.estimate), "p": _number(each.p)}
            for key in compared_measures(result)
            for each in paired(result, key)
        ],
    }


def _interval(estimate: Estimate) -> dict[str, float | None]:
    return {"value": _number(estimate.value), "low": _number(estimate.low), "high": _number(estimate.high)}


def _number(value: float) -> float | None:
    return float(value) if isfinite(value) else None
