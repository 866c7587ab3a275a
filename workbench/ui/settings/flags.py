"""The options of one of Weka's schemes or filters, which are typed as Weka spells them."""

import streamlit as st

from workbench.api.declarations import Options
from workbench.api.setup import flags_of
from workbench.ui.display import footnote, plain
from workbench.ui.inputs import kept


def flags_form(kind: type[Options], name: str, key: str) -> str:
    """The line that starts with `name`."""
    if not (flags := flags_of(kind)):
        return name
    usual = kind().line().partition(" ")[2]
    text = kept(st.text_input, plain(f"Flags of {kind.title}"), key=key, default="", placeholder=usual)
    footnote(*(f"{flag}: {meaning}" for flag, meaning in flags.items()))
    return f"{name} {text}".strip()
