"""`workbench convert`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from workbench.api.keywords import STUDY_OPTIONS
from workbench.cli.arguments import File, Flags, Overwrite, ReadingOptions
from workbench.cli.printing import print_findings, say


class StepOptions(Flags, options=[STUDY_OPTIONS[name] for name in ("steps", "target", "ignore")]): ...


def convert(
    file: File,
    out: Annotated[Path, Argument(metavar="OUT", help="The file to write: .arff, .csv or .xlsx.")],
    reading: ReadingOptions,
    stepping: StepOptions,
    overwrite: Overwrite = False,
) -> None:
    """Save a table as ARFF, CSV or Excel. Any steps are fitted on the whole table, and applied to it."""
    from workbench.api.tables import convert as convert_table

    print_findings(convert_table(file, out, overwrite=overwrite, **stepping.fields(), **reading.fields()))
    say(f"Wrote {out}.")
