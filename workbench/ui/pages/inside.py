"""What one fitted model looks like inside."""

from functools import partial

import streamlit as st

from workbench.api.inside import TITLES, Inside, View, inside, inside_from
from workbench.registry import LEARNERS
from workbench.ui.background import show_job, start_job
from workbench.ui.display import chart, download, explained, plain, table
from workbench.ui.forms import kept
from workbench.ui.navigation import need_table
from workbench.ui.result_table import table_behind
from workbench.ui.workspace import workspace

NOT_WORTH_OPENING = ("majority", "mean")
PREDICTORS, COMPONENTS = "Two predictors", "Two components"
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
    names = [
        name for name in dict.fromkeys([*compared, *(LEARNERS if dataset else ())]) if name not in NOT_WORTH_OPENING
    ]
    names = names or compared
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
            view = kept(
                st.radio,
                "View",
                opened.views,
                key="inside:view",
                default="regions",
                format_func=TITLES.get,
                horizontal=True,
            )
        with explained():
            _show(opened, view)
    elif job is None:
        st.caption(
            "See where a model draws its boundary, and what it is made of. This explains it, but does not test it."
        )


def _show(opened: Inside, name: str) -> None:
    space = workspace()
    if name == "regions":
        picture, beside = st.columns([5, 2], gap="medium")
        with beside:
            x, y = _axes(opened)
            view = space.memo("inside", (opened, x, y), lambda: opened.regions(x, y, components=x is None))
            st.caption(plain(f"{opened.name}: {view.reading}"))
    else:
        view = space.memo("inside", (opened, name), lambda: opened.view(name))
        st.caption(plain(f"{opened.name}: {view.reading}"))
        picture = st.container()
    with picture:
        chart(view.chart)
    _exports(view, name)


def _axes(opened: Inside) -> tuple[str | None, str | None]:
    """The two predictors to draw over, or neither for components."""
    names = opened.predictors
    if len(names) < 2:
        return None, None
    tip = "Components are the two mixtures of all predictors along which the patients differ most."
    default = PREDICTORS if opened.pair else COMPONENTS
    over = kept(
        st.radio, "Draw over", [PREDICTORS, COMPONENTS], key="inside:over", default=default, horizontal=True, help=tip
    )
    if over == COMPONENTS:
        return None, None
    first, second = opened.pair or names[:2]
    x = kept(st.selectbox, "Across", names, key="inside:x", default=first)
    others = [name for name in names if name != x]
    return x, kept(st.selectbox, "Up", others, key="inside:y", default=first if x == second else second)


def _exports(view: View, name: str) -> None:
    with st.expander("The table behind it, and downloads"):
        with st.container(horizontal=True):
            for ending in ("png", "svg", "pdf", "csv"):
                download(ending.upper(), partial(view.to_bytes, ending), f"{name}.{ending}")
        table(view.table)
