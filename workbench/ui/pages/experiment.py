"""The same learners on several tables."""

from contextlib import suppress
from typing import Any

import pandas as pd
import streamlit as st

from workbench import History
from workbench.api.declarations import parse_candidate
from workbench.api.experiment import Experiment, experiment
from workbench.api.setup import FOLLOW_UP, learners_for
from workbench.errors import WorkbenchError, listing
from workbench.ui.background import show_job, start_job
from workbench.ui.display import chart, explained, notice, plain, say, text_table
from workbench.ui.experiment_tables import table_form
from workbench.ui.inputs import kept, kept_files, was_pressed
from workbench.ui.result.export import report_download
from workbench.ui.workspace import workspace


def show() -> None:
    space = workspace()
    st.title("Several tables at once", anchor=False)
    say("Run the same learners on each table, and count where one is better, as in Weka's Experimenter.")
    files, options = st.columns(2, gap="large")
    with files:
        uploads = kept_files("Two tables or more", key="experiment-files", several=True)
    with options:
        weka = kept(st.toggle, "Give Weka's numbers", key="experiment-weka", default=False)
        kinds = learners_for("classes", weka=True) | learners_for("number") | learners_for(FOLLOW_UP)
        picked = kept(
            st.multiselect,
            "Learners",
            kinds,
            key="experiment-learners",
            format_func=lambda name: kinds[name].title,
            placeholder="the usual ones",
        )
        tip = plain("Such as: svm kernel=linear, or a scheme line from Weka.")
        lines = kept(st.text_area, "More learners, one a line", key="experiment", default="", height=68, help=tip)
        pressed = was_pressed("Run them all", type="primary")
    choices: dict[str, Any] = {
        "preset": "weka" if weka else None,
        "learners": [*picked, *filter(str.strip, lines.splitlines())],
    }
    # The answer stands above the tables' forms, but depends on them.
    refusal, answer = st.container(), st.container()
    entered = {file[0]: table_form(file, choices["preset"]) for file in uploads}
    tables = [table for table in entered.values() if table]
    choices["each"] = [table.choices() for table in tables]
    settings = ([table.dataset.source for table in tables], list(entered), choices)
    with refusal, explained():
        if pressed:
            for line in choices["learners"]:
                parse_candidate(line)  # so that a mistyped one is not blamed on a table
            if unsettled := [name for name, table in entered.items() if table is None]:
                raise WorkbenchError(f"First settle what is asked below about {listing(unsettled)}, or press Remove.")
            if len(tables) < 2:
                raise WorkbenchError("Add two tables or more. For one, make a comparison on the Data page.")
            if not space.has_finished("experiment", settings):
                datasets = [table.dataset for table in tables]
                start_job("experiment", "Comparing", settings, experiment, datasets, then=_remember, **choices)
    with answer, explained():
        if done := show_job("experiment", settings):
            _show(done.titled)


def _remember(done: Experiment) -> Experiment:
    with suppress(WorkbenchError):  # the page still shows it, and offers its report
        for result in done.results.values():
            History().add(result)
    return done


def _show(done: Experiment) -> None:
    titles = {each.key: each.title for each in done.measures()}
    names = done.rivals()
    for caution in done.cautions():
        notice(caution, "error")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first = next(iter(titles))
        measure = kept(
            st.selectbox, "Measure", titles, key="experiment-measure", default=first, width=240, format_func=titles.get
        )
        baseline = kept(st.selectbox, "Set against", names, key="experiment-against", default=names[0], width=240)
        report_download(lambda ending: done.report_bytes(ending, measure, baseline), "experiment")
    printed, figure, ranking = workspace().memo(
        "experiment",
        (done, measure, baseline),
        lambda: (done.printed(measure, baseline), done.chart(measure), done.printed_ranking(measure)),
    )
    text_table(printed.cells, "experiment", printed.notes)
    left, right = st.columns(2, gap="medium")
    with left:
        chart(figure, alt="Scores by table")
    with right:
        if len(ranking) > 1:
            st.caption("Each learner against all the others. A rank of 1 is the best.")
            text_table(ranking, "ranking")
        outcomes = [(name, each.study.target, each.study.positive or "") for name, each in done.results.items()]
        text_table(pd.DataFrame(outcomes, columns=["Table", "Outcome", "Positive class"]))
