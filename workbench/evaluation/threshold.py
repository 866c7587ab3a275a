"""The figures at a threshold of risk, and at another prevalence. Nothing here refits or sorts."""

from math import isnan

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError
from workbench.evaluation import printing
from workbench.evaluation.blocks import mean_over_samples
from workbench.evaluation.comparative import Printed, printed_scores
from workbench.evaluation.counts import UNDEFINED, count_scores
from workbench.evaluation.decision_curve import net_benefit
from workbench.evaluation.estimate import ESTIMATE_COLUMNS, Estimate
from workbench.evaluation.measures import MEASURES
from workbench.evaluation.scores import predicted
from workbench.evaluation.tables import class_of, learner_rows
from workbench.study.result import Result, Run

CELLS = {"tp": "TP", "fp": "FP", "fn": "FN", "tn": "TN"}
AT_A_GLANCE = ("sensitivity", "specificity", "ppv", "npv", "net_benefit")


def threshold_counts(result: Result, threshold: float | None = None, label: str | None = None) -> pd.DataFrame:
    """Columns: learner, tp, fp, fn, tn, averaged over repeats. With no `threshold`, the Result's own is used."""
    focus = class_of(result, label)
    case, rows = result.held_out.y == focus, []
    for run in result.runs:
        called = _called(result, run, focus, threshold)[0]
        cells = (case & called, ~case & called, case & ~called, ~case & ~called)
        rows.append((run.name, *(np.count_nonzero(cell) / result.held_out.repeats for cell in cells)))
    return learner_rows(result, rows, list(CELLS))


def threshold_scores(result: Result, threshold: float | None = None, label: str | None = None) -> pd.DataFrame:
    """Every measure that depends on the threshold, net benefit among them, in the form of `scores`."""
    focus = class_of(result, label)
    case, rows = result.held_out.y == focus, []
    for run in result.runs:
        called, cut = _called(result, run, focus, threshold)
        found = count_scores(result, case, called, 1)
        found["net_benefit"] = Estimate(reason="Net benefit needs a threshold under 1.")
        if cut is not None and np.max(cut) < 1:
            benefit = net_benefit(case & called, ~case & called, cut)
            found["net_benefit"] = mean_over_samples(result, benefit, MEASURES["net_benefit"])
        rows += [(run.name, key, *found[key].cells()) for key in MEASURES if key in found]
    return learner_rows(result, rows, ["measure", *ESTIMATE_COLUMNS])


def threshold_table(
    result: Result, threshold: float | None = None, label: str | None = None, measures: tuple[str, ...] = AT_A_GLANCE
) -> Printed:
    """The counts and the measures side by side, as they are printed."""
    table = printed_scores(threshold_scores(result, threshold, label), ["learner"], measures)
    counts = threshold_counts(result, threshold, label)
    for place, (key, title) in enumerate(CELLS.items(), 1):
        table.cells.insert(place, title, counts[key].map(printing.count))
    return table


def at_prevalence(
    result: Result, prevalence: float, threshold: float | None = None, label: str | None = None
) -> pd.DataFrame:
    """PPV and NPV where this share of patients has the outcome, in the form of `scores`.

    Sensitivity and specificity are taken to carry over. The intervals are those of the likelihood ratios, put
    through Bayes' rule.
    """
    if not 0 < prevalence < 1:
        raise WorkbenchError(f"The prevalence is {prevalence}, but it must lie between 0 and 1, such as 0.05 for 5%.")
    focus, odds = class_of(result, label), prevalence / (1 - prevalence)
    case, rows = result.held_out.y == focus, []
    for run in result.runs:
        found = count_scores(result, case, _called(result, run, focus, threshold)[0], 1)
        for key, ratio in (("ppv", found["lr_positive"]), ("npv", found["lr_negative"])):
            if ratio.reason == UNDEFINED["lr_positive" if key == "ppv" else "lr_negative"]:
                # Only patients with the outcome got this call, if any did, and no prevalence changes that.
                reason = found[key].reason or f"No interval. {ratio.reason}"
                rows.append((run.name, key, *Estimate(found[key].value, reason=reason).cells()))
                continue
            value, low, high = (each if isnan(each) else 1 - 1 / (1 + odds * each) for each in ratio.cells()[:3])
            ends = (value, low, high) if key == "ppv" else (1 - value, 1 - high, 1 - low)
            rows.append((run.name, key, *ends, ratio.reason))
    return learner_rows(result, rows, ["measure", *ESTIMATE_COLUMNS])


def _called(
    result: Result, run: Run, focus: int, threshold: float | None
) -> tuple[np.ndarray, np.ndarray | float | None]:
    """Which rows are called positive, and from what risk. The most probable of many classes has no such risk."""
    if threshold is None:
        cut = None if result.positive is None else result.threshold(run)
        return predicted(result, run) == focus, cut if cut is None or focus == result.positive else 1 - cut
    if not 0 <= threshold <= 1:
        raise WorkbenchError(f"The threshold is {threshold}, but it must be a risk from 0 to 1.")
    if threshold == 0.5 and result.positive is not None:  # a risk of exactly 0.5 goes where the Result puts it
        return result.at_threshold(threshold).predicted(run) == focus, threshold
    return run.values[:, focus] >= threshold, threshold
