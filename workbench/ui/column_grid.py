"""Every column as a card: its distribution by outcome, with its role and its type to change in place."""

import html
from collections.abc import Sequence
from functools import partial
from math import ceil
from typing import get_args

import streamlit as st

from workbench.api.keywords import Kind
from workbench.api.overview import Glance, Overview
from workbench.api.setup import Role
from workbench.errors import WorkbenchError, counted
from workbench.ui.display import footnote, notice, plain
from workbench.ui.forms import in_rows
from workbench.ui.inputs import kept, search_box
from workbench.ui.setup import change_outcome, change_type
from workbench.ui.workspace import Workspace

ACROSS, ON_A_PAGE = 4, 16
COLOURS = 8  # as many as style.css has
MOST_NAMED_BARS, MOST_IN_LEGEND = 6, 12
ROLE_NAMES = {"patient": "patient/group", "score": "existing score"}
WHY_IT_STAYS = {"patient": "Its values mark patients", "score": "It is a score under Options, Learners"}


def find_columns(space: Workspace, overview: Overview) -> list[str]:
    """The search box and the pages, for a row of controls. Gives the columns to show."""
    text = search_box(
        "Find a column",
        key="find-column",
        placeholder=f"Find among {counted(len(overview.roles), 'column')}",
        width=250,
        changed=lambda _: space.choices.pop("column-page", None),
    )
    names, page = overview.matching(text), 0
    if len(names) > ON_A_PAGE:
        page = kept(
            st.selectbox,
            "Page of columns",
            range(ceil(len(names) / ON_A_PAGE)),
            key="column-page",
            default=0,
            format_func=lambda at: f"{at * ON_A_PAGE + 1:,} to {min((at + 1) * ON_A_PAGE, len(names)):,}",
            label_visibility="collapsed",
            width=160,
        )
        last = (len(names) - 1) // ON_A_PAGE
        for label, to in (("Previous", max(page - 1, 0)), ("Next", min(page + 1, last))):
            turn = partial(space.choices.update, {"column-page": to})
            st.button(label, key=f"columns:{label}:{to}", type="tertiary", disabled=to == page, on_click=turn)
    others = [name for name in names if overview.roles[name] in ("predictor", "left out")]
    if text.strip() and len(others) > 1:
        for role, verb in (("left out", "Leave out"), ("predictor", "Use")):
            arguments = (space, overview, others, role)
            st.button(f"{verb} these {len(others):,}", key=f"all:{role}:{text}", on_click=_set_role, args=arguments)
    return names[page * ON_A_PAGE :][:ON_A_PAGE]


def column_grid(space: Workspace, overview: Overview, names: list[str]) -> None:
    if not names:
        notice("No column has that in its name or its label.")
        return
    colours = _colours(overview)
    keys = (
        f'<span><i style="background:{colour}"></i>{html.escape(label)}</span>'
        for label, colour in zip(overview.classes[:MOST_IN_LEGEND], colours, strict=False)
    )
    title = ""
    if overview.target and len(colours) > 1:
        title = f"<b>{html.escape(overview.titles.label(overview.target))}</b>"
    st.html(f'<div class="legend">{title}{"".join(keys)}</div>')
    for cell, glance in in_rows(space.memo("glances", (overview, names), lambda: overview.glances(names)), ACROSS):
        with cell.container(border=True, gap="xsmall"):
            _card(space, overview, glance, colours)


def _card(space: Workspace, overview: Overview, glance: Glance, colours: Sequence[str]) -> None:
    name, role = glance.name, overview.roles[glance.name]
    st.html(_picture(glance, overview.titles.title(name), role, overview.classes, colours))
    left, right = st.columns([6, 5], gap="xsmall")
    with left:
        kept(
            st.selectbox,
            plain(f"Role of {name}"),
            [each for each in get_args(Role) if each != "score" or role == "score"],
            key=f"role:{name}",
            store={},
            default=role,
            changed=partial(_set_role, space, overview, [name]),
            format_func=lambda role: ROLE_NAMES.get(role, role),
            label_visibility="collapsed",
        )
    with right:
        kept(
            st.selectbox,
            plain(f"Type of {name}"),
            get_args(Kind),
            key=f"type:{name}",
            store={},
            default=glance.kind,
            changed=partial(_set_type, space, name),
            label_visibility="collapsed",
        )
    column, wished, problem = space.choices.get("column-wish", (None, None, ""))
    if column == name and problem:
        notice(problem, "error")
    elif column == name and wished != role:
        why = WHY_IT_STAYS.get(role, "The audit, the design or a learner sets it aside")
        footnote(f"{why}, so it stays '{ROLE_NAMES.get(role, role)}'.")


def _set_role(space: Workspace, overview: Overview, names: list[str], role: Role) -> None:
    unused = [name for name in names if overview.roles[name] != "predictor"]
    change_outcome(space, space.setup.with_role(names, role, unused))
    space.choices.pop("column-wish", None)
    if role in ("predictor", "left out"):
        space.choices["column-wish"] = (names[0], role, "")


def _set_type(space: Workspace, name: str, kind: Kind) -> None:
    space.choices.pop("column-wish", None)
    try:
        change_type(space, name, kind)
    except WorkbenchError as error:
        space.choices["column-wish"] = (name, None, f"Its type was not changed. {error}")


def _colours(overview: Overview) -> list[str]:
    """Of two classes, the positive one has the warm colour."""
    places = list(range(len(overview.classes)))
    if overview.cohort and len(places) == 2 and overview.cohort.study.positive == overview.classes[0]:
        places.reverse()
    return [f"var(--class-{place % COLOURS})" for place in places]


def _picture(glance: Glance, title: str, role: Role, classes: Sequence[str], colours: Sequence[str]) -> str:
    """Plain boxes, which cost a page far less than a chart each would."""
    name, bands = html.escape(title), [html.escape(band) for band in glance.bands]
    tallest, bars = glance.counts.sum(axis=1).max(initial=1), []
    for band, counts in zip(bands, glance.counts.tolist(), strict=True):
        used = [each for each in zip(classes, colours, counts, strict=True) if each[2]]
        tip = "&#10;".join([band, *(f"{html.escape(label)}: {count:,}" for label, _, count in used)])
        parts = (f'<i style="height:{count / tallest:.1%};background:{colour}"></i>' for _, colour, count in used)
        bars.append(f'<div title="{tip}">{"".join(parts)}</div>')
    ticks, spread = bands, "named"
    if glance.on_a_scale:
        ticks, spread = [bands[0].partition(" to under ")[0], bands[-1].rpartition(" to under ")[2]], "ends"
    elif len(bands) > MOST_NAMED_BARS:
        ticks, spread = [bands[0], bands[-1]], "ends"
    shows_name = glance.name in (title, title.partition(" (")[0], "")
    in_file = "" if shows_name else f"<code>{html.escape(glance.name)}</code>"
    look = "bars" if glance.on_a_scale else "bars apart"
    gaps = f"{glance.missing:,} missing" if glance.missing else ""
    body = "".join(bars) or f"<p>{counted(glance.distinct, 'different value')}</p>"
    return (
        f'<div class="glance {role.replace(" ", "-")}"><header><b title="{name}">{name}</b><small>{gaps}</small>'
        f'</header>{in_file}<div class="{look}" role="img" aria-label="{name} by outcome">{body}</div>'
        f'<div class="ticks {spread}">{"".join(f"<span>{tick}</span>" for tick in ticks)}</div></div>'
    )
