"""What a comparison gives back: its Result, with the ways to read and export it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypedDict, Unpack

import pandas as pd

from workbench import shells
from workbench.api import scripts
from workbench.api.images import with_images
from workbench.data.pixels import beside_pixels
from workbench.data.result_csv import csv_bytes
from workbench.disk.outputs import CSV, DOCUMENT, STUDY
from workbench.errors import Finding, WorkbenchError
from workbench.remembered import remembered
from workbench.report.summary import Json, summary
from workbench.report.verdict import headline, whole_answer
from workbench.study.fold_models import Counted
from workbench.study.plan import Plan
from workbench.study.report import ViewTable
from workbench.study.result import Result
from workbench.views.catalogue import kept_views, parse_view, report_views, routine_views, view_called, views_of
from workbench.views.kit.printed import Printed
from workbench.views.kit.tables import classes_to_pick
from workbench.views.kit.weka_notes import weka_notes
from workbench.views.kit.wording import INTERVALS, about, threshold
from workbench.views.result_view import ResultView, Subject
from workbench.views.scores import comparative_table
from workbench.views.view import Shown

if TYPE_CHECKING:
    from workbench.charts.theme import Chart

OptionValue: TypeAlias = str | float | bool | Sequence[str] | Sequence[float] | None


class ReportSettings(TypedDict, total=False):
    """What can be set in a report, beside its threshold and its views."""

    title: str | None
    notes: str
    sections: Sequence[str]
    classes: Sequence[str]


class Comparison:
    """`plan` holds the patients' table. A comparison that was opened from a file or the history has none."""

    def __init__(self, result: Result, plan: Plan | None = None) -> None:
        self.result = result
        self.plan = plan
        self._looked_at: dict[str, ViewTable] = {}

    @classmethod
    def finished(cls, result: Result, plan: Plan) -> "Comparison":
        """One that has just run. Its report's tables are made now, while the patients' table is at hand."""
        comparison = cls(result, plan)
        comparison.completed()
        return comparison

    def __repr__(self) -> str:
        table = comparative_table(self.result.titled)
        return "\n".join([self.answer(), "", table.cells.to_string(index=False), *table.notes])

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.result.findings

    def answer(self) -> str:
        """Which learner did best, how sure that is, and how good its risks are, in a few sentences."""
        return whole_answer(self.result)

    def headline(self) -> str:
        """The answer in one short sentence."""
        return headline(self.result.titled)

    def about(self) -> str:
        """Whom it is about, in a line."""
        return about(self.result)

    def comparative_table(self) -> Printed:
        """The headline scores as text, with all that must be said beside them."""
        result = self.result.titled
        return comparative_table(result).noting(INTERVALS, result.methods[0], threshold(result), *weka_notes(result))

    def scores(self, label: str | None = None) -> pd.DataFrame:
        """A row a learner and measure, with its 95% interval. `label` sets one class against the rest."""
        return self.view("scores", label=label)

    def differences(self) -> pd.DataFrame:
        """A row a pair of learners and measure, with its interval and corrected p."""
        return self.view("differences")

    def confusion(self, learner: str, shares: bool = False) -> pd.DataFrame:
        """Actual classes down and predicted ones across. With `shares`, each row is divided by its total."""
        return self.view("confusion", learner=learner, shares=shares)

    def predictions(self) -> pd.DataFrame:
        """Every held-out prediction, traced to its row of the file."""
        return self.result.predictions()

    def summary(self) -> dict[str, Json]:
        """What `--json` prints."""
        return summary(self.result)

    def views(self) -> list[type[ResultView]]:
        """The kinds of view that this result has."""
        return views_of(self.result)

    def view(self, name: str, /, jobs: int | None = None, **options: OptionValue) -> pd.DataFrame:
        """A view's table. One that needs the patients' table is also added to the report."""
        view = _asked(name, options)
        found = self.figures(view, jobs)
        if view.needs != "predictions":
            self.add_to_report(view)
        return found.frame.copy()

    def chart(self, name: str, /, **options: OptionValue) -> "Chart":
        """A view's Altair chart. As with `view`, one that needs the patients' table is added to the report."""
        view = _asked(name, options)
        if view.needs != "predictions":
            self.view(name, None, **options)
        return self.show(view).chart

    def show(self, view: ResultView, jobs: int | None = None, own_screen: bool = False) -> Shown:
        """A view as a reader sees it. Looking changes no report. On one's `own_screen`, nothing is hidden."""
        if view.needs == "predictions":
            found = view.made(Subject(self.result.titled, own_screen=own_screen))
        elif own_screen and view.needs == "table" and self.plan:
            found = _unhidden(self.result, view, self.plan)
        else:
            found = (self.known(view) if self.plan is None else None) or self.figures(view, jobs)
        return view.shown(self.result.titled, found.seen(own_screen))

    def known(self, view: ResultView) -> ViewTable | None:
        """A view's table, if it has been made. One that is up to date comes first."""
        line = view.reported(self.result).line()
        tables = [each for each in (self._looked_at.get(line), self.result.kept.get(line)) if each]
        return max(tables, key=lambda each: view.is_current(self.result, each), default=None)

    def figures(self, view: ResultView, jobs: int | None = None, progress: Counted | None = None) -> ViewTable:
        """A view's table at the present threshold, made only if it has not been."""
        if (found := self.known(view)) and view.is_current(self.result, found):
            return found
        return self.remember(view, view.made(Subject(self.result, self.plan, jobs, progress)))

    def remember(self, view: ResultView, found: ViewTable) -> ViewTable:
        if view.needs != "predictions":
            self._looked_at[view.reported(self.result).line()] = found
        return found

    def with_values(self, rows: pd.DataFrame) -> pd.DataFrame:
        """A list of patients by `row`, beside their values in the table where that is at hand."""
        if self.plan is None:
            return rows
        dataset = self.plan.scored.dataset
        values = dataset.frame[beside_pixels(dataset)].iloc[rows["row"] - 1].reset_index(drop=True)
        beside = {"left_index": True, "right_index": True, "suffixes": ("", " (in the file)")}
        return rows.reset_index(drop=True).merge(values, **beside)

    def in_cell(self, learner: str, actual: str, called: str) -> Shown:
        """The patients in one cell of a confusion matrix, with their risk and values. Its chart has any images."""
        shown = self.show(view_called("cell", {"learner": learner, "actual": actual, "called": called}))
        columns = ["row", "risk", *(["repeats"] if self.result.held_out.repeats > 1 else [])]
        return replace(self.with_images(shown), table=self.with_values(shown.table[columns]))

    def with_images(self, listed: Shown) -> Shown:
        """A list of patients whose chart is their images, where the predictors are pixels and are at hand."""
        return listed if self.plan is None else with_images(listed, self.plan.scored)

    def at_threshold(self, threshold: float | None) -> "Comparison":
        """The same predictions at another threshold. Reports say that it was moved after seeing the results."""
        return Comparison(self.result.at_threshold(threshold), self.plan)

    def classes_to_draw(self) -> list[str]:
        """The classes that the report's `classes` may name. There are none unless the outcome has many."""
        return classes_to_pick(self.result)

    def report_views(self) -> list[ResultView]:
        """The views that the report prints."""
        return report_views(self.result)

    def reports(self, view: ResultView) -> bool:
        return view.reported(self.result) in self.report_views()

    def add_to_report(self, view: str | ResultView, /, **options: OptionValue) -> None:
        """Add a view, by its name and options or by its line. It is saved with the study."""
        asked = _asked(view, options).reported(self.result)
        if asked.shows_patients:
            raise WorkbenchError(f"The view {asked.name} shows single patients, so it is never reported or saved.")
        self.show(asked)
        self.result = replace(self.result, report=self.result.report.adding(asked.line()))
        self._keep(asked)

    def remove_from_report(self, view: str | ResultView, /, **options: OptionValue) -> None:
        """Take a view out of the report, whether it was added or is one that every report has."""
        asked, result = _asked(view, options).reported(self.result), self.result
        line, routine = asked.line(), asked in routine_views(result)
        if not routine and line not in result.report.views:
            raise WorkbenchError(f"The report has no view '{line}' to remove.")
        if line in result.kept:
            self._looked_at.setdefault(line, result.kept[line])
        kept = {key: table for key, table in result.kept.items() if routine or key != line}
        self.result = replace(result, report=result.report.removing(line, routine), kept=kept)

    def edit_report(self, **settings: Unpack[ReportSettings]) -> None:
        """Set the report's `title`, `notes`, `sections` or `classes`. They are saved with the study."""
        self.result = _with_settings(self.result, settings)

    def completed(self) -> Result:
        """The Result with the tables of its report made or brought up to date, as far as that can be done."""
        for view in kept_views(self.result):
            with suppress(WorkbenchError):
                self.figures(view)
            self._keep(view)
        return self.result

    def _keep(self, view: ResultView) -> None:
        if (found := self.known(view)) and self.result.kept.get(view.line()) is not (safe := found.seen(False)):
            self.result = replace(self.result, kept={**self.result.kept, view.line(): safe})

    def methods(self) -> str:
        """The methods section of a paper."""
        from workbench.report.methods import methods_text

        return methods_text(self.result)

    def weka_text(self, own_screen: bool = False) -> str:
        """The result as Weka prints one. It has the models too, once the view `weka-model` has been made.

        On one's `own_screen` they are exact, and otherwise they hide what would single out a patient.
        """
        from workbench.report.weka_text import weka_text
        from workbench.views.weka_model import WekaModel

        if why := self.lacks_weka_text():
            raise WorkbenchError(why)
        models = self.known(WekaModel())
        return weka_text(self.result, models=models and models.seen(own_screen))

    def lacks_weka_text(self) -> str:
        """Why the result cannot be printed as Weka would, if it cannot."""
        if self.result.study.timing:
            return "Weka's text does not allow for censoring, so an outcome with follow-up has none."
        return "Weka's text needs the training rows, which a validation lacks." if self.result.development else ""

    def command_line(self, shell: shells.Shell | None = None) -> str:
        """The command that gives this study and its report again. On Windows, it is for Command Prompt by default."""
        return scripts.command_line(self.result.study, self.result.report, shell, self.result.development)

    def command_lines(self) -> dict[str, str]:
        """That command for this computer's shells, by their names. Shells that take the same one share an entry."""
        titles: dict[str, list[str]] = {}
        for shell in shells.OWN:
            titles.setdefault(self.command_line(shell), []).append(shells.TITLES[shell])
        return {" or ".join(names): line for line, names in titles.items()}

    def python_script(self) -> str:
        """The same as a Python script."""
        return scripts.python_script(self.result.study, self.result.report, self.result.development)

    def report_bytes(self, ending: str, **settings: Unpack[ReportSettings]) -> bytes:
        from workbench.report.write import report_bytes

        return report_bytes(_with_settings(self.completed(), settings), ending)

    def report(self, path: str | Path, *, overwrite: bool = False, **settings: Unpack[ReportSettings]) -> None:
        """Write the report in the path's format. `settings` are those of `edit_report`, for this file alone."""
        from workbench.report.write import check_ending

        ending = check_ending(DOCUMENT.check(path, self.inputs(), overwrite))
        DOCUMENT.write(path, self.report_bytes(ending, **settings), self.inputs(), overwrite)

    def study_bytes(self) -> bytes:
        from workbench.store.study_file import study_bytes

        return study_bytes(self.completed())

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Write a .wbstudy, which opens without refitting."""
        STUDY.write(path, self.study_bytes(), self.inputs(), overwrite)

    def save_predictions(self, path: str | Path, *, overwrite: bool = False) -> None:
        CSV.write(path, csv_bytes(self.predictions()), self.inputs(), overwrite)

    def inputs(self) -> Iterable[str | None]:
        """The study's tables, which no output may replace."""
        studies = [self.result.study, *([self.plan.study] if self.plan else [])]
        return [path for study in studies for source in (study.source, study.test) if source for path in source.paths]


@remembered
def _unhidden(result: Result, view: ResultView, plan: Plan) -> ViewTable:
    return view.made(Subject(result, plan, own_screen=True))


def _asked(view: str | ResultView, options: dict[str, OptionValue]) -> ResultView:
    if isinstance(view, ResultView):
        return view
    return view_called(view, options) if options else parse_view(view)


def _with_settings(result: Result, settings: ReportSettings) -> Result:
    report = result.report.checked({**dict(result.report), **settings}, "the report")
    for label in report.classes:
        result.outcome.class_of(label)
    return result if report == result.report else replace(result, report=report)
