"""The measures that follow from a confusion matrix, which is pooled over the folds."""

from math import exp, sqrt

import numpy as np

from workbench.evaluation.blocks import Blocks, blocks, over_samples
from workbench.evaluation.estimate import Estimate, Z, wilson
from workbench.evaluation.measures import MEASURES
from workbench.evaluation.patients import Patients, averaged_classes, patients
from workbench.study.result import Result

UNDEFINED = {
    "sensitivity": "No patient has the outcome.",
    "specificity": "Every patient has the outcome.",
    "ppv": "No patient was called positive.",
    "npv": "No patient was called negative.",
    "f1": "No patient has the outcome or was called positive.",
    "kappa": "All patients are in one class, and were all put in it.",
    "mcc": "All patients are in one class, or were all put in one.",
    "lr_positive": "There were no false positives to divide by.",
    "lr_negative": "There were no true negatives to divide by.",
}


@np.errstate(divide="ignore", invalid="ignore")
def count_scores(result: Result, y: np.ndarray, predicted: np.ndarray, focus: int | None) -> dict[str, Estimate]:
    """Scores of the predicted classes, with `focus` as the positive one or, with none, as means over the classes."""
    parts, people = blocks(result), patients(result.held_out)
    classes = 2 if y.dtype == bool else len(result.labels)
    right = y == predicted
    hits, actual, called = parts.tally(y, classes, right), parts.tally(y, classes), parts.tally(predicted, classes)
    rows, agreed, by_chance = actual.sum(axis=1), hits.sum(axis=1), (actual * called).sum(axis=1)

    def pooled(key: str, values: np.ndarray) -> Estimate:
        return parts.estimate(values, MEASURES[key], UNDEFINED.get(key, ""))

    accuracy = wilson(*people.share(right, np.ones_like(right)))
    if result.scheme == "folds":
        # Stratified folds all but agree on a learner that mostly names one class, however few the patients are.
        accuracy = pooled("accuracy", agreed / rows).widened_to(accuracy)
    scores = {"accuracy": accuracy}
    if focus is None:
        rejected = rows[:, None] - actual - called + hits
        by_class = {
            "sensitivity": hits / actual,
            "specificity": rejected / (rows[:, None] - actual),
            "ppv": hits / called,
            "npv": rejected / (rows[:, None] - called),
            "f1": 2 * hits / (actual + called),
        }
        scores |= {
            key: _macro(key, values[:, averaged_classes(result.held_out)], parts) for key, values in by_class.items()
        }
    else:
        case, positive = y == focus, predicted == focus
        found, either = 2.0 * (case & positive), case.astype(float) + positive
        scores |= _diagnostic(people, case, positive, parts.withheld)
        scores["f1"] = over_samples(
            result, lambda each: each.total(found) / each.total(either), MEASURES["f1"], UNDEFINED["f1"]
        )
    # Cohen (1960), and Gorodkin's (2004) form of Matthews' coefficient for any number of classes.
    excess = rows * agreed - by_chance
    scores["kappa"] = pooled("kappa", excess / (rows**2 - by_chance))
    room = (rows**2 - np.square(actual).sum(axis=1)) * (rows**2 - np.square(called).sum(axis=1))
    scores["mcc"] = pooled("mcc", excess / np.sqrt(room))
    return scores


def _macro(key: str, by_class: np.ndarray, parts: Blocks) -> Estimate:
    """The mean over the classes for which the measure is defined, saying so where some are left out."""
    defined = np.isfinite(by_class)
    means = np.where(defined, by_class, 0).sum(axis=1) / defined.sum(axis=1)
    estimate = parts.estimate(means, MEASURES[key], "It is undefined for every class.")
    if defined[0].all() or not estimate.defined:
        return estimate
    caution = f"It is defined for {defined[0].sum()} of {by_class.shape[1]} classes, and the mean leaves out the rest."
    return estimate.with_caution(caution)


def _diagnostic(people: Patients, case: np.ndarray, positive: np.ndarray, withheld: str) -> dict[str, Estimate]:
    right = case == positive
    among = {"sensitivity": case, "specificity": ~case, "ppv": positive, "npv": ~positive}
    shares = {key: people.share(right, rows) for key, rows in among.items() if rows.any()}
    scores = {key: wilson(*shares[key]) if key in shares else Estimate(reason=UNDEFINED[key]) for key in among}
    for key in ("sensitivity", "specificity"):
        if key not in shares:
            return scores | {"lr_positive": scores[key], "lr_negative": scores[key]}
    (found, cases), (cleared, controls) = shares["sensitivity"], shares["specificity"]
    for key, ill, well in (("lr_positive", found, 1 - cleared), ("lr_negative", 1 - found, cleared)):
        if not well:
            scores[key] = Estimate(reason=UNDEFINED[key])
        elif withheld or not ill or ill == well == 1:
            scores[key] = Estimate(ill / well, reason=withheld or "No interval: a cell of the confusion matrix is 0.")
        else:
            # The log method of Simel and others (1991).
            factor = exp(min(Z * sqrt((1 - ill) / (ill * cases) + (1 - well) / (well * controls)), 700))
            scores[key] = Estimate(ill / well, ill / well / factor, ill / well * factor)
    return scores
