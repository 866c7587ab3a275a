"""The first page: open a table, check it, and start the comparison."""

import streamlit as st

from workbench.ui.display import table
from workbench.ui.opening import choose_file, open_dataset


def show() -> None:
    st.title("Compare learners on a table of patients", anchor=False)
    choose_file()
    if dataset := open_dataset():
        table(dataset.frame)
