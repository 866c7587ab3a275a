"""A view's options: checking them, reading them from a line, and drawing the view with them."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any, get_type_hints

import pandas as pd
from pydantic import create_model

from workbench.charts.catalogue import SUPPLIED, VIEWS, view_called
from workbench.options import Record, settings, split_list
from workbench.study.result import Result

__all__ = ["VIEWS", "checked_options", "draw", "parse_view", "view_called", "view_key"]

LISTS = ("learners", "columns", "cuts")


def checked_options(name: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that are set, in the order of the view's parameters and with their types."""
    given = {key: [value] if key in LISTS and isinstance(value, str) else value for key, value in options.items()}
    checked = _options_of(name).checked(given, name)
    return {key: value for key, value in checked if value != type(checked).model_fields[key].default}


@cache
def _options_of(name: str) -> type[Record]:
    view = view_called(name)
    types = get_type_hints(view.function)
    fields: dict[str, Any] = {
        key: (types[key], ... if parameter.default is parameter.empty else parameter.default)
        for key, parameter in view.parameters.items()
        if key not in SUPPLIED
    }
    return create_model(name, __base__=Record, **fields)


def view_key(name: str, options: Mapping[str, Any]) -> str:
    """Where a view with these checked options stands in `Result.views`: its name, and then any options."""
    return f"{name}:{json.dumps(options, ensure_ascii=False, sort_keys=True)}" if options else name


def parse_view(line: str) -> tuple[str, dict[str, Any]]:
    """A view's name and checked options, from a line such as `subgroups column=sex`."""
    name = (line.split() or [""])[0]
    words = {key: split_list(text) if key in LISTS else text for key, text in settings(line).items()}
    return name, checked_options(name, words)


def draw(name: str, table: pd.DataFrame, result: Result, options: Mapping[str, Any], measure: str | None = None) -> Any:
    """A view's Altair chart. `measure` picks one, where its table has several."""
    view = view_called(name)
    if name == "calibration":
        return view.drawn(table, VIEWS["calibration-scores"].compute(result, None, options))
    if name == "confusion":
        counts = view.compute(result, None, {"learner": options["learner"]})
        return view.drawn(counts, options.get("shares", False), options["learner"])
    return view.drawn(table, by="label" if name == "classes" else "subgroup", key=measure)
