"""Each learner's scores with their 95% intervals."""

from dataclasses import replace

import numpy as np
import pandas as pd

from workbench.evaluation.auc import discrimination
from workbench.evaluation.counts import count_scores
from workbench.evaluation.estimate import ESTIMATE_COLUMNS, Estimate
from workbench.evaluation.losses import number_scores, risk_scores
from workbench.evaluation.measures import MEASURES, main_measure
from workbench.evaluation.remembered import remembered
from workbench.evaluation.tables import class_of, learner_rows, scored_labels
from workbench.study.result import Result, Run


def scores(result: Result, label: str | None = None) -> pd.DataFrame:
    """A row a learner and measure: learner, measure, value, low, high, reason.

    With many classes the scores are means over the classes, unless `label` names one to set against the rest.
    What is undefined is NaN, and `reason` says why.
    """
    focus = None if label is None else class_of(result, label)
    rows = (
        (run.name, key, *estimate.cells())
        for run in result.runs
        for key, estimate in (estimates(result, run) if focus is None else _against_rest(result, run, focus)).items()
    )
    return learner_rows(result, rows, ["measure", *ESTIMATE_COLUMNS])


def class_scores(result: Result) -> pd.DataFrame:
    """Every class that has rows, against the rest: learner, label, rows, measure, value, low, high, reason."""
    held_out = result.held_out
    classes = {label: class_of(result, label) for label in scored_labels(result)} or {"": class_of(result, None)}
    sizes = np.bincount(held_out.y) // held_out.repeats
    rows = (
        (run.name, label, sizes[focus], key, *estimate.cells())
        for run in result.runs
        for label, focus in classes.items()
        for key, estimate in _against_rest(result, run, focus).items()
    )
    return learner_rows(result, rows, ["label", "rows", "measure", *ESTIMATE_COLUMNS])


@remembered
def estimates(result: Result, run: Run) -> dict[str, Estimate]:
    """One learner's scores by the key of their measure."""
    if not result.labels:
        return number_scores(result, run)
    counted = count_scores(result, result.held_out.y, predicted(result, run), result.positive)
    return _with_risk_scores(counted, result, run, result.positive)


def main_estimate(result: Result, run: Run) -> Estimate:
    """The main score alone. The run may be any over the Result's held-out rows, such as a refitted one."""
    if main_measure(result).key == "auc":
        return discrimination(result, run, result.positive).estimate
    return estimates(replace(result, runs=(run,)), run)[main_measure(result).key]


def _against_rest(result: Result, run: Run, focus: int) -> dict[str, Estimate]:
    actual, called = result.held_out.y == focus, predicted(result, run) == focus
    return _with_risk_scores(count_scores(result, actual, called, 1), result, run, focus)


@remembered
def predicted(result: Result, run: Run) -> np.ndarray:
    """`Result.predicted`, worked out once for all the tables that need it."""
    return result.predicted(run)


def _with_risk_scores(counted: dict[str, Estimate], result: Result, run: Run, focus: int | None) -> dict[str, Estimate]:
    found = {"auc": discrimination(result, run, focus).estimate, **counted, **risk_scores(result, run, focus)}
    return {key: found[key] for key in MEASURES if key in found}
