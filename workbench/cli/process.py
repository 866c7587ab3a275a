"""A command's own process, tuned to start and end quickly. On a small table, that is most of its time.

A program that imports the workbench gets none of this.
"""

import atexit
import gc
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import LazyLoader, find_spec, module_from_spec
from pathlib import Path
from typing import NoReturn

OBJECTS_BETWEEN_COLLECTIONS = 500_000
ENVIRONMENT = {
    "OPENBLAS_THREAD_TIMEOUT": "20",  # its idle threads spin for 2**20 cycles, and not for 2**26 or more
    "PYDANTIC_DISABLE_PLUGINS": "1",  # looking for them reads the metadata of every installed package
}
# Arrow's own allocator repays a large table, but first has tens of megabytes cleared for it.
SMALL_FILE_BYTES, FOR_SMALL_FILES = 2**20, {"ARROW_DEFAULT_MEMORY_POOL": "system"}
FRAME_WORDS = 2**16
# scipy imports the first and numba the second, for features that no command uses.
SELDOM_USED = ("numpy.f2py", "yaml")


class _OnFirstUse:
    """Finds the modules that are seldom used, and has each run only once something asks it for a name."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in SELDOM_USED else None
        if spec and spec.loader:
            spec.loader = LazyLoader(spec.loader)
        return spec


class Process:
    """Make it before any library is imported."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self._status: int | None = None
        # What imports make stays in use, so searching it for garbage only slows a command.
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        for name, value in (ENVIRONMENT | (FOR_SMALL_FILES if _are_small(arguments) else {})).items():
            os.environ.setdefault(name, value)
        sys.meta_path.insert(0, _OnFirstUse())
        atexit.register(self._leave)

    def end(self, status: int) -> NoReturn:
        self._status = status
        sys.exit(status)

    def _leave(self) -> None:
        """It runs after threads have ended and libraries have tidied up, when only freeing each object is left."""
        if self._status is not None:
            flush()
            os._exit(self._status)


def _are_small(arguments: Sequence[str]) -> bool:
    """Whether they name some files, and only small ones."""
    paths = [Path(each) for each in arguments if os.path.exists(each)]  # noqa: PTH110 - it never raises
    return bool(paths) and all(each.is_file() and each.stat().st_size <= SMALL_FILE_BYTES for each in paths)


def with_room(work: Callable[[], int]) -> int:
    """Python keeps frames in blocks of 16 kB, and nested imports have it map and free one thousands of times.

    This function claims a large frame, which gets a block of twice its size. All later frames fit in the rest.
    """
    return work()


with_room.__code__ = with_room.__code__.replace(co_stacksize=FRAME_WORDS)


def flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.flush()


def load_distributions() -> None:
    """Import scipy's functions of single numbers without the package around them, which takes ten times as long.

    Whatever needs that package later imports it as usual. No other thread may be importing meanwhile.
    """
    package = "scipy.special"
    if package in sys.modules or not (spec := find_spec(package)):
        return
    sys.modules[package] = module_from_spec(spec)
    try:
        with suppress(ImportError, AttributeError):  # another release of scipy may need its package
            import_module(f"{package}.cython_special")
    finally:
        del sys.modules[package]
