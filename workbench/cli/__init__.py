"""The command line. Each command gathers its arguments, calls `workbench.api` and prints what comes back."""

import gc
import os
import sys
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn

from workbench.cli.console import prepare_streams
from workbench.cli.process import Process, flush, with_room

if TYPE_CHECKING:
    import typer

# Each is a function of that name in a module of that name. The modules import the library only when they run.
COMMANDS = [
    "app",
    "inspect",
    "compare",
    "run",
    "show",
    "experiment",
    "convert",
    "train",
    "predict",
    "validate",
    "history",
    "inside",
    "map",
    "cluster",
    "examples",
]
USER_MISTAKE = 2
INTERRUPTED = 130


def main() -> NoReturn:
    prepare_streams(sys.argv[1:])
    is_brief = sys.argv[1:] and sys.argv[1] in COMMANDS and sys.argv[1] != "app"
    end = Process(sys.argv[2:]).end if is_brief else sys.exit
    _explain_compiling()
    status = with_room(lambda: run(sys.argv[1:]))
    flush()
    if status == INTERRUPTED:
        os._exit(status)  # an ordinary exit would wait for the folds that are still being fitted
    gc.freeze()  # which spares a search for garbage at exit
    end(status)


def _explain_compiling() -> None:
    from workbench.api.compiling import COMPILING, on_compiling
    from workbench.cli.printing import note

    once = cache(lambda: note(COMPILING))
    on_compiling(lambda has_started: once() if has_started else None)


def program_of(names: list[str]) -> "typer.Typer":
    """The program with only these commands, so that the others need not be imported."""
    import typer

    from workbench.cli.arguments import expand_groups

    program = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    program.callback(help="Compare learners on a table of patients. With no command, it starts the app.")(lambda: None)
    for name in names:
        command = getattr(import_module(f"workbench.cli.{name}"), name)
        if isinstance(command, typer.Typer):
            program.add_typer(command, name=name)
        else:
            program.command(name)(expand_groups(command))
    return program


def run(arguments: list[str]) -> int:
    """Run one command, and give its exit status."""
    from workbench import VERSION
    from workbench.cli.printing import note
    from workbench.errors import WorkbenchError, explain

    if arguments == ["--version"]:
        print(VERSION)
        return 0
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("--help", "-h")):
        arguments = ["app", *arguments]
    program = program_of(arguments[:1] if arguments[0] in COMMANDS else COMMANDS)
    try:
        program(arguments, prog_name="workbench")
    except SystemExit as leaving:
        return int(leaving.code or 0)
    except Exception as error:
        if os.environ.get("WORKBENCH_DEBUG"):
            raise
        note(explain(error))
        return USER_MISTAKE if isinstance(error, WorkbenchError) else 1
    return 0
