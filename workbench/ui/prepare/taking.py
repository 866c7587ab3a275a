"""The inputs that a join and one row a patient share."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import streamlit as st

from workbench import Dataset
from workbench.api.codebooks import column_titles
from workbench.api.joining import NONE, TAKES, Guess, Join
from workbench.api.setup import without_flags
from workbench.errors import Question
from workbench.ui.display import notice, plain
from workbench.ui.forms import in_rows
from workbench.ui.inputs import kept, number_box

NO_LIMIT, NO_TESTS = "no limit: all were known in time", "none: a row is not a test"
SELDOM: dict[str, tuple[str, dict[str, object]]] = {
    "same_day": ("That very day", {"Use it": True, "Leave it out": False}),
    "gaps": ("Gaps", {"Pass over them": "skip", "Keep them": "keep"}),
}


def tip(option: str) -> str:
    return plain(Join.model_fields[option].description or "")


def taking_inputs(
    key: str, columns: Mapping[str, str], limits: Mapping[str, str], guess: Guess, take: str | None
) -> dict[str, Any]:
    """What to take, in what order and up to when; and for a long table, which columns make it one.

    `columns` and `limits` have each column's title.
    """
    words: dict[str, Any] = {}

    def pick(label: str, option: str, offered: Mapping[str, str], default: str | None, **keywords: Any) -> None:
        shared: dict[str, Any] = {"key": f"{key}:{option}", "help": tip(option), "placeholder": "automatic", **keywords}
        words[option] = kept(st.selectbox, label, offered, default=default, format_func=offered.get, **shared)

    cells = st.columns(4)
    with cells[0]:
        pick("From several rows, take", "take", {each: each for each in TAKES}, take, placeholder="choose one")
    with cells[1]:
        pick("In the order of", "order", columns, guess.order)
    with cells[2]:
        late = "Rows from after this are left out, since they could not be known when the prediction is made."
        pick("Only up to", "until", {**limits, NO_LIMIT: NO_LIMIT}, guess.until, placeholder="choose one", help=late)
    if words["until"] == NO_LIMIT:
        words["until"] = NONE
    elif words["until"]:
        with cells[3]:
            label, unset = "And within so many days of it", "any number"
            words["within"] = number_box(label, key=f"{key}:within", least=0, placeholder=unset, help=tip("within"))
    cells, form = st.columns(4), guess.form
    with cells[0]:
        pick("Tests are named in", "tests", {**columns, NO_TESTS: NO_TESTS}, form.tests if form else None)
    if words["tests"] == NO_TESTS:
        words["tests"] = NONE
    elif words["tests"]:
        with cells[1]:
            pick("Their results are in", "value", columns, form.value if form else None)
        with cells[2]:
            pick("Their units are in", "unit", columns, form.unit if form else None)
    return words


def finer_inputs(key: str, names: Mapping[str, str]) -> dict[str, Any]:
    """Takes for single columns, and what is seldom changed."""
    words: dict[str, Any] = {}
    for cell, take in in_rows(TAKES, 4):
        with cell:
            shared: dict[str, Any] = {"key": f"{key}:by:{take}", "help": tip(take), "placeholder": "none"}
            words[take] = kept(st.multiselect, f"Take {take} of", names, format_func=names.get, **shared)
    for cell, (option, (label, answers)) in in_rows(list(SELDOM.items()), 4):
        with cell:
            shared = {"key": f"{key}:{option}", "help": tip(option), "placeholder": "automatic"}
            words[option] = answers.get(kept(st.selectbox, label, list(answers), **shared))
    return words


def limit_titles(table: Dataset) -> dict[str, str]:
    """The columns that can say up to when rows count, the dates first."""
    titles = column_titles(table)
    return {name: titles[name] for kind in ("datetime", "number") for name in table.frame.select_dtypes(kind).columns}


@contextmanager
def asking() -> Iterator[None]:
    """A question is answered in the form above it, and is no mistake."""
    try:
        yield
    except Question as question:
        notice(without_flags(str(question)), "warning")
