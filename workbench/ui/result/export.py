"""Taking a result away: the report, the predictions, the saved study, and the study as code."""

from pathlib import PurePath
from typing import Any

import streamlit as st

from workbench.api.comparison import Comparison
from workbench.data.result_csv import csv_bytes
from workbench.evaluation.tables import scored_labels
from workbench.report.settings import SECTIONS, ReportSettings
from workbench.report.write import FORMATS
from workbench.ui.display import download, explained, plain, say
from workbench.ui.forms import kept
from workbench.ui.workspace import workspace

FORMAT_NAMES = {".html": "Web page", ".pdf": "PDF", ".docx": "Word", ".xlsx": "Excel", ".zip": "LaTeX and figures"}


def report_download(make: Any, stem: str) -> None:
    """A choice of format and the button. `make` takes the ending."""
    ending = kept(
        st.selectbox,
        "Format of the report",
        list(FORMATS),
        key="format",
        default=".html",
        format_func=FORMAT_NAMES.get,
        label_visibility="collapsed",
        width=190,
    )
    download(
        "Download report", lambda: make(ending), f"{stem} report{ending}", type="primary", help=plain(FORMATS[ending])
    )


def comparison_download(comparison: Comparison) -> None:
    asked = {key: value for key, value in workspace().choices.get("report", {}).items() if value}
    asked["classes"] = [label for label in asked.get("classes", ()) if label in comparison.result.labels]
    with explained():
        ReportSettings.checked(asked, "the report")
        report_download(lambda ending: comparison.report_bytes(ending, **asked), _stem(comparison))


def export_tab(comparison: Comparison) -> None:
    result, stem = comparison.result, _stem(comparison)
    report, rest = st.columns(2, gap="large")
    with report:
        st.subheader("The report", anchor=False)
        st.caption("Download it from the top of this page. It names no patient.")
        asked = workspace().choices.setdefault("report", {})
        kept(st.text_input, "Title", key="title", default="", store=asked, placeholder="named after the outcome")
        kept(st.text_area, "Your notes", key="notes", default="", store=asked)
        everything = {"placeholder": "all of them", "wrap": True, "store": asked}
        kept(st.multiselect, "Sections", list(SECTIONS), key="sections", format_func=SECTIONS.get, **everything)
        if result.labels and result.positive is None:
            labels = scored_labels(result)
            kept(st.multiselect, "Classes to draw", labels, key="classes", store=asked, placeholder="the commonest")
    with rest:
        st.subheader("The study", anchor=False)
        with st.container(horizontal=True):
            tip = "The settings and the result, to open again later. It does not hold the table."
            download("Save the study", comparison.study_bytes, f"{stem}.wbstudy", help=tip)
            tip = "Each learner's held-out prediction for each row of the file."
            download("Predictions", lambda: csv_bytes(comparison.predictions()), f"{stem} predictions.csv", help=tip)
        st.caption("The same study on the command line")
        st.code(comparison.command_line(), None, wrap_lines=True)
        st.caption("And in Python")
        st.code(comparison.python_script(), "python", wrap_lines=True)
    st.subheader("Methods, to paste into a paper", anchor=False)
    say(comparison.methods())


def weka_tab(comparison: Comparison) -> None:
    text = comparison.weka_text()
    download("Save as text", text.encode(), f"{_stem(comparison)} weka.txt")
    st.code(text, None)


def _stem(comparison: Comparison) -> str:
    return PurePath(comparison.result.study.source.name).stem
