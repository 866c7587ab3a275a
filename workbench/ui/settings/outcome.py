"""How the outcome is recoded."""

import streamlit as st

from workbench.api.keywords import STUDY_OPTIONS
from workbench.api.setup import FOLLOW_UP
from workbench.ui.display import notice
from workbench.ui.forms import option_input
from workbench.ui.inputs import forget, kept
from workbench.ui.settings.filters import MOST_LABELS_OFFERED
from workbench.ui.settings.follow_up import time_box
from workbench.ui.workspace import Workspace, run_again


def outcome_form(space: Workspace, column: str, task: str) -> str | None:
    """Gives what to say about a merging that is begun and not yet made."""
    if task != FOLLOW_UP:  # with one, its box stands above the options
        with st.columns(3)[0]:
            time_box(space, column)
    if space.setup.kind(column) == "number" and task != FOLLOW_UP:
        left, middle, _ = st.columns(3)
        with left:
            kept(
                st.selectbox,
                "The outcome is",
                ["classes", "number"],
                key="task",
                store=space.asked,
                format_func={"classes": "a set of classes", "number": "a quantity"}.get,
                placeholder="a quantity" if task == "number" else "a set of classes",
            )
        with middle:
            option_input(
                STUDY_OPTIONS["cut"],
                space.asked,
                placeholder="not cut",
                changed=lambda _: space.asked.update(task=None, merge=None, positive=None),
            )
    if task != "number" and space.asked.get("cut") is None:
        return _merge(space, space.setup.labels(column)[:MOST_LABELS_OFFERED])
    return None


def _merge(space: Workspace, labels: tuple[str, ...]) -> str | None:
    merged = space.asked.get("merge") or {}
    with st.container():
        if merged:
            st.text("\n".join(f"{old} counts as {new}" for old, new in merged.items()))
            st.button("Undo the merging", on_click=space.asked.pop, args=("merge", None))
    left, middle, right = st.columns(3, vertical_alignment="bottom")
    with left:
        picked = kept(st.multiselect, "Classes to merge", labels, key="merge:labels")
    with middle:
        name = kept(st.text_input, "Their new name", key="merge:name", default="", placeholder=" or ".join(picked))
    if right.button("Merge"):
        if picked:
            space.asked["merge"] = merged | dict.fromkeys(picked, name.strip() or " or ".join(picked))
            space.asked.update(positive=None, competing=None, censored=None)
            forget(space, "merge:")
            run_again()
        notice("Pick the classes to merge first.", "error")
    return "The classes are not merged yet. Press 'Merge', or empty 'Classes to merge'." if picked else None
