"""The guesses that were made in reading a file, and the ways to change them."""

from typing import Any, get_args

import streamlit as st

from workbench import Dataset, Reading
from workbench.api.keywords import READING_OPTIONS, Kind, Option
from workbench.ui.display import notice
from workbench.ui.forms import in_rows, option_input
from workbench.ui.inputs import kept
from workbench.ui.workspace import Workspace, run_again

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}


def reading_form(space: Workspace, dataset: Dataset | None) -> None:
    """Without a dataset, the file could not be opened, and every choice is offered."""
    asked = space.choices.setdefault("reading", {})
    guessed = dataset.guessed if dataset and dataset.guessed else Reading()
    sheets = dataset.sheets if dataset else ()
    options = [option for name, option in READING_OPTIONS.items() if name != "kinds" and not option.prepares]
    for cell, option in in_rows([each for each in options if _applies(each, asked, dataset)], 4):
        guess = getattr(guessed, option.name)
        extra: dict[str, Any] = (
            {"placeholder": f"{SEPARATORS.get(str(guess), guess)} (automatic)"} if guess not in (None, ()) else {}
        )
        if option.name == "separator":
            extra["format_func"] = SEPARATORS.get
        with cell:
            option_input(option, asked, {"separator": list(SEPARATORS), "sheet": sheets}.get(option.name, ()), **extra)
    if kinds := asked.get("kinds"):
        st.text("\n".join(f"{name} is read as {kind}" for name, kind in kinds.items()))
        st.button("Guess every type again", on_click=asked.pop, args=("kinds", None))
    if dataset is None:
        _name_a_type(asked)


def _applies(option: Option, asked: dict[str, Any], dataset: Dataset | None) -> bool:
    """Whether to offer it. A workbook has no separator, for one, and a CSV file no sheet."""
    if not (dataset and dataset.guessed and option.guessed) or asked.get(option.name) is not None:
        return True
    return getattr(dataset.guessed, option.name) is not None


def _name_a_type(asked: dict[str, Any]) -> None:
    """A file that does not open has no grid of columns in which to do this."""
    left, middle, right, _ = st.columns(4, vertical_alignment="bottom")
    with left:
        name = kept(st.text_input, "Change the type of a column", key="kind-name", default="", placeholder="its name")
    with middle:
        kind = kept(st.selectbox, "To", get_args(Kind), key="kind")
    if right.button("Change it"):
        if name and kind:
            asked["kinds"] = (asked.get("kinds") or {}) | {name: kind}
            run_again()
        notice("Give the column's name and its type first.", "error")
