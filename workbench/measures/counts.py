"""The measures that follow from a confusion matrix, which is pooled over the folds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import exp, inf, sqrt

import numpy as np

from workbench.measures.blocks import blocks, mean_over_samples, over_samples
from workbench.measures.estimate import ROUNDING, Estimate, Z, wilson
from workbench.measures.held_out import HeldOut, Predictions
from workbench.measures.measure import Measure
from workbench.measures.patients import averaged_classes, patients
from workbench.remembered import remembered

NO_CASES, NO_CONTROLS = "No patient has the outcome.", "Every patient has the outcome."
NO_FALSE_POSITIVES = "There were no false positives to divide by."
NO_TRUE_NEGATIVES = "There were no true negatives to divide by."
ALL_CENSORED = "All the patients that it rests on were censored before the horizon."
quietly = np.errstate(divide="ignore", invalid="ignore")
of_calls = partial(Measure, rests_on="calls")


def confusion_counts(held_out: HeldOut, called: np.ndarray, classes: int) -> np.ndarray:
    """Actual classes down and predicted ones across, averaged over the repeats. Under censoring, by weight."""
    cells = np.bincount(held_out.y.astype(np.intp) * classes + called, held_out.weighing.weights, classes**2)
    return cells.reshape(classes, classes) / held_out.repeats


@dataclass(frozen=True, eq=False)
class Tally:
    """Rows by class, as `Blocks.tally` gives them: those called right, those in it, and those called so."""

    hits: np.ndarray
    actual: np.ndarray
    called: np.ndarray

    @property
    def rows(self) -> np.ndarray:
        return self.actual.sum(axis=1, keepdims=True)

    @property
    def rejected(self) -> np.ndarray:
        return self.rows - self.actual - self.called + self.hits

    def room(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The pairs of rows that two ways of sorting them put in different classes."""
        # Not the square of the rows less the rest, which with weights would leave a rounding error in place of 0.
        return (first * (second.sum(axis=1, keepdims=True) - second)).sum(axis=1)

    @property
    def excess(self) -> np.ndarray:
        """Agreement beyond chance, on the scale of `room`."""
        excess = self.rows[:, 0] * self.hits.sum(axis=1) - (self.actual * self.called).sum(axis=1)
        return np.where(np.abs(excess) > ROUNDING * self.rows[:, 0] ** 2, excess, 0)


@remembered
def _tally(of: Predictions) -> Tally:
    parts = blocks(of)
    y, called, classes = (of.case, of.positive, 2) if of.against_rest else (of.held_out.y, of.called, of.classes)
    hits, weights = parts.tally(y, classes, of.weighing.weighted(of.right)), of.weighing.weights
    return Tally(hits, parts.tally(y, classes, weights), parts.tally(called, classes, weights))


@of_calls(
    "accuracy",
    "Accuracy",
    "The share of patients who are put in the right class.",
    test="McNemar",
    influence=lambda of: patients(of.held_out).influence(of.right.astype(float)),
)
@quietly
def accuracy(of: Predictions) -> Estimate:
    share = wilson(*patients(of.held_out).share(of.right, np.ones_like(of.right)))
    if of.scheme != "folds":
        return share
    # Stratified folds all but agree on a learner that mostly names one class, however few the patients are.
    return blocks(of).estimate(_tally(of).hits.sum(axis=1) / _tally(of).rows[:, 0]).widened_to(share)


@of_calls(
    "sensitivity", "Sensitivity", "Of the patients with the outcome, the share who are called positive.", of_class=True
)
def sensitivity(of: Predictions) -> Estimate:
    return _macro(of, lambda n: n.hits / n.actual) if of.focus is None else _share(of, of.case, NO_CASES)


@of_calls(
    "specificity",
    "Specificity",
    "Of the patients without the outcome, the share who are called negative.",
    of_class=True,
)
def specificity(of: Predictions) -> Estimate:
    if of.focus is None:
        return _macro(of, lambda n: n.rejected / (n.rows - n.actual))
    return _share(of, ~of.case, NO_CONTROLS)


@of_calls(
    "ppv",
    "PPV",
    "Of the patients who are called positive, the share who have the outcome.",
    spelled_out="PPV and NPV, positive and negative predictive value",
    of_class=True,
)
def ppv(of: Predictions) -> Estimate:
    if of.focus is None:
        return _macro(of, lambda n: n.hits / n.called)
    return _share(of, of.positive, "No patient was called positive.")


@of_calls(
    "npv", "NPV", "Of the patients who are called negative, the share who are free of the outcome.", of_class=True
)
def npv(of: Predictions) -> Estimate:
    if of.focus is None:
        return _macro(of, lambda n: n.rejected / (n.rows - n.called))
    return _share(of, ~of.positive, "No patient was called negative.")


@of_calls("f1", "F1", "The harmonic mean of sensitivity and PPV.", of_class=True)
@quietly
def f1(of: Predictions) -> Estimate:
    if of.focus is None:
        return _macro(of, lambda n: 2 * n.hits / (n.actual + n.called))
    found, either = map(of.weighing.completed, (2.0 * (of.case & of.positive), of.case.astype(float) + of.positive))
    undefined = "No patient has the outcome or was called positive."
    return over_samples(of, lambda parts: parts.total(found) / parts.total(either), undefined)


@of_calls("kappa", "Kappa", "Agreement with the truth beyond what guessing gives; 1 is perfect.", low=-1, chance=0)
@quietly
def kappa(of: Predictions) -> Estimate:
    """Cohen (1960)."""
    n = _tally(of)
    undefined = "All patients are in one class, and were all put in it."
    return blocks(of).estimate(n.excess / n.room(n.actual, n.called), undefined)


@of_calls(
    "mcc",
    "MCC",
    "The correlation between the predicted and the actual class.",
    low=-1,
    chance=0,
    spelled_out="MCC, Matthews correlation",
)
@quietly
def mcc(of: Predictions) -> Estimate:
    """Gorodkin's (2004) form of Matthews' coefficient, for any number of classes."""
    n = _tally(of)
    values = n.excess / np.sqrt(n.room(n.actual, n.actual) * n.room(n.called, n.called))
    return blocks(of).estimate(values, "All patients are in one class, or were all put in one.")


@of_calls(
    "lr_positive",
    "LR+",
    "What a positive call multiplies the odds of the outcome by.",
    high=inf,
    chance=1,
    spelled_out="LR, likelihood ratio",
    of_class=True,
)
def lr_positive(of: Predictions) -> Estimate:
    return _likelihood_ratio(of, of.positive, NO_FALSE_POSITIVES)


@of_calls(
    "lr_negative",
    "LR-",
    "What a negative call multiplies the odds of the outcome by.",
    high=inf,
    higher_is_better=False,
    chance=1,
    of_class=True,
)
def lr_negative(of: Predictions) -> Estimate:
    return _likelihood_ratio(of, ~of.positive, NO_TRUE_NEGATIVES)


@Measure(
    "net_benefit",
    "Net benefit",
    "True positives a patient, less false ones at the threshold's odds.",
    low=-inf,
    of_class=True,
)
def net_benefit(of: Predictions) -> Estimate:
    if of.threshold is None or np.max(of.threshold) >= 1:
        return Estimate(reason="Net benefit needs a threshold under 1.")
    return mean_over_samples(of, benefit(of.case & of.positive, ~of.case & of.positive, of.threshold))


def benefit(true_positives: np.ndarray, false_positives: np.ndarray, threshold: np.ndarray | float) -> np.ndarray:
    """Vickers and Elkin (2006)."""
    return true_positives - false_positives * (threshold / (1 - threshold))


def _share(of: Predictions, among: np.ndarray, undefined: str) -> Estimate:
    if not of.weighing.known(among).any():
        return Estimate(reason=ALL_CENSORED if among.any() else undefined)
    return wilson(*patients(of.held_out).share(of.case == of.positive, among))


@quietly
def _macro(of: Predictions, of_classes: Callable[[Tally], np.ndarray]) -> Estimate:
    """The mean over the classes for which the measure is defined, saying so where some are left out."""
    by_class = of_classes(_tally(of))[:, averaged_classes(of.held_out)]
    defined = np.isfinite(by_class)
    means = np.where(defined, by_class, 0).sum(axis=1) / defined.sum(axis=1)
    estimate = blocks(of).estimate(means, "It is undefined for every class.")
    if defined[0].all() or not estimate.defined:
        return estimate
    caution = f"It is defined for {defined[0].sum()} of {by_class.shape[1]} classes, and the mean leaves out the rest."
    return estimate.with_caution(caution)


def _likelihood_ratio(of: Predictions, call: np.ndarray, undefined: str) -> Estimate:
    if not (of.case.any() and of.control.any()):
        return Estimate(reason=NO_CONTROLS if of.case.any() else NO_CASES)
    (ill, cases), (well, controls) = (patients(of.held_out).share(call, rows) for rows in (of.case, ~of.case))
    if not well:
        return Estimate(reason=undefined)
    withheld = blocks(of).withheld
    if withheld or not ill or ill == well == 1:
        return Estimate(ill / well, reason=withheld or "No interval: a cell of the confusion matrix is 0.")
    # The log method of Simel and others (1991).
    factor = exp(min(Z * sqrt((1 - ill) / (ill * cases) + (1 - well) / (well * controls)), 700))
    return Estimate(ill / well, ill / well / factor, ill / well * factor)
