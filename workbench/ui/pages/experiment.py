"""The same learners on several tables."""

from contextlib import suppress

import pandas as pd
import streamlit as st

from workbench import History
from workbench.api.experiment import Experiment, experiment
from workbench.api.tables import Upload
from workbench.errors import WorkbenchError
from workbench.ui.background import show_job, start_job
from workbench.ui.display import chart, figures, notice, plain, say, text_table
from workbench.ui.inputs import kept
from workbench.ui.result.export import report_download
from workbench.ui.workspace import workspace


def show() -> None:
    space = workspace()
    st.title("Several tables at once", anchor=False)
    say("Run the same learners on each table, and count where one is better, as in Weka's Experimenter.")
    files, options = st.columns(2, gap="large")
    uploads = files.file_uploader(
        "Two tables or more. Each one's outcome is found as on the Data page.",
        accept_multiple_files=True,
        key="experiment-files",
        on_change=lambda: space.choices.update(tables=_taken()),
    )
    tables = space.choices.get("tables", [])
    if tables and not uploads:
        files.caption(plain(", ".join(name for name, _ in tables)))
    with options:
        weka = kept(st.toggle, "Give Weka's numbers", key="experiment-weka", default=False)
        tip = plain("Such as: svm kernel=linear, or a scheme line from Weka.")
        lines = kept(
            st.text_area, "Learners, one a line", key="experiment", default="", placeholder="the usual ones", help=tip
        )
    choices = {"preset": "weka" if weka else None, "learners": list(filter(str.strip, lines.splitlines()))}
    settings = (tables, choices)
    if st.button("Run them all", type="primary", disabled=len(tables) < 2):
        datasets = [Upload(*file).open() for file in tables]
        start_job("experiment", "Comparing", settings, experiment, datasets, then=_remember, **choices)
    if done := show_job("experiment", settings):
        _show(done)


def _taken() -> list[tuple[str, bytes]]:
    return [(file.name, file.getvalue()) for file in st.session_state["experiment-files"]]


def _remember(done: Experiment) -> Experiment:
    with suppress(WorkbenchError):  # the page still shows it, and offers its report
        for result in done.results.values():
            History().add(result)
    return done


def _show(done: Experiment) -> None:
    titles = {each.key: each.title for each in done.measures()}
    names = [run.name for run in next(iter(done.results.values())).runs]
    for caution in done.cautions():
        notice(caution, "error")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first = next(iter(titles))
        measure = kept(st.selectbox, "Measure", titles, key="across", default=first, width=240, format_func=titles.get)
        baseline = kept(st.selectbox, "Set against", names, key="against", default=names[0], width=240)
        report_download(lambda ending: done.report_bytes(ending, measure, baseline), "experiment")
    printed = done.printed(measure, baseline)
    text_table(printed.cells, "experiment", printed.notes)
    left, right = st.columns(2, gap="medium")
    with left:
        chart(done.chart(measure), alt="Scores by table")
    with right:
        st.caption("Each learner against all the others. A rank of 1 is the best.")
        figures(done.ranking(measure), "ranking")
        outcomes = [(name, each.study.target, each.study.positive or "") for name, each in done.results.items()]
        text_table(pd.DataFrame(outcomes, columns=["Table", "Outcome", "Positive class"]))
