import io
from html.parser import HTMLParser
from zipfile import ZipFile

import docx
import openpyxl
import pytest
from pypdf import PdfReader


class Page(HTMLParser):
    """An HTML file's text and tags."""

    def __init__(self, content):
        super().__init__()
        self.pieces, self.tags = [], []
        self.feed(content.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.pieces.append(data)


def text_of(content, ending):
    file = io.BytesIO(content)
    if ending == ".html":
        pieces = Page(content).pieces
    elif ending == ".pdf":
        pieces = [page.extract_text() for page in PdfReader(file).pages]
    elif ending == ".docx":
        paragraphs = docx.Document(file).element.xpath("//w:p")
        pieces = ["".join(each.text or " " for each in p.xpath(".//w:t | .//w:br")) for p in paragraphs]
    elif ending == ".xlsx":
        book = openpyxl.load_workbook(file)
        pieces = [str(cell) for sheet in book for row in sheet.values for cell in row if cell is not None]
    else:
        archive = ZipFile(file)
        pieces = [archive.read(name).decode() for name in archive.namelist() if name.endswith((".tex", ".csv", ".svg"))]
    return " ".join(" ".join(pieces).split())


@pytest.fixture
def read_back():
    """All the text of a report, as another library reads it, with single spaces between words."""
    return text_of


@pytest.fixture
def parse_html():
    return Page
