"""One run of the app's script: the frame around whichever page is open."""

import logging
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import streamlit as st

from workbench.errors import WorkbenchError, explain
from workbench.ui.comparing import status_bar
from workbench.ui.display import notice
from workbench.ui.jobs import warm_up
from workbench.ui.navigation import PAGES, go_to, page
from workbench.ui.workspace import Workspace, keep_findable, workspace

STYLE = Path(__file__).with_name("style.css")
SCRIPT = "".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in ("clicks.js", "progress.js"))


def main() -> None:
    st.set_page_config("Medical workbench", layout="wide")
    st.html(STYLE)
    hidden = st.container(key="script")
    hidden.html(f"<script>{SCRIPT}</script>", unsafe_allow_javascript=True)
    current = st.navigation([page(name) for name in PAGES], position="top")
    name = next(name for name, title in PAGES.items() if title == current.title)
    space = workspace()
    # progress.js presses this. A press from a page that the tab has since been sent away from must not bring it back.
    if hidden.button("Draw again", key=f"again-{name}") and space.bound_for not in ("", name):
        go_to(space.bound_for)
    space.bound_for = name
    if space.file is None and space.comparison is None:
        warm_up()
        _reopen(space, st.query_params.get("run"))
    if space.page != name:
        space.page, space.download = name, None
        space.presses.clear()
    space.mistakes.pop(space.page, None)
    status_bar(space)
    keep_findable(space)
    try:
        current.run()
    except Exception as error:
        if not isinstance(error, WorkbenchError):
            logging.getLogger(__name__).exception("A page failed")
        notice(explain(error), "error")
    space.presses.clear()
    if space.is_busy():
        import_module("altair")  # now, while the analyst waits anyway


def _reopen(space: Workspace, run: str | None) -> None:
    """After a restart, a tab's address still finds its result in the history."""
    if run:
        from workbench import History
        from workbench.api.comparison import Comparison

        with suppress(WorkbenchError):
            space.show(Comparison(History().open(run)), run)
