"""The summary that opens a report."""

from collections.abc import Iterator

from workbench.data.pixels import predictors_in_words
from workbench.errors import counted
from workbench.measures.patients import patients
from workbench.report.added_value import added_value
from workbench.report.sections import follow_up, validation
from workbench.report.usefulness import calibration, usefulness
from workbench.report.verdict import cutoffs, verdict
from workbench.study.result import Result
from workbench.views.kit.blocks import Block, Paragraph
from workbench.views.kit.names import (
    class_called,
    labelled_finding,
    labelled_method,
    outcome_in_sentence,
    predicted_called,
    row_noun,
)
from workbench.views.kit.wording import group_noun, is_guessed, scored_counts, scored_rows, sentences, threshold


def answer(result: Result, alone: bool = True) -> Iterator[Block]:
    """Unless it stands `alone`, it follows a summary of the model, which has said what is predicted and how well."""
    lead = "" if result.inflating else "Discrimination." if result.labels else "Accuracy."
    yield Paragraph(sentences(verdict(result), validation.beside_development(result, alone)), lead, "answer")
    yield from _inflating(result)[1:]  # the verdict opens with the first
    said = {"Added value.": added_value, "Calibration.": calibration, "Net benefit.": usefulness, "Cut-offs.": cutoffs}
    for lead, say in said.items():
        if text := say(result):
            yield Paragraph(text, lead, "answer")
    yield from validation.cautions(result)
    if result.moved_threshold is not None:
        yield Paragraph(threshold(result), tone="warning")
    if not alone:
        return
    given = result.predictors or {name for run in result.runs for name in run.columns}  # existing scores alone
    outcome = predicted_called(result) if result.study.timing else outcome_in_sentence(result)
    most = "up to " if any(run.columns and not run.is_score for run in result.runs) else ""
    variables = predictors_in_words(given, result.study.source, "variable")
    task = f"The outcome, {outcome}, was predicted from {most}{variables}"
    design = labelled_method(result, result.methods[0])
    if result.development:
        design = sentences(validation.model(result, result.development), design)
    yield Paragraph(sentences(task, design, scored(result), guessed(result)), "Design.")


def guessed(result: Result) -> str:
    return "Which class counts as the event was guessed" if is_guessed(result) else ""


def scored(result: Result) -> str:
    people, rows = patients(result.held_out), scored_rows(result).stop
    whose = f" from {counted(people.count, group_noun(result))}" if people.grouped else ""
    said = f"The scores rest on {counted(rows, row_noun(result))}{whose}"
    if result.positive is None:
        return said
    events, event = scored_counts(result)[result.positive], class_called(result, result.labels[result.positive])
    if result.study.timing:
        return f"{said}, with {counted(events, 'event')} ({event}). {follow_up.in_summary(result)}"
    return f"{said}, with {counted(events, 'event')} ({event}; {events / rows:.1%}{' of the records' if whose else ''})"


def _inflating(result: Result) -> list[Paragraph]:
    return [
        Paragraph(labelled_finding(result, each), "These scores may be inflated.", "warning")
        for each in result.inflating
    ]


def warnings(result: Result) -> Iterator[Block]:
    """What no choice of sections may hide from a reader of the scores."""
    yield from _inflating(result)
    if result.partial:
        yield Paragraph("Later repeats were still running when this report was written.", "Unfinished.", "warning")
