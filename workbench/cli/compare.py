"""`workbench compare`."""

from workbench.cli.arguments import DesignOptions, File, Jobs, ReadingOptions, TableOptions, TestFile
from workbench.cli.outputs import Learners, OutputOptions, Scheduler, progress_bar


def compare(
    file: File,
    table: TableOptions,
    design: DesignOptions,
    outputs: OutputOptions,
    reading: ReadingOptions,
    learners: Learners = None,
    test: TestFile = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Compare learners on a table of patients."""
    from workbench.api.compare import compare as compare_table

    outputs.check(file, test)
    choices = {**table.fields(), **design.fields()}
    choices.update(learners=learners, test=test, jobs=jobs, scheduler=scheduler)
    with progress_bar() as watch:
        comparison = compare_table(reading.load(file), watch=watch, **choices)
    outputs.deliver(comparison, jobs)
