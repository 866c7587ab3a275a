"""Each format, written from small documents and read back by another library."""

import io
import re
from zipfile import ZipFile

import altair as alt
import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image
from pypdf import PdfReader

from workbench.errors import WorkbenchError
from workbench.report.document import Document, printable
from workbench.report.write import FORMATS, check_ending, document_bytes
from workbench.views.kit.blocks import Figure, Paragraph, Supplement, Table, Verbatim

MARKUP = [
    "<b id=x>bold</b> &amp;",
    '#panic("run") $x$ *a* _b_ @c',
    r"\input{x} 50% a_b ~^ & # [1]",
    "=1+1",
    "{=SUM(A1)}",
    "https://example.org/a",
    "<r><t>rich</t></r>",
    "{{ 7 * 7 }}",
]
SCRIPTS = "πίεση Давление Größe"
IN_NO_FONT = "\U000323ac"
PAGED = [".html", ".pdf", ".docx"]


def document_of(*blocks):
    return Document("A title", "ward.csv", "2026-03-01T09:00:00+00:00").with_section("one", "One", blocks)


def bars(*labels):
    table = pd.DataFrame({"label": labels, "rows": range(1, len(labels) + 1)})
    chart = alt.Chart(table).mark_bar(clip=True).encode(x="rows:Q", y=alt.Y("label:N").axis(labelLimit=0))
    return Figure("bars", "Some bars.", lambda: chart, table)


def everywhere(texts):
    table = Table("words", texts[0], ["Name", texts[-1]], [[text, "1"] for text in texts], note=texts[0])
    return document_of(*map(Paragraph, texts), table, bars(*texts), Verbatim("\n".join(texts))).reworded(printable)


@pytest.mark.parametrize(("given", "ending"), [("a.PDF", ".pdf"), ("x.y/b.htm", ".html"), ("docx", ".docx")])
def test_the_ending_picks_the_format(given, ending):
    assert check_ending(given) == ending


def test_an_unknown_ending_is_refused_with_the_choices():
    with pytest.raises(WorkbenchError, match=r"'paper\.doc'.*\.docx"):
        check_ending("paper.doc")


@pytest.mark.parametrize("ending", [*PAGED, ".xlsx"])
def test_markup_and_other_scripts_come_back_as_typed(ending, read_back):
    text = read_back(document_bytes(everywhere([*MARKUP, SCRIPTS]), ending), ending)
    for typed in (*MARKUP, SCRIPTS):
        assert text.count(typed) >= 3, typed


@pytest.mark.parametrize("ending", FORMATS)
def test_control_characters_break_no_format(ending, read_back):
    text = read_back(document_bytes(everywhere(["bell\x07null\x00end", "turn\u202eback"]), ending), ending)
    assert "bell null end" in text
    assert "turn back" in text


def test_html_has_no_tag_from_the_text_and_loads_nothing(parse_html):
    tags = parse_html(document_bytes(everywhere([*MARKUP, "<script>1</script>", "<img src=x>"]), ".html")).tags
    assert not {"b", "script", "img", "image", "iframe"} & {tag for tag, _ in tags}
    addresses = [value for _, attributes in tags for key, value in attributes.items() if key.endswith(("href", "src"))]
    assert addresses and all(address.startswith(("#", "data:")) for address in addresses)


def test_figures_on_one_page_share_no_ids(parse_html):
    content = document_bytes(document_of(bars("a"), bars("a", "b")), ".html")
    ids = [attributes["id"] for _, attributes in parse_html(content).tags if "id" in attributes]
    clips = re.findall(r"url\(#(.*?)\)", content.decode())
    assert len(ids) == len(set(ids))
    assert len(set(clips)) >= 2 and set(clips) <= set(ids)


def test_a_figure_keeps_greek_and_cyrillic_in_the_pdf(read_back):
    assert SCRIPTS in read_back(document_bytes(document_of(bars(SCRIPTS)), ".pdf"), ".pdf")


@pytest.mark.parametrize("block", [Paragraph(f"a{IN_NO_FONT}b"), bars(f"a{IN_NO_FONT}b")], ids=["text", "figure"])
def test_a_letter_in_no_font_is_spelled_out_in_the_pdf_with_a_warning(block, read_back):
    text = read_back(document_bytes(document_of(block), ".pdf"), ".pdf")
    assert "a<U+323AC>b" in text
    assert "Missing font" in text


def test_word_warns_of_a_missing_font_only_for_its_pictures(read_back):
    assert "Missing font" in read_back(document_bytes(document_of(bars(IN_NO_FONT)), ".docx"), ".docx")
    assert "Missing font" not in read_back(document_bytes(document_of(Paragraph(IN_NO_FONT)), ".docx"), ".docx")


def wide_table():
    rows = [[f"a long name of class {row} " * 3, *(f"{row}.{column:03}" for column in range(30))] for row in range(60)]
    return Table("wide", "A wide table.", ["Class", *(f"c{column}" for column in range(30))], rows)


@pytest.mark.parametrize("ending", [*PAGED, ".zip"])
def test_no_cell_of_a_wide_and_long_table_is_lost(ending, read_back):
    text = read_back(document_bytes(document_of(wide_table()), ending), ending)
    assert set(re.findall(r"\d+\.\d{3}\b", text)) >= {cell for row in wide_table().rows for cell in row[1:]}


def test_nothing_in_the_pdf_starts_beyond_the_margins():
    blocks = [wide_table(), Paragraph("x" * 400), Table("t", "Long.", ["a" * 90, "b"], [["W" * 200, "y" * 200]])]
    starts = []

    def visit(text, matrix, line, font, size):
        starts.extend([line[4] * matrix[0] + matrix[4]] * bool(text.strip()))

    text = ""
    for page in PdfReader(io.BytesIO(document_bytes(document_of(*blocks), ".pdf"))).pages:
        text += page.extract_text(visitor_text=visit)
    assert max(starts) < 595 - 56
    assert max(map(len, re.findall("x+", text))) < 100
    assert max(map(len, re.findall("W+", text))) < 60


def test_word_has_real_tables_whose_header_repeats_and_numbered_captions():
    table = Table("t", "Counts.", ["Actual", "ill", "well"], [["svm"], ["ill", "3", "4"]], spanner="Predicted")
    word = docx.Document(io.BytesIO(document_bytes(document_of(table, bars("a"), table), ".docx")))
    cells = [[cell.text for cell in row.cells] for row in word.tables[0].rows]
    assert cells == [["", "Predicted", "Predicted"], ["Actual", "ill", "well"], ["svm"] * 3, ["ill", "3", "4"]]
    assert [bool(row._tr.xpath(".//w:tblHeader")) for row in word.tables[0].rows] == [True, True, False, False]
    captions = [paragraph._p for paragraph in word.paragraphs if paragraph.style.name == "Caption"]
    fields = [(each.xpath(".//@w:instr")[0].split()[1], each.xpath("w:fldSimple//w:t")[0].text) for each in captions]
    assert fields == [("Table", "1"), ("Figure", "1"), ("Table", "2")]
    assert len(word.inline_shapes) == 1


def test_excel_has_a_sheet_a_table_with_numbers_as_numbers():
    data = pd.DataFrame({"name": ["007", "-1"], "auc": [1 / 3, np.nan], "ratio": [np.inf, 2], "met": [True, False]})
    blocks = [Table("scores", "Scores.", ["a"], [["0.333"]], data), bars("a"), Supplement("columns", "All.", data)]
    book = openpyxl.load_workbook(io.BytesIO(document_bytes(document_of(*blocks), ".xlsx")))
    assert book.sheetnames == ["Report", "Table 1 scores", "Figure 1 bars", "Supplement 1 columns"]
    assert list(book["Table 1 scores"].values)[3:] == [
        ("name", "auc", "ratio", "met"),
        ("007", pytest.approx(1 / 3, abs=1e-15), "inf", "yes"),
        ("-1", None, 2, "no"),
    ]


def test_excel_has_no_formula_and_no_outside_link():
    archive = ZipFile(io.BytesIO(document_bytes(everywhere(MARKUP), ".xlsx")))
    xml = "".join(archive.read(name).decode() for name in archive.namelist())
    assert not re.search("<f[ >]", xml)
    assert "External" not in xml


def test_excel_keeps_a_paragraph_longer_than_a_cell(read_back):
    words = " ".join(f"w{number}" for number in range(9000))
    assert words in read_back(document_bytes(document_of(Paragraph(words)), ".xlsx"), ".xlsx")


def test_the_bundle_has_each_figure_three_ways_and_the_png_at_300_dpi():
    archive = ZipFile(io.BytesIO(document_bytes(document_of(bars("a")), ".zip")))
    svg = archive.read("figures/figure-01-bars.svg").decode()
    png = Image.open(archive.open("figures/figure-01-bars.png"))
    inches = int(re.search(r'width="(\d+)"', svg)[1]) / 108  # two thirds of a point a pixel
    assert png.info["dpi"] == pytest.approx((300, 300), abs=0.1)
    assert png.width == pytest.approx(300 * inches, abs=1)
    assert len(PdfReader(archive.open("figures/figure-01-bars.pdf")).pages) == 1


def test_latex_spells_out_every_special_character():
    table = Table("t", "A caption.", ["Name", "n"], [[r"\x {y} 5% a_b ~^ & # $", "[1]"]])
    tex = ZipFile(io.BytesIO(document_bytes(document_of(table), ".zip"))).read("tables/table-01-t.tex").decode()
    assert r"\textbackslash{}x \{y\} 5\% a\_b \textasciitilde{}\textasciicircum{} \& \# \$ & {[}1{]} \\" in tex


def test_a_figure_is_drawn_once_for_all_formats_and_never_for_excel():
    calls = []
    figure = bars("a")
    document = document_of(Figure("bars", "Bars.", lambda: calls.append(1) or figure.draw(), figure.data))
    document_bytes(document, ".xlsx")
    assert not calls
    for ending in FORMATS:
        document_bytes(document.reworded(printable), ending)
    assert len(calls) == 1


def test_no_figure_holds_an_empty_box_whatever_the_scripts_and_fonts():
    figure = bars("السلامة 血压", "e\u0301 血压", "한국어", "रक्त (0.8)", "ไทย")
    archive = ZipFile(io.BytesIO(document_bytes(document_of(figure), ".zip")))
    drawn = PdfReader(archive.open("figures/figure-01-bars.pdf")).pages[0].get_contents().get_data()
    glyphs = re.findall(rb"\((.+?)\) Tj", drawn)
    assert glyphs and rb"\000\000" not in glyphs
    assert "한국어" in archive.read("figures/figure-01-bars.svg").decode()
