"""`workbench experiment`."""

import glob
import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import workbench as wb
from workbench.api.outputs import check_outputs
from workbench.cli.arguments import AsJson, DesignOptions, Jobs, LearnerOptions, Overwrite, ReadingOptions, TableOptions
from workbench.cli.outputs import Reports, Scheduler, records, remember
from workbench.cli.printing import paragraph, print_json, print_table, print_with_notes
from workbench.cli.writing import writing


def experiment(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Two tables or more, or a pattern such as *.arff.")],
    learners: LearnerOptions,
    table: TableOptions,
    design: DesignOptions,
    reading: ReadingOptions,
    measure: Annotated[str | None, Option(metavar="NAME", help="What is compared. By default, auc or rmse.")] = None,
    baseline: Annotated[str | None, Option(metavar="LEARNER", help="What the others are set against.")] = None,
    reports: Reports = None,
    as_json: AsJson = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Compare the same learners on several tables."""
    files = [found for file in files for found in matching(file)]
    check_outputs([], files, overwrite, reports or ())
    choices = learners.fields() | table.fields() | design.fields()
    done = wb.experiment(map(reading.load, files), jobs=jobs, scheduler=scheduler, **choices)
    for result in done.results.values():
        remember(result)
    scores, ranking = done.scores(measure, baseline), done.ranking(measure)
    with writing() as attempt:
        for path in reports or ():
            with attempt():
                done.report(path, overwrite=overwrite, measure=measure, baseline=baseline)
        if as_json:
            print_json({"cautions": done.cautions(), "scores": records(scores), "ranking": records(ranking)})
            return
        for caution in done.cautions():
            paragraph(caution)
        print_with_notes(done.printed(measure, baseline))
        print_table(ranking, "Each learner against all the others")


def matching(pattern: Path) -> list[Path]:
    """The files that `*` and `?` stand for, since Windows' shells leave those to the program. A bracket is a letter."""
    if os.path.lexists(pattern) or not set("*?") & set(str(pattern)):
        return [pattern]
    found = map(Path, glob.glob(str(pattern).replace("[", "[[]")))  # noqa: PTH207 - Path.glob takes no drive
    # Beside a workbook that is open, Excel keeps a hidden file whose name begins with ~$.
    if files := sorted(path for path in found if not path.name.startswith("~$")):
        return files
    raise wb.WorkbenchError(f"No file matches {pattern}. Check the folder and the ending.")
