"""Reading a .wbstudy of format 1, which had no Report: just a moved threshold, and tables under keys."""

import json
from dataclasses import replace
from typing import Any

from workbench.store.plain import checked
from workbench.study.lines import parse_candidate
from workbench.study.report import ViewTable
from workbench.study.result import Result
from workbench.views.catalogue import routine_views, view_called


def from_format_1(content: dict[str, Any]) -> Result:
    moved, tables = content.pop("moved_threshold"), content.pop("views")
    for run in content["runs"]:
        run["ignores_predictors"] = run["family"] in ("majority", "mean", "weka-zeror")
        run["title"] = _title(run["name"], run["line"])
        run["encodes"] = not run["family"].startswith("weka-")
    result = checked(Result, content | {"report": {"threshold": moved}})
    report, kept, routine = result.report, {}, routine_views(result)
    for key, table in tables.items():
        name, _, options = key.partition(":")
        whose = {"learner": table["learner"].iloc[0]} if name == "importance" else {}
        view = view_called(name, json.loads(options or "{}") | whose).reported(result)
        kept[view.line()] = ViewTable(table, str(table.attrs.get("note", "")), moved)
        table.attrs = {}
        report = report if view in routine else report.adding(view.line())
    return replace(result, report=report, kept=kept)


def _title(name: str, line: str) -> str:
    """A second run of one line has a number after its name."""
    candidate = parse_candidate(line)
    return candidate.title + name.removeprefix(candidate.name) if name.startswith(candidate.name) else name
