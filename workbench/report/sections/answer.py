"""The summary that opens a report."""

from collections.abc import Iterator

from workbench.errors import counted
from workbench.measures.patients import patients
from workbench.report.verdict import verdict
from workbench.study.result import Result
from workbench.views.kit.blocks import Block, Paragraph
from workbench.views.kit.wording import group_noun, positive_class, scored_counts, scored_rows, sentences, threshold


def answer(result: Result) -> Iterator[Block]:
    yield Paragraph(verdict(result), tone="answer")
    yield from _inflating(result)[1:]  # the verdict opens with the first
    task = f"The outcome was '{result.study.target}'"
    given = f"The learners were given {counted(len(result.predictors), 'predictor')}"
    yield Paragraph(sentences(task, positive_class(result), given, result.methods[0], scored(result)))
    if result.moved_threshold is not None:
        yield Paragraph(threshold(result), tone="warning")


def scored(result: Result) -> str:
    people = patients(result.held_out)
    whose = f" from {counted(people.count, group_noun(result))}" if people.grouped else ""
    events = (
        "" if result.positive is None else f"; {scored_counts(result)[result.positive]:,} of the rows were positive"
    )
    return f"The scores rest on {counted(scored_rows(result).stop, 'row')}{whose}{events}"


def _inflating(result: Result) -> list[Paragraph]:
    return [Paragraph(each.text, "These scores may be inflated.", "warning") for each in result.inflating]


def warnings(result: Result) -> Iterator[Block]:
    """What no choice of sections may hide from a reader of the scores."""
    yield from _inflating(result)
    if result.partial:
        yield Paragraph("Later repeats were still running when this report was written.", "Unfinished.", "warning")
