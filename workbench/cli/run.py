"""`workbench run`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from workbench.cli.arguments import Jobs
from workbench.cli.outputs import OutputOptions, Scheduler, progress_bar

StudyFile = Annotated[Path, Argument(metavar="STUDY", help="A .wbstudy file.")]
Data = Annotated[Path | None, Option(metavar="FILE", help="The study's table.")]
Test = Annotated[Path | None, Option(metavar="FILE", help="The study's test file, if it has one.")]


def run(
    study: StudyFile,
    outputs: OutputOptions,
    data: Data = None,
    test: Test = None,
    allow_changed: Annotated[bool, Option("--allow-changed", help="Go on even if the data has changed.")] = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Fit a saved study again. By default its table is where it was."""
    from workbench.api import studies

    outputs.check(study, data, test)
    with progress_bar() as watch:
        done = studies.run(study, data, test, allow_changed=allow_changed, jobs=jobs, scheduler=scheduler, watch=watch)
    outputs.deliver(done, jobs)
