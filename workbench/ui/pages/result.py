"""The result of a comparison: the first screen, and then every view."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from workbench import Study
from workbench.api.comparison import Comparison
from workbench.api.declarations import FIRST_SCREEN
from workbench.errors import WorkbenchError
from workbench.ui.comparing import start_comparison
from workbench.ui.display import explained, notice, plain, text_table
from workbench.ui.inputs import kept, was_pressed
from workbench.ui.jobs import Job
from workbench.ui.navigation import need_comparison, point_to
from workbench.ui.result import export
from workbench.ui.result.first_screen import first_screen
from workbench.ui.result.panels import views_tab
from workbench.ui.result.saving import follow
from workbench.ui.result_table import ask_for_table, is_open, table_at_hand
from workbench.ui.setup import adopt, current_plan
from workbench.ui.workspace import Workspace, run_again, workspace

CHANGED = "The settings on the Data page have changed since this result was made."
OLDER = (
    "An earlier release made this result. The learners have changed since, so running it again can give other figures."
)


def show() -> None:
    space = workspace()
    if job := space.awaited:
        _wait(space, job)
        return
    comparison = need_comparison()
    follow(comparison)
    result = comparison.result
    heading, buttons = st.columns([3, 2], vertical_alignment="center")
    doing = "Validating a model of" if result.development else "Predicting"
    heading.title(
        plain(f"{doing} {result.study.target}{result.outcome.by_when} in {result.study.source.name}"), anchor=False
    )
    with buttons.container(horizontal=True, horizontal_alignment="right"):
        export.comparison_download(comparison)
    with st.container():
        current = _is_current(space, comparison)
    first_screen(comparison, (lambda: _again(space)) if current else None)
    tabs = _tabs(comparison)
    name = kept(
        st.segmented_control, "View", list(tabs), key="view", default=next(iter(tabs)), label_visibility="collapsed"
    )
    tabs[name](comparison)


def _wait(space: Workspace, job: Job) -> None:
    if job.state in ("cancelled", "failed"):
        notice(job.error or "Cancelled.", "error" if job.error else "note")
        if space.comparison:
            st.button("Show the earlier result", on_click=setattr, args=(space, "awaited", None))
        point_to("data", "Your table and settings are as you left them.", "Back to the settings")
    st.title("Comparing", anchor=False)
    if preview := job.preview:
        notice("This is the first repeat only. The figures will change as the others finish.", "warning")
        so_far = Comparison(preview)
        notice(so_far.headline(), "answer")
        text_table(so_far.comparative_table())


def _tabs(comparison: Comparison) -> dict[str, Callable[[Comparison], None]]:
    tabs: dict[str, Callable[[Comparison], None]] = {
        kind.tab: partial(views_tab, tab=kind.tab) for kind in comparison.views() if kind.tab != FIRST_SCREEN
    }
    weka = {} if comparison.lacks_weka_text() else {"Weka's text": export.weka_tab}
    return tabs | weka | {"Export": export.export_tab}


def _is_current(space: Workspace, comparison: Comparison) -> bool:
    """Whether the result is what the Data page's settings would give. If not, the page says so."""
    study = comparison.result.study
    if space.history_problem:
        notice(f"This result is not kept in the history, so save the study. {space.history_problem}", "warning")
    if table_at_hand(space) is None or comparison.plan is None:
        made = comparison.result.created[:10]
        with st.expander(f"A saved result of {made}. Open its table to add views or to run it again"):
            ask_for_table(space)
        return False
    if comparison.result.development:  # the Data page has no say in a validation
        return False
    try:
        plan = current_plan(space) if space.dataset else None
    except WorkbenchError:
        plan = None
    if plan and plan.study == comparison.plan.study:
        return True
    # The open table is read by the present rules, and no setting brings back those of an earlier release.
    only_older = plan is not None and _by_rules_of(study, plan.study) == comparison.plan.study
    text, buttons = st.columns([3, 2], vertical_alignment="center")
    with text:
        notice(OLDER if only_older else CHANGED, "note" if only_older else "warning")
    with buttons.container(horizontal=True):
        if plan and was_pressed("Bring it up to date"):
            _again(space)
        if not only_older and is_open(space, study) and was_pressed("Go back to its settings"):
            adopt(space, study)
            run_again()
    return False


def _by_rules_of(saved: Study, study: Study) -> Study:
    edition = saved.source.edition
    return study.changed(
        source=study.source.changed(edition=edition), test=study.test and study.test.changed(edition=edition)
    )


def _again(space: Workspace) -> None:
    with explained():
        start_comparison(space, current_plan(space))
        run_again()
