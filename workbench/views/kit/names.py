"""What a reader knows things as: learners, columns, classes, and the rows that are counted."""

import re
from collections.abc import Iterable

from workbench.errors import Finding
from workbench.measures.patients import FEWEST_SHOWN, patients
from workbench.outcomes.classes import is_bare
from workbench.outcomes.horizon_coding import NO_EVENT
from workbench.study.result import Result, Run
from workbench.study.trained import Trained

YES_AND_NO = (("1", "0"), ("1.0", "0.0"), ("yes", "no"), ("y", "n"), ("true", "false"), ("t", "f"))
NO_YES_OR_NO = re.compile(r"(?<![a-z])(sex|sexe|sexo|gender|geschlecht|side|arm|group|type)(?![a-z])", re.IGNORECASE)
TAKES_AN_ARTICLE = re.compile(r"[\w ]*?\b(machine|perceptron|network|forest|tree|class|outcome|score)\b")
A_FEW = re.compile(
    rf"(?<![^\s(])(?<![<>=≤≥] )[1-{FEWEST_SHOWN - 1}] "
    r"(?:(?P<noun>(?:copied |other |test )?(?:row|patient|value|cell|image|file))s?\b(?P<verb> is\b| was\b| has\b)?"
    r"|(?=of (?:the |these )?(?:test file's )?\d|in the other))"
)
PLACE = re.compile(r"\((?:([\d,]+) in all, from )?(?:line|row) \d+\)")  # as a reader's finding ends
PLURALS = {" is": " are", " was": " were", " has": " have"}


def row_noun(result: Result) -> str:
    """What one row of the table is: a participant or, where some have several, a record."""
    if result.study.source.images:
        return "image"
    repeated = any(each.code == "patients" and each.level != "note" for each in result.findings)
    return "record" if repeated or patients(result.held_out).grouped else "participant"


def learner_in_sentence(run: Run) -> str:
    """`the support vector machine`, or `logistic regression`. A name that the analyst gave stays as it is."""
    title = run.called
    if title == (run.alias or run.name) or title.startswith(("Weka", "Cox", "Kaplan")):
        return title
    lowered = title[0].lower() + title[1:] if title[1:2].islower() else title
    return f"the {lowered}" if TAKES_AN_ARTICLE.match(re.split(" after | on ", lowered)[0]) else lowered


def users_names(result: Result) -> list[str]:
    """The analyst's own words that a report prints unquoted."""
    study, titles, identifiers = result.study, result.titles, result.identifiers
    columns = [name for name in result.columns if name not in identifiers]
    files = [source.name for source in (study.source, study.test) if source]
    learners = [run.called for run in result.runs]
    return [
        *columns,
        *result.labels,
        *titles.labels.values(),
        *titles.units.values(),
        *files,
        *learners,
        *study.filters,
    ]


def outcome_called(result: Result | Trained) -> str:
    """The outcome by its label, with its unit where it is a number."""
    column = result.outcome.column
    return result.titles.label(column) if result.labels else result.titles.title(column)


def column_in_sentence(result: Result, name: str) -> str:
    """A column's own name is quoted, and its label is not."""
    return result.titles.title(name) if name in result.titles.labels else f"'{result.titles.title(name)}'"


def outcome_in_sentence(result: Result | Trained) -> str:
    called = outcome_called(result)
    return called if result.outcome.column in result.titles.labels else f"'{called}'"


def yes_or_no(levels: Iterable[str], column: str) -> dict[str, str]:
    """`Yes` and `No` for the levels of a column that has no others. It is empty for any other column.

    In a column such as sex, 1 is a code for one of two groups, and no yes.
    """
    levels = list(levels)
    for yes, no in YES_AND_NO:
        if levels and all(level.casefold() in (yes, no) for level in levels):
            is_code = yes[0].isdigit() and NO_YES_OR_NO.search(column)
            return {} if is_code else {level: "Yes" if level.casefold() == yes else "No" for level in levels}
    return {}


def classes_called(result: Result | Trained) -> dict[str, str]:
    """Each class as it stands under the outcome's name. Only a labelled outcome is known to be a yes or a no."""
    labelled = result.outcome.column in result.titles.labels
    in_file = [label for label in result.labels if label != NO_EVENT]
    answers = yes_or_no(in_file, outcome_called(result)) if labelled else {}
    answers |= {NO_EVENT: "No"} if "Yes" in answers.values() else {}
    return {label: answers.get(label, label) for label in result.labels}


def class_called(result: Result | Trained, label: str) -> str:
    """A class in a sentence: `'malignant'`, `Death in hospital`, or `died = 1` where nothing more is known."""
    shown, outcome = classes_called(result).get(label, label), outcome_called(result)
    if result.outcome.column in result.titles.labels and shown in ("Yes", "No"):
        return (outcome if shown == "Yes" else f"absence of {outcome}") + result.outcome.by_when
    return (f"{outcome} = {label}" if is_bare(label) else f"'{label}'") + result.outcome.by_when


def predicted_called(result: Result | Trained) -> str:
    """For a title. A column that says how follow-up ended is often just `status`, so its event names it better."""
    event = result.study.positive if result.study.timing else None
    if event is None or is_bare(event):
        return outcome_called(result) + result.outcome.by_when
    return class_called(result, event)


def labelled_method(result: Result | Trained, text: str) -> str:
    """The description of a filter, step, learner or design, with the labels of the columns that the study names."""
    study = result.study
    typed = " ".join([*study.filters, *study.steps, *study.learners, study.design])
    named = (name for name in result.titles.labels if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", typed))
    return result.titles.in_sentence(text, named)


def labelled_finding(result: Result | Trained, finding: Finding) -> str:
    outcome = [result.outcome.column] if finding.seen.startswith(result.outcome.column) else []
    seen = result.titles.in_sentence(without_few(finding.seen), (*finding.columns, *outcome))
    return f"{seen} {without_few(finding.done)}".strip()


def without_few(text: str) -> str:
    """A finding's text for others to read. Small counts would give away what tables hide, and a row a patient."""

    def vague(found: re.Match[str]) -> str:
        starts = not found.start() or text[: found.start()].endswith(". ")
        what = f"{found['noun']}s{PLURALS.get(found['verb'], '')}" if found["noun"] else ""
        return f"{'Fewer' if starts else 'fewer'} than {FEWEST_SHOWN} {what}"

    def unplaced(found: re.Match[str]) -> str:
        is_few = int((found[1] or "1").replace(",", "")) < FEWEST_SHOWN
        return f"(fewer than {FEWEST_SHOWN})" if is_few else f"({found[1]} in all)"

    return A_FEW.sub(vague, PLACE.sub(unplaced, text))
