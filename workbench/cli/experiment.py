"""`workbench experiment`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from workbench.cli.arguments import AsJson, DesignOptions, Jobs, Overwrite, ReadingOptions, TableOptions
from workbench.cli.outputs import Learners, Reports, Scheduler, check_reports, print_printed, records, remember
from workbench.cli.printing import paragraph, print_json, print_table


def experiment(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Two tables or more.")],
    table: TableOptions,
    design: DesignOptions,
    reading: ReadingOptions,
    learners: Learners = None,
    measure: Annotated[str | None, Option(metavar="NAME", help="What is compared. By default, auc or rmse.")] = None,
    baseline: Annotated[str | None, Option(metavar="LEARNER", help="What the others are set against.")] = None,
    reports: Reports = None,
    as_json: AsJson = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Compare the same learners on several tables."""
    from workbench.api.experiment import experiment as run_experiment

    check_reports(reports, files, overwrite)
    choices = table.fields() | design.fields()
    done = run_experiment(map(reading.load, files), learners=learners, jobs=jobs, scheduler=scheduler, **choices)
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
