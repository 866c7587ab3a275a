"""Preprocessing steps: adding, removing and previewing them."""

import streamlit as st

from workbench import Dataset
from workbench.api.declarations import STEPS
from workbench.ui.display import explained, figures, plain, table
from workbench.ui.forms import line_form
from workbench.ui.inputs import kept, removable
from workbench.ui.workspace import Workspace


def steps_form(space: Workspace, dataset: Dataset) -> None:
    st.caption(
        "Gaps are filled, categories encoded and numbers scaled without any step. A step that you add comes before "
        "that, and learns from the training patients only."
    )
    shared, trial = space.asked.setdefault("steps", []), space.choices.setdefault("trial-steps", [])
    removable(shared, "steps")
    removable(trial, "trial-steps", " (with and without)")
    kinds = STEPS.classes()
    with st.columns(3)[0]:
        name = kept(st.selectbox, "New step", list(kinds), key="step", format_func=lambda name: kinds[name].title)
    pending = []
    with explained():
        if name:
            step = kinds[name].parse(line_form(kinds[name], "step", list(dataset.frame.columns)))
            pending = [step.line()]
            st.caption(plain(step.describe()))
            with st.container(horizontal=True):
                st.button("Add this step", on_click=_add, args=(space, shared, step.line()))
                st.button(
                    "Try with and without it",
                    on_click=_add,
                    args=(space, trial, step.line()),
                    help="Each learner runs twice on the same folds, so that the step's effect can be tested.",
                )
        if (lines := [*shared, *trial, *pending]) and kept(st.toggle, "Preview", key="preview", default=False):
            _preview(space, dataset, lines)


def _add(space: Workspace, lines: list[str], line: str) -> None:
    if line not in lines:
        lines.append(line)
    space.choices["step"] = None


def _preview(space: Workspace, dataset: Dataset, lines: list[str]) -> None:
    from workbench.api.preview import preview

    choices = {key: value for key, value in space.table_choices().items() if key != "steps"}
    settings = (lines, choices, dataset.source)
    shown = space.memo("preview", settings, lambda: preview(dataset, lines, **choices))
    table(space.memo("preview-changes", settings, shown.changes))
    if shown.stepped.weights is not None and shown.stepped.classes:
        figures(shown.classes())
    for side, title, frame in zip(st.columns(2), ("Before", "After"), (shown.before(), shown.after()), strict=True):
        with side:
            st.markdown(f"**{title}**")
            table(frame, index=True)
