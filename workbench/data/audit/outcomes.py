"""Doubts about the outcome: whether it is the right column, and whether each of its values is a real one."""

import pandas as pd

from workbench.data.audit.names import names_event
from workbench.data.audit.values import missing_codes_in
from workbench.data.coding import OutcomeCoding
from workbench.data.dataset import Dataset, kind_of
from workbench.data.filters import filter_line
from workbench.data.matching import coded_in_use
from workbench.data.positive import why_guessed
from workbench.data.spelling import NO_ANSWER, label_key
from workbench.data.target import ANSWERS, OUTCOME_NAMES, two_class_columns
from workbench.errors import Finding, Remedy, listing
from workbench.options import spell

# Hospital tables have these as predictors too: a diagnosis on admission, an NYHA class.
WEAK_NAMES = ("class", "diagnosis", "status")


def doubt_guess(dataset: Dataset, target: str, coding: OutcomeCoding) -> list[Finding]:
    """For an outcome that the analyst did not name."""
    name = target.strip().casefold()
    declared = dataset.relation is not None or dataset.codebook.entry(target).role == "outcome"
    if declared or names_event(target) or (name in OUTCOME_NAMES and name not in WEAK_NAMES):
        return []
    why = "of its name" if name in OUTCOME_NAMES else "it is the last column"
    two_classes = two_class_columns(dataset, {target})
    seen = f"The outcome was taken to be {target}{'' if coding.labels else ', a number,'} only because {why}."
    if events := list(filter(names_event, two_classes)):
        done = f"If you mean to predict {listing(events, last='or')}, choose that as the outcome."
        remedies = [Remedy(f"Predict {event}", target=event) for event in events[:ANSWERS]]
        return [Finding("guessed-outcome", "warning", seen, done, (target,)).offering(*remedies)]
    if coding.labels or name in OUTCOME_NAMES:
        return []
    done = f"If that is wrong, choose another. These have two classes: {listing(two_classes)}." if two_classes else ""
    return [Finding("guessed-outcome", "note", seen, done, (target,))]


def doubt_positive(target: str, coding: OutcomeCoding) -> list[Finding]:
    """For a positive class that the analyst did not name."""
    if coding.positive is None or coding.other is None:
        return []
    codes = coding.codes_of([coding.positive, coding.other])
    if not (why := why_guessed(target, coding.positive, coding.other, codes)):
        return []
    seen = f"The positive class of {target} was taken to be '{coding.positive}', but {why}."
    done = f"If '{coding.other}' is the one to be found, choose it: sensitivity and specificity then change places."
    remedy = Remedy(f"Make '{coding.other}' the positive class", positive=coding.other)
    return [Finding("guessed-positive", "warning", seen, done, (target,), remedy)]


def unknown_outcomes(column: pd.Series, coding: OutcomeCoding) -> list[Finding]:
    """Values such as `Unknown` or 999 among the included rows, which say that the outcome was not recorded."""
    target = str(column.name)
    if kind_of(column.dtype) == "number":
        doubtful = list(map(spell, missing_codes_in(target, column.to_numpy(float))))
    else:
        doubtful = [label for label in coded_in_use(column)[1] if label_key(label) in NO_ANSWER]
    unmerged = [label for label in doubtful if coding.renamed.get(label, label) == label and label != coding.positive]
    if not unmerged or column.nunique() - len(unmerged) < 2:
        return []
    seen = f"Some values of {target} seem to mean that the outcome is not known: {listing(unmerged)}."
    remedy = Remedy("Leave their rows out", filters=(filter_line(target, "not in", unmerged),))
    return [Finding("unknown-outcome", "warning", seen, "They count as real outcomes.", (target,), remedy)]
