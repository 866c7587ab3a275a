"""`workbench train`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from workbench.api.outputs import MODEL
from workbench.cli.arguments import DesignOptions, File, Jobs, Overwrite, ReadingOptions, TableOptions, TestFile
from workbench.cli.printing import paragraph, print_findings, print_table, say


def train(
    file: File,
    table: TableOptions,
    design: DesignOptions,
    reading: ReadingOptions,
    learner: Annotated[str, Option(metavar="SPEC", help="'svm', 'mlp hidden=16', or a line from Weka.")],
    out: Annotated[Path, Option(metavar="OUT.wbmodel", help="Where to save the model.")],
    test: TestFile = None,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
) -> None:
    """Cross-validate one learner, fit it on all rows, and save the model."""
    from workbench.api import models

    MODEL.check(out, [file, test], overwrite)
    model = models.train(reading.load(file), learner, test=test, jobs=jobs, **table.fields(), **design.fields())
    model.save(out, overwrite=overwrite)
    paragraph(model.describe())
    say()
    print_table(model.printed_scores())
    say()
    print_findings(model.trained.findings)
    say(f"Saved {out}.")
    if model.holds_patients:
        paragraph(models.HOLDS_PATIENTS)
    paragraph(models.RESEARCH_ONLY)
