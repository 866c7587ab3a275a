"""The risk from which a patient is called positive: given outright, or chosen by a rule inside the training fold."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from workbench.errors import WorkbenchError
from workbench.learners.inner_predictions import inner_predictions
from workbench.learners.learner import Learner
from workbench.learners.training import Training

USUAL_THRESHOLD = 0.5


@dataclass(frozen=True)
class Rule:
    kind: Literal["fixed", "youden", "sensitivity", "specificity"]
    value: float = USUAL_THRESHOLD

    def line(self) -> str:
        return {"fixed": repr(self.value), "youden": "youden"}.get(self.kind, f"{self.kind}={self.value!r}")

    def describe(self) -> str:
        if self.kind == "fixed":
            return f"A patient was called positive from a predicted risk of {self.value:g}, fixed in advance."
        aim = "maximise Youden's index" if self.kind == "youden" else f"reach a {self.kind} of {100 * self.value:g}%"
        return (
            f"The threshold was chosen to {aim}, for each learner and inside each training set, on predictions from "
            "an inner cross-validation."
        )


def parse_rule(text: str) -> Rule:
    """Read `0.3`, `youden`, `sensitivity=0.9` or `specificity=90%`."""
    kind, _, number = "".join(text.casefold().split()).rpartition("=")
    if (kind, number) == ("", "youden"):
        return Rule("youden")
    try:
        value = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
    except ValueError:
        value = np.nan
    if 0 <= value <= 1:
        if not kind:
            return Rule("fixed", value)
        if kind == "sensitivity":
            return Rule("sensitivity", value)
        if kind == "specificity":
            return Rule("specificity", value)
    raise WorkbenchError(
        f"The threshold is '{text}', but it must be a risk from 0 to 1, youden, or a rule such as sensitivity=0.9 or "
        "specificity=0.9."
    )


def choose_threshold(rule: str, learner: Learner, training: Training, positive: int) -> float:
    """The threshold that a rule gives for these training rows."""
    parsed = parse_rule(rule)
    if parsed.kind == "fixed":
        return parsed.value
    return best_cut(parsed, inner_predictions(learner, training)[:, positive], training.sample.y == positive)


def best_cut(rule: Rule, risk: np.ndarray, ill: np.ndarray) -> float:
    """The cut that meets the rule on these patients. It lies midway between two neighbouring risks."""
    if ill.all() or not ill.any():
        return USUAL_THRESHOLD
    risks, level = np.unique(risk, return_inverse=True)
    cuts = np.concatenate([[0], (risks[:-1] + risks[1:]) / 2, [1]])

    def below(rows: np.ndarray) -> np.ndarray:
        return np.concatenate([[0], np.cumsum(np.bincount(level[rows], minlength=len(risks)))])

    sensitivity, specificity = (ill.sum() - below(ill)) / ill.sum(), below(~ill) / (~ill).sum()
    if rule.kind == "youden":
        return float(cuts[np.argmax(sensitivity + specificity)])
    if rule.kind == "sensitivity":
        return float(cuts[sensitivity >= rule.value][-1])
    return float(cuts[specificity >= rule.value][0])
