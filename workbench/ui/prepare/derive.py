"""The form for a derived column."""

import pandas as pd
import streamlit as st

from workbench import Dataset
from workbench.api.preparing import FORMULA_HELP, formula_line, in_formula
from workbench.ui.display import footnote, text_table
from workbench.ui.inputs import discard_button, kept
from workbench.ui.prepare.preview import offer
from workbench.ui.workspace import Workspace

FORM = "derive:"


def derive_form(space: Workspace, dataset: Dataset) -> str | None:
    left, middle, right, far = st.columns([2, 6, 2, 1.4], vertical_alignment="bottom")
    with left:
        name = kept(st.text_input, "New column", key=f"{FORM}name", default="", placeholder="bmi").strip()
    with middle:
        example = "weight / (height / 100) ^ 2"
        text = kept(st.text_input, "Formula", key=f"{FORM}formula", default="", placeholder=example, autocomplete="off")

    def insert(column: str | None) -> None:
        if column:
            typed = space.choices.get(f"{FORM}formula") or ""
            space.choices[f"{FORM}formula"] = f"{typed} {in_formula(column)}".lstrip()

    with right:
        names = list(dataset.frame.columns)
        kept(st.selectbox, "Put a column in", names, key=f"{FORM}column", store={}, changed=insert)
    with far.popover("Help", width="stretch", key="formula-help"):
        text_table(pd.DataFrame(FORMULA_HELP, columns=["Write", "To get"]))
    if not text.strip():
        return None
    if not name:
        footnote("Give the new column a name.")
        discard_button(FORM, f"discard:{FORM}")
        return "The formula has no name yet. Name it, or press 'Discard it'."
    return offer(space, FORM, "Add this column", derive=(*dataset.source.reading.derive, formula_line(name, text)))
