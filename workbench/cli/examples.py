"""`workbench examples`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

import workbench as wb
from workbench.api.outputs import save_examples
from workbench.cli.arguments import Overwrite
from workbench.cli.printing import paragraph, say


def examples(
    folder: Annotated[Path | None, Argument(metavar="[FOLDER]", help="Where to put copies of them.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """List the example tables, or copy them into a folder."""
    if folder:
        save_examples(folder, overwrite)
    for example in wb.examples():
        paragraph(f"{example.path.name}: {example.description}", indent="  ")
    say(f"\nEach file begins with its credit and terms. The licences are in {wb.examples()[0].path.parent}.")
    say(f"The copies are in {folder.resolve()}." if folder else "To copy them into this folder: workbench examples .")
