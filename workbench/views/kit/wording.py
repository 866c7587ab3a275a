"""The facts of a Result as phrases, for the sections that repeat them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from workbench.data.pixels import predictors_in_words, without_pixels
from workbench.errors import WorkbenchError, counted, listing
from workbench.measures.patients import patients
from workbench.study.inclusion import DroppedRows
from workbench.study.lines import parse_step
from workbench.study.result import Result, Run
from workbench.views.kit.names import class_called, classes_called, learner_in_sentence, row_noun, yes_or_no

INTERVALS = "95% intervals are in brackets."
WHOLE_ROW = "row"  # in place of a column, where rows of a test file were left out as copies
CLASSES_NAMED = 8
PREDICTORS_NAMED = 300
PREDICTORS_SAMPLED = 30


def quoted(names: Iterable[str]) -> list[str]:
    return [f"'{name}'" for name in names]


def sentence(text: str) -> str:
    """The text with its full stop."""
    text = text.strip()
    return text if not text or text.endswith((".", "?", "!")) else f"{text}."


def sentences(*texts: str) -> str:
    return " ".join(filter(None, map(sentence, texts)))


def scored_rows(result: Result) -> slice:
    """Where the first repeat lies in the held-out rows. It has each scored row once."""
    return slice(0, sum(fold.test_rows for fold in result.held_out.folds if fold.repeat == 1))


def scored_counts(result: Result) -> list[int]:
    """The scored rows of each class, and then of any other of the outcome's states."""
    states, names = result.outcome.states(result.held_out.y, result.held_out.follow_up)
    return np.bincount(states[scored_rows(result)], minlength=len(names)).tolist() if names else []


def trained_counts(result: Result) -> list[int]:
    """The same for the first fold's training rows."""
    fold = result.held_out.folds[0]
    return list(fold.train_states or fold.train_counts)


def state_names(result: Result) -> tuple[str, ...]:
    return result.outcome.states(result.held_out.y, result.held_out.follow_up)[1]


def included_counts(result: Result) -> list[int]:
    """The included rows of each class. Those of a test file are not among them."""
    training = trained_counts(result)
    if result.study.test:
        return training
    scored = scored_counts(result)
    if result.development:
        return scored
    return [a + b for a, b in zip(training, scored, strict=True)] if result.scheme == "test-set" else scored


def by_class(result: Result, counts: Sequence[int]) -> list[str]:
    """A phrase a class, such as `268 (34.9%) with 'ill'`, or one for all where the classes are many."""
    if phrases := result.outcome.state_phrases(class_called(result, str(result.study.positive))):
        return [f"{counts[at]:,} ({counts[at] / sum(counts):.1%}) {text}" for at, text in phrases.items() if counts[at]]
    present = {label: count for label, count in zip(result.labels, counts, strict=True) if count}
    if len(present) > CLASSES_NAMED:
        fewest, most = min(present.values()), max(present.values())
        return [f"{len(present):,} classes of {span(fewest, most)} {row_noun(result)}s"]
    order = sorted(present, key=lambda label: label != result.study.positive)
    answers = {"Yes": "with the outcome", "No": "without it"} if result.positive is not None else {}
    shown = classes_called(result) | yes_or_no(result.labels, result.outcome.column)
    answers = answers if shown.get(str(result.study.positive)) == "Yes" else {}
    named = {label: answers.get(shown[label]) or f"with {class_called(result, label)}" for label in order}
    return [f"{present[label]:,} ({present[label] / sum(counts):.1%}) {name}" for label, name in named.items()]


def listed_predictors(result: Result) -> str:
    """All of them or, of thousands, the first few and the last."""
    names = list(map(result.titles.title, without_pixels(result.predictors, result.study.source)))
    names = [result.pixels.words.capitalize(), *names] if result.pixels else names
    if len(names) > PREDICTORS_NAMED:
        return f"{listing(names, PREDICTORS_SAMPLED + 1)}, ending with {names[-1]}."
    return sentence(listing(names, PREDICTORS_NAMED) or "None")


def span(least: int, most: int) -> str:
    return f"{least:,}" if least == most else f"{least:,} to {most:,}"


def grouping(result: Result) -> str:
    """How rows that belong together were kept together, if any were."""
    if result.held_out.patient is None or result.development:
        return ""
    columns = [name for name, role in result.roles.items() if role == "patient"]
    whose = "The records of one participant" if columns else "Records that belong together"
    whose += f" (by '{result.titles.label(columns[0])}')" if columns else ""
    return f"{whose} were never split between training and testing."


def threshold(result: Result, shown: Sequence[Run] = ()) -> str:
    """How a prediction became a class, for the learners that are `shown` or else for all."""
    if result.positive is None:
        return "Each patient was given the most probable class." if result.labels else ""
    if result.moved_threshold is None:
        rule = result.study.rule
        exempt = [run for run in shown or result.runs if rule.kind == "prevalence" and run.thresholds is None]
        names = listing(learner_in_sentence(run) for run in exempt if not result.development)
        return sentences(
            rule.describe(result.outcome.prevalence), names and f"For {names}, the likelier class was taken"
        )
    return (
        f"The threshold was moved to {result.moved_threshold:g} after seeing the results, so the figures that depend "
        "on it may be optimistic."
    )


def positive_class(result: Result, label: str | None = None) -> str:
    """Whom sensitivity and its kin are about. It stands beside every table that has one of them."""
    if label is not None:
        named = f"{class_called(result, label)}, against the rest"
    elif result.study.positive is not None:
        named = f"{class_called(result, result.study.positive)}{_guess(result)}"
    else:
        return ""
    return sentences(f"The positive class is {named}", censoring(result))


def censoring(result: Result) -> str:
    """What stands beside figures that are weighted for censoring. It is empty where every outcome is known."""
    weights = result.held_out.weighing.weights
    if weights is None or weights.all():
        return ""
    return "The figures are weighted for censoring, which is assumed to be unrelated to risk."


def own_censoring(result: Result, part: str) -> str:
    """The same for figures of parts of the patients."""
    return censoring(result) and f"Each {part} has its own curve of censoring, and its events are those that were seen."


def group_noun(result: Result) -> str:
    """What the rows that stay together are: one patient's, or those of a set such as a family or a site."""
    return "patient" if "patient" in result.roles.values() else "group"


def about(result: Result) -> str:
    """Whom a result is about, in a line: patients, events, filters and steps."""
    study, rows, people = result.study, scored_rows(result).stop, patients(result.held_out)
    is_repeated = people.grouped and group_noun(result) == "patient"
    who = f"{counted(people.count, 'patient')} in {rows:,} rows" if is_repeated else counted(rows, "patient")
    if study.source.images:
        who = counted(rows, "image") + (f" of {counted(people.count, 'patient')}" if is_repeated else "")
    counts = scored_counts(result)
    tested = f"A saved model in {who}" if result.development else f"{who} held out for testing"
    facts = [tested if result.scheme == "test-set" else who]
    if result.positive is not None:
        named, events = class_called(result, str(study.positive)), counts[result.positive]
        risk = f"{result.held_out.weighing.mean(result.held_out.y == result.positive):.0%}"
        facts.append(f"{events:,} with {named} (risk {risk})" if study.timing else f"{events:,} ({risk}) with {named}")
        facts[-1] += _guess(result)
    elif counts:
        facts.append(f"{sum(map(bool, counts))} classes")
    facts.append(predictors_in_words(result.predictors, study.source))
    conditions, dropped = filters_in_words(study.filters)
    steps = dict.fromkeys(step_in_words(line)[0] for line in study.steps)
    lists = {"only where": conditions, "without": [*dropped, *map(result.titles.label, study.ignore)], "steps:": steps}
    return " · ".join([*facts, *(f"{words} {listing(lines, 3)}" for words, lines in lists.items() if lines)])


def filters_in_words(filters: Iterable[str]) -> tuple[list[str], list[str]]:
    """The conditions that rows meet and, for the filters that are kept as row numbers, what they leave out."""
    conditions, dropped = [], Counter[str]()
    for line in filters:
        if rows := DroppedRows.parse(line):
            which = "repeated in the test file" if rows.column == WHOLE_ROW else f"picked by {rows.column}"
            dropped[which] += sum(last - first + 1 for first, last in rows.spans)
        else:
            conditions.append(line.strip())
    return conditions, [f"{counted(count, 'row')} {which}" for which, count in dropped.items() if count]


def merges_in_words(merge: Mapping[str, str]) -> str:
    """Such as `'mild' and 'severe' as 'ill'`."""
    merged: dict[str, list[str]] = {}
    for old, new in merge.items():
        merged.setdefault(new, []).append(old)
    return listing(f"{listing(quoted(old))} as '{new}'" for new, old in merged.items())


def step_in_words(line: str) -> tuple[str, str]:
    """A step's title, and the options that were set."""
    try:
        step = parse_step(line)
    except WorkbenchError:  # a list of runs keeps only the start of a long line
        return line.partition(" ")[0].rpartition(".")[2], ""
    return step.title, step.label().partition(" ")[2]


def is_guessed(result: Result) -> bool:
    """Whether nothing in the table said which class is the positive one."""
    return any(each.code == "guessed-positive" and each.level == "warning" for each in result.findings)


def _guess(result: Result) -> str:
    return ", which is a guess" if is_guessed(result) else ""
