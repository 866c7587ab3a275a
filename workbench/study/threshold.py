"""The risk from which a patient is called positive: given outright, or chosen by a rule inside the training fold."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from workbench.data.sample import Sample
from workbench.errors import WorkbenchError
from workbench.learners.inner_predictions import inner_predictions
from workbench.learners.learner import Learner
from workbench.learners.score import EnteredScore
from workbench.learners.training import Training
from workbench.outcomes.outcome import Outcome

USUAL_THRESHOLD = 0.5
RARE_SHARE = 0.3


@dataclass(frozen=True)
class Rule:
    kind: Literal["fixed", "prevalence", "youden", "sensitivity", "specificity"]
    value: float = USUAL_THRESHOLD

    def line(self) -> str:
        if self.kind in ("prevalence", "youden"):
            return self.kind
        return repr(self.value) if self.kind == "fixed" else f"{self.kind}={self.value!r}"

    def varies(self, learner: Learner) -> bool:
        """Whether the training rows decide this learner's threshold. Otherwise it is `value`."""
        if isinstance(learner, EnteredScore) and learner.ranks_only:
            return True
        return self.kind != "fixed" and not (self.kind == "prevalence" and learner.abilities.cuts_at_half)

    @property
    def aim(self) -> str:
        """Of a rule that searches for its threshold."""
        return "maximise Youden's index" if self.kind == "youden" else f"reach a {self.kind} of {100 * self.value:g}%"

    def describe(self, prevalence: str = Outcome.prevalence) -> str:
        if self.kind == "fixed":
            return f"A patient was called positive from a predicted risk of {self.value:.4g}, fixed in advance."
        if self.kind == "prevalence":
            return f"A patient was called positive from a predicted risk equal to {prevalence}."
        return (
            f"The threshold was chosen to {self.aim}, for each learner and inside each training set, on predictions "
            "from an inner cross-validation."
        )


def default_rule(sample: Sample) -> Rule:
    """For two classes. At 0.5, even a good model of a rare outcome finds next to none of its cases."""
    counts = np.bincount(sample.y, _for_censoring(sample))
    return Rule("prevalence" if counts[counts > 0].min() < RARE_SHARE * counts.sum() else "fixed")


def _for_censoring(sample: Sample) -> np.ndarray:
    """Weights that leave out those of the file, since our measures count patients."""
    return replace(sample, weights=None).known_weights


def parse_rule(text: str) -> Rule:
    """Read `0.3`, `prevalence`, `youden`, `sensitivity=0.9` or `specificity=90%`."""
    kind, _, number = "".join(text.casefold().split()).rpartition("=")
    if (kind, number) == ("", "youden"):
        return Rule("youden")
    if (kind, number) == ("", "prevalence"):
        return Rule("prevalence")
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
        f"The threshold is '{text}', but it must be a risk from 0 to 1, prevalence, youden, or a rule such as "
        "sensitivity=0.9 or specificity=0.9."
    )


def choose_threshold(rule: Rule, learner: Learner, training: Training, positive: int) -> float:
    """The threshold that a rule gives for these training rows."""
    if isinstance(learner, EnteredScore) and learner.ranks_only:
        if learner.cut is not None or rule.kind in ("fixed", "prevalence"):
            risk = _share(learner, training, positive) if rule.kind == "prevalence" else rule.value
            return learner.cut_at(risk, training.sample)
    elif not rule.varies(learner):
        return rule.value
    if rule.kind == "prevalence":
        return _share(learner, training, positive)
    risks, sample = inner_predictions(learner, training)[:, positive], training.sample
    return best_cut(rule, risks, sample.y == positive, _for_censoring(sample))


def _share(learner: Learner, training: Training, positive: int) -> float:
    """The share that the learner's risks follow."""
    share = (training.sample if learner.correction and training.is_skewed else training.prepared()[1]).share(positive)
    return share if 0 < share < 1 else USUAL_THRESHOLD


def best_cut(rule: Rule, risk: np.ndarray, ill: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The cut that meets the rule on these patients. It lies midway between two neighbouring risks."""
    weights = np.ones(len(ill)) if weights is None else weights
    if not (weights[ill].any() and weights[~ill].any()):
        return USUAL_THRESHOLD
    risks, level = np.unique(risk, return_inverse=True)
    cuts = np.concatenate([[0], (risks[:-1] + risks[1:]) / 2, [1]])

    def below(rows: np.ndarray) -> np.ndarray:
        return np.concatenate([[0], np.cumsum(np.bincount(level[rows], weights[rows], len(risks)))])

    missed, cleared = below(ill), below(~ill)
    sensitivity, specificity = (missed[-1] - missed) / missed[-1], cleared / cleared[-1]
    if rule.kind == "youden":
        return float(cuts[np.argmax(sensitivity + specificity)])
    if rule.kind == "sensitivity":
        return float(cuts[sensitivity >= rule.value][-1])
    return float(cuts[specificity >= rule.value][0])
