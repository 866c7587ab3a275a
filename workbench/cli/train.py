"""`workbench train`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from workbench.api.outputs import MODEL, check_outputs
from workbench.cli.arguments import DesignOptions, File, Jobs, Overwrite, ReadingOptions, TableOptions, TestFile
from workbench.cli.outputs import Reports
from workbench.cli.printing import paragraph, say
from workbench.cli.show import print_model
from workbench.cli.writing import writing


def train(
    file: File,
    table: TableOptions,
    design: DesignOptions,
    reading: ReadingOptions,
    learner: Annotated[str, Option(metavar="SPEC", help="'svm', 'mlp hidden=16', or a line from Weka.")],
    out: Annotated[Path, Option(metavar="OUT.wbmodel", help="Where to save the model.")],
    test: TestFile = None,
    reports: Reports = None,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
) -> None:
    """Cross-validate one learner, fit it on all rows, and save the model."""
    from workbench.api import models, training

    check_outputs([(MODEL, out)], [file, test], overwrite, reports or ())
    model = training.train(reading.load(file), learner, test=test, jobs=jobs, **table.fields(), **design.fields())
    with writing() as attempt:
        saved = ""
        with attempt():
            model.save(out, overwrite=overwrite)
            saved = f"Saved {out}."
        for path in reports or ():
            with attempt():
                model.report(path, overwrite=overwrite)
        print_model(model)
        say(saved)
        paragraph(models.RESEARCH_ONLY)
