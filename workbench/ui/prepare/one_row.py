"""Making one row a patient of repeated visits, or of a REDCap export."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import streamlit as st

from workbench import Dataset
from workbench.api.codebooks import column_titles
from workbench.api.joining import Guess, OneRow, likely_patient, line_of, redcap_parts
from workbench.ui.display import plain
from workbench.ui.inputs import kept
from workbench.ui.opening import as_filed
from workbench.ui.prepare.preview import offer
from workbench.ui.prepare.taking import asking, finer_inputs, limit_titles, taking_inputs
from workbench.ui.workspace import Workspace

FORM = "one-row:"
UNFINISHED = "It is not finished. Finish it, or switch it off."


def one_row_form(space: Workspace, dataset: Dataset) -> str | None:
    label = "Fold them in another way" if dataset.source.row_changes else "Fold a patient's rows into one"
    if not kept(st.toggle, label, key=f"{FORM}begun", default=False):
        return None
    table = as_filed(space)
    titles, cells = column_titles(dataset), st.columns(4)
    columns = {name: titles.get(name, name) for name in table.frame.columns.tolist()}
    parts = space.memo(f"{FORM}parts", table, lambda: redcap_parts(table))
    events, forms = parts or ([], [])
    with cells[0]:
        patient = kept(
            st.selectbox,
            "The patient's number",
            columns,
            key=f"{FORM}on",
            default=likely_patient(table),
            format_func=columns.get,
        )
    if patient is None:
        return UNFINISHED
    words: dict[str, Any] = {"on": (patient,)}
    with cells[1]:
        words["outcome"] = _several("The outcome, from all rows", "outcome", columns, "none", columns.get)
    if events:
        with cells[2]:
            words["baseline"] = _several("Events that can predict", "baseline", events, "the first")
    if forms:
        with cells[3 if events else 2]:
            words["later"] = _several("Forms that must not predict", "later", forms, "none")
    guess = space.memo(f"{FORM}guess", (table, patient), lambda: Guess.of(table, patient))
    if parts:  # each form has its own dates and tests
        guess = replace(guess, order=None, form=None)
    limits = {name: columns[name] for name in limit_titles(table)}
    words |= taking_inputs(f"{FORM}{patient}", columns, limits, guess, "first")
    with st.expander("Column by column", key=f"{FORM}finer"):
        words |= finer_inputs(f"{FORM}{patient}", {name: titles.get(name, name) for name in guess.names})
    with asking():
        return offer(space, FORM, "Fold the rows", one_row=line_of(words))
    return UNFINISHED


def _several(
    label: str, option: str, offered: Iterable[str], unset: str, worded: Callable[[str], Any] = str
) -> list[str]:
    tip = plain(OneRow.model_fields[option].description or "")
    return kept(st.multiselect, label, offered, key=f"{FORM}{option}", placeholder=unset, help=tip, format_func=worded)
