"""`workbench history`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option, Typer

import workbench as wb
from workbench.cli.arguments import Overwrite
from workbench.cli.printing import paragraph, print_table, say

history = Typer(help="List earlier runs, set them side by side, rename, save or delete them.", rich_markup_mode=None)

Id = Annotated[str, Argument(metavar="ID", help="A run's id, from the list.")]
Ids = Annotated[list[str], Argument(metavar="ID...", help="Runs' ids, from the list.")]


@history.callback(invoke_without_command=True)
def _list_by_default(context: Context) -> None:
    if context.invoked_subcommand is None:
        list_runs()


@history.command("list")
def list_runs() -> None:
    """List the runs, newest first. This is the default."""

    kept = wb.History()
    print_table(kept.table())
    say(f"\nThe history is in {kept.folder}.")


@history.command()
def show(runs: Ids) -> None:
    """Show one run's scores, or several side by side."""

    together = wb.History().side_by_side(runs)
    if len(runs) > 1:
        print_table(together.settings, "Settings that differ")
    print_table(together.printed.cells, "Scores (95% intervals)")
    for text in (*together.printed.notes, *together.cautions):
        paragraph(text)


@history.command()
def rename(run: Id, name: Annotated[str, Argument(metavar="NAME")]) -> None:
    """Give a run a name."""

    wb.History().rename(run, name)
    say(f"Renamed {run}.")


@history.command()
def save(
    run: Id, out: Annotated[Path, Option(metavar="OUT.wbstudy", help="Where to save it.")], overwrite: Overwrite = False
) -> None:
    """Save a run as a study file."""

    wb.History().save(run, out, overwrite=overwrite)
    say(f"Saved {out}.")


@history.command()
def delete(runs: Ids) -> None:
    """Delete runs for good."""

    kept = wb.History()
    for run in runs:
        kept.path(run)  # one mistyped id must not leave the job half done
    for run in dict.fromkeys(runs):
        kept.delete(run)
        say(f"Deleted {run}.")
