"""What outcomes of two classes and of many have in common."""

import numpy as np
import pandas as pd

from workbench.data.coding import OutcomeCoding, Recoding
from workbench.errors import WorkbenchError, listing, unknown
from workbench.measures.auc import auc, fold_areas
from workbench.measures.blocks import folds
from workbench.measures.counts import accuracy, f1, kappa, npv, ppv, sensitivity, specificity
from workbench.measures.differences import mcnemar
from workbench.measures.held_out import HeldOut, Predictions, Scheme
from workbench.measures.losses import brier
from workbench.measures.measure import Measure
from workbench.measures.patients import averaged_classes, patients
from workbench.outcomes.class_coding import class_coding
from workbench.outcomes.outcome import Outcome, lead_over_chance


class Classes(Outcome):
    task = "classes"
    learners = ("svm", "mlp", "rbf", "logistic", "majority")
    headline = (auc, accuracy, sensitivity, specificity, ppv, npv, f1, kappa)
    needed, being = "an outcome with classes", "holds classes"
    output = "a probability for each class"

    @classmethod
    def coding(cls, column: pd.Series, rows: np.ndarray, file: str, asked: Recoding) -> OutcomeCoding:
        return class_coding(column, rows, file, asked)

    def class_of(self, label: str | None) -> int:
        label = self.positive if label is None else label
        if label is None:
            raise WorkbenchError(f"Name the class to set against the rest: one of {listing(self.labels)}.")
        if label not in self.labels:
            raise unknown("class called", label, self.labels)
        return self.labels.index(label)

    def compared(self, scheme: Scheme) -> tuple[Measure, ...]:
        return (accuracy,) if scheme == "leave-one-out" else (auc, accuracy, brier)

    def sensitive(self, scheme: Scheme, coarse: bool) -> Measure:
        return brier if coarse or scheme == "leave-one-out" else auc

    def against_guess(self, of: Predictions) -> tuple[float, float]:
        if of.scheme != "leave-one-out":
            return lead_over_chance(auc, of)
        y = of.held_out.y
        gain, p = mcnemar(patients(of.held_out), of.right, y == np.bincount(y, of.weighing.weights).argmax())
        return gain.value, p

    def by_fold(self, whole: Predictions, of_class: Predictions) -> dict[str, np.ndarray]:
        held_out = whole.held_out
        classes = averaged_classes(held_out) if of_class.focus is None else [of_class.focus]
        areas = pd.DataFrame([fold_areas(held_out, whole.values[:, each], held_out.y == each)[0] for each in classes])
        return {auc.key: areas.mean().to_numpy(), accuracy.key: folds(held_out).means(whole.right, whole.weighing)}

    def decide(self, values: np.ndarray, threshold: float | np.ndarray) -> np.ndarray:
        """The most probable class. The first wins a tie."""
        return values.argmax(axis=1)

    def spelled(self, y: np.ndarray) -> pd.Categorical:
        return pd.Categorical.from_codes(y, self.labels)

    def counts(self, y: np.ndarray) -> list[int]:
        return np.bincount(y, minlength=len(self.labels)).tolist()

    def errors(self, y: np.ndarray, values: np.ndarray) -> tuple[str, np.ndarray]:
        return "Probability on a wrong class", 1 - values[np.arange(len(y)), y]

    def predicted(self, label: str | None = None) -> tuple[str, int]:
        focus = self.class_of(label)
        return f"Risk of {class_name(self.column, self.labels[focus])}", focus

    def guess(self, scheme: Scheme) -> str:
        return "always naming the commonest class" if scheme == "leave-one-out" else "chance"

    def estimation(self, held_out: HeldOut, scheme: Scheme) -> list[str]:
        if scheme == "leave-one-out":
            return ["AUC is not reported, because pooling the risks of leave-one-out models biases it."]
        if scheme == "test-set":
            return []
        repeats = " and averaged over the repeats" if held_out.repeats > 1 else ""
        return [
            "The area under the ROC curve (AUC) was computed within each fold and averaged over the folds that held "
            f"patients with and without the outcome. Counts were pooled over the folds{repeats}."
        ]

    def assessment(self) -> list[str]:
        return [
            "Calibration was assessed by the ratio of observed to expected events, by the intercept and slope of a "
            "logistic regression of the outcome on the log odds of the predicted risk (Cox, 1958), in bands of that "
            "risk and, where the events sufficed, by a smooth curve (Van Calster et al., 2016) from a restricted cubic "
            "spline of its log odds. Clinical usefulness was assessed as net benefit, in decision curves."
        ]

    def tests(self, scheme: Scheme) -> str:
        if scheme == "leave-one-out":
            return "McNemar's exact test"
        return "DeLong's test for AUC, McNemar's exact test for accuracy and a paired t test for the Brier score"


def widened(measures: str) -> str:
    return f"Those of {measures} were widened to the interval over patients where that reached further."


def percent(probability: float) -> str:
    return "under 0.1%" if probability < 0.001 else "over 99.9%" if probability > 0.999 else f"{probability:.1%}"


def class_name(column: str, label: str) -> str:
    """A class in a sentence: `'malignant'`, or `died = 1` where the label says nothing without its column."""
    return f"{column} = {label}" if is_bare(label) else f"'{label}'"


def is_bare(label: str) -> bool:
    return not any(map(str.isalpha, label)) or label.casefold() in ("yes", "no", "y", "n", "true", "false")
