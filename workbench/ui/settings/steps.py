"""Preprocessing steps: adding, removing and previewing them."""

import streamlit as st

from workbench import Dataset
from workbench.api.codebooks import column_titles
from workbench.api.declarations import STEPS, parse_step
from workbench.api.setup import flags_of
from workbench.ui.display import explained, figures, footnote, table
from workbench.ui.forms import line_form
from workbench.ui.inputs import discard_button, forget, kept, removable, was_pressed
from workbench.ui.settings.flags import flags_form
from workbench.ui.workspace import Workspace, run_again

PASTE = "paste"


def steps_form(space: Workspace, dataset: Dataset) -> str | None:
    """Gives what to say about a step that is begun and not yet added."""
    st.caption(
        "Gaps are filled, categories encoded and numbers scaled without any step. A step that you add comes before "
        "that, and learns from the training patients only."
    )
    shared, trial = space.asked.setdefault("steps", []), space.choices.setdefault("trial-steps", [])
    with st.container():
        removable(shared, "steps")
        removable(trial, "trial-steps", " (with and without)")
    titles = {name: kind.title for name, kind in STEPS.classes().items()} | {PASTE: "Paste a line, ours or Weka's"}
    with st.columns(3)[0]:
        name = kept(st.selectbox, "New step", list(titles), key="step:name", format_func=titles.get)
    pending = []
    with st.container(), explained():
        if name:
            pending = _new_step(space, name, _line(name, dataset), shared, trial)
    if (lines := [*shared, *trial, *pending]) and kept(st.toggle, "Preview", key="preview", default=False):
        with explained():
            _preview(space, dataset, lines)
    return name and "The new step is not added yet. Press 'Add this step' or 'Discard it'."


def _line(name: str, dataset: Dataset) -> str:
    if name == PASTE:
        example = "weka.filters.supervised.instance.SMOTE -P 100"
        return kept(st.text_input, "The step's line", key="step:line", default="", placeholder=example).strip()
    kind = STEPS.look_up(name)
    if flags_of(kind) is None:
        return line_form(kind, "step", column_titles(dataset))
    return flags_form(kind, name, f"step:{name}")


def _new_step(space: Workspace, name: str, line: str, shared: list[str], trial: list[str]) -> list[str]:
    """The buttons for a step, and its line once that can be read."""
    tip = "Each learner runs twice on the same folds, so that the step's effect can be tested."
    with st.container(horizontal=True):
        add = was_pressed("Add this step", key=f"add-step:{name}")
        attempt = was_pressed("Try with and without it", key=f"try-step:{name}", help=tip)
        discard_button("step:", f"discard-step:{name}")
    if not (line or add or attempt):
        return []
    step = parse_step(line)
    if add or attempt:
        space.check()
        if step.line() not in (lines := shared if add else trial):
            lines.append(step.line())
        forget(space, "step:")
        run_again()
    footnote(step.describe())
    return [step.line()]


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
