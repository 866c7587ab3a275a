"""Joining another file, or another sheet of the same workbook."""

from typing import Any

import streamlit as st

from workbench import Dataset
from workbench.api.codebooks import column_titles
from workbench.api.joining import LOOSENINGS, Guess, likely_key, line_of, other_table
from workbench.ui.inputs import kept, kept_files
from workbench.ui.opening import asked_reading
from workbench.ui.prepare.preview import offer
from workbench.ui.prepare.taking import asking, finer_inputs, limit_titles, taking_inputs, tip
from workbench.ui.workspace import Workspace

FORM = "join:"
UNFINISHED = "The join is not finished. Finish it, or remove its file."
READING_TIP = "As in: separator=; decimal=, dates=day-first header_row=3 encoding=cp1252 type=ward=category"


def join_form(space: Workspace, dataset: Dataset) -> str | None:
    assert space.file
    own, cells = space.file[1], st.columns([2, 1, 1])
    with cells[0]:
        uploads = dict(kept_files("A file to join, such as laboratory results", key=f"{FORM}file"))
    file = next(iter(uploads), "")
    with cells[2]:
        reading = ""
        if file or len(dataset.sheets) > 1:
            label = "How to read it"
            reading = kept(
                st.text_input, label, key=f"{FORM}read", default="", placeholder="automatic", help=READING_TIP
            )

    def read(sheet: str | None) -> Dataset:
        line = line_of({"sheet": sheet}, reading, file)
        how = (line, uploads, dataset.source.reading.changed(join=(), derive=()))
        return space.memo(
            f"{FORM}table:{bool(sheet)}", how, lambda: other_table(dataset, line, own, space.other_files | uploads)
        )

    with cells[1]:
        sheet = _sheet(dataset, read(None) if file else None)
    if not (file or sheet):
        return None
    other, key = read(sheet), f"{FORM}{file}:{sheet}"
    words = {"sheet": sheet} | _keys(space, dataset, other, key)
    if not (words["on"] and words["key"]):
        return UNFINISHED
    its_key = words["key"][0]
    guess = space.memo(f"{FORM}guess", (dataset, other, its_key), lambda: Guess.of(other, its_key, dataset))
    columns = column_titles(other)
    names = {name: columns.get(name, name) for name in guess.names}
    words |= taking_inputs(
        key, columns, limit_titles(dataset), guess, "last" if guess.repeats and guess.until else None
    )
    with st.expander("Column by column", key=f"{key}:finer"):
        words["columns"] = kept(
            st.multiselect, "Add only", names, key=f"{key}:columns", format_func=names.get, placeholder="all"
        )
        words |= finer_inputs(key, names)
    if words["key"] == words["on"]:
        del words["key"]
    line = line_of(words, reading, file)
    with asking():
        return offer(space, FORM, "Join it", uploads, join=tuple(dict.fromkeys([*asked_reading(space).join, line])))
    return UNFINISHED


def _sheet(dataset: Dataset, upload: Dataset | None) -> str | None:
    book = upload or dataset
    if len(book.sheets) < 2:
        return None
    read = book.guessed and book.guessed.sheet
    if upload:
        return kept(st.selectbox, "Its sheet", book.sheets, key=f"{FORM}sheet", default=read)
    others = [each for each in book.sheets if each != read]
    return kept(st.selectbox, "Or a sheet of this workbook", others, key=f"{FORM}own-sheet", placeholder="none")


def _keys(space: Workspace, dataset: Dataset, other: Dataset, key: str) -> dict[str, Any]:
    guessed = space.memo(f"{FORM}keys", (dataset, other), lambda: likely_key(dataset, other))
    words, cells = {}, st.columns(4)
    sides = (("on", "The patient's number here", dataset), ("key", "And in the joined table", other))
    for cell, (option, label, table), guess in zip(cells, sides, guessed, strict=False):
        with cell:
            shared: dict[str, Any] = {
                "key": f"{key}:{option}",
                "default": [guess] if guess else [],
                "placeholder": "choose a column",
            }
            titles = column_titles(table)
            words[option] = list(kept(st.multiselect, label, titles, format_func=titles.get, **shared))
    with cells[2]:
        shared = {"key": f"{key}:loose", "help": tip("loose"), "placeholder": "nothing"}
        words["loose"] = kept(st.multiselect, "They may differ in", LOOSENINGS, format_func=LOOSENINGS.get, **shared)
    return words
