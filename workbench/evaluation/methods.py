"""The statistical methods of a Result, worded for a paper."""

from workbench.evaluation.measures import in_sentence, main_measure
from workbench.evaluation.patients import patients
from workbench.evaluation.tables import tiny_classes
from workbench.evaluation.winner import RESAMPLES, contenders
from workbench.study.result import Result


def statistical_methods(result: Result) -> str:
    """One paragraph that says only what was done for this Result."""
    parts = (_estimates, _threshold, _risks, _intervals, _patients, _tests)
    return " ".join(sentence for part in parts for sentence in part(result))


def _estimates(result: Result) -> list[str]:
    said = ["All scores come from held-out predictions, and every learner was scored on the same rows."]
    repeats = " and averaged over the repeats" if result.held_out.repeats > 1 else ""
    if not result.labels:
        return [*said, "RMSE, MAE and R² were computed on all the held-out predictions together."]
    if result.scheme == "folds":
        said.append(
            "The area under the ROC curve (AUC) was computed within each fold and averaged over the folds that held "
            f"patients with and without the outcome. Counts were pooled over the folds{repeats}."
        )
    elif result.scheme == "leave-one-out":
        said.append("AUC is not reported, because pooling the risks of leave-one-out models biases it.")
    if result.positive is None:
        said.append(
            "Each patient was given the most probable class. Each class was scored against the rest, and the "
            "classes' scores were averaged with equal weights."
        )
        said += filter(None, [tiny_classes(result)])
    return said


def _threshold(result: Result) -> list[str]:
    if result.positive is None:
        return []
    if result.moved_threshold is not None:
        return [
            f"A patient was called positive from a predicted risk of {result.moved_threshold:g}. This threshold was "
            "chosen after seeing the results, so the figures that depend on it may be optimistic."
        ]
    return [result.study.rule.describe()]


def _risks(result: Result) -> list[str]:
    if not result.labels:
        return []
    return [
        "Calibration was assessed in bands of predicted risk, and by the intercept and slope of a logistic regression "
        "of the outcome on the log odds of that risk. Clinical usefulness was assessed by decision curves."
    ]


def _intervals(result: Result) -> list[str]:
    two_classes = result.positive is not None
    shares = "sensitivity, specificity and the predictive values"
    if result.scheme == "folds":
        said = [
            "The 95% intervals are Nadeau and Bengio's corrected t intervals, which allow for the overlap of the "
            "training sets; for a pooled measure, a fold's score was its jackknife pseudo-value."
        ]
        if result.held_out.repeats > 1 and len(result.held_out.folds) > result.held_out.repeats:
            said.append("The degrees of freedom were one fewer than the folds of a single repeat.")
        if result.labels:
            widened = f"accuracy, {'F1, ' * two_classes}the Brier score, log loss and calibration"
            said.append(f"Those of {widened} were widened to the interval over patients where that reached further.")
        if two_classes:
            said.append(
                f"Wilson intervals were used for {shares}, and intervals on the log scale for likelihood ratios; "
                "both count each case once."
            )
        return said
    if not result.labels:
        return ["The 95% intervals are jackknife t intervals over patients."]
    wilson = f"Wilson's for accuracy{f', {shares}' if two_classes else ''}"
    if result.scheme == "leave-one-out":
        return [f"The 95% intervals are {wilson}; other measures have none."]
    ratios = "on the log scale for likelihood ratios; " if two_classes else ""
    return [f"The 95% intervals are DeLong's for AUC; {wilson}; {ratios}and jackknife t intervals for the rest."]


def _patients(result: Result) -> list[str]:
    people = patients(result.held_out)
    if not people.grouped:
        return []
    rows = len(people.of_row) // people.repeats
    return [
        f"The {rows:,} rows that were scored came from {people.count:,} patients or groups of like rows, and "
        "intervals and tests counted those rather than rows."
    ]


def _tests(result: Result) -> list[str]:
    count, title = len(result.runs), in_sentence(main_measure(result))
    if count < 2:
        return []
    if result.scheme == "folds":
        tests = "the corrected t test on paired fold scores"
    elif not result.labels:
        tests = "a paired t test over patients"
    elif result.scheme == "test-set":
        tests = "DeLong's test for AUC, McNemar's exact test for accuracy and a paired t test for the Brier score"
    else:
        tests = "McNemar's exact test"
    said = [f"Learners were compared by {tests}."]
    if count > 2:
        said.append(
            f"Within each measure, p values were corrected by Holm's method over all {count * (count - 1) // 2} pairs "
            "of learners; the intervals of the differences were not."
        )
    said.append(f"One learner was called better than another only at a two-sided p under 0.05 for {title}.")
    if len(contenders(result)) > 1:
        said.append(
            f"The best learner's {title} was also corrected for its selection, by {RESAMPLES} bootstrap resamples of "
            "the patients' held-out predictions (Tsamardinos and others, 2018)."
        )
    return said
