"""What one fitted model looks like inside."""

from functools import partial

import streamlit as st

from workbench.api.declarations import ENDINGS
from workbench.api.inside import Inside, inside, inside_from, worth_opening
from workbench.ui.background import show_job, start_job
from workbench.ui.display import chart, download, explained, plain, table
from workbench.ui.inputs import kept
from workbench.ui.navigation import need_table
from workbench.ui.result.options import view_form
from workbench.ui.result_table import table_behind
from workbench.ui.workspace import workspace

LEARNER_HELP = (
    "It is fitted on all rows. A learner of the result keeps the result's settings; any other takes those of the Data "
    "page. Each kind has views of its own: try svm, mlp, rbf and tree."
)


def show() -> None:
    st.title("Inside a model", anchor=False)
    space = workspace()
    result = space.comparison.result if space.comparison else None
    compared = [run.name for run in result.runs] if result else []
    dataset = space.dataset if result else need_table()
    names = worth_opening(result, others=dataset is not None)
    controls = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    with controls:
        name = kept(
            st.selectbox, "Learner", names, key="inside:learner", default=names[0], width=240, help=LEARNER_HELP
        )
    if result and name in compared:
        if (dataset := table_behind("look inside a model")) is None:
            return
        settings: object = (result.study, result.moved_threshold, name)
        call = partial(inside_from, result, dataset, name)
    else:
        choices = space.table_choices()
        settings, call = (dataset and dataset.source, choices, name), partial(inside, dataset, name, **choices)
    job = space.jobs.get("inside")
    ready = job is not None and job.state == "done" and job.settings == settings
    if controls.button("Look inside", type="secondary" if ready else "primary"):
        start_job("inside", f"Fitting {name} on all rows", settings, call)
        st.rerun()
    if (opened := show_job("inside", settings)) is not None:
        with controls:
            chosen = kept(
                st.radio,
                "View",
                opened.views,
                key="inside:view",
                default=opened.views[0],
                format_func=lambda each: opened.kind(each).title,
                horizontal=True,
            )
        with explained():
            show_view(opened, chosen)
    elif job is None:
        st.caption(
            "See where a model draws its boundary, and what it is made of. This explains it, but does not test it."
        )


def show_view(opened: Inside, name: str) -> None:
    if (view := view_form(opened.kind(name), opened.model, {}, workspace().choices)) is None:
        return
    shown = workspace().memo("inside", (opened, view), partial(view.show, opened.model))
    st.caption(plain(f"{opened.model.name}: {shown.reading}"), help=plain(view.help))
    if shown.draw:
        chart(shown.chart, alt=shown.title)
    with st.expander("The table behind it, and downloads", expanded=not shown.draw):
        if view.shows_patients:
            st.caption("These can show single patients, so treat them as you treat the table itself.")
        with st.container(horizontal=True):
            for ending in ENDINGS if shown.draw else ["csv"]:
                download(ending.upper(), partial(shown.to_bytes, ending), f"{view.name}.{ending}")
        table(shown.table)
