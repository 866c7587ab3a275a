"""The document as a .zip of the parts that a journal asks for."""

import io
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from workbench.data.result_csv import csv_bytes
from workbench.report.document import Document
from workbench.report.excel import workbook_bytes
from workbench.report.latex import document_latex, file_stem, table_latex
from workbench.report.pictures import picture, with_font_notice
from workbench.views.kit.blocks import Figure, Supplement, Table


def bundle_bytes(document: Document) -> bytes:
    out = io.BytesIO()
    with ZipFile(out, "w", ZIP_DEFLATED) as archive:
        archive.writestr("report.tex", document_latex(with_font_notice(document)))
        for exhibit in document.exhibits():
            stem = file_stem(exhibit)
            archive.writestr(f"numbers/{stem}.csv", csv_bytes(exhibit.frame()))
            if isinstance(exhibit, Table):
                archive.writestr(f"tables/{stem}.tex", table_latex(exhibit))
            elif isinstance(exhibit, Figure):
                drawn = picture(exhibit)
                archive.writestr(f"figures/{stem}.svg", drawn.svg)
                archive.writestr(f"figures/{stem}.pdf", drawn.pdf)
                archive.writestr(f"figures/{stem}.png", drawn.png, ZIP_STORED)
            elif isinstance(exhibit, Supplement) and exhibit.sheets:
                archive.writestr(f"{stem}.xlsx", workbook_bytes(exhibit.sheets))
    return out.getvalue()
