"""The table behind a result. A result from the history or a file does not hold it, so it may have to be asked for."""

import streamlit as st

from workbench.data.dataset import Dataset, Source
from workbench.data.read import load_bytes
from workbench.ui.display import notice
from workbench.ui.workspace import workspace


def table_behind(source: Source, purpose: str) -> Dataset | None:
    """The table, if it is at hand. If not, the page asks for it `to <purpose>`."""
    space = workspace()
    plan = space.comparison and space.comparison.plan
    at_hand = (plan.cohort.dataset if plan else None, space.dataset, space.choices.get("table-behind"))
    for dataset in filter(None, at_hand):
        if (dataset.source.sha256, dataset.source.reading) == (source.sha256, source.reading):
            return dataset
    notice(f"A result does not hold its table. To {purpose}, open the one that it was made from: {source.name}.")
    if file := st.file_uploader("The table", key=f"behind:{space.token}"):
        dataset = load_bytes(file.name, file.getvalue(), source.reading)
        if dataset.source.sha256 == source.sha256:
            space.choices["table-behind"] = dataset
            st.rerun()
        notice(f"{file.name} is not that table, or it has been changed since.", "error")
    return None
