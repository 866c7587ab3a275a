"""Taking a result away: the report, the predictions, the saved study, and the study as code."""

from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import streamlit as st

from workbench.api.comparison import Comparison
from workbench.api.declarations import FORMATS, LONGEST_TITLE, SECTIONS
from workbench.api.outputs import as_csv
from workbench.ui.display import download, explained, plain, say
from workbench.ui.inputs import kept
from workbench.ui.result.panels import report_button, views_tab
from workbench.ui.result.saving import edit
from workbench.ui.workspace import workspace

FORMAT_NAMES = {".html": "Web page", ".pdf": "PDF", ".docx": "Word", ".xlsx": "Excel", ".zip": "LaTeX and figures"}


def report_download(make: Any, stem: str, name: str = "") -> None:
    """A choice of format and the button. `make` takes the ending. A page's second report has a `name`."""
    ending = kept(
        st.selectbox,
        "Format of the report",
        list(FORMATS),
        key=f"format{name}",
        default=".html",
        format_func=FORMAT_NAMES.get,
        label_visibility="collapsed",
        width=190,
    )
    label, kind = (f"Download {name} report", "secondary") if name else ("Download report", "primary")
    download(label, lambda: make(ending), f"{stem} report{ending}", type=kind, help=plain(FORMATS[ending]))


def comparison_download(comparison: Comparison) -> None:
    report_download(comparison.report_bytes, _stem(comparison))


def export_tab(comparison: Comparison) -> None:
    stem = _stem(comparison)
    report, rest = st.columns(2, gap="large")
    with report:
        st.subheader("The report", anchor=False)
        st.caption("Download it from the top of this page. It names no patient, and is saved with the study.")
        _report_form(comparison)
    with rest:
        st.subheader("The study", anchor=False)
        with st.container(horizontal=True):
            tip = "The settings and the result, to open again later. It does not hold the table."
            download("Save the study", comparison.study_bytes, f"{stem}.wbstudy", help=tip)
            tip = "Each learner's held-out prediction for each row of the file."
            download("Predictions", lambda: as_csv(comparison.predictions()), f"{stem} predictions.csv", help=tip)
        for shell, line in comparison.command_lines().items():
            st.caption(f"The same study as a command, for {shell}")
            st.code(line, None, wrap_lines=True)
        st.caption("And in Python")
        st.code(comparison.python_script(), "python", wrap_lines=True)
    st.subheader("Methods, to paste into a paper", anchor=False)
    say(comparison.methods())


def _report_form(comparison: Comparison) -> None:
    result, space = comparison.result, workspace()

    def setting(widget: Callable[..., Any], label: str, name: str, *options: Any, **keywords: Any) -> None:
        def changed(value: Any) -> None:
            with explained():
                edit(space, comparison, lambda: comparison.edit_report(**{name: value}))

        # The report itself holds the value. The key names the run, so that a late edit cannot reach another.
        key, value = f"report:{result.created}:{space.run}:{name}", getattr(result.report, name)
        store = {key: list(value) if options else value or ""}
        kept(widget, label, *options, key=key, store=store, changed=changed, **keywords)

    setting(st.text_input, "Title", "title", placeholder="named after the outcome", max_chars=LONGEST_TITLE)
    setting(st.text_area, "Your notes", "notes")
    setting(st.multiselect, "Sections", "sections", SECTIONS, format_func=SECTIONS.get, placeholder="all", wrap=True)
    if labels := comparison.classes_to_draw():
        setting(st.multiselect, "Classes to draw", "classes", labels, placeholder="the commonest")
    st.markdown("**Its views**")
    for view in comparison.report_views():
        if result.report.prints(view.section):
            text, button = st.columns([3, 2], vertical_alignment="center")
            text.text(view.caption(result))
            with button:
                report_button(comparison, view, f"listed:{result.created}:{view.line()}")


def weka_tab(comparison: Comparison) -> None:
    views_tab(comparison, "Weka's text")
    download("Save as text", lambda: comparison.weka_text().encode(), f"{_stem(comparison)} weka.txt")
    st.code(comparison.weka_text(own_screen=True), None)


def _stem(comparison: Comparison) -> str:
    return PurePath(comparison.result.study.source.name).stem
