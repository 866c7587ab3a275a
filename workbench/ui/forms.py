"""Forms made from declared options."""

import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from typing import Any, Literal, TypeVar, get_args, get_origin

import streamlit as st
from pydantic.fields import FieldInfo
from streamlit.delta_generator import DeltaGenerator

from workbench.api.declarations import Options, settings, spell, split_list, typed_number, value_type
from workbench.api.keywords import Option
from workbench.errors import WorkbenchError
from workbench.ui.display import explained, plain
from workbench.ui.inputs import kept, mistyped, number_box, number_list
from workbench.ui.workspace import workspace

T = TypeVar("T")
FIELDS_IN_A_ROW = 3
TERMS = ("splines", "interactions", "reference")  # the lists of a regression
MOST_PAIRED = 80  # the pairs of more columns are too many to list, and are typed
BETWEEN_SEARCHED = re.compile(r"(/|\.\.)")


def option_input(option: Option, store: dict[str, Any], offered: Collection[str] = (), **keywords: Any) -> None:
    """The widget for a field of a Study or a Reading, chosen by its type. `offered` are values to pick from."""
    origin = get_origin(option.type)
    offered = get_args(option.type) if origin is Literal else offered
    shared: dict[str, Any] = {"key": option.name, "store": store, "help": plain(option.help)}
    unset: dict[str, Any] = (
        shared | {"placeholder": "none" if origin in (tuple, dict) else "automatic"} | _worded(offered) | keywords
    )
    if option.type is bool:
        kept(st.toggle, option.title, default=option.default, **shared)
    elif offered and origin is tuple:
        kept(st.multiselect, option.title, offered, wrap=True, **unset)
    elif offered:
        kept(st.selectbox, option.title, offered, default=option.default, **unset)
    elif option.type in (int, float):
        limits: dict[str, Any] = {"whole": option.type is int, "least": option.least, "most": option.most}
        number_box(option.title, default=option.default, **limits, **unset)
    elif origin in (tuple, dict):

        def take(text: str) -> None:
            with explained():
                store[option.name] = option.parsed([line.strip() for line in text.splitlines() if line.strip()])

        held = store.get(option.name) or ()
        lines = [f"{old}={new}" for old, new in held.items()] if isinstance(held, dict) else held
        unset["store"] = {option.name: "\n".join(lines)}
        kept(st.text_area, f"{option.title}, one a line", changed=take, **unset)
    else:
        kept(st.text_input, option.title, default=option.default or "", **unset)


def _worded(offered: Collection[str]) -> dict[str, Any]:
    """Columns may come with their words, as those of `Workspace.columns` do."""
    return {"format_func": lambda name: offered.get(name, name)} if isinstance(offered, dict) else {}


def in_rows(items: Sequence[T], width: int = FIELDS_IN_A_ROW) -> Iterator[tuple[DeltaGenerator, T]]:
    """Each item with its cell of a grid."""
    for start in range(0, len(items), width):
        yield from zip(st.columns(width), items[start:], strict=False)


def line_form(
    kind: type[Options], key: str, columns: Collection[str] = (), skip: Collection[str] = (), search: bool = False
) -> str:
    """The line that a form spells. With `search`, an option can be given several values."""
    fields = [(name, field) for name, field in kind.model_fields.items() if name not in skip]
    words = [kind.name]
    for cell, (name, field) in in_rows(fields):
        with cell:
            text = _input(name, field, f"{key}:{kind.name}:{name}", columns, search)
        if text:
            words.append(f"{name}={shlex.quote(text)}")
    return " ".join(words)


def form_values(kind: type[Options], key: str, line: str) -> dict[str, Any] | None:
    """What a `line_form` with `search` must hold to spell this line, or None if it cannot spell it exactly."""
    words = settings(line)
    if list(words) != [name for name in kind.model_fields if name in words]:
        return None
    values: dict[str, Any] = {}
    for name, text in words.items():
        annotation = value_type(kind.model_fields[name].annotation)
        value: Any = text
        numbers = BETWEEN_SEARCHED.split(text)[::2] if annotation in (int, float) else []
        if annotation is bool or get_origin(annotation) is Literal:
            value = text.split("/")
            if not set(value) <= set(map(spell, get_args(annotation) or (True, False))):
                return None
        elif name == "columns" or name in TERMS:
            value = split_list(text)
        elif get_args(annotation) == (float, ...):
            value = numbers = split_list(text)
        try:
            if any(spell(typed_number(number, annotation is int)) != number for number in numbers):
                return None
        except WorkbenchError:
            return None
        values[f"{key}:{kind.name}:{name}"] = value
    return values


def label_of(name: str, field: FieldInfo) -> str:
    return field.title or (name if len(name) == 1 else name.replace("_", " ").capitalize())


def _input(name: str, field: FieldInfo, key: str, columns: Collection[str], search: bool) -> str:
    """One option's value as typed, or nothing where it is left alone."""
    label = label_of(name, field)
    unset = (
        "choose one" if field.is_required() else "automatic" if field.default in (None, ()) else spell(field.default)
    )
    shared: dict[str, Any] = {"key": key, "help": plain(field.description or ""), "placeholder": unset}
    annotation = value_type(field.annotation)
    if name in ("column", "columns", "splines"):
        shared |= _worded(columns)
    if name == "column":
        return kept(st.selectbox, label, columns, **shared) or ""
    if name == "columns":
        shared["placeholder"] = "all that suit"
        return spell(tuple(kept(st.multiselect, label, columns, **shared)))
    if name in TERMS:
        predictors = set(workspace().predictors if columns else ())
        usable = [each for each in columns if each in predictors]
        offered = _pairs(usable) if name == "interactions" else usable if name == "splines" else ()
        return _terms(label, offered, shared)
    if annotation is bool or get_origin(annotation) is Literal:
        choices = [spell(value) for value in get_args(annotation) or (True, False)]
        if search:
            return "/".join(kept(st.multiselect, label, choices, **shared))
        return kept(st.selectbox, label, choices, default=unset if unset in choices else None, **shared) or ""
    if search and annotation in (int, float):
        return _searched(label, annotation is int, shared)
    return typed_input(label, annotation, **shared)


def _terms(label: str, offered: Collection[str], keywords: dict[str, Any]) -> str:
    """A regression's terms, picked or typed."""
    keywords["placeholder"] = "none" if offered else "type one, then Enter"
    return spell(tuple(kept(st.multiselect, label, offered, accept_new_options=True, **keywords)))


def _pairs(columns: Collection[str]) -> list[str]:
    return [":".join(pair) for pair in combinations(columns, 2)] if len(columns) <= MOST_PAIRED else []


def typed_input(label: str, annotation: Any, **keywords: Any) -> str:
    """An option that is typed and not picked, as a line would spell it."""
    if annotation in (int, float):
        number = number_box(label, whole=annotation is int, **keywords)
        return "" if number is None else spell(number)
    if get_args(annotation) == (float, ...):
        return spell(numbers) if (numbers := number_list(label, **keywords)) else ""
    return kept(st.text_input, label, default="", **keywords).strip()


def _searched(label: str, whole: bool, keywords: dict[str, Any]) -> str:
    """A number, or those to search among: 1/10/100 or 0,1..100."""
    if not (text := kept(st.text_input, label, default="", **keywords).strip()):
        return ""
    parts = BETWEEN_SEARCHED.split(text)
    try:
        parts[::2] = [spell(typed_number(part, whole)) for part in parts[::2]]
    except WorkbenchError as error:
        mistyped(label, str(error))
        return ""
    return "".join(parts)
