"""What a reader should know beside scores that come from Weka's learners or folds."""

from workbench.errors import listing
from workbench.study.result import Result


def weka_notes(result: Result) -> list[str]:
    """Plain sentences to show with the scores. There are none where nothing of Weka's was used."""
    schemes = [run for run in result.runs if run.family.startswith("weka-")]
    # A line holds every option, after any steps of its own.
    voting = [run.name for run in schemes if run.family == "weka-smo" and " -M " not in run.line.rpartition("|")[2]]
    notes = []
    if voting:
        given = "only calls" if result.positive is not None else "shares of votes"
        notes.append(
            f"Without -M, SMO gives {given}, and no risks. So the AUC of {listing(voting)} understates how well "
            "the machine ranks patients, and the Brier score, log loss and calibration say little. Add -M for risks."
        )
    if result.study.preset == "weka" and result.labels and result.scheme == "folds":
        notes.append(
            "Weka pools all folds into one ROC area, and the Weka-style text does the same. The table of scores "
            "takes the AUC within each fold and then the mean, so the two differ a little."
        )
    if schemes and result.study.preset != "weka":
        notes.append(
            f"{listing(run.name for run in schemes)} ran on this workbench's choice of rows, columns and folds, so "
            "Weka itself would print other figures. The Weka preset gives those."
        )
    return notes
