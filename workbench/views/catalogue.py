"""Finding views: by name, by line, and those that a Result or its report has."""

from collections.abc import Iterable, Mapping
from typing import get_origin

from workbench.options import value_type
from workbench.registry import ROUTINE_FROM_TABLE, VIEWS
from workbench.study.result import Result
from workbench.views.result_view import ResultView


def view_called(name: str, options: Mapping[str, object]) -> ResultView:
    """A view from Python's keywords, where None leaves an option alone and one text may stand for a list of one."""
    kind = VIEWS.look_up(name)
    lists = {key for key, field in kind.model_fields.items() if get_origin(value_type(field.annotation)) is tuple}
    given = {key: [value] if key in lists and isinstance(value, str) else value for key, value in options.items()}
    return kind.checked({key: value for key, value in given.items() if value is not None}, name)


def parse_view(line: str) -> ResultView:
    """A view from a line such as `subgroups column=sex`."""
    return VIEWS.look_up((line.split() or [""])[0]).parse(line)


def views_of(result: Result, among: Iterable[str] = VIEWS) -> list[type[ResultView]]:
    return [kind for kind in map(VIEWS.look_up, among) if result.kind in kind.suits and kind.applies(result)]


def routine_views(result: Result, among: Iterable[str] = VIEWS) -> list[ResultView]:
    return [view for kind in views_of(result, among) for view in kind.routine(result)]


def report_views(result: Result, among: Iterable[str] = VIEWS) -> list[ResultView]:
    """The views of its report, in the order of the registry. The routine ones are sought `among` these names."""
    routine = [view for view in routine_views(result, among) if view.line() not in result.report.left_out]
    views = dict.fromkeys([*routine, *map(parse_view, result.report.views)])
    return sorted((view for view in views if not view.shows_patients), key=lambda view: list(VIEWS).index(view.name))


def kept_views(result: Result) -> list[ResultView]:
    """The views of its report that need more than the predictions, whose tables are therefore kept with it."""
    return [view for view in report_views(result, ROUTINE_FROM_TABLE) if view.needs != "predictions"]
