"""Whether a learner's risks are too high on average, as a Weka scheme's are after SMOTE, weights or costs."""

import numpy as np

from workbench.errors import Finding
from workbench.study.result import Result, Run

OFF_ON_AVERAGE = "off-on-average"
SMALLEST_GAP, ERRORS = 0.05, 2


def off_on_average(result: Result, run: Run) -> list[Finding]:
    """Judged by the held-out risks, so that it holds whatever the cause. It names the class that is most overrated."""
    if not result.labels:
        return []
    y, weights = result.held_out.y, result.held_out.weighing.weights
    said, seen = run.values.mean(axis=0), np.bincount(y, weights, len(result.labels)) / len(y)
    at = int((said - seen).argmax())
    error = np.sqrt(said[at] * (1 - said[at]) * result.held_out.repeats / len(y))
    if said[at] - seen[at] <= max(SMALLEST_GAP, ERRORS * error):
        return []
    found = (
        f"In held-out patients, its risks of '{result.labels[at]}' averaged {said[at]:.0%}, and {seen[at]:.0%} had it."
    )
    return [Finding(OFF_ON_AVERAGE, "warning", found, "Do not take its risks at face value.")]
