"""The codebook as rows of boxes. What is typed becomes part of how the table is prepared, and so of the Study."""

from functools import partial
from pathlib import PurePath
from typing import Any

import streamlit as st

from workbench.api.codebooks import TableCodebook
from workbench.errors import WorkbenchError
from workbench.ui.display import download, notice, plain, say
from workbench.ui.inputs import kept
from workbench.ui.opening import read_again
from workbench.ui.workspace import Workspace

WIDTHS = [3, 5, 2, 6, 2]
PARTS = {"label": "Label", "unit": "Unit", "values": "Value labels"}


def codebook_editor(space: Workspace, book: TableCodebook, names: list[str]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(plain("Pages and reports use these words. Write value labels as 1=male|2=female."), width="stretch")
        stem = f"{PurePath(book.dataset.source.name).stem} codebook"
        download("Save the codebook", book.to_bytes, f"{stem}.csv", type="tertiary")
        download("As Excel", partial(book.to_bytes, ".xlsx"), f"{stem}.xlsx", type="tertiary")
    with st.container(gap="xsmall"):
        for cell, title in zip(
            st.columns(WIDTHS, gap="xsmall"), ["Column", *PARTS.values(), "Identifier"], strict=True
        ):
            cell.markdown(f"**{title}**")
        for name in names:
            with st.container(gap="xsmall"):
                _row(space, book, name)


def _row(space: Workspace, book: TableCodebook, name: str) -> None:
    texts = book.texts(name)
    refused, problem = space.choices.get(f"codebook:refused:{name}", ({}, ""))
    first, *boxes, last = st.columns(WIDTHS, gap="xsmall", vertical_alignment="center")
    with first:
        say(name)
    hints = {"values": "|".join(f"{code}=…" for code in book.found_codes(name))}
    for cell, (part, title) in zip(boxes, PARTS.items(), strict=True):
        with cell:
            kept(
                st.text_input,
                plain(f"{title} of {name}"),
                default=refused.get(part, texts[part]),
                changed=partial(_edit, space, name, part),
                placeholder=hints.get(part),
                autocomplete="off",
                **_shared(part, name),
            )
    with last:
        kept(
            st.checkbox,
            plain(f"{name} is an identifier"),
            default=texts["role"] == "identifier",
            changed=lambda ticked: _edit(space, name, "role", "identifier" if ticked else ""),
            **_shared("role", name),
        )
    if problem:
        notice(f"This is not used yet. {problem}", "error")


def _shared(part: str, name: str) -> dict[str, Any]:
    return {"key": f"codebook:{part}:{name}", "store": {}, "label_visibility": "collapsed"}


def _edit(space: Workspace, name: str, part: str, text: str) -> None:
    if part in space.choices.get(key := f"codebook:refused:{name}", ({}, ""))[0]:
        del space.choices[key]
    try:
        read_again(space, describe=TableCodebook(space.setup.dataset).edited(name, **{part: text}))
    except WorkbenchError as error:
        space.choices[key] = ({part: text}, str(error))
