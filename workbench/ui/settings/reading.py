"""The guesses that were made in reading a file, and the ways to change them."""

from typing import Any, get_args

import streamlit as st

from workbench.data.dataset import Dataset, Kind, Reading, kind_of
from workbench.options import value_type
from workbench.ui.display import plain
from workbench.ui.forms import kept
from workbench.ui.workspace import Workspace

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}
LABELS = {
    "separator": "Separator",
    "header_row": "Header row",
    "sheet": "Sheet",
    "decimal": "Decimal mark",
    "dates": "Dates",
    "encoding": "Encoding",
    "beyond_limits": "Lab values beyond a limit",
}


def reading_form(space: Workspace, dataset: Dataset | None) -> None:
    """Without a dataset, the file could not be opened, and every choice is offered."""
    asked = space.choices.setdefault("reading", {})
    guessed = dataset.guessed if dataset and dataset.guessed else Reading()
    keys = [key for key in LABELS if not dataset or asked.get(key) is not None or getattr(guessed, key) is not None]
    for start in range(0, len(keys), 4):
        for cell, key in zip(st.columns(4), keys[start:], strict=False):
            with cell:
                _choice(key, asked, getattr(guessed, key), dataset.sheets if dataset else ())
    _kinds(asked, dataset)


def _choice(key: str, asked: dict[str, Any], guess: object, sheets: tuple[str, ...]) -> None:
    field = Reading.model_fields[key]
    spelled = "automatic" if guess is None else f"{SEPARATORS.get(str(guess), guess)} (automatic)"
    shared: dict[str, Any] = {"key": key, "store": asked, "help": plain(field.description), "placeholder": spelled}
    choices = {"separator": tuple(SEPARATORS), "sheet": sheets}.get(key) or get_args(value_type(field.annotation))
    if choices:
        kept(st.selectbox, LABELS[key], choices, format_func=lambda each: SEPARATORS.get(each, each), **shared)
    elif key == "header_row":
        kept(st.number_input, LABELS[key], min_value=0, step=1, **shared)
    else:
        kept(st.text_input, LABELS[key], default="", **shared)


def _kinds(asked: dict[str, Any], dataset: Dataset | None) -> None:
    kinds: dict[str, str] = asked.get("kinds") or {}
    left, middle, right, _ = st.columns(4, vertical_alignment="bottom")
    with left:
        label = "Change the type of a column"
        if dataset:
            types = {name: f"{name} ({kind_of(dtype)})" for name, dtype in dataset.frame.dtypes.items()}
            name = kept(st.selectbox, label, list(types), key="kind-column", format_func=types.get)
        else:
            name = kept(st.text_input, label, key="kind-name", default="", placeholder="its name")
    with middle:
        kind = kept(st.selectbox, "To", get_args(Kind), key="kind")
    if right.button("Change it", disabled=not (name and kind)):
        asked["kinds"] = kinds | {name: kind}
        st.rerun()
    if kinds:
        st.text("\n".join(f"{name} is read as {kind}" for name, kind in kinds.items()))
        st.button("Guess every type again", on_click=asked.pop, args=("kinds",))
