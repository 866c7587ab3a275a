"""Which rows and columns take part, and how the outcome is recoded."""

import streamlit as st

from workbench import Dataset
from workbench.api.declarations import OPERATORS
from workbench.api.keywords import STUDY_OPTIONS
from workbench.api.setup import Setup
from workbench.ui.display import explained
from workbench.ui.forms import option_input
from workbench.ui.inputs import kept, removable
from workbench.ui.workspace import Workspace

MOST_LABELS_OFFERED = 200


def columns_form(space: Workspace, dataset: Dataset) -> None:
    names = list(dataset.frame.columns)
    removable(space.asked.setdefault("accept", []), "accept", " is accepted")
    st.markdown("**Keep only the rows where**")
    filters = space.asked.setdefault("filters", [])
    removable(filters, "filters")
    cells = st.columns([3, 2, 3, 2], vertical_alignment="bottom")
    with cells[0]:
        name = kept(st.selectbox, "Column", names, key="filter-column")
    if name is None:
        return
    with cells[1]:
        operator = kept(st.selectbox, "Condition", OPERATORS, key="filter-operator", default=OPERATORS[0])
    with cells[2]:
        value = None if operator.endswith("missing") else _value(space.setup, name, operator)
    if cells[3].button("Add this filter", disabled=value in ("", [])):
        with explained():
            space.asked["filters"] = space.setup.with_filter(name, operator, value)
            space.choices["filter-column"] = None
            st.rerun()


def _value(setup: Setup, column: str, operator: str) -> str | list[str]:
    several = operator.endswith("in")
    if setup.kind(column) == "category" and len(labels := setup.labels(column)) <= MOST_LABELS_OFFERED:
        if several:
            return kept(st.multiselect, "Values", labels, key="filter-labels")
        return kept(st.selectbox, "Value", labels, key="filter-label") or ""
    text = kept(st.text_input, "Values, with commas between" if several else "Value", key="filter-value", default="")
    return [word.strip() for word in text.split(",") if word.strip()] if several else text.strip()


def outcome_form(space: Workspace, column: str, task: str) -> None:
    if space.setup.kind(column) == "number":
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
                changed=lambda _: space.asked.update(task=None, merge=None),
            )
    if task == "classes" and space.asked.get("cut") is None:
        _merge(space, space.setup.labels(column)[:MOST_LABELS_OFFERED])


def _merge(space: Workspace, labels: tuple[str, ...]) -> None:
    merged = space.asked.get("merge") or {}
    if merged:
        st.text("\n".join(f"{old} counts as {new}" for old, new in merged.items()))
        st.button("Undo the merging", on_click=space.asked.pop, args=("merge",))
    left, middle, right = st.columns(3, vertical_alignment="bottom")
    with left:
        picked = kept(st.multiselect, "Classes to merge", labels, key="merge-labels")
    with middle:
        name = kept(st.text_input, "Their new name", key="merge-name", default="", placeholder=" or ".join(picked))
    if right.button("Merge", disabled=not picked):
        space.asked["merge"] = merged | dict.fromkeys(picked, name.strip() or " or ".join(picked))
        space.asked["positive"] = None
        space.choices |= {"merge-labels": [], "merge-name": ""}
        st.rerun()
