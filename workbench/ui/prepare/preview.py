"""Showing what a change would do, before it is applied."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from workbench.api.codebooks import column_titles
from workbench.api.preparing import Change, PreparationPreview
from workbench.ui.display import say, table
from workbench.ui.findings import list_findings
from workbench.ui.inputs import discard_button, forget, was_pressed
from workbench.ui.opening import asked_reading, opened, read_again
from workbench.ui.workspace import Workspace, run_again


def offer(space: Workspace, form: str, label: str, files: Mapping[str, bytes] | None = None, **changes: Any) -> str:
    """Preview the table with these fields of its Reading changed, above a button that applies that.

    `files` are uploads that the change names, and the workspace then keeps. The form's keys start with `form`, and are
    emptied afterwards. A change that cannot work raises its error. Gives what to say while it is not applied.
    """
    before, reading = space.dataset, asked_reading(space).changed(**changes)
    assert before
    others = space.other_files | dict(files or {})
    shown, buttons = st.container(), st.container(horizontal=True)
    first = buttons.container(width="content")
    with buttons:
        discard_button(form, f"discard:{form}")
    with shown:
        with st.spinner("Trying it"):
            preview = space.memo(
                f"preview:{form}",
                (before, reading, others),
                lambda: PreparationPreview(before, opened(space, reading, others)),
            )
        for change in preview.changes:
            say(f"{change.method} {in_figures(change)}")
        list_findings(preview.findings)
        if len(preview.rows.columns):
            table(preview.rows, headings=column_titles(preview.after))
    with first:
        pressed = was_pressed(label, key=f"apply:{form}")
    if pressed:
        space.other_files = others
        read_again(space, **changes)
        forget(space, form)
        run_again()
    return f"The change is not applied yet. Press '{label}' or 'Discard it'."


def in_figures(change: Change) -> str:
    rows = {"Rows before": change.rows_before, "Rows after": change.rows_after}
    counts = (rows if change.rows_before != change.rows_after else {}) | change.counts
    return " ".join(f"{what}: {count:,}." for what, count in counts.items())
