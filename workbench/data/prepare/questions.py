"""What reading and preparing left open. The table can be seen and converted, but nothing is scored before an answer."""

from collections.abc import Collection, Iterable, Iterator

from workbench.data.audit.file_remedies import FOR_HIDDEN_ROWS
from workbench.data.audit.lineage import sources_of
from workbench.data.dataset import Dataset, kind_of
from workbench.errors import Finding, Question, Remedy, listing

ASKED = ("redcap-baseline", "redcap-repeats", "later-rows", "same-day")
ANSWERS = 4


def open_question(
    dataset: Dataset, target: str | None, accepted: Collection[str], time: str | None = None
) -> Question | None:
    """With no `target`, only the questions that do not depend on one. `time` is the column of follow-up times."""
    for finding in dataset.findings:
        if finding.code in accepted:
            continue
        if finding.code == "hidden-rows" and finding.level == "warning":
            return Question(finding.text, FOR_HIDDEN_ROWS)
        if finding.code in ASKED and not _may_bring_outcome(finding, dataset, target):
            return Question(finding.text, finding.remedies)
        if target and target in finding.columns and finding.code == "varying":
            return _which_row(dataset, target)
        if (
            target
            and target in finding.columns
            and finding.code == "redcap-events"
            and (question := _which_event(dataset, target))
        ):
            return question
    return (
        _which_row(dataset, time, is_time=True)
        if time and "varying" not in accepted and _is_left_open(dataset, time)
        else None
    )


def require_settled(other: Dataset, accepted: Collection[str]) -> None:
    """A test file or a new cohort is asked about as the table was, under its name."""
    if question := open_question(other, None, accepted):
        raise Question(f"{other.source.name}: {question}", question.answers)


def _is_left_open(dataset: Dataset, name: str) -> bool:
    """Whether a patient's rows differ in a column, and it was taken as the predictors were."""
    from workbench.data.prepare.one_row import OneRow

    if any(each.code == "varying" and name in each.columns for each in dataset.findings):
        return True
    if not any(each.code == "one-row" for each in dataset.findings):
        return False
    options = OneRow.parse(dataset.source.reading.one_row or "")
    return name == options.order and name not in (*options.outcome, *options.by_column)


def _may_bring_outcome(finding: Finding, dataset: Dataset, target: str | None) -> bool:
    """The outcome is meant to come later, so a limit on the row that holds it is no answer. The warning stays."""
    if not finding.columns:
        return False
    return target is None or not {target, *sources_of(dataset.source.derived, [target])}.isdisjoint(finding.columns)


def offering_one_row(findings: Iterable[Finding], dataset: Dataset, patient: str | None) -> Iterator[Finding]:
    """Where the audit saw a patient's rows repeat, the other honest way is to keep one of each."""
    for finding in findings:
        if finding.code == "patients" and finding.level != "note" and finding.columns == (patient,):
            assert patient
            finding = finding.offering(*finding.remedies, *_first_row(dataset, patient))
        yield finding


def _first_row(dataset: Dataset, patient: str) -> list[Remedy]:
    from workbench.data.prepare.one_row import OneRow, likely_order

    if dataset.source.reading.one_row:
        return []
    options = OneRow(on=(patient,), take=("first",), order=likely_order(dataset, patient))
    return [options.remedy("Keep each patient's first row")]


def _which_row(dataset: Dataset, target: str, is_time: bool = False) -> Question:
    """The first visit's outcome or time, or the mean of 0 and 1, is seldom what is meant."""
    from workbench.data.prepare.one_row import OneRow

    options = OneRow.parse(dataset.source.reading.one_row or "")
    fields = (name for each in dataset.findings if each.code == "redcap-events" for name in each.columns)
    name = max((each for each in fields if f"{target}_".startswith(f"{each}_")), key=len, default=target)
    column, outcome = dataset.frame[target], (*options.outcome, name)
    takes = {"last": "The last that was recorded", "first": "The first"}
    if kind_of(column.dtype) == "number":
        takes["max"] = "The highest"
    elif column.nunique() <= 2:
        takes["any"] = "Yes, if any row says so"
    what, which = ("follow-up time", "goes with the outcome") if is_time else ("outcome", "counts")
    others = f"first={name} or max={name}" if is_time else f"first={name}, max={name} or any={name}"
    return Question(
        f"The {what} {name} is not the same in all of a patient's rows. Which {which}? Add outcome={name} for the "
        f"last, and with it {others} for another ({options.name}).",
        [
            options.remedy(label, outcome=outcome, **{take: (*getattr(options, take), name)})
            for take, label in takes.items()
        ],
    )


def _which_event(dataset: Dataset, target: str) -> Question | None:
    later = [name for name in dataset.frame.columns.tolist()[::-1] if name.startswith(f"{target}_")]
    if not (later := [name for name in later if dataset.codebook.entry(name).is_later] or later):
        return None  # a join has left them out, or given this one another name
    return Question(
        f"Which event's outcome is meant? {target} is that of the first to record it, and later ones have "
        f"{listing(later)}. "
        f"To predict one of those, use --target {later[0]}; for this one, use --accept redcap-events.",
        [
            *(Remedy(f"Predict {name}", target=name) for name in later[: ANSWERS - 1]),
            Remedy(f"Predict {target}, of the first", accept=("redcap-events",)),
        ],
    )
