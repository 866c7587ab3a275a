"""`workbench history`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option, Typer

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
    from workbench.store.history import History, entries_table

    kept = History()
    print_table(entries_table(kept.entries()))
    say(f"\nThe history is in {kept.folder}.")


@history.command()
def show(runs: Ids) -> None:
    """Show one run's scores, or several side by side."""
    from workbench.store.history import History
    from workbench.store.side_by_side import side_by_side

    kept = History()
    together = side_by_side([(kept.entry(run).name, kept.open(run)) for run in runs])
    if len(runs) > 1:
        print_table(together.settings, "Settings that differ")
    print_table(together.printed.cells, "Scores (95% intervals)")
    for text in (*together.printed.notes, *together.cautions):
        paragraph(text)


@history.command()
def rename(run: Id, name: Annotated[str, Argument(metavar="NAME")]) -> None:
    """Give a run a name."""
    from workbench.store.history import History

    History().rename(run, name)
    say(f"Renamed {run}.")


@history.command()
def save(
    run: Id, out: Annotated[Path, Option(metavar="OUT.wbstudy", help="Where to save it.")], overwrite: Overwrite = False
) -> None:
    """Save a run as a study file."""
    from workbench.disk.outputs import STUDY
    from workbench.store.history import History
    from workbench.store.study_file import save_study

    with STUDY.guarding(out, overwrite=overwrite):
        save_study(History().open(run), out)
    say(f"Saved {out}.")


@history.command()
def delete(runs: Ids) -> None:
    """Delete runs for good."""
    from workbench.store.history import History

    kept = History()
    for run in runs:
        kept.path(run)  # one mistyped id must not leave the job half done
    for run in dict.fromkeys(runs):
        kept.delete(run)
        say(f"Deleted {run}.")
