"""The document as a Word file, with real headings, captions and tables that an author can edit."""

import io
import re
from datetime import datetime
from typing import Any
from xml.sax.saxutils import escape

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor

from workbench.report.document import Document
from workbench.report.layout import PADDING, Panel, panels, verbatim_size
from workbench.report.pictures import picture, with_font_notice
from workbench.views.kit.blocks import Figure, Paragraph, Strong, Table, Verbatim

W = nsdecls("w")
SERIF = "Times New Roman"
NEGATIVE = re.compile(r"(?<=[ (])-(?=\d+\.\d)")
TWIPS = 20  # to a point
TONES = {"plain": "Normal", "answer": "Answer", "warning": "Warning", "small": "Note"}
# Name: size, colour, bold, and the space before and after.
STYLES = {
    "Normal": (10.5, "000000", False, 0, 6),
    "Title": (19, "000000", True, 0, 4),
    "Subtitle": (10.5, "444444", False, 0, 8),
    "Heading 1": (13, "1F3A5F", True, 16, 6),
    "Caption": (9.5, "000000", False, 10, 4),
    "Footer": (8.5, "444444", False, 0, 0),
    "Answer": (10.5, "000000", False, 4, 8),
    "Warning": (10.5, "000000", False, 4, 8),
    "Note": (8.5, "444444", False, 4, 10),
    "Table Text": (9, "000000", False, 2, 2),
    "Picture": (10.5, "000000", False, 10, 0),
    "Verbatim": (8, "000000", False, 0, 8),
}


def word_bytes(document: Document) -> bytes:
    word = _blank(document)
    word.add_paragraph(document.title, "Title")
    word.add_paragraph(document.subtitle, "Subtitle")
    for section in with_font_notice(document).sections:
        if section.title:
            word.add_heading(section.title)
        for block in section.blocks:
            match block:
                case Paragraph():
                    paragraph = word.add_paragraph(style=TONES[block.tone])
                    if block.lead:
                        paragraph.add_run(f"{block.lead} ").bold = True
                    # Word would break a line after a hyphen, and so part a figure from its sign.
                    paragraph.add_run(NEGATIVE.sub("−", block.text) if block.tone == "answer" else block.text)
                case Verbatim():
                    word.add_paragraph(style="Verbatim").add_run(block.text).font.size = Pt(verbatim_size(block.text))
                case Table():
                    _add_table(word, block)
                case Figure():
                    _add_figure(word, block)
    out = io.BytesIO()
    word.save(out)
    return out.getvalue()


def _blank(document: Document) -> Any:
    word = docx.Document()
    about = word.core_properties
    about.title, about.author, about.comments, about.language = document.title[:255], "", "", "en-GB"
    about.created = about.modified = datetime.fromisoformat(document.created)
    # Without this, Word opens the file in its compatibility mode.
    for setting in word.settings.element.iter(qn("w:compatSetting")):
        if setting.get(qn("w:name")) == "compatibilityMode":
            setting.set(qn("w:val"), "15")
    page = word.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(20)
    _set_styles(word.styles)
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    footer._p.append(_field("PAGE", "1"))
    return word


def _set_styles(styles: Any) -> None:
    for name, (size, colour, bold, before, after) in STYLES.items():
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        # The template's theme fonts, letter spacing and rules would win over what is set here.
        for inherited in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:numPr"):
            inherited.getparent().remove(inherited)
        font, spacing = style.font, style.paragraph_format
        font.name = "Courier New" if name == "Verbatim" else SERIF
        font.size, font.bold, font.color.rgb = Pt(size), bold, RGBColor.from_string(colour)
        spacing.space_before, spacing.space_after = Pt(before), Pt(after)
        spacing.line_spacing = 1.1 if name in ("Normal", "Answer", "Warning") else 1.0
    for name, fill in (("Answer", "F1F4F8"), ("Warning", "FDF6E9")):
        sides = "".join(
            f'<w:{side} w:val="single" w:sz="4" w:space="6" w:color="{fill}"/>'
            for side in ("top", "left", "bottom", "right")
        )
        properties = styles[name].element.pPr
        properties.insert(0, parse_xml(f'<w:shd {W} w:val="clear" w:color="auto" w:fill="{fill}"/>'))
        properties.insert(0, parse_xml(f"<w:pBdr {W}>{sides}</w:pBdr>"))
        styles[name].paragraph_format.left_indent = styles[name].paragraph_format.right_indent = Pt(6)
    styles["Verbatim"].paragraph_format.keep_together = True
    styles["Picture"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    styles["Picture"].paragraph_format.keep_with_next = True


def _field(instruction: str, shown: str, bold: bool = False) -> Any:
    run = f"<w:r><w:rPr>{'<w:b/>' if bold else ''}</w:rPr><w:t>{shown}</w:t></w:r>"
    return parse_xml(f'<w:fldSimple {W} w:instr="{instruction}">{run}</w:fldSimple>')


def _add_caption(word: Any, exhibit: Table | Figure, text: str) -> Any:
    """Its number is a field, so Word can list it, refer to it and renumber it."""
    caption = word.add_paragraph(style="Caption")
    caption.add_run(exhibit.label.removesuffix(str(exhibit.number))).bold = True
    series = type(exhibit).__name__ + ("_A" if exhibit.appendix else "")
    caption._p.append(_field(f"SEQ {series} \\* ARABIC", str(exhibit.number), bold=True))
    caption.add_run(". ").bold = True
    caption.add_run(text)
    return caption


def _add_figure(word: Any, figure: Figure) -> None:
    drawn = picture(figure)
    shape = word.add_paragraph(style="Picture").add_run().add_picture(io.BytesIO(drawn.png), Pt(drawn.size[0]))
    shape._inline.docPr.set("descr", figure.caption)
    caption = _add_caption(word, figure, f"{figure.caption} {figure.note}".strip())
    caption.paragraph_format.space_before, caption.paragraph_format.space_after = Pt(4), Pt(10)


def _add_table(word: Any, table: Table) -> None:
    for index, panel in enumerate(panels(table)):
        if index:
            caption = word.add_paragraph(style="Caption")
            caption.add_run(f"{table.label}, continued.").bold = True
        else:
            caption = _add_caption(word, table, table.caption)
        caption.paragraph_format.keep_with_next = True
        caption._p.addnext(parse_xml(_table_xml(table, panel)))
    word.add_paragraph(table.note, "Note")


def _table_xml(table: Table, panel: Panel) -> str:
    """Written as XML, because python-docx takes a millisecond a cell and has no word for a repeating header."""
    across = len(panel.header)
    widths = [round(width * TWIPS) for width in panel.widths]
    rule = '<w:{} w:val="single" w:sz="{}" w:space="0" w:color="000000"/>'
    under = f'<w:tcBorders>{rule.format("bottom", 4)}</w:tcBorders><w:vAlign w:val="bottom"/>'
    short = panel.short

    def cell(text: str, start: int, span: int = 1, face: str = "", keep: bool = True, edge: str = "") -> str:
        align = "center" if span > 1 and start else panel.aligns[start]
        lines = "<w:br/>".join(f'<w:t xml:space="preserve">{escape(line)}</w:t>' for line in text.split("\n"))
        spanned = f'<w:gridSpan w:val="{span}"/>' if span > 1 else ""
        size = f'<w:sz w:val="{round(2 * panel.size)}"/><w:szCs w:val="{round(2 * panel.size)}"/>'
        return (
            f'<w:tc><w:tcPr><w:tcW w:w="{sum(widths[start : start + span])}" w:type="dxa"/>{spanned}{edge}</w:tcPr>'
            f'<w:p><w:pPr><w:pStyle w:val="TableText"/>{"<w:keepNext/>" if keep else ""}<w:jc w:val="{align}"/>'
            f"<w:rPr>{size}</w:rPr></w:pPr><w:r><w:rPr>{face}{size}</w:rPr>{lines}</w:r></w:p></w:tc>"
        )

    def row(cells: list[str], header: bool = False) -> str:
        return f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' if header else ''}</w:trPr>{''.join(cells)}</w:tr>"

    rows = []
    if table.spanner:
        over = cell(table.spanner, table.stubs, across - table.stubs, "<w:b/>", edge=under)
        rows.append(row([cell("", 0, table.stubs), over], header=True))
    rows.append(row([cell(text, at, face="<w:b/>", edge=under) for at, text in enumerate(panel.header)], header=True))
    parents = set(panel.parents)
    for place, texts in enumerate(panel.rows):
        if len(texts) < across:
            rows.append(row([cell(texts[0], 0, across, "<w:b/><w:i/>")]))
        else:
            faces = ["<w:b/>" if isinstance(text, Strong) else "" for text in texts]
            rows.append(row([cell(text, at, 1, faces[at], short or place in parents) for at, text in enumerate(texts)]))
    margins = "".join(f'<w:{side} w:w="{round(PADDING * TWIPS)}" w:type="dxa"/>' for side in ("left", "right"))
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    return (
        f'<w:tbl {W}><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        f"<w:tblBorders>{rule.format('top', 8)}{rule.format('bottom', 8)}</w:tblBorders>"
        f'<w:tblLayout w:type="fixed"/><w:tblCellMar>{margins}</w:tblCellMar></w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )
