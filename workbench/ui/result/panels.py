"""One view of a result on the page: its heading, its line of help, its chart and its table."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from workbench.api import views
from workbench.api.comparison import Comparison
from workbench.errors import WorkbenchError
from workbench.evaluation.comparative import Printed
from workbench.store.history import History
from workbench.ui.background import show_job, start_job
from workbench.ui.display import chart, explained, figures, footnote, notice, plain, text_table
from workbench.ui.workspace import Workspace, workspace


def heading(name: str) -> None:
    st.subheader(views.VIEWS[name].title, anchor=False)
    st.caption(plain(views.VIEWS[name].help))


def panel(comparison: Comparison, name: str, beside: bool = True, measure: str | None = None, **options: Any) -> None:
    """A view that needs no refit. A wide chart has its table under it, and not `beside` it."""
    heading(name)
    with explained():
        known = len(comparison.result.views)
        table = comparison.view(name, **options)
        if len(comparison.result.views) > known:
            store(workspace(), comparison)
        body(comparison, name, table, views.checked_options(name, options), beside, measure)


def refit_panel(comparison: Comparison, name: str, button: str, beside: bool = True, **options: Any) -> None:
    """A view that fits models again, and so waits for a button and runs in the background."""
    space, options = workspace(), views.checked_options(name, options)
    key = views.view_key(name, options)
    job = f"view:{comparison.result.created}:{key}"
    if key in comparison.result.views:
        body(comparison, name, comparison.result.views[key], options, beside, None)
        return

    def keep(table: pd.DataFrame) -> None:
        comparison.keep(key, table)
        store(space, comparison)

    with explained():
        plan, view = comparison.planned(), views.VIEWS[name]
        if not (job in space.jobs and space.jobs[job].state == "running") and st.button(button, key=job):
            bare, jobs = replace(comparison.result, views={}), space.choices.get("jobs")
            start_job(job, view.title, None, view.compute, bare, plan, options, jobs, then=keep)
            st.rerun()
        show_job(job)


def body(
    comparison: Comparison, name: str, table: pd.DataFrame, options: dict[str, Any], beside: bool, measure: str | None
) -> None:
    view = views.VIEWS[name]
    if table.empty:
        notice("There is nothing to show here for this result.")
        return
    left, right = st.columns([6, 5], gap="medium") if beside and view.chart else (st.container(), st.container())
    if view.chart:
        with left:
            chart(views.draw(name, table, comparison.result, options, measure), alt=view.title)
    with right:
        printed = view.printed(table)
        if printed.cells is table:
            figures(table.drop(columns="reason") if "reason" in table and not table.reason.any() else table, name)
            footnote(*printed.notes)
        else:
            show_printed(printed, name)


def show_printed(printed: Printed, name: str | None = None, helps: dict[str, str] | None = None) -> None:
    text_table(printed.cells, name, helps, printed.notes)


def store(space: Workspace, comparison: Comparison) -> None:
    """Bring the history up to date with a view or threshold that was added to the result on show."""
    if space.run and space.comparison is comparison:
        try:
            History().update(space.run, comparison.result)
        except WorkbenchError as error:
            space.history_problem = str(error)
