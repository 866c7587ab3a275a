"""Assembling the report of one comparison from its sections."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime

from workbench.errors import WorkbenchError, listing
from workbench.remembered import remembered
from workbench.report.document import Document, in_reading_order, printable, reworded
from workbench.report.journal import in_journal_words
from workbench.report.methods import methods_paragraphs
from workbench.report.privacy import publishable
from workbench.report.references import with_references
from workbench.report.sections import answer, data, provenance
from workbench.report.sections.tripod import tripod
from workbench.report.weka_text import weka_text
from workbench.study.report import APPENDIX, SECTIONS, Report
from workbench.study.result import Result
from workbench.views.catalogue import report_views
from workbench.views.kit.blocks import Block, Exhibit, Paragraph, Table, Verbatim
from workbench.views.kit.names import class_called, learner_in_sentence, predicted_called, users_names
from workbench.views.kit.tables import classes_drawn, classes_to_pick
from workbench.views.result_view import ResultView, Subject

LONGEST_IN_TEXT = 50  # a table of more rows goes to the appendix


def _methods(result: Result) -> Iterator[Block]:
    return (Paragraph(text, f"{heading}.") for heading, text in methods_paragraphs(result))


def _classes_drawn(result: Result) -> Iterator[Block]:
    if len(labels := classes_drawn(result)) < len(classes_to_pick(result)):
        named = listing(class_called(result, label) for label in labels)
        yield Paragraph(f"Discrimination, calibration and net benefit are drawn for {named}, each against the rest.")


def _weka(result: Result) -> Iterator[Block]:
    if result.study.preset == "weka":
        text = weka_text(result, notes=not result.report.prints("scores"))  # they also stand under the scores
        yield from (Verbatim(part.strip("\n")) for part in re.split(r"\n\n(?==== )", text))


# What a section says before its views.
OPENINGS: dict[str, Callable[[Result], Iterable[Block]]] = {
    "answer": answer.answer,
    "data": data.data,
    "findings": data.findings,
    "methods": _methods,
    "figures": _classes_drawn,
    "weka": _weka,
    "provenance": provenance.provenance,
}


@remembered
def result_document(result: Result) -> Document:
    """Kept with the Result, so that another format finds its figures already drawn."""
    result, report = publishable(result).titled, result.report
    compared = f"a comparison of {len(result.rivals)} learners"
    alone = f"{'validation' if result.development else 'an evaluation'} of {learner_in_sentence(result.rivals[0])}"
    title = f"Predicting {predicted_called(result)}: {compared if result.rivals[1:] else alone}"
    document = opened(report, title, result.study.source.name, result.created)
    if not report.prints("answer"):
        document = document.with_section("warnings", "Read this first", answer.warnings(result))
    document = with_sections(document, result, [key for key in SECTIONS if key != "references"])
    return finished(document, report, users_names(result))


def with_sections(document: Document, result: Result, keys: Iterable[str], before: str = "") -> Document:
    """With those of these sections that the Result's report prints, and its notes. `before` starts each heading."""
    report, views = result.report, report_views(result)
    for at, key in enumerate(keys):
        if at == 0 and key != "answer":
            document = with_notes(document, report)
        if report.prints(key):
            blocks = [*tripod(result, document)] if key == "tripod" else [*OPENINGS.get(key, lambda _: ())(result)]
            blocks += [block for view in views if view.section == key for block in _blocks(view, result)]
            blocks = [reworded(each, in_reading_order) for each in blocks]
            document = document.with_section(key, before + SECTIONS[key], blocks, key in APPENDIX)
        if key == "answer":
            document = with_notes(document, report)
    return document


def finished(document: Document, report: Report, names: Iterable[str]) -> Document:
    """In a journal's words, and with its references. `names` are the analyst's own, which stay as they are."""
    document = in_journal_words(document, names)
    return (with_references(document) if report.prints("references") else document).reworded(printable)


def opened(report: Report, title: str, about: str, created: str) -> Document:
    """A document with its title and no sections yet."""
    day = datetime.fromisoformat(created)
    return Document(" ".join((report.title or "").split()) or title, f"{about} · {day.day} {day:%B %Y}", created)


def with_notes(document: Document, report: Report) -> Document:
    texts = (text.strip() for text in re.split(r"\n\s*\n", report.notes))
    return document.with_section("notes", "Notes", [Paragraph(text) for text in texts if text])


def _blocks(view: ResultView, result: Result) -> list[Block]:
    """A view's part of the report or, in its place, why this Result has none."""
    try:
        found = result.kept.get(view.line()) or view.made(Subject(result))
    except WorkbenchError as error:
        unasked = view.needs != "predictions" and view.line() not in result.report.views
        return [] if unasked else [Paragraph(str(error), view.caption(result), "small")]
    if found.frame.empty:
        return [
            Paragraph("There are too few patients to show this without single ones.", view.caption(result), "small")
        ]
    aside = view.in_appendix(result) and view.line() not in result.report.views
    blocks = view.blocks(*view.as_made(result, found))
    return [
        replace(each, appendix=True) if isinstance(each, Exhibit) and (aside or _is_long(each)) else each
        for each in blocks
    ]


def _is_long(exhibit: Exhibit) -> bool:
    return isinstance(exhibit, Table) and len(exhibit.rows) > LONGEST_IN_TEXT
