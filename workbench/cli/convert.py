"""`workbench convert`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from workbench.cli.arguments import File, Overwrite, ReadingOptions
from workbench.cli.printing import print_findings, say


def convert(
    file: File,
    out: Annotated[Path, Argument(metavar="OUT", help="The file to write: .arff, .csv or .xlsx.")],
    reading: ReadingOptions,
    overwrite: Overwrite = False,
) -> None:
    """Save a table as ARFF, CSV or Excel."""
    from workbench.api.tables import convert as convert_table

    print_findings(convert_table(file, out, overwrite=overwrite, **reading.fields()))
    say(f"Wrote {out}.")
