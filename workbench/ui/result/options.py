"""The inputs for a view's options, made from their declarations."""

from typing import Any, TypeVar, get_origin

import streamlit as st
from pydantic.fields import FieldInfo

from workbench.api.declarations import Offer, Share, Slider, Subject, Switch, View, spell, value_type
from workbench.ui.display import TITLES, plain
from workbench.ui.forms import label_of, typed_input
from workbench.ui.inputs import kept
from workbench.ui.workspace import workspace

AS_SCORED = "as in the table of scores"
RISKS = [AS_SCORED, *(f"{step / 100:g}" for step in range(101))]
WIDTH = 300
OF_COLUMNS = ("column", "columns", "predictor", "x", "y")  # the options that name some

V = TypeVar("V", bound=View)


def view_form(kind: type[V], on: object, asked: dict[tuple, str], store: dict[str, Any] | None = None) -> V | None:
    """The view that the inputs spell, or None while a needed one is empty. `on` is what it looks at.

    `asked` has the options that the tab has shown so far, as typed. Views that declare one alike share it.
    The choices are held in `store`, or else with the result on show.
    """
    declared = {name: (name, *field.metadata) for name, field in kind.model_fields.items()}
    hidden: set[str] = set()
    store = workspace().looking if store is None else store
    if new := [name for name in declared if declared[name] not in asked]:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            for name in new:
                field, key = kind.model_fields[name], option_key(kind.name, name)
                earlier = {each: asked.get(declared[each]) for each in declared}
                asked[declared[name]] = typed = "" if name in hidden else _input(name, field, on, earlier, key, store)
                if typed == spell(True):
                    hidden.update(*(mark.hides for mark in field.metadata if isinstance(mark, Switch)))
    words = {name: asked[key] for name, key in declared.items() if asked[key]}
    if any(field.is_required() and name not in words for name, field in kind.model_fields.items()):
        return None
    return kind.from_words(words)


def option_key(view: str, name: str) -> str:
    return f"view:{view}:{name}"


def _input(name: str, field: FieldInfo, on: Any, earlier: dict, key: str, store: dict[str, Any]) -> str:
    label, annotation = label_of(name, field), value_type(field.annotation)
    shared: dict[str, Any] = {"key": key, "store": store, "help": plain(field.description or "")}
    for mark in field.metadata:
        if isinstance(mark, Slider):
            risk = kept(st.select_slider, label, RISKS, default=AS_SCORED, width=2 * WIDTH, **shared)
            return "" if risk == AS_SCORED else risk
        if isinstance(mark, Share):  # no share has thousands, so a comma can only mark its decimals
            return kept(st.text_input, label, default="", width=WIDTH, **shared).strip().replace(",", ".")
        if isinstance(mark, Switch):
            return spell(kept(st.toggle, label, default=mark.default(on), **shared))
        if isinstance(mark, Offer):
            if not (values := [each for each in mark.values(on) if each != earlier.get(mark.apart_from)]):
                return ""
            shared |= {"width": WIDTH, "placeholder": "choose one" if field.is_required() else "automatic"}
            if name in OF_COLUMNS:
                shared["format_func"] = (on.result if isinstance(on, Subject) else on).titles.with_name
            if get_origin(annotation) is tuple:
                return spell(tuple(kept(st.multiselect, label, values, **shared)))
            if name == "learner" and isinstance(on, Subject):
                shared["format_func"] = lambda learner: on.result.titled.run(learner).called
            if name == "measure":
                shared["format_func"] = TITLES.get
            if (default := mark.default(on)) is not None and default == earlier.get(mark.apart_from):
                default = values[0]
            return kept(st.selectbox, label, values, default=default, **shared) or ""
    if annotation is bool:
        return spell(kept(st.toggle, label, default=field.default, **shared))
    unset = "" if field.is_required() or field.default is None else spell(field.default)
    if column := earlier.get("column"):  # a cut in age is none in blood pressure
        shared["key"] += f":{column}"
    return typed_input(label, annotation, placeholder=unset, width=WIDTH, **shared)
