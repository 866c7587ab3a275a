"""The document as one HTML file that loads nothing from elsewhere."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from workbench.report.document import Document
from workbench.report.layout import panels, verbatim_size
from workbench.report.pictures import picture

_TEMPLATES = Environment(
    loader=PackageLoader("workbench.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def html_bytes(document: Document) -> bytes:
    page = _TEMPLATES.get_template("report.html").render(
        document=document,
        kind=lambda block: type(block).__name__,
        panels=panels,
        picture=picture,
        verbatim_size=verbatim_size,
    )
    return page.encode()
