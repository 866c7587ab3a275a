"""Widgets whose values outlive a refresh, and forms made from declared options."""

import shlex
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, Literal, TypeVar, get_args, get_origin

import streamlit as st
from pydantic.fields import FieldInfo
from streamlit.delta_generator import DeltaGenerator

from workbench.api.declarations import Options, spell, value_type
from workbench.api.keywords import Option
from workbench.ui.display import explained, plain
from workbench.ui.workspace import Workspace, workspace

T = TypeVar("T")
FIELDS_IN_A_ROW = 3


def kept(
    widget: Callable[..., Any],
    label: str,
    options: Iterable[Any] | None = None,
    *,
    key: str,
    default: Any = None,
    store: dict[str, Any] | None = None,
    changed: Callable[[Any], None] | None = None,
    clearable: bool = False,
    **keywords: Any,
) -> Any:
    """Any Streamlit input, with its value held in the workspace: `kept(st.selectbox, "Axis", names, key="x")`.

    It survives a refresh and a visit to another page. A held value that is no longer an option gives way to `default`.
    `changed` is given each new value. A box with no default can be emptied again, as can a `clearable` one.
    """
    space = workspace()
    held = space.choices if store is None else store
    value = held.get(key, default)
    options = None if options is None else list(options)
    if value is None and None not in (options or ()):
        value = default
    if options is not None:
        keywords["options"] = options
        asked = value
        if widget == st.multiselect:
            asked, value = list(value or ()), [each for each in value or () if each in options]
        elif value not in options:
            value = default
        if store is space.asked and value != asked and held.get(key) is not None:
            held[key] = value or None  # the study must not keep a choice that the page no longer shows
            st.rerun()
        if widget == st.selectbox and (default is None or clearable) and None not in options:
            keywords["index"] = None
    elif widget == st.number_input and default is None:
        keywords["value"] = None
    name = f"{space.token}:{key}"
    if name not in st.session_state or st.session_state[name] != value:
        st.session_state[name] = value

    def hold() -> None:
        held[key] = st.session_state[name]
        if changed:
            changed(held[key])

    return widget(label, key=name, on_change=hold, **keywords)


def forget(space: Workspace, prefix: str) -> None:
    """Empty every form whose key starts so."""
    for key in [key for key in space.choices if key.startswith(prefix)]:
        del space.choices[key]


def removable(lines: list[str], key: str, after: str = "") -> None:
    """A list of lines, each with a button that takes it out."""
    for index, line in enumerate(lines):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(line + after)
            st.button("Remove", key=f"remove:{key}:{index}", type="tertiary", on_click=lines.__delitem__, args=(index,))


def option_input(option: Option, store: dict[str, Any], offered: Sequence[str] = (), **keywords: Any) -> None:
    """The widget for a field of a Study or a Reading, chosen by its type. `offered` are values to pick from."""
    origin = get_origin(option.type)
    offered = get_args(option.type) if origin is Literal else offered
    shared: dict[str, Any] = {"key": option.name, "store": store, "help": plain(option.help)}
    unset: dict[str, Any] = shared | {"placeholder": "none" if origin in (tuple, dict) else "automatic"} | keywords
    if option.type is bool:
        kept(st.toggle, option.title, default=option.default, **shared)
    elif offered and origin is tuple:
        kept(st.multiselect, option.title, offered, wrap=True, **unset)
    elif offered:
        kept(st.selectbox, option.title, offered, default=option.default, **unset)
    elif option.type in (int, float):
        least, most, usual = (
            None if each is None else option.type(each) for each in (option.least, option.most, option.default)
        )
        unset |= {
            "min_value": least,
            "max_value": most,
            "step": option.type(1),
            "format": "%d" if option.type is int else "%g",
        }
        kept(st.number_input, option.title, default=usual, **unset)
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


def in_rows(items: Sequence[T], width: int = FIELDS_IN_A_ROW) -> Iterator[tuple[DeltaGenerator, T]]:
    """Each item with its cell of a grid."""
    for start in range(0, len(items), width):
        yield from zip(st.columns(width), items[start:], strict=False)


def line_form(
    kind: type[Options], key: str, columns: Sequence[str] = (), skip: Collection[str] = (), search: bool = False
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


def label_of(name: str, field: FieldInfo) -> str:
    return field.title or (name if len(name) == 1 else name.replace("_", " ").capitalize())


def _input(name: str, field: FieldInfo, key: str, columns: Sequence[str], search: bool) -> str:
    """One option's value as typed, or nothing where it is left alone."""
    label = label_of(name, field)
    unset = (
        "choose one" if field.is_required() else "automatic" if field.default in (None, ()) else spell(field.default)
    )
    shared: dict[str, Any] = {"key": key, "help": plain(field.description or ""), "placeholder": unset}
    annotation = value_type(field.annotation)
    if name == "column":
        return kept(st.selectbox, label, columns, **shared) or ""
    if name == "columns":
        shared["placeholder"] = "all that suit"
        return spell(tuple(kept(st.multiselect, label, columns, **shared)))
    if annotation is bool or get_origin(annotation) is Literal:
        choices = [spell(value) for value in get_args(annotation) or (True, False)]
        if search:
            return "/".join(kept(st.multiselect, label, choices, **shared))
        return kept(st.selectbox, label, choices, default=unset if unset in choices else None, **shared) or ""
    return kept(st.text_input, label, default="", **shared).strip()
