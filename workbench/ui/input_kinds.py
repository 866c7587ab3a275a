"""How Streamlit's inputs differ: what each can hold, how it is told its value, and what the browser knows it by."""

from collections.abc import Callable, Iterable
from copy import copy
from typing import Any

import streamlit as st


class Input:
    """One that takes any value, such as a text box or a switch. `keywords` are the widget's own."""

    def __init__(self, options: Iterable[Any] | None, default: Any, keywords: dict[str, Any]) -> None:
        self.options, self.default, self.keywords = list(() if options is None else options), default, keywords

    def usable(self, held: Any) -> Any:
        """What it can show of a held value."""
        return self.default if held is None else held

    def takes(self, answer: Any) -> bool:
        """Whether the browser's answer can be believed."""
        return True

    def on_screen(self, value: Any) -> Any:
        return copy(value)

    def arguments(self, value: Any) -> dict[str, Any]:
        """The keywords of a widget that starts at this value."""
        return self.keywords | {"value": value}


class Slider(Input):
    def usable(self, held: Any) -> Any:
        return held if held in self.options else self.default

    def arguments(self, value: Any) -> dict[str, Any]:
        return self.keywords | {"options": self.options, "value": value}


class Segments(Slider):
    def arguments(self, value: Any) -> dict[str, Any]:
        start = value if value in self.options else None
        return self.keywords | {"options": self.options, "default": start, "required": True}


class Radio(Slider):
    def arguments(self, value: Any) -> dict[str, Any]:
        start = self.options.index(value) if value in self.options else None
        return self.keywords | {"options": self.options, "index": start}


class SelectBox(Radio):
    """A box with no default can be emptied again, as can a `clearable` one: None is then its first option."""

    def __init__(self, options: Iterable[Any] | None, default: Any, keywords: dict[str, Any]) -> None:
        super().__init__(options, default, keywords)
        self.worded = name = keywords.get("format_func", str)
        if (keywords.pop("clearable", False) or default is None) and None not in self.options:
            nothing = f"({keywords.pop('placeholder', None) or 'choose one'})"
            self.options.insert(0, None)
            self.worded = keywords["format_func"] = lambda option: nothing if option is None else str(name(option))

    def usable(self, held: Any) -> Any:
        return self.default if held is None else super().usable(held)

    def takes(self, answer: Any) -> bool:
        return answer in self.options  # it may be picked from a list that has changed meanwhile

    def on_screen(self, value: Any) -> Any:
        """The browser knows an option by its text."""
        return value, self.worded(value) if value in self.options else None


class Several(Input):
    def on_screen(self, value: Any) -> Any:
        worded = self.keywords.get("format_func", str)
        return copy(value), [worded(each) for each in value if each in self.options]

    def usable(self, held: Any) -> Any:
        wanted = super().usable(held) or ()
        return [each for each in wanted if each in self.options or self.keywords.get("accept_new_options")]

    def arguments(self, value: Any) -> dict[str, Any]:
        typed = [each for each in value if each not in self.options]
        return self.keywords | {"options": self.options + typed, "default": value}


KINDS: dict[Callable[..., Any], type[Input]] = {
    st.select_slider: Slider,
    st.segmented_control: Segments,
    st.pills: Segments,
    st.radio: Radio,
    st.selectbox: SelectBox,
    st.multiselect: Several,
}
