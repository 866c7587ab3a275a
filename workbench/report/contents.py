"""Assembling the report of one comparison from its sections."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

from workbench.evaluation.remembered import remembered
from workbench.report.document import Block, Document, Paragraph, Verbatim, in_reading_order, printable, reworded
from workbench.report.methods import methods_paragraphs
from workbench.report.privacy import publishable
from workbench.report.sections import confusion, data, figures, provenance, scores, views
from workbench.report.sections.tripod import tripod
from workbench.report.settings import SECTIONS, ReportSettings
from workbench.study.result import Result


def _methods(result: Result) -> Iterator[Block]:
    return (Paragraph(text, f"{heading}.") for heading, text in methods_paragraphs(result))


Part = Callable[..., Iterable[Block]]
PARTS: dict[str, tuple[Part, ...]] = {
    "answer": (scores.answer,),
    "data": (data.data, views.characteristics),
    "findings": (data.findings,),
    "methods": (_methods,),
    "scores": (scores.comparison, figures.forest, scores.sites, scores.classes, figures.by_class, figures.folds),
    "differences": (scores.pairs, figures.gaps),
    "confusion": (confusion.matrices,),
    "figures": (figures.essentials, figures.numeric),
    "subgroups": (views.subgroups,),
    "predictors": (views.predictors,),
    "sample-size": (views.sample_size,),
    "options": (provenance.options,),
    "weka": (scores.weka,),
    "provenance": (provenance.provenance,),
}


def result_document(result: Result, settings: ReportSettings | None = None) -> Document:
    result, settings = publishable(result), settings or ReportSettings()
    title = f"Predicting {result.study.target}: " + (
        f"a comparison of {len(result.runs)} learners"
        if len(result.runs) > 1
        else f"an evaluation of {result.runs[0].name}"
    )
    document = opened(settings, title, result.study.source.name, result.created)
    if "answer" in settings.sections:
        document = document.with_section("answer", SECTIONS["answer"], _section(result, "answer", settings))
    else:
        document = document.with_section("warnings", "Read this first", scores.warnings(result))
    document = with_notes(document, settings)
    for key, heading in SECTIONS.items():
        if key in settings.sections and key != "answer":
            blocks = tripod(result, document) if key == "tripod" else _section(result, key, settings)
            document = document.with_section(key, heading, blocks)
    return document.reworded(printable)


def opened(settings: ReportSettings, title: str, about: str, created: str) -> Document:
    """A document with its title and no sections yet."""
    day = datetime.fromisoformat(created)
    return Document(" ".join((settings.title or "").split()) or title, f"{about} · {day.day} {day:%B %Y}", created)


def with_notes(document: Document, settings: ReportSettings) -> Document:
    texts = (text.strip() for text in re.split(r"\n\s*\n", settings.notes))
    return document.with_section("notes", "Notes", [Paragraph(text) for text in texts if text])


def _section(result: Result, key: str, settings: ReportSettings) -> list[Block]:
    blocks = [block for part in PARTS.get(key, ()) for block in _blocks(result, part)]
    if key == "weka" and "scores" in settings.sections:  # its notes already stand under the table of scores
        blocks = [each for each in blocks if not (isinstance(each, Verbatim) and each.text.startswith("=== Notes"))]
    if key == "figures":
        labels = figures.classes_drawn(result, settings.classes)
        blocks += figures.introduction(result, labels)
        blocks += [block for label in labels for block in _blocks(result, figures.essentials, label)]
    return blocks


@remembered
def _blocks(result: Result, part: Part, *arguments: str) -> tuple[Block, ...]:
    """Kept with the Result, so that another format or title finds its figures already drawn."""
    return tuple(reworded(block, in_reading_order) for block in part(result, *arguments))
