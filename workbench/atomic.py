"""Writing a file so that it is either whole or untouched."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from workbench.errors import WorkbenchError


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
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise WorkbenchError(f"Cannot write {path}: {error.strerror or error}. Nothing was changed.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_bytes(path: str | Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)
