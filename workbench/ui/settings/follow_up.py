"""The follow-up time, the horizon, and the other ways in which follow-up ends."""

from functools import partial

import streamlit as st

from workbench.api.keywords import STUDY_OPTIONS
from workbench.ui.display import plain
from workbench.ui.forms import option_input
from workbench.ui.inputs import kept, number_box
from workbench.ui.setup import change_outcome
from workbench.ui.workspace import Workspace


def time_box(space: Workspace, target: str) -> None:
    """Choosing a column here makes the outcome an event by a horizon."""
    chosen, times = space.asked.get("follow_up"), space.setup.time_columns()
    kept(
        st.selectbox,
        "Follow-up time",
        [name for name in space.columns if name != target and (name == chosen or name in times)],
        key="follow_up",
        store={"follow_up": chosen},
        format_func=space.columns.get,
        placeholder="none",
        help="Where patients were followed for different times: how long each was, or the date on which that ended.",
        changed=lambda name: change_outcome(space, space.setup.with_follow_up(name)),
    )


def follow_up_row(space: Workspace, target: str) -> None:
    """For an outcome that has its follow-up time."""
    setup = space.setup
    is_dated = setup.kind(space.asked["follow_up"]) == "date" or space.asked.get("follow_up_from")
    named = (*(space.asked.get("competing") or ()), *(space.asked.get("censored") or ()))
    labels = list(dict.fromkeys([*setup.classes(target), *(each for each in named if "=" in each)]))
    cells = iter(st.columns(5 if is_dated else 4, vertical_alignment="top"))
    with next(cells):
        time_box(space, target)
    if is_dated:
        dates = {name: title for name, title in space.columns.items() if setup.kind(name) == "date"}
        with next(cells):
            option_input(STUDY_OPTIONS["follow_up_from"], space.asked, dates, placeholder="choose a date")
    with next(cells):
        unit, tip = setup.follow_up_unit(), "The risk is predicted by this time, in the unit of the follow-up time."
        label = plain(f"Horizon ({unit})") if unit else "Horizon"
        hint = f"Type the number alone, in {unit or 'the unit of the follow-up time'}."
        hint += " A year is 365 days." if unit in ("", "days") else ""
        number_box(label, key="horizon", store=space.asked, hint=hint, help=tip)
    # Two values are the event and censoring, so there is nothing to choose.
    if len(labels) > 2 or space.asked.get("competing") or space.asked.get("censored"):
        for name, other, unset in (("competing", "censored", "none"), ("censored", "competing", "automatic")):
            with next(cells):
                moved = partial(_take_from, space, other)
                option_input(STUDY_OPTIONS[name], space.asked, labels, placeholder=unset, changed=moved)


def _take_from(space: Workspace, key: str, labels: list[str]) -> None:
    space.asked[key] = [each for each in space.asked.get(key) or () if each not in labels]
