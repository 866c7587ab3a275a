"""What the commands that give a comparison print and write."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import workbench as wb
from workbench.api.outputs import CSV, SCRIPT, STUDY, TEXT, check_outputs, check_report
from workbench.cli.arguments import AsJson, Overwrite, Texts
from workbench.cli.printing import note, paragraph, print_findings, print_json, print_table, print_with_notes, say
from workbench.cli.process import load_distributions
from workbench.cli.writing import Attempt, writing
from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench import Result
    from workbench.api.comparison import Comparison
    from workbench.api.declarations import Shown, Watcher

Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Send the folds to a Dask cluster.")]
Reports = Annotated[
    list[Path] | None, Option("--report", metavar="OUT.html", help="Write a report: .html, .pdf, .docx, .xlsx or .zip.")
]
MOST_CLASSES_PRINTED = 12


@dataclass
class OutputOptions:
    as_json: AsJson = False
    views: Annotated[
        Texts, Option("--view", metavar="SPEC", help="Print and report a table: importance, 'subgroups column=sex'.")
    ] = None
    dropped: Annotated[Texts, Option("--drop-view", metavar="SPEC", help="Take a view out of the report.")] = None
    move_threshold: Annotated[
        float | None, Option(metavar="RISK", help="Score at a threshold chosen after seeing the results.")
    ] = None
    predictions: Annotated[Path | None, Option(metavar="OUT.csv", help="Write the held-out predictions.")] = None
    reports: Reports = None
    title: Annotated[str | None, Option(metavar="TEXT", help="The report's title.")] = None
    notes: Annotated[str | None, Option(metavar="TEXT", help="Your own text for the report.")] = None
    sections: Annotated[Texts, Option("--section", metavar="NAME", help="Report these sections only.")] = None
    classes: Annotated[Texts, Option("--draw-class", metavar="LABEL", help="A class whose curves to report.")] = None
    weka_text: Annotated[Path | None, Option(metavar="OUT.txt", help="Write the result as Weka prints one.")] = None
    script: Annotated[Path | None, Option(metavar="OUT.py", help="Write the study as a Python script.")] = None
    save: Annotated[Path | None, Option(metavar="OUT.wbstudy", help="Save the study with its result.")] = None
    cell_images: Annotated[
        Path | None, Option(metavar="OUT.png", help='Draw the images of --view "cell learner=… actual=… called=…".')
    ] = None
    overwrite: Overwrite = False

    def check(self, *inputs: Path | None) -> None:
        """Refuse what could not be delivered, before anything is fitted."""
        check_report(self._report_settings(), [*(self.views or ()), *(self.dropped or ())])
        others = [(CSV, self.predictions), (TEXT, self.weka_text), (SCRIPT, self.script), (STUDY, self.save)]
        check_outputs(others, inputs, self.overwrite, self.reports or ())
        if self.cell_images:
            from workbench.api.images import check_picture

            check_picture(self.cell_images, inputs, self.overwrite)
            if [view.name for view in check_report({}, self.views or ()).values()].count("cell") != 1:
                raise WorkbenchError('--cell-images draws one cell. Add --view "cell learner=cnn actual=a called=b".')

    def deliver(self, comparison: "Comparison", jobs: int | None = None, new: bool = True) -> "Comparison":
        """Print and write what was asked for. A `new` run goes into the history even if one of those fails."""
        load_distributions()
        with writing() as attempt:
            try:
                if self.move_threshold is not None:
                    comparison = comparison.at_threshold(self.move_threshold)
                comparison.edit_report(**self._report_settings())
                asked = check_report({}, self.views or ())
                shown = {line: comparison.show(view, jobs, view.needs == "refit") for line, view in asked.items()}
                for view in asked.values():
                    if not view.shows_patients:
                        comparison.add_to_report(view)
                for line in self.dropped or ():
                    comparison.remove_from_report(line)
                self._write(comparison, attempt)
                for line in (line for line, view in asked.items() if view.name == "cell"):
                    with attempt():
                        self._draw(comparison, shown[line])
            finally:
                if new:
                    remember(comparison.completed())
            if self.as_json:
                viewed = {line: records(comparison.figures(view, jobs).frame) for line, view in asked.items()}
                print_json(comparison.summary() | ({"views": viewed} if viewed else {}))
            else:
                _print(comparison, shown.values())
        return comparison

    def _report_settings(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("title", "notes", "sections", "classes") if getattr(self, key)}

    def _draw(self, comparison: "Comparison", cell: "Shown") -> None:
        if not self.cell_images:
            return
        if (pictured := comparison.with_images(cell)).draw:
            pictured.save(self.cell_images, filter(None, comparison.inputs()), overwrite=self.overwrite)
        else:
            note(f"{self.cell_images} was not written, since the cell is empty or no images are at hand.")

    def _write(self, comparison: "Comparison", attempt: Attempt) -> None:
        if self.save:
            with attempt():
                comparison.save(self.save, overwrite=self.overwrite)
        if self.predictions:
            with attempt():
                comparison.save_predictions(self.predictions, overwrite=self.overwrite)
        if self.weka_text:
            with attempt():
                TEXT.write(self.weka_text, comparison.weka_text().encode(), comparison.inputs(), self.overwrite)
        if self.script:
            with attempt():
                SCRIPT.write(self.script, comparison.python_script().encode(), comparison.inputs(), self.overwrite)
        for path in self.reports or ():
            with attempt():
                comparison.report(path, overwrite=self.overwrite)


@contextmanager
def progress_bar() -> Iterator["Watcher | None"]:
    """A bar on a terminal, and nothing in a pipe."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Fitting", total=None)
        yield lambda now: bar.update(task, completed=now.done + now.under_way, total=now.total)


def remember(result: "Result") -> None:
    try:
        wb.History().add(result)
    except WorkbenchError as error:
        note(f"This run is not in the history. {error}")


def records(table: Any) -> list[dict[str, Any]]:
    """A table's rows as JSON can hold them."""
    whole = table.reset_index() if any(table.index.names) else table
    return json.loads(whole.to_json(orient="records", double_precision=15))


def _print(comparison: "Comparison", asked: Iterable["Shown"]) -> None:
    result = comparison.result
    paragraph(comparison.answer())
    say()
    paragraph(f"Outcome '{result.study.target}'{result.outcome.by_when}; {result.included_rows:,} rows.")
    print_findings(each for each in result.findings if each.code != "strongest")  # the answer has that one
    # Measures go down the page, since a terminal is too narrow to hold them across.
    if not result.development:  # a validation's stand beside those of development
        print_with_notes(comparison.comparative_table().turned(""), "Scores")
    usual = ["development", "differences"]
    if not result.study.preset and len(result.labels) <= MOST_CLASSES_PRINTED:
        usual.append("confusion")
    for each in [*(comparison.show(kind()) for kind in comparison.views() if kind.name in usual), *asked]:
        if not each.text:
            print_table(each.printed.cells if each.printed else each.table, each.title)
        elif result.study.preset:
            continue  # it stands in Weka's text
        else:
            say(f"\n{each.title}\n{each.text}\n")
        for text in each.notes:
            paragraph(text)
    if result.study.preset:
        say(f"\n{comparison.weka_text(own_screen=True)}")
