"""`workbench compare`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from workbench.cli.arguments import AsJson, DesignOptions, File, Jobs, ReadingOptions, TableOptions, Texts
from workbench.cli.printing import print_json


def compare(
    file: File,
    table: TableOptions,
    design: DesignOptions,
    reading: ReadingOptions,
    learners: Annotated[Texts, Option("--learner", metavar="SPEC", help="'svm C=1', or a line from Weka.")] = None,
    test: Annotated[Path | None, Option(metavar="FILE", help="Score on this file, not by cross-validation.")] = None,
    jobs: Jobs = None,
    as_json: AsJson = False,
    predictions: Annotated[Path | None, Option(metavar="OUT.csv", help="Write the held-out predictions.")] = None,
) -> None:
    """Compare learners on a table of patients."""
    from workbench.api.compare import compare as compare_table
    from workbench.atomic import write_bytes
    from workbench.data.result_csv import csv_bytes
    from workbench.evaluation.summary import summary

    test_set = test and reading.load(test)
    done = compare_table(
        reading.load(file), test=test_set, learners=learners, jobs=jobs, **table.fields(), **design.fields()
    )
    if predictions:
        write_bytes(predictions, csv_bytes(done.predictions()), [file, test])
    print_json(summary(done.result))
