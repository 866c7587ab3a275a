"""Which rows take part."""

import streamlit as st

from workbench.api.declarations import OPERATORS, spell
from workbench.errors import WorkbenchError
from workbench.ui.display import explained
from workbench.ui.inputs import discard_button, forget, kept, number_box, removable, was_pressed
from workbench.ui.workspace import Workspace, run_again

MOST_LABELS_OFFERED = 200


def filters_form(space: Workspace) -> str | None:
    """Gives what to say about a filter that is begun and not yet added."""
    st.markdown("**Keep only the rows where**")
    with st.container():
        removable(space.asked.setdefault("filters", []), "filters")
    cells = st.columns([3, 2, 3, 4])
    with cells[0]:
        name = kept(st.selectbox, "Column", space.columns, key="filter:column", format_func=space.columns.get)
    if name is None:
        return None
    with cells[1]:
        operator = kept(st.selectbox, "Condition", OPERATORS, key="filter:operator", default=OPERATORS[0])
    with cells[2]:
        values = [] if operator.endswith("missing") else _values(space, name, operator.endswith("in"))
    with st.container(horizontal=True):
        add = was_pressed("Add this filter", key=f"add-filter:{name}")
        discard_button("filter:", f"discard-filter:{name}")
    with st.container(), explained():
        if add:
            space.check()
            if not (values or operator.endswith("missing")):
                raise WorkbenchError(f"Give a value for the filter on {name}.")
            space.asked["filters"] = list(dict.fromkeys(space.setup.with_filter(name, operator, values)))
            forget(space, "filter:")
            run_again()
    return f"The filter on {name} is not added yet. Press 'Add this filter' or 'Discard it'."


def _values(space: Workspace, column: str, several: bool) -> list[str]:
    kind, key = space.setup.kind(column), f"filter:{column}"
    if kind == "category" and len(labels := space.setup.labels(column)) <= MOST_LABELS_OFFERED:
        if several:
            return kept(st.multiselect, "Values", labels, key=f"{key}:labels")
        label = kept(st.selectbox, "Value", labels, key=f"{key}:label")
        return [] if label is None else [label]
    if kind == "number":
        number = number_box("Value", key=f"{key}:typed:number")
        text = "" if number is None else spell(number)
    else:
        example = "2024-01-31" if kind == "date" else None
        text = kept(st.text_input, "Value", key=f"{key}:typed:text", default="", placeholder=example).strip()
    typed = [text] if text else []
    if not several:
        return typed
    # A box for several values would drop the one that is typed and not yet entered when Add is pressed.
    earlier = space.choices.setdefault(f"{key}:earlier", [])
    if was_pressed("And another value", key=f"another-value:{column}", type="tertiary") and typed:
        earlier += typed
        forget(space, f"{key}:typed:")
        run_again()
    removable(earlier, f"{key}:earlier")
    return list(dict.fromkeys(earlier + typed))
