"""What a comparison gives back: its Result, with the ways to read and export it."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from workbench.api import scripts, views
from workbench.data.result_csv import csv_bytes
from workbench.errors import Finding, WorkbenchError
from workbench.evaluation.comparative import comparative_table
from workbench.evaluation.summary import summary
from workbench.evaluation.verdict import verdict
from workbench.store.outputs import CSV, DOCUMENT, STUDY
from workbench.study.plan import Plan
from workbench.study.result import Result

# These need the table but no refit, so every report and saved study that can have them does.
ROUTINE_VIEWS = ("characteristics", "sample-size")


class Comparison:
    """`plan` holds the patients' table. A comparison that was opened from a file or the history has none."""

    def __init__(self, result: Result, plan: Plan | None = None) -> None:
        self.result = result
        self.plan = plan

    def __repr__(self) -> str:
        table = comparative_table(self.result)
        return "\n".join([self.answer(), "", table.cells.to_string(index=False), *table.notes])

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.result.findings

    def answer(self) -> str:
        """Which learner did best and how sure that is, in two or three sentences."""
        return verdict(self.result)

    def scores(self, label: str | None = None) -> pd.DataFrame:
        """A row a learner and measure, with its 95% interval. `label` sets one class against the rest."""
        return self.view("scores", label=label)

    def differences(self) -> pd.DataFrame:
        return self.view("differences")

    def confusion(self, learner: str, shares: bool = False) -> pd.DataFrame:
        return self.view("confusion", learner=learner, shares=shares)

    def predictions(self) -> pd.DataFrame:
        """Every held-out prediction, traced to its row of the file."""
        return self.result.predictions()

    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        return summary(self.result)

    def view(self, name: str, /, jobs: int | None = None, **options: Any) -> pd.DataFrame:
        """Any table of `views.VIEWS`. One that needs the patients' table is kept, and appears in reports."""
        view, options = views.view_called(name), views.checked_options(name, options)
        if not view.needs_data:
            return view.compute(self.result, None, options)
        key = views.view_key(name, options)
        if key not in self.result.views:
            self.keep(key, view.compute(self.result, self.planned(), options, jobs))
        return self.result.views[key].copy()

    def chart(self, name: str, /, measure: str | None = None, **options: Any) -> Any:
        """The Altair chart of a view."""
        options = views.checked_options(name, options)
        return views.draw(name, self.view(name, **options), self.result, options, measure)

    def keep(self, key: str, table: pd.DataFrame) -> None:
        self.result = self.result.with_view(key, table)

    def planned(self) -> Plan:
        if self.plan is None:
            raise WorkbenchError(
                f"This needs the table {self.result.study.source.name}, which a saved study does not hold. "
                "Open the study together with it."
            )
        return self.plan

    def at_threshold(self, threshold: float) -> "Comparison":
        """The same predictions at another threshold. Reports say that it was moved after seeing the results."""
        return Comparison(self.result.at_threshold(threshold), self.plan)

    def methods(self) -> str:
        """The methods section of a paper."""
        from workbench.report.methods import methods_text

        return methods_text(self.result)

    def weka_text(self) -> str:
        """The result as Weka prints one."""
        from workbench.weka.text import weka_text

        return weka_text(self.result)

    def command_line(self) -> str:
        return scripts.command_line(self.result.study)

    def python_script(self) -> str:
        return scripts.python_script(self.result.study)

    def completed(self) -> Result:
        """The Result with the routine views added, where the table is at hand and allows them."""
        for line in [*ROUTINE_VIEWS, *(["characteristics test_file=yes"] if self.result.study.test else [])]:
            name, options = views.parse_view(line)
            with suppress(WorkbenchError):
                self.view(name, **options)
        return self.result

    def report_bytes(self, ending: str, **settings: Any) -> bytes:
        from workbench.report.settings import ReportSettings
        from workbench.report.write import report_bytes

        return report_bytes(self.completed(), ending, ReportSettings.checked(settings, "the report"))

    def report(self, path: str | Path, *, overwrite: bool = False, **settings: Any) -> None:
        """Write a report in the path's format. `settings` are `title`, `sections`, `notes` and `classes`."""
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
        return [source.path for study in studies for source in (study.source, study.test) if source]
