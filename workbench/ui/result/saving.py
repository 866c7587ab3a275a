"""Keeping the report on show and its run in the history alike. Only an edit writes; looking never does."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from workbench import History, Result
from workbench.api.comparison import Comparison
from workbench.errors import WorkbenchError
from workbench.ui.workspace import Workspace, workspace


def edit(space: Workspace, comparison: Comparison, change: Callable[[], None]) -> None:
    """Make a change to the report as the history now has it, and save that."""
    changed = False

    def changing(stored: Result) -> Result:
        nonlocal changed
        _take(comparison, stored)
        change()
        changed = True
        return comparison.completed()

    if space.run and space.comparison is comparison:
        try:
            History().edit(space.run, changing)
        except WorkbenchError as error:
            if not changed:
                change()  # if the change itself is at fault, this says so
            space.history_problem = str(error)
    else:
        change()


def follow(comparison: Comparison) -> None:
    """Take over what another tab has done to this run's report."""
    space, history = workspace(), History()
    if (run := space.run) and not space.history_problem:
        with suppress(WorkbenchError, OSError):  # it has been deleted, and this tab's copy is all that is left
            facts = history.path(run).stat()
            stamp = (comparison, facts.st_mtime_ns, facts.st_ino)
            space.memo("followed", stamp, lambda: _take(comparison, history.open(run)))


def _take(comparison: Comparison, stored: Result) -> None:
    if (stored.report, stored.kept.keys()) != (comparison.result.report, comparison.result.kept.keys()):
        comparison.result = replace(comparison.result, report=stored.report, kept=stored.kept)
