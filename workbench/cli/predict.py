"""`workbench predict`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from workbench.cli.arguments import File, ReadingOptions, Texts
from workbench.cli.printing import paragraph, print_findings


def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="A .wbmodel from `workbench train` or the app.")],
    file: File,
    reading: ReadingOptions,
    out: Annotated[Path, Option(metavar="OUT.csv", help="Where to write the predictions.")],
    carry: Annotated[Texts, Option(metavar="COL", help="A column to copy over, besides the identifiers.")] = None,
) -> None:
    """Score new patients with a saved model."""
    from workbench.api.models import RESEARCH_ONLY, flag_summary, open_model
    from workbench.atomic import check_writable, write_bytes
    from workbench.data.dataset import Reading
    from workbench.data.read import load
    from workbench.data.result_csv import csv_bytes
    from workbench.errors import WorkbenchError

    check_writable(out, [model, file])
    if out.suffix.casefold() != ".csv":
        raise WorkbenchError(f"Predictions are written as CSV, so {out.name} must end in .csv.")
    opened = open_model(model)
    dataset = load(file, opened.reading(Reading.checked(reading.fields(), "the reader")))
    table = opened.predict(dataset, carry or ())
    write_bytes(out, csv_bytes(table))
    paragraph(opened.describe())
    print_findings([*(each for each in opened.trained.findings if each.level == "inflates"), *dataset.findings])
    paragraph(f"{flag_summary(table)} Saved {out}.")
    paragraph(RESEARCH_ONLY)
