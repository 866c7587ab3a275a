"""What a reader should know beside scores that come from Weka's learners or folds."""

from workbench.errors import listing
from workbench.study.result import Result, Run


def scheme_runs(result: Result) -> list[Run]:
    return [run for run in result.runs if run.family.startswith("weka-")]


def weka_notes(result: Result) -> list[str]:
    """Plain sentences to show with the scores. There are none without Weka's learners or row weights."""
    schemes = scheme_runs(result)
    # A line holds every option, after any steps of its own.
    voting = [run.name for run in schemes if run.family == "weka-smo" and " -M " not in run.line.rpartition("|")[2]]
    notes = []
    if voting:
        given = "only calls" if result.positive is not None else "shares of votes"
        notes.append(
            f"Without -M, SMO gives {given}, and no risks. So the AUC of {listing(voting)} understates how well "
            "the machine ranks patients, and the Brier score, log loss and calibration say little. Add -M for risks."
        )
    if result.held_out.weight is not None:
        notes.append(
            "The rows have weights. Weka's text adds up those weights, as Weka does. The table of scores and the "
            "other views count each row once, so their counts and rates differ from it."
        )
    if schemes and result.study.preset != "weka":
        notes.append(
            f"{listing(run.name for run in schemes)} ran on this workbench's choice of rows, columns and folds, so "
            "Weka itself would print other figures. The Weka preset gives those."
        )
    return notes


def area_notes(result: Result) -> list[str]:
    """Why the ROC areas of Weka's text are not the AUC of the table of scores, or not those that Weka prints."""
    notes = []
    if result.labels and len(result.held_out.folds) > result.held_out.repeats:
        notes.append(
            "Weka pools all folds into one ROC area, and this text does the same. That sets a patient who was scored "
            "by one model against patients who were scored by others, whose risks may run higher or lower, so the "
            "pooled area is usually a little lower. The table of scores takes the AUC within each fold, and then "
            "the mean."
        )
    if result.labels and result.positive is None:
        notes.append("Weka's average weights each class by its rows. The table of scores counts each class equally.")
    if result.labels and any(finding.code == "no-outcome" for finding in result.findings):
        notes.append(
            "Rows with no class are left out here. Weka lists them as ignored, yet counts them as negatives in its "
            "ROC and PRC areas, so those two differ from Weka's."
        )
    return notes


def model_notes(text: str) -> list[str]:
    """How to read a model as Weka prints it."""
    notes = ["A printed model was fitted on all rows, so it is none of those that were scored."]
    if "\nOdds Ratios..." in text:
        notes.append(
            "Logistic's odds ratios are for the class above each column, against the last declared class. Where that "
            "last class is the disease, an odds ratio over 1 speaks against the disease."
        )
        notes.append(
            "An odds ratio that is huge or 0 usually marks a label or a range whose patients all have one class. It "
            "has no finite best value, so its size only shows where the search stopped, here and in Weka. Do not "
            "quote it: merge rare labels, or set a ridge such as -R 1."
        )
    return notes
