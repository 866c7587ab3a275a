"""Every measure of performance, declared once."""

from dataclasses import dataclass
from math import inf

from workbench.errors import unknown
from workbench.study.result import Result


@dataclass(frozen=True)
class Measure:
    """`low` and `high` bound its values. `chance` is the score of a guess, where that is the same for every table."""

    key: str
    title: str
    help: str
    low: float = 0
    high: float = 1
    higher_is_better: bool | None = True  # None where the best value lies in the middle
    chance: float | None = None


_DECLARED = (
    Measure("auc", "AUC", "How often a patient with the outcome gets a higher risk than one without.", chance=0.5),
    Measure("accuracy", "Accuracy", "The share of patients who are put in the right class."),
    Measure("sensitivity", "Sensitivity", "Of the patients with the outcome, the share who are called positive."),
    Measure("specificity", "Specificity", "Of the patients without the outcome, the share who are called negative."),
    Measure("ppv", "PPV", "Of the patients who are called positive, the share who have the outcome."),
    Measure("npv", "NPV", "Of the patients who are called negative, the share who are free of the outcome."),
    Measure("f1", "F1", "The harmonic mean of sensitivity and PPV."),
    Measure("kappa", "Kappa", "Agreement with the truth beyond what guessing gives; 1 is perfect.", low=-1, chance=0),
    Measure("mcc", "MCC", "The correlation between the predicted and the actual class.", low=-1, chance=0),
    Measure("lr_positive", "LR+", "What a positive call multiplies the odds of the outcome by.", high=inf, chance=1),
    Measure("lr_negative", "LR-", "What a negative call multiplies the odds of the outcome by.", 0, inf, False, 1),
    Measure("brier", "Brier score", "The mean squared error of the risks; lower is better.", 0, 2, False),
    Measure("log_loss", "Log loss", "An error of the risks that punishes confident mistakes most.", 0, inf, False),
    Measure("rmse", "RMSE", "The root of the mean squared error, in the outcome's units.", 0, inf, False),
    Measure("mae", "MAE", "The mean size of the error, in the outcome's units.", 0, inf, False),
    Measure("r2", "R²", "The share of the outcome's variance that the predictions explain.", low=-inf, chance=0),
    Measure("net_benefit", "Net benefit", "True positives a patient, less false ones at the threshold's odds.", -inf),
    Measure("average_precision", "Average precision", "PPV, averaged over every level of sensitivity."),
    Measure("intercept", "Calibration intercept", "Ideally 0; under 0, the risks are too high.", -inf, inf, None),
    Measure("slope", "Calibration slope", "Ideally 1; under 1, the risks are too extreme.", -inf, inf, None),
)
MEASURES = {each.key: each for each in _DECLARED}


def measure(key: str) -> Measure:
    if key not in MEASURES:
        raise unknown("measure called", key, MEASURES)
    return MEASURES[key]


def main_measure(result: Result) -> Measure:
    """The measure by which learners are ranked and called better."""
    if not result.labels:
        return MEASURES["rmse"]
    return MEASURES["accuracy" if result.scheme == "leave-one-out" else "auc"]


def headline_measures(result: Result) -> tuple[str, ...]:
    """The measures of the comparative table."""
    if not result.labels:
        return ("rmse", "mae", "r2")
    return ("auc", "accuracy", "sensitivity", "specificity", "ppv", "npv", "f1", "kappa")


def in_sentence(each: Measure) -> str:
    """A measure's title as it stands in mid-sentence."""
    return each.title.lower() if each.title[1:].islower() and each.key != "brier" else each.title
