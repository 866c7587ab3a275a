"""Showing text, tables and charts. Streamlit reads most strings as Markdown, so a user's text goes through here."""

import html
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

import pandas as pd
import streamlit as st

from workbench.data.result_csv import csv_bytes
from workbench.errors import WorkbenchError

Tone = Literal["answer", "note", "warning", "error"]
PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit makes links, emoji and arrows of these even when they are escaped. A word joiner parts them unseen.
REWRITTEN = re.compile(r"(:(?=\S)|@|(?<=www)\.|[<>~-](?=[-=>]))", re.IGNORECASE)
MOST_ROWS_SHOWN = 1000
MOST_COLUMNS_SHOWN = 200
ROW_PIXELS = 33


def plain(text: object) -> str:
    """Text that stays itself in a label, a heading, a caption or a tooltip."""
    parted = REWRITTEN.sub("\\1\u2060", " ".join(str(text).split()))
    return PUNCTUATION.sub(r"\\\g<0>", parted)


def say(text: str) -> None:
    """A paragraph of any text."""
    st.text(text)


def notice(text: str, tone: Tone = "note") -> None:
    """A box of any text."""
    role = "alert" if tone == "error" else "status"
    st.html(f'<div class="notice {tone}" role="{role}">{html.escape(text)}</div>')


@contextmanager
def explained() -> Iterator[None]:
    """Show a user's mistake in place, and go on with the rest of the page."""
    try:
        yield
    except WorkbenchError as error:
        notice(str(error), "error")


def table(frame: pd.DataFrame, name: str | None = None, index: bool = False, **options: Any) -> Any:
    """A table, cut to what a page can bear. With a `name`, the whole of it can be downloaded."""
    shown = frame.iloc[:MOST_ROWS_SHOWN, :MOST_COLUMNS_SHOWN]
    height = min(len(shown) + 1, 12) * ROW_PIXELS + 3
    event = st.dataframe(
        shown, **{"hide_index": not index, "placeholder": "–", "row_height": ROW_PIXELS, "height": height} | options
    )
    if shown.shape != frame.shape:
        st.caption(
            f"Showing {len(shown):,} of {len(frame):,} rows and {shown.shape[1]:,} of {frame.shape[1]:,} columns."
        )
    if name:
        whole = frame.reset_index() if index else frame
        download("Save as CSV", lambda: csv_bytes(whole), f"{name}.csv", type="tertiary")
    return event


def figures(frame: pd.DataFrame, name: str | None = None, index: bool = False, **options: Any) -> Any:
    """A table of results, with its fractions to three decimals."""
    fractions = [column for column, dtype in frame.dtypes.items() if pd.api.types.is_float_dtype(dtype)]
    config = {str(column): st.column_config.NumberColumn(format="%.3f") for column in fractions}
    return table(frame, name, index, column_config=config | options.pop("column_config", {}), **options)


def chart(figure: Any, **options: Any) -> Any:
    """An Altair chart in the workbench's own theme."""
    return st.altair_chart(figure, **{"theme": None, "width": "content"} | options)


def download(label: str, content: bytes | Callable[[], bytes], file_name: str, **options: Any) -> None:
    """A download. Content that is a function is made only when the button is pressed."""
    safe_name = re.sub(r'[\\/:*?"<>|\x00-\x1f]', "-", file_name)
    options.setdefault("key", f"download:{label}:{file_name}")
    st.download_button(label, content, safe_name, on_click="ignore", icon=":material/download:", **options)
