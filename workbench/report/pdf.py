"""The document as a PDF. Typst gets it as JSON beside a fixed template, so no text is ever read as markup."""

import json
from dataclasses import asdict
from importlib.resources import files
from typing import Any

import typst

from workbench.charts import glyphs
from workbench.report.document import Document
from workbench.report.layout import LONGEST_WORD, PADDING, panels, verbatim_size
from workbench.report.pictures import picture, with_font_notice
from workbench.views.kit.blocks import Block, Figure, Paragraph, Table, Verbatim


def pdf_bytes(document: Document) -> bytes:
    content = _as_json(document)
    missing = glyphs.missing_from_pdf(content)
    if (noticed := with_font_notice(document, missing)) is not document:
        content = _as_json(noticed.reworded(lambda text: glyphs.spelled_out(text, missing)))
    project = {
        "main.typ": files("workbench.report").joinpath("templates/report.typ").read_bytes(),
        "document.json": content.encode(),
        # As PDF, since Typst would set an SVG in a font of its own; as numbers, since it takes only text from memory.
        "figures.json": json.dumps({each.label: list(picture(each).pdf) for each in document.figures()}).encode(),
    }
    return typst.compile(project, font_paths=glyphs.typst_fonts())  # type: ignore[call-overload]


def _as_json(document: Document) -> str:
    sections = [
        {"title": section.title, "blocks": [_block(block) for block in section.blocks]} for section in document.sections
    ]
    settings = {"padding": PADDING, "longest-word": LONGEST_WORD}
    return json.dumps(
        {"title": document.title, "subtitle": document.subtitle, "sections": sections, **settings}, ensure_ascii=False
    )


def _block(block: Block) -> dict[str, Any]:
    match block:
        case Paragraph():
            return {"kind": "paragraph", **asdict(block)}
        case Verbatim():
            return {"kind": "verbatim", "text": block.text, "size": verbatim_size(block.text)}
        case Table():
            shape = {
                "panels": [
                    {**vars(panel), "strong": panel.strong, "short": panel.short, "parents": panel.parents}
                    for panel in panels(block)
                ],
                "stubs": block.stubs,
                "spanner": block.spanner,
            }
            return {"kind": "table", "label": block.label, "caption": block.caption, "note": block.note, **shape}
        case Figure():
            shape = {"width": picture(block).size[0]}
            return {"kind": "figure", "label": block.label, "caption": block.caption, "note": block.note, **shape}
    return {"kind": "supplement"}
