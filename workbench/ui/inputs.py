"""Inputs whose values belong to the workspace, so that they outlive another page, a refresh and a finished job."""

from collections.abc import Callable, Iterable
from typing import Any

import streamlit as st

from workbench.api.declarations import spell, typed_number
from workbench.errors import WorkbenchError
from workbench.ui.display import notice
from workbench.ui.input_kinds import KINDS, Input
from workbench.ui.workspace import Typed, Workspace, run_again, workspace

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
    **keywords: Any,
) -> Any:
    """Any Streamlit input, with its value held in the workspace: `kept(st.selectbox, "Axis", names, key="x")`.

    A held value that is no longer an option gives way to `default`. `changed` is given each new value.
    """
    space = workspace()
    held = space.choices if store is None else store
    kind = KINDS.get(widget, Input)(options, default, keywords)
    value = kind.usable(held.get(key))
    if store is space.asked and held.get(key) not in (None, value):
        held[key] = value or None  # the study must not keep a choice that the page no longer shows
        run_again()

    # A value that is set from here may never reach a widget whose script is still loading, which then answers with its
    # default. So the held value is the default, and a value that the analyst did not type makes a new widget.
    drawn = kind.on_screen(value)
    version, last = space.shown.get(key, (0, drawn))
    version += last != drawn
    space.shown[key], name = (version, drawn), f"{space.token}:{key}:{version}"

    def hold() -> None:
        answer, (latest, seen) = given(name), space.shown[key]
        if kind.on_screen(answer) == (seen if latest == version else drawn):
            return  # when leaving a page cuts its run short, Streamlit calls back every widget, changed or not
        if not kind.takes(answer):
            space.shown[key] = (version + 1, drawn)
            return
        held[key], space.shown[key] = answer, (version, kind.on_screen(answer))
        if changed:
            changed(answer)

    widget(label, key=name, on_change=hold, **kind.arguments(value))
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
    hint: str = "",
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
            space.typed[key] = Typed(text, None, f"{error} {hint}".strip())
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


def search_box(label: str, **keywords: Any) -> str:
    return kept(st.text_input, label, default="", icon=":material/search:", label_visibility="collapsed", **keywords)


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


def discard_button(prefix: str, key: str) -> None:
    st.button("Discard it", key=key, type="tertiary", on_click=forget, args=(workspace(), prefix))
