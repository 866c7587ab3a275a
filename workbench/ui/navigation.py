"""The list of pages, and the ways from one to another."""

from importlib import import_module
from typing import Any, NoReturn

import streamlit as st

from workbench import Dataset
from workbench.api.comparison import Comparison
from workbench.ui.display import notice
from workbench.ui.inputs import given, kept, was_pressed
from workbench.ui.workspace import workspace

PAGES = {"data": "Data", "result": "Result", "model": "Model", "explore": "Explore", "history": "History"}
# A page, or each of its parts, is a module of `pages` with a function `show`. It is imported when first opened.
PARTS = {
    "model": {"predict": "Predict", "inside": "Inside a model"},
    "explore": {"maps": "Maps", "clusters": "Clusters", "experiment": "Several tables"},
}


def page(name: str) -> Any:
    return st.Page(lambda: _show(name), title=PAGES[name], url_path=name, default=name == "data")


def _show(name: str) -> None:
    if parts := PARTS.get(name):
        shared: dict[str, Any] = {"format_func": parts.get, "label_visibility": "collapsed"}
        name = kept(st.segmented_control, PAGES[name], parts, key=f"part:{name}", default=next(iter(parts)), **shared)
    import_module(f"workbench.ui.pages.{name}").show()


def go_to(name: str) -> NoReturn:
    given("workspace").bound_for = name  # before anything that could cut this run short
    st.switch_page(page(name), query_params={"w": workspace().token})


def point_to(name: str, reason: str, label: str) -> NoReturn:
    """Say why this page has nothing to show yet, offer the next step, and stop."""
    notice(reason)
    if was_pressed(label, type="primary"):
        go_to(name)
    st.stop()


def need_table() -> Dataset:
    """The open table. Without one, the page stops and points to where one is opened."""
    return workspace().dataset or point_to("data", "No table is open yet.", "Open a table")


def need_comparison() -> Comparison:
    """The result on show. Without one, the page stops and points to where one is made."""
    return workspace().comparison or point_to("data", "There is no result yet.", "Set up a comparison")
