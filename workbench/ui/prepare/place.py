"""The place on the Data page where the table's changes are listed, added and removed."""

from collections.abc import Callable

import streamlit as st

from workbench import Dataset
from workbench.api.keywords import PREPARING, READING_OPTIONS
from workbench.api.preparing import lines_of, without_line
from workbench.errors import counted
from workbench.ui.display import explained, footnote
from workbench.ui.inputs import was_pressed
from workbench.ui.opening import asked_reading, read_again
from workbench.ui.prepare.codebook import codebook_form
from workbench.ui.prepare.derive import derive_form
from workbench.ui.prepare.join import join_form
from workbench.ui.prepare.one_row import one_row_form
from workbench.ui.prepare.preview import in_figures
from workbench.ui.workspace import Workspace, run_again

# Each form ends in `preview.offer`, and gives what to say about a change that is begun and not yet applied.
FORMS: dict[str, Callable[[Workspace, Dataset], str | None]] = {
    "Derived column": derive_form,
    "Join": join_form,
    "One row a patient": one_row_form,
    "Codebook": codebook_form,
}


def prepare_place(space: Workspace, dataset: Dataset) -> list[str]:
    """Gives what to say about each change that is begun and not finished."""
    changes, unfinished = dataset.source.changes, []
    with st.expander("Prepare the table: joins, one row a patient, derived columns, a codebook", key="prepare"):
        with st.container(gap="xsmall"):
            listed_changes(space, dataset)
        for (name, form), tab in zip(FORMS.items(), st.tabs(list(FORMS), key="prepare-tabs"), strict=True):
            begun: str | None = "The change cannot be made as it stands. Mend it, or press 'Discard it'."
            with tab, explained():
                begun = form(space, dataset)
            unfinished += [f"Under Prepare the table, {name}: {begun}"] if begun else []
    with st.container():
        if changes:
            footnote(f"Prepared by {counted(len(changes), 'change')}: {'; '.join(each.title for each in changes)}.")
    return unfinished


def listed_changes(space: Workspace, dataset: Dataset | None) -> None:
    """Without a dataset the table could not be prepared, and removing a change is the way out."""
    reading = asked_reading(space)
    for name in PREPARING:
        done = [each for each in dataset.source.changes if each.option == name] if dataset else []
        for at, line in enumerate(lines_of(reading, name)):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(f"{READING_OPTIONS[name].title}: {line}")
                pressed = was_pressed("Remove", key=f"unprepare:{name}:{line}", type="tertiary")
            if at < len(done):
                footnote(in_figures(done[at]))
            if pressed:
                with explained():
                    fewer = without_line(reading, name, line)
                    if dataset:
                        read_again(space, **dict(fewer))
                    space.choices["reading"] = dict(fewer)
                    run_again()
