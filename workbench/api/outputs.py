"""Tables and charts as files, and the checks that come before any work. `--help` imports this, so it stays light."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.disk import outputs
from workbench.disk.outputs import CSV, DOCUMENT, Inputs, Output
from workbench.disk.outputs import MODEL as MODEL
from workbench.disk.outputs import SCRIPT as SCRIPT
from workbench.disk.outputs import STUDY as STUDY
from workbench.disk.outputs import TEXT as TEXT

if TYPE_CHECKING:
    import pandas as pd

    from workbench.charts.theme import Chart
    from workbench.views.result_view import ResultView


def check_outputs(
    files: Iterable[tuple[Output, Path | None]], inputs: Inputs, overwrite: bool, reports: Iterable[Path] = ()
) -> None:
    """Refuse what could not be written or would lose something, so that either all is written or nothing."""
    reports = list(reports)
    outputs.check_outputs([*files, *((DOCUMENT, path) for path in reports)], inputs, overwrite)
    for path in reports:
        from workbench.report.write import check_ending

        check_ending(path)


def check_report(settings: Mapping[str, object], views: Iterable[str]) -> dict[str, "ResultView"]:
    """Refuse a report's settings or views that are misspelled. Gives each view by its line."""
    from workbench.study.report import Report
    from workbench.views.catalogue import parse_view

    parsed = {line: parse_view(line) for line in views}
    Report.checked(settings, "the report")
    return parsed


def as_csv(table: "pd.DataFrame") -> bytes:
    """A table with its numbers unrounded, and no text that a spreadsheet would run."""
    from workbench.data.result_csv import csv_bytes

    return csv_bytes(table)


def save_csv(table: "pd.DataFrame", path: str | Path, overwrite: bool = False) -> None:
    CSV.write(path, as_csv(table), overwrite=overwrite)


def save_examples(folder: Path, overwrite: bool = False) -> None:
    """Copy the example tables. A copy that has been changed since is refused."""
    from workbench.data.examples import examples

    files = {example.path.name: example.path for example in examples()}
    outputs.check_folder(folder, files, files.values(), overwrite)
    outputs.make_folder(folder)
    for name, source in files.items():
        DOCUMENT.write(folder / name, source.read_bytes(), overwrite=overwrite)


def chart_spec(chart: "Chart", dark: bool = False) -> dict[str, object]:
    """A chart as Vega-Lite, in the workbench's own theme."""
    from workbench.charts.screen import spec_of

    return spec_of(chart, dark)


def screen_specs(chart: "Chart", dark: bool = False, cells: bool = False) -> list[dict[str, object]]:
    """A chart's panels, each to fill its place on a page or, as `cells` of a matrix, to be clicked."""
    from workbench.charts.screen import clickable, filling, panels_of

    panels = panels_of(chart_spec(chart, dark))
    return [clickable(panel) if cells else filling(panel, len(panels) == 1) for panel in panels]
