"""A report as the bytes of a file. Each format's libraries load only when it is asked for."""

from collections.abc import Mapping
from pathlib import PurePath
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError, listing

if TYPE_CHECKING:
    from workbench.report.document import Document
    from workbench.study.report import Report
    from workbench.study.result import Result

FORMATS = {
    ".html": "A web page in one file",
    ".pdf": "PDF, to print or send",
    ".docx": "Word, to edit into a paper",
    ".xlsx": "Excel, with every number unrounded",
    ".zip": "LaTeX tables, and each figure as SVG, PDF and PNG",
}
_WRITERS = {
    ".html": "html:html_bytes",
    ".pdf": "pdf:pdf_bytes",
    ".docx": "word:word_bytes",
    ".xlsx": "excel:excel_bytes",
    ".zip": "bundle:bundle_bytes",
}


def check_ending(path: str | PurePath) -> str:
    """The key of FORMATS for a file's name, or for an ending with or without its dot."""
    name = PurePath(path).name
    ending = "." + name.rpartition(".")[2].lower()
    if ending == ".htm":
        return ".html"
    if ending not in FORMATS:
        raise WorkbenchError(f"Cannot tell which report to write as '{name}'. The endings are {listing(FORMATS)}.")
    return ending


def report_bytes(result: "Result", ending: str) -> bytes:
    """The report of one comparison. Asking again in another format draws and computes nothing twice."""
    from workbench.report.contents import result_document

    ending = check_ending(ending)
    return document_bytes(result_document(result), ending)


def experiment_bytes(
    results: Mapping[str, "Result"],
    ending: str,
    report: "Report | None" = None,
    measure: str | None = None,
    baseline: str | None = None,
) -> bytes:
    """The report of the same learners on several tables. `baseline` is the learner that the others are set against."""
    from workbench.report.experiment import experiment_document

    ending = check_ending(ending)
    return document_bytes(experiment_document(results, report, measure, baseline), ending)


def document_bytes(document: "Document", ending: str) -> bytes:
    return resolve_name(f"workbench.report.{_WRITERS[ending]}")(document)
