"""What one fitted model looks like inside."""

from functools import partial

import streamlit as st

from workbench.api.declarations import ENDINGS
from workbench.api.images import has_images
from workbench.api.inside import Inside, inside, inside_from, worth_opening
from workbench.ui.background import show_job, start_job
from workbench.ui.display import chart, download, explained, plain, table
from workbench.ui.inputs import kept
from workbench.ui.navigation import need_table
from workbench.ui.result.options import view_form
from workbench.ui.result_table import run_key, table_behind
from workbench.ui.workspace import run_again, workspace

LEARNER_HELP = (
    "It is fitted on all rows. A learner of the result keeps the result's settings; any other takes those of the Data "
    "page. Each kind has views of its own: try the SVM, the multilayer perceptron, the RBF network and the tree."
)


def show() -> None:
    st.title("Inside a model", anchor=False)
    space = workspace()
    result = space.comparison.result if space.comparison and not space.comparison.result.development else None
    compared = [run.name for run in result.runs] if result else []
    dataset = space.dataset if result else need_table()
    titles = worth_opening(result, others=dataset is not None, images=has_images(dataset))
    controls = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    with controls:
        name = kept(
            st.selectbox,
            "Learner",
            titles,
            key="inside:learner",
            default=next(iter(titles)),
            format_func=titles.get,
            width=280,
            help=LEARNER_HELP,
        )
    if result and name in compared:
        if (dataset := table_behind("look inside a model")) is None:
            return
        settings: tuple[object, ...] = (run_key(result), name, result.moved_threshold)
        call = partial(inside_from, result, dataset, name)
    else:
        choices = space.table_choices()
        settings, call = (dataset and dataset.source, name, choices), partial(inside, dataset, name, **choices)
    job = space.jobs.get("inside")
    if job and job.settings[:2] != settings[:2]:  # of another result or learner
        job = None
    ready = space.has_finished("inside", settings)
    if controls.button("Look inside", type="secondary" if ready else "primary") and not ready:
        start_job("inside", f"Fitting {titles[name]} on all rows", settings, call)
        run_again()
    if job and (opened := show_job("inside", settings)) is not None:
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
            show_view(opened, chosen, titles[name])
    elif job is None:
        st.caption(
            "See where a model draws its boundary, and what it is made of. This explains it, but does not test it."
        )


def show_view(opened: Inside, name: str, title: str = "") -> None:
    if (view := view_form(opened.kind(name), opened.model, {}, workspace().choices)) is None:
        return
    shown = workspace().memo("inside", (opened, view), partial(view.show, opened.model))
    st.caption(plain(f"{title or opened.model.name}: {shown.reading}"), help=plain(view.help))
    if shown.draw:
        chart(shown.chart, alt=shown.title)
    if shown.text:
        st.code(shown.text, None)
    bare = not (shown.draw or shown.text)
    with st.expander("The table behind it, and downloads", expanded=bare, key=f"inside:table:{name}"):
        if view.shows_patients:
            st.caption("These can show single patients, so treat them as you treat the table itself.")
        with st.container(horizontal=True):
            for ending in ENDINGS if shown.draw else ["csv"]:
                download(ending.upper(), partial(shown.to_bytes, ending), f"{view.name}.{ending}")
        table(shown.table)
