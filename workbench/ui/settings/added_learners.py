"""Learners beyond the ticked ones: existing scores, and copies with a name and predictors of their own."""

import shlex
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

import streamlit as st

from workbench import Dataset
from workbench.api.codebooks import column_titles
from workbench.api.declarations import Options, Score, parse_candidate, spell, typed_number, with_name
from workbench.api.keywords import STUDY_OPTIONS
from workbench.api.setup import flags_of, short_line
from workbench.errors import WorkbenchError
from workbench.ui.display import plain
from workbench.ui.forms import form_values, line_form
from workbench.ui.inputs import forget, kept, mistyped, number_box
from workbench.ui.settings.flags import flags_form
from workbench.ui.workspace import Workspace

Kinds = Mapping[str, type[Options]]

ADDED = "added-learners"  # the key of each one's form, which ends in its kind and a number that is never used again
MOST_LABELS = 20
SCALES = {
    "classes": {"risk": "A risk, from 0 to 1", "percent": "A risk, in percent", "points": "Points or grades"},
    "number": {"outcome": "A prediction, in the outcome's units", "points": "Points or grades"},
}
DIRECTIONS = {"higher": "Higher values", "lower": "Lower values"}
BUTTONS = {
    "score": ("Add an existing score", "Is a model better than the score in use? The score must be a column."),
    "copy": ("Add a learner with its own predictors", "Does a marker add anything? Add the model that lacks it."),
}


def added_learners(space: Workspace, dataset: Dataset, task: str, suited: Kinds) -> list[str]:
    """The lines of those that are complete."""
    keys, lines = space.choices.setdefault(ADDED, []), []
    target = space.setup.target()
    columns = {name: title for name, title in column_titles(dataset).items() if name != target}

    def remove(key: str) -> None:
        keys[:] = [each for each in keys if each != key]
        forget(space, f"{key}:")

    with st.container():
        for key in keys:
            with st.container(border=True):
                is_score = key.startswith("added:score:")
                line = _score(space, key, columns, task) if is_score else _copy(key, columns, suited)
                lines += [line] if line else []
                st.button("Remove", key=f"remove:{key}", type="tertiary", on_click=remove, args=(key,))
    with st.container(horizontal=True):
        for kind, (label, tip) in BUTTONS.items():
            key = _next_key(space, kind)
            st.button(label, key=f"add:{key}", help=tip, icon=":material/add:", on_click=_add, args=(space, key))
    return lines


def _next_key(space: Workspace, kind: str) -> str:
    return f"added:{kind}:{space.choices.get('added-so-far', 0) + 1}"


def _add(space: Workspace, key: str) -> None:
    if key == _next_key(space, key.split(":")[1]):
        space.choices["added-so-far"] = int(key.rpartition(":")[2])
        space.choices.setdefault(ADDED, []).append(key)


def _score(space: Workspace, key: str, columns: Mapping[str, str], task: str) -> str:
    def box(field: str, **more: Any) -> dict[str, Any]:
        return {"key": f"{key}:{field}", "help": plain(Score.model_fields[field].description or ""), **more}

    def picked(label: str, field: str, titles: Mapping[str, str]) -> str | None:
        return kept(st.selectbox, label, list(titles), format_func=titles.get, **box(field, placeholder="automatic"))

    first, second, third = st.columns(3)
    with first:
        column = kept(st.selectbox, "Column of the existing score", columns, format_func=columns.get, **box("column"))
    with second:
        name = _name(key, "Name of the score")
    if column is None:
        space.note_mistake("Choose the column of the existing score, or remove it.")
        return ""
    with third:
        words: dict[str, Any] = {"column": column, "scale": picked("What it holds", "scale", SCALES[task])}
    cells = iter(st.columns(3))
    labels = space.setup.labels(column)[:MOST_LABELS] if space.setup.kind(column) in ("category", "text") else ()
    if labels:
        with next(cells):
            order = kept(st.multiselect, "Its categories, from the lowest risk up", labels, **box("order"))
            words["order"] = tuple(order)
    elif task == "classes":
        with next(cells):
            words["direction"] = picked("What means more risk", "direction", DIRECTIONS)
    with next(cells):
        how = {"no": "As it stands", "yes": "Calibrated in each training fold"}
        calibrate = kept(st.selectbox, "Use it", list(how), default="no", format_func=how.get, **box("calibrate"))
    if calibrate == "no" and task == "classes" and words["scale"] in (None, "points"):
        with next(cells):
            label, cut = "Call positive from (points only)", box("cut", placeholder="automatic")
            cut["key"] += "-label" if labels else ""
            if labels:
                words["cut"] = kept(st.selectbox, label, labels, **cut)
            else:
                words["cut"] = number_box(label, **cut)
    words["calibrate"] = calibrate == "yes" or None
    options = (f"{field}={shlex.quote(spell(value))}" for field, value in words.items() if value not in (None, ()))
    return checked(with_name(" ".join([Score.name, *options]), name), Score.title)


def _copy(key: str, columns: Mapping[str, str], suited: Kinds) -> str:
    titles = {name: kind.title for name, kind in suited.items()}
    usual = next(name for name in suited if name in ("logistic", "linear"))
    first, second, third = st.columns(3)
    with first:
        kind = kept(st.selectbox, "Learner", list(titles), key=f"{key}:kind", default=usual, format_func=titles.get)
    with second:
        name = _name(key, "Name of the learner")
    with third:
        tip = "It is given only these. An existing score can be among them."
        own = kept(
            st.multiselect,
            "Its predictors",
            columns,
            key=f"{key}:columns",
            format_func=columns.get,
            placeholder="all",
            help=tip,
        )
    line = options_line(kind, suited[kind], {name: columns[name] for name in own} or columns, key)
    return checked(
        with_name(f"only columns={shlex.quote(spell(tuple(own)))} | {line}" if own else line, name), titles[kind]
    )


def _name(key: str, label: str) -> str | None:
    tip = "What tables, charts and reports call it."
    return kept(st.text_input, label, key=f"{key}:name", default="", placeholder="optional", help=tip).strip() or None


def options_line(name: str, kind: type[Options], columns: Collection[str], key: str) -> str:
    """A learner's line, from the form of its options."""
    if not kind.model_fields:
        return name
    folded = f"options-of:{name}" if key == "learner" else f"options-of:{key}"
    with st.expander(plain(f"Options of {kind.title}"), key=folded):
        if flags_of(kind) is None:
            return line_form(kind, key, columns, search=True)
        return flags_form(kind, name, f"{key}:{name}")


def options_values(line: str, suited: Kinds, key: str) -> tuple[str, dict[str, Any]] | None:
    """The learner and what its form must hold to spell this line, if it can."""
    short = short_line(line) or ""
    name, _, flags = short.partition(" ")
    if name not in suited:
        return None
    values = form_values(suited[name], key, short) if flags_of(suited[name]) is None else {f"{key}:{name}": flags}
    return None if values is None else (name, values)


def checked(line: str, label: str) -> str:
    try:
        parse_candidate(line)
    except WorkbenchError as error:
        mistyped(label, str(error))
    return line


def adopt_added(space: Workspace, line: str, suited: Kinds) -> bool:
    """Add a form that spells this line. It is False where none can."""
    try:
        candidate = parse_candidate(line)
    except WorkbenchError:
        return False
    key, learner = _next_key(space, "score" if candidate.is_score else "copy"), candidate.learner
    if isinstance(learner, Score):
        if learner.order and learner.direction:
            return False
        own = dict(learner) | {"order": list(learner.order), "calibrate": spell(learner.calibrate), "cut": None}
        own["cut-label"] = learner.cut
        with suppress(WorkbenchError):
            own["cut"] = typed_number(learner.cut or "")
        values = {f"{key}:{field}": value for field, value in own.items()}
    elif not candidate.steps and (found := options_values(learner.line(), suited, key)):
        values = found[1] | {f"{key}:kind": found[0], f"{key}:columns": list(candidate.columns)}
    else:
        return False
    _add(space, key)
    space.choices |= values | {f"{key}:name": candidate.name if candidate.is_named else ""}
    return True


def reference_form(space: Workspace, lines: Sequence[str]) -> None:
    titles = {}
    for line in lines:
        with suppress(WorkbenchError):
            if not (candidate := parse_candidate(line)).learner.abilities.ignores_predictors:
                titles[candidate.name] = candidate.title
    option = STUDY_OPTIONS["reference"]
    shared: dict[str, Any] = {"store": space.asked, "help": plain(option.help), "placeholder": "automatic"}
    with st.columns(3)[0]:
        kept(st.selectbox, option.title, list(titles), key=option.name, format_func=titles.get, **shared)
