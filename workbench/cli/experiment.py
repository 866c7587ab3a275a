"""`workbench experiment`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import workbench as wb
from workbench.api.outputs import check_outputs
from workbench.cli.arguments import AsJson, DesignOptions, Jobs, LearnerOptions, Overwrite, ReadingOptions, TableOptions
from workbench.cli.outputs import Reports, Scheduler, print_printed, records, remember
from workbench.cli.printing import paragraph, print_json, print_table


def experiment(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Two tables or more.")],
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
    check_outputs([], files, overwrite, reports or ())
    choices = learners.fields() | table.fields() | design.fields()
    done = wb.experiment(map(reading.load, files), jobs=jobs, scheduler=scheduler, **choices)
    for result in done.results.values():
        remember(result)
    for path in reports or ():
        done.report(path, overwrite=overwrite, measure=measure, baseline=baseline)
    scores, ranking = done.scores(measure, baseline), done.ranking(measure)
    if as_json:
        print_json({"cautions": done.cautions(), "scores": records(scores), "ranking": records(ranking)})
        return
    for caution in done.cautions():
        paragraph(caution)
    print_printed(done.printed(measure, baseline))
    print_table(ranking, "Each learner against all the others")
