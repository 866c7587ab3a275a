"""`workbench compare`."""

import workbench as wb
from workbench.cli.arguments import DesignOptions, File, Jobs, LearnerOptions, ReadingOptions, TableOptions, TestFile
from workbench.cli.outputs import OutputOptions, Scheduler, progress_bar


def compare(
    file: File,
    learners: LearnerOptions,
    table: TableOptions,
    design: DesignOptions,
    outputs: OutputOptions,
    reading: ReadingOptions,
    test: TestFile = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Compare learners on a table of patients."""
    outputs.check(file, test)
    choices = learners.fields() | table.fields() | design.fields()
    if outputs.weka_text and "follow_up" in choices:
        raise wb.WorkbenchError("Weka's text does not allow for censoring. Leave out --weka-text.")
    with progress_bar() as watch:
        comparison = wb.compare(reading.load(file), test=test, jobs=jobs, scheduler=scheduler, watch=watch, **choices)
    outputs.deliver(comparison, jobs)
