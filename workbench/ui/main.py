"""One run of the app's script: the frame around whichever page is open."""

import logging
from contextlib import suppress
from pathlib import Path

import streamlit as st

from workbench.errors import WorkbenchError, explain
from workbench.ui.comparing import status_bar
from workbench.ui.display import notice
from workbench.ui.jobs import warm_up
from workbench.ui.navigation import PAGES, page
from workbench.ui.workspace import Workspace, keep_findable, workspace

STYLE = Path(__file__).with_name("style.css")
SCRIPT = Path(__file__).with_name("clicks.js").read_text(encoding="utf-8")


def main() -> None:
    st.set_page_config("Medical workbench", layout="wide")
    st.html(STYLE)
    with st.container(key="script"):
        st.html(f"<script>{SCRIPT}</script>", unsafe_allow_javascript=True)
    current = st.navigation([page(name) for name in PAGES], position="top")
    space = workspace()
    if space.file is None and space.comparison is None:
        warm_up()
        _reopen(space, st.query_params.get("run"))
    if space.page != (name := next(name for name, title in PAGES.items() if title == current.title)):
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


def _reopen(space: Workspace, run: str | None) -> None:
    """After a restart, a tab's address still finds its result in the history."""
    if run:
        from workbench import History
        from workbench.api.comparison import Comparison

        with suppress(WorkbenchError):
            space.show(Comparison(History().open(run)), run)
