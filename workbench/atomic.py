"""Writing a file so that it is either whole or untouched."""

import os
import secrets
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

from workbench.errors import WorkbenchError

T = TypeVar("T")
# Windows neither replaces nor deletes a file that is open, be it in Word, in another tab or in a virus scanner.
LOCKS_OPEN_FILES = os.name == "nt"
PATIENCE_SECONDS = 10.0
GLANCE_SECONDS = 1.0


def patiently(act: Callable[[], T], seconds: float | None = None) -> T:
    """Do something to a file, waiting a while for any other program to let go of it."""
    deadline = time.monotonic() + (PATIENCE_SECONDS if seconds is None else seconds)
    while True:
        try:
            return act()
        except PermissionError:
            if not LOCKS_OPEN_FILES or time.monotonic() >= deadline:
                raise
            time.sleep(0.005)


def check_free(path: Path) -> None:
    """Refuse a file that Windows would not let us replace, before any work is done."""
    if LOCKS_OPEN_FILES and os.path.isfile(path):  # noqa: PTH113 - unlike Path.is_file, it never raises
        if not os.access(path, os.W_OK):
            raise _held(path)
        try:
            patiently(lambda: path.rename(path), GLANCE_SECONDS)  # it changes nothing, but needs the same access
        except PermissionError as error:
            raise _held(path) from error
        except OSError:
            return  # some file servers refuse to give a file its own name


def _held(path: Path) -> WorkbenchError:
    if not os.access(path, os.W_OK):
        return WorkbenchError(f"Cannot write {path}: it is read-only. Choose another name.")
    return WorkbenchError(
        f"Cannot write {path}: it is open in another program, such as Word or Excel, or you have no right to change "
        "it. Close it there, or choose another name."
    )


def check_writable(path: str | Path, inputs: Iterable[str | Path | None] = ()) -> Path:
    """Refuse a destination that cannot work or that is one of the inputs, before any work is done."""
    path = Path(path)
    if not os.path.isdir(path.parent):  # noqa: PTH112 - unlike Path.is_dir, it never raises
        raise WorkbenchError(f"Cannot write {path}: there is no folder {path.parent}.")
    with suppress(OSError):
        if path.is_dir():
            raise WorkbenchError(f"Cannot write {path}: it is a folder. Give a file name.")
    for source in filter(None, inputs):
        with suppress(OSError):
            if path.samefile(source):
                raise WorkbenchError(f"Cannot write {path}: it is the input file. Choose another name.")
    return path


@contextmanager
def replacing(path: str | Path, inputs: Iterable[str | Path | None] = ()) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole and on the disk. Only its owner can read it."""
    path = check_writable(path, inputs)
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with open(draft, "xb", opener=_create_private) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        _put(draft, path)
    except OSError as error:
        raise WorkbenchError(f"Cannot write {path}: {error.strerror or error}. Nothing was changed.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _create_private(name: str, flags: int) -> int:
    if sys.platform == "win32":
        from workbench.ntfs import create_private

        return create_private(name)
    return os.open(name, flags, 0o600)


def _put(draft: Path, path: Path) -> None:
    try:
        patiently(lambda: draft.replace(path))
    except PermissionError as error:
        if LOCKS_OPEN_FILES and path.exists():
            raise _held(path) from error
        raise


def write_bytes(path: str | Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)
