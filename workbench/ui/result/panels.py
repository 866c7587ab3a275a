"""A tab of a result. Each of its views has a heading, its options, its chart and table, and its place in the report."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from workbench.api.comparison import Comparison
from workbench.api.declarations import ResultView, Shown, Subject
from workbench.api.outputs import as_csv
from workbench.ui.background import show_job, start_job
from workbench.ui.display import (
    chart,
    download,
    explained,
    figures,
    footnote,
    notice,
    plain,
    table,
    text_table,
    wide_chart,
)
from workbench.ui.inputs import kept, was_pressed
from workbench.ui.result.options import option_key, view_form
from workbench.ui.result.saving import edit
from workbench.ui.workspace import run_again, workspace


def views_tab(comparison: Comparison, tab: str) -> None:
    asked: dict[tuple, str] = {}
    for kind in comparison.views():
        if kind.tab != tab:
            continue
        st.subheader(kind.title, anchor=False)
        st.caption(plain(kind.help))
        view, usable = None, kind.needs == "predictions" or comparison.plan is not None
        with explained():
            if usable and (view := view_form(kind, Subject(comparison.result), asked)):
                _panel(comparison, view)
            if view and kind.name == "threshold":
                _threshold_buttons(comparison, view)
        others = [each for each in comparison.report_views() if type(each) is kind]
        for each in others:
            is_added = not usable or each.line() in comparison.result.report.views
            if is_added and (view is None or each != view.reported(comparison.result)):
                with explained():
                    _panel(comparison, each)
        if not usable and not others:
            notice("This needs the table that the result was made from. Open it at the top of this page.")


def _panel(comparison: Comparison, view: ResultView) -> None:
    if view.needs == "refit" and not _is_made(comparison, view):
        return
    shown, key = workspace().view(comparison, view), f"{comparison.result.created}:{view.line()}"
    if shown.table.empty:
        notice("There is nothing to show here for this result.")
        return
    if view.shows_patients:
        if (shown := comparison.with_images(shown)).draw:
            chart(shown.chart, alt="The images in this cell")
        table(comparison.with_values(shown.table), "patients")
        footnote(*shown.notes)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{plain(view.caption(comparison.result))}**", width="content")
        report_button(comparison, view, key)
        if view.is_curve:
            download("Its points", partial(_csv, comparison, view), f"{view.line()}.csv", type="tertiary")
    if shown.text:
        return  # it stands in Weka's text, just below
    if view.is_curve:
        wide_chart(shown.chart, shown.title)
        footnote(*shown.notes)
        return
    left, right = st.columns([6, 5], gap="medium") if shown.draw and not view.wide else (st.container(), st.container())
    if shown.draw:
        with left, st.container(key=f"own-screen:{key}"):
            chart(shown.chart, alt=shown.title)
    with right:
        if shown.printed:
            text_table(shown.printed, notes=shown.notes)
        else:
            figures(_cells(shown))
            footnote(*shown.notes)
        with st.container(horizontal=True):
            download("Save as CSV", partial(_csv, comparison, view), f"{view.line()}.csv", type="tertiary")
            if shown.draw:
                download("Save as PNG", partial(_png, comparison, view), f"{view.line()}.png", type="tertiary")


def _cells(shown: Shown) -> pd.DataFrame:
    if shown.printed:
        return shown.printed.cells
    unexplained = "reason" in shown.table and not shown.table["reason"].any()
    return shown.table.drop(columns="reason") if unexplained else shown.table


def _csv(comparison: Comparison, view: ResultView) -> bytes:
    """A download leaves the analyst's own screen, so it hides what a report would."""
    shown = comparison.show(view)
    return as_csv(shown.table if view.is_curve else _cells(shown))


def _png(comparison: Comparison, view: ResultView) -> bytes:
    return comparison.show(view).to_bytes("png")


def report_button(comparison: Comparison, view: ResultView, key: str) -> None:
    """Adding and removing have keys of their own, so a second click does not undo the first."""
    inside = comparison.reports(view)
    label, icon = ("Remove from the report", "remove") if inside else ("Add to the report", "add")
    change = partial(edit, workspace(), comparison, partial(_set_reported, comparison, view, not inside))
    look: dict[str, Any] = {"icon": f":material/{icon}:", "type": "tertiary" if inside else "secondary"}
    st.button(label, key=f"{icon}:{key}", on_click=explained()(change), **look)


def switched(comparison: Comparison, view: ResultView) -> None:
    """A view with one switch, which works it out, shows it and puts it in the report."""
    space, key = workspace(), f"switch:{view.name}"

    def changed(on: bool) -> None:
        if job := space.jobs.pop(_job_key(comparison, view), None):
            job.cancel()
        if not on:
            edit(space, comparison, partial(_set_reported, comparison, view, False))

    inside = comparison.reports(view)
    shared: dict[str, Any] = {"help": plain(view.help), "disabled": not inside and comparison.plan is None}
    if not kept(st.toggle, view.switch, key=key, store=space.looking, default=inside, changed=changed, **shared):
        return
    if not _is_made(comparison, view, at_once=True):
        return
    if space.looking.pop(key, False) and not inside:
        edit(space, comparison, partial(_set_reported, comparison, view, True))
        run_again()
    _panel(comparison, view)


def _set_reported(comparison: Comparison, view: ResultView, wanted: bool) -> None:
    if comparison.reports(view) != wanted:
        (comparison.add_to_report if wanted else comparison.remove_from_report)(view)


def _job_key(comparison: Comparison, view: ResultView) -> str:
    return f"view:{comparison.result.created}:{view.line()}"


def _is_made(comparison: Comparison, view: ResultView, at_once: bool = False) -> bool:
    """A view that fits models again waits for a button, and runs in the background."""
    found, space = comparison.known(view), workspace()
    if comparison.plan is None or (found and view.is_current(comparison.result, found)):
        return True
    job = _job_key(comparison, view)
    is_running = job in space.jobs and space.jobs[job].state == "running"
    if (at_once and job not in space.jobs) or (not is_running and was_pressed("Work it out", key=job)):
        then = partial(comparison.remember, view)
        start_job(job, view.title, None, comparison.figures, view, space.choices.get("jobs"), then=then)
        run_again()
    show_job(job)
    return False


def _threshold_buttons(comparison: Comparison, view: ResultView) -> None:
    result, tried = comparison.result, dict(view)["threshold"]
    if result.positive is None:
        return

    def move(threshold: float | None) -> None:
        edit(workspace(), comparison, lambda: setattr(comparison, "result", comparison.result.at_threshold(threshold)))
        workspace().looking.pop(option_key(view.name, "threshold"), None)
        run_again()

    with st.container(horizontal=True):
        tip = "Scores, reports and models then use it, and say that it was moved after seeing the results."
        if was_pressed("Use this threshold", help=tip, disabled=tried in (None, result.moved_threshold)):
            move(tried)
        if result.moved_threshold is not None and was_pressed("Go back to the planned one"):
            move(None)
