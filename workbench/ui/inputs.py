"""Inputs whose values belong to the workspace, so that they outlive another page, a refresh and a finished job."""

from collections.abc import Callable, Iterable
from copy import copy
from typing import Any

import streamlit as st

from workbench.api.declarations import spell, typed_number
from workbench.errors import WorkbenchError
from workbench.ui.display import notice
from workbench.ui.workspace import Typed, Workspace, workspace

File = tuple[str, bytes]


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

    A held value that is no longer an option gives way to `default`. `changed` is given each new value.
    A box with no default can be emptied again, as can a `clearable` one.
    """
    space = workspace()
    held = space.choices if store is None else store
    options = None if options is None else list(options)
    value = held.get(key, default)
    if value is None and None not in (options or ()):
        value = default
    if options is not None:
        asked = list(value or ()) if widget == st.multiselect else value
        if widget == st.multiselect:
            options += [each for each in asked if keywords.get("accept_new_options") and each not in options]
            value = [each for each in asked if each in options]
        elif value not in options:
            value = default
        if store is space.asked and value != asked and held.get(key) is not None:
            held[key] = value or None  # the study must not keep a choice that the page no longer shows
            st.rerun()
        if widget == st.selectbox and (default is None or clearable) and None not in options:
            options = [None, *options]
            keywords["format_func"] = _naming_none(keywords.get("format_func", str), keywords.pop("placeholder", None))
        keywords["options"] = options

    # A value that is set from here may never reach a widget whose script is still loading, which then answers with its
    # default. So the held value is the default, and a value that the analyst did not type makes a new widget.
    # The browser knows an option by its text, so other words for the same value make a new one too.
    def on_screen(chosen: Any) -> Any:
        worded = keywords.get("format_func", str)
        return copy(chosen), worded(chosen) if widget == st.selectbox and chosen in (options or ()) else None

    version, last = space.shown.get(key, (0, on_screen(value)))
    version += last != on_screen(value)
    space.shown[key], name = (version, on_screen(value)), f"{space.token}:{key}:{version}"

    def hold() -> None:
        # When leaving a page cuts its run short, Streamlit calls back every widget, changed or not.
        latest, seen = space.shown[key]
        if on_screen(given(name)) == (seen if latest == version else on_screen(value)):
            return
        if widget == st.selectbox and given(name) not in (options or ()):
            space.shown[key] = (version + 1, on_screen(value))  # picked from a list that has changed meanwhile
            return
        held[key] = given(name)
        space.shown[key] = (version, on_screen(held[key]))
        if changed:
            changed(held[key])

    widget(label, key=name, on_change=hold, **_starting_at(widget, value, options), **keywords)
    return value


def given(name: str) -> Any:
    """A widget's value, for its callback. Looking it up by key would let a later click cut the callback short."""
    return st.session_state.to_dict().get(name)


def was_pressed(label: str, key: str | None = None, **keywords: Any) -> bool:
    """A button. Unlike Streamlit's, its press is not lost when another click cuts the run short of it."""
    presses, key = workspace().presses, key or f"button:{label}"
    st.button(label, key=key, on_click=presses.add, args=(key,), **keywords)
    if key not in presses:
        return False
    presses.remove(key)
    return True


def _naming_none(name: Callable[[Any], Any], nothing: str | None) -> Callable[[Any], str]:
    return lambda option: f"({nothing or 'choose one'})" if option is None else str(name(option))


def _starting_at(widget: Callable[..., Any], value: Any, options: list[Any] | None) -> dict[str, Any]:
    if widget in (st.selectbox, st.radio):
        return {"index": options.index(value) if options and value in options else None}
    if widget in (st.segmented_control, st.pills):
        return {"default": value if value in (options or ()) else None, "required": True}
    return {"default" if widget == st.multiselect else "value": value}


def number_box(
    label: str,
    *,
    key: str,
    default: float | None = None,
    whole: bool = False,
    least: float | None = None,
    most: float | None = None,
    store: dict[str, Any] | None = None,
    changed: Callable[[Any], None] | None = None,
    **keywords: Any,
) -> Any:
    """The one input for a number. Text that is none is marked, and stops the page's work: see `Workspace.check`."""
    space = workspace()
    held = space.choices if store is None else store
    value, typed = held.get(key), space.typed.get(key)
    if typed is None or typed.value != value:
        typed = Typed("" if value is None else spell(value), value)

    def take(text: str) -> None:
        try:
            space.typed[key] = Typed(text, typed_number(text, whole, least, most) if text.strip() else None)
        except WorkbenchError as error:
            space.typed[key] = Typed(text, None, str(error))
        held[key] = space.typed[key].value
        if changed:
            changed(held[key])

    if default is not None:
        keywords["placeholder"] = spell(default)
    with st.container(gap="xsmall", width=keywords.pop("width", "stretch")):
        kept(st.text_input, label, key=key, store={key: typed.text}, changed=take, autocomplete="off", **keywords)
        if typed.problem:
            mistyped(label, typed.problem)
    return default if value is None else value


def number_list(label: str, *, key: str, store: dict[str, Any] | None = None, **keywords: Any) -> tuple[float, ...]:
    """Several numbers, given one at a time, so that a comma is only ever a decimal mark."""
    keywords["placeholder"] = "type one, then Enter"
    with st.container(gap="xsmall", width=keywords.pop("width", "stretch")):
        texts = kept(st.multiselect, label, (), key=key, store=store, accept_new_options=True, **keywords)
        try:
            return tuple(map(typed_number, texts))
        except WorkbenchError as error:
            mistyped(label, str(error))
            return ()


def mistyped(label: str, problem: str) -> None:
    """Mark a box whose text cannot be used."""
    notice(problem, "error")
    workspace().note_mistake(f"{label}: {problem}".replace("\\", ""))


def kept_files(label: str, *, key: str, several: bool = False, **keywords: Any) -> list[File]:
    """Uploads that the workspace holds, each with a button that removes it. A later file replaces one of its name."""
    space = workspace()
    files: list[File] = space.choices.get(key, [])
    # Streamlit's box forgets its files with the page, so it only hands them over, and is then replaced by an empty one.
    turn, _ = space.shown.get(key, (0, None))
    name = f"{space.token}:{key}:{turn}"

    def take() -> None:
        uploads = given(name) if several else [given(name)]
        if new := {each.name: each.getvalue() for each in uploads if each}:
            space.choices[key] = list(((dict(files) if several else {}) | new).items())
            space.shown[key] = (turn + 1, None)

    def remove(file_name: str) -> None:
        space.choices[key] = [file for file in space.choices[key] if file[0] != file_name]

    if several or not files:
        st.file_uploader(label, accept_multiple_files=several, key=name, on_change=take, **keywords)
    for file_name, _ in files:
        _removable_line(file_name, f"{key}:{file_name}", remove, file_name)
    return files


def removable(lines: list[str], key: str, after: str = "") -> None:
    """A list of lines, each with a button that takes it out."""

    def remove(line: str) -> None:
        lines[:] = [each for each in lines if each != line]

    for line in dict.fromkeys(lines):
        _removable_line(line + after, f"{key}:{line}", remove, line)


def _removable_line(text: str, key: str, remove: Callable[[str], None], which: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(text)
        st.button("Remove", key=f"remove:{key}", type="tertiary", on_click=remove, args=(which,))


def forget(space: Workspace, prefix: str) -> None:
    """Empty every form whose key starts so."""
    for held in (space.choices, space.typed):
        for key in [key for key in held if key.startswith(prefix)]:
            del held[key]
