"""The table, the flow of its rows, its predictors, and what the audit found."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd

from workbench.errors import counted, listing
from workbench.outcomes.classes import Classes
from workbench.report.flow import Box, flow_svg
from workbench.study.cohort import Exclusion
from workbench.study.result import Result
from workbench.views.kit.blocks import Block, Figure, Paragraph, Supplement, Table
from workbench.views.kit.wording import (
    PREDICTORS_NAMED,
    PREDICTORS_SAMPLED,
    by_class,
    grouping,
    included_counts,
    listed_predictors,
    quoted,
    scored_counts,
    scored_rows,
    sentences,
    span,
)

LEVELS = {
    "inflates": "May inflate the scores",
    "warning": "For the analyst to judge",
    "acted": "Acted on",
    "note": "Noted",
}


def data(result: Result) -> Iterator[Block]:
    study = result.study
    size = f"{counted(result.file_rows, 'row')} and {counted(len(result.roles), 'column')}"
    table = f"The table '{study.source.name}' has {size}"
    yield Paragraph(sentences(table, inclusion(result), outcome(result), test_inclusion(result), grouping(result)))
    yield _predictors(result)
    boxes = _flow(result)
    yield Figure("flow", "The flow of rows through the analysis.", partial(flow_svg, boxes), _flow_numbers(result))
    roles = pd.DataFrame({"column": list(result.roles), "role": list(result.roles.values())})
    yield Supplement("columns", "Every column of the table, and its part in the analysis.", roles)


def inclusion(result: Result) -> str:
    used = "used to fit the models" if result.study.test else "analysed"
    return _kept(result.included_rows, result.exclusions, "", used)


def test_inclusion(result: Result) -> str:
    if not result.study.test:
        return ""
    kept = _kept(scored_rows(result).stop, result.test_exclusions, " of the test file", "scored")
    classes = listing(by_class(result, scored_counts(result)))
    return sentences(kept, classes and f"The scored rows held {classes}")


def _kept(rows: int, exclusions: Sequence[Exclusion], where: str, used: str) -> str:
    left_out = sum(each.rows for each in exclusions)
    if not left_out:
        return f"All {counted(rows, 'row')}{where} were {used}."
    reasons = "; ".join(f"{reason} (n = {count:,})" for reason, count in _left_out(exclusions))
    return (
        f"Of the {counted(rows + left_out, 'row')}{where}, {rows:,} were {used} and {left_out:,} left out: {reasons}."
    )


def outcome(result: Result) -> str:
    study = result.study
    if not isinstance(result.outcome, Classes):
        return f"The outcome was the {result.outcome.kind} in the column '{study.target}'."
    cut = "" if study.cut is None else f", cut at {study.cut:g}"
    merged: dict[str, list[str]] = {}
    for old, new in study.merge.items():
        merged.setdefault(new, []).append(old)
    recoded = listing(f"{listing(quoted(old))} as '{new}'" for new, old in merged.items())
    return sentences(
        f"The outcome was the column '{study.target}'{cut}, with {listing(by_class(result, included_counts(result)))}",
        recoded and f"Classes were recoded, counting {recoded}",
        f"'{study.positive}' was the positive class" if study.positive is not None else "",
    )


def fold_sizes(result: Result) -> str:
    """How many rows, and how many events, each model was fitted on and scored on."""
    folds, scored = result.held_out.folds, scored_rows(result).stop
    sizes = [fold.train_rows for fold in folds]
    fitted, held_out = f"{span(min(sizes), max(sizes))} rows", counted(scored, "row")
    if result.positive is not None:
        events = [fold.train_counts[result.positive] for fold in folds]
        fitted += f" ({span(min(events), max(events))} positive)"
        held_out += f" ({scored_counts(result)[result.positive]:,} positive)"
    if len(folds) == 1:
        return f"Each learner was fitted on {fitted} and scored on {held_out}."
    return f"Each learner was fitted {len(folds):,} times, on {fitted} each time, and scored on {held_out} in all."


def findings(result: Result) -> Iterator[Block]:
    if not result.findings:
        yield Paragraph("The automatic checks of the table found nothing to report. They do not replace a review.")
        return
    yield findings_table(result, "What the automatic checks of the table found.")


def findings_table(result: Result, caption: str) -> Table:
    ordered = sorted(result.findings, key=lambda finding: list(LEVELS).index(finding.level))
    return Table("findings", caption, ("Kind", "Finding"), [(LEVELS[each.level], each.text) for each in ordered])


def _left_out(exclusions: Sequence[Exclusion]) -> list[tuple[str, int]]:
    return [(each.reason[:1].lower() + each.reason[1:], each.rows) for each in exclusions if each.rows]


def _predictors(result: Result) -> Paragraph:
    ignored = [name for name, role in result.roles.items() if role == "ignored"]
    rest = "The Excel report and the .zip bundle list them all" if len(result.predictors) > PREDICTORS_NAMED else ""
    unused = f"Not used as predictors: {listing(ignored, PREDICTORS_SAMPLED)}" if ignored else ""
    return Paragraph(sentences(listed_predictors(result), rest, unused), f"Predictors ({len(result.predictors):,}).")


def _flow(result: Result) -> list[Box]:
    study, folds = result.study, result.held_out.folds
    classes = partial(by_class, result)
    boxes = [Box(f"{counted(result.file_rows, 'row')} in the table", [study.source.name]), *_aside(result.exclusions)]
    used = "to fit the models" if study.test else "analysed"
    boxes.append(Box(f"{counted(result.included_rows, 'row')} {used}", classes(included_counts(result))))
    scored = counted(scored_rows(result).stop, "row")
    if study.test:
        rows = counted(result.test_file_rows, "row")
        start = Box(f"{rows} in the test file", [study.test.name], starts=True)
        return [*boxes, start, *_aside(result.test_exclusions), Box(f"{scored} scored", classes(scored_counts(result)))]
    if result.scheme == "test-set":
        training = Box(f"{folds[0].train_rows:,} to fit the models", classes(list(folds[0].train_counts)), aside=True)
        return [*boxes, training, Box(f"{scored} held out and scored", classes(scored_counts(result)))]
    repeats = result.held_out.repeats
    dealt = counted(len(folds) // repeats, "fold") + (f", dealt {repeats} times" if repeats > 1 else "")
    return [*boxes, Box(f"{scored} scored", ["each while it was held out", dealt])]


def _aside(exclusions: Sequence[Exclusion]) -> list[Box]:
    reasons = [f"{reason} (n\xa0=\xa0{rows:,})" for reason, rows in _left_out(exclusions)]
    return [Box(f"{sum(each.rows for each in exclusions):,} left out", reasons, aside=True)] if reasons else []


def _flow_numbers(result: Result) -> pd.DataFrame:
    stages = [
        ("in the table", result.file_rows),
        *((f"left out: {reason}", rows) for reason, rows in _left_out(result.exclusions)),
        ("analysed", result.included_rows),
        *(
            (f"analysed, of the class {label}", n)
            for label, n in zip(result.labels, included_counts(result), strict=True)
        ),
        *([("in the test file", result.test_file_rows)] if result.study.test else []),
        *((f"left out of the test file: {reason}", rows) for reason, rows in _left_out(result.test_exclusions)),
        ("scored", scored_rows(result).stop),
    ]
    return pd.DataFrame(stages, columns=["stage", "rows"])
