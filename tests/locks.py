"""Files that another program has open. On Windows the lock is real, and elsewhere its rule is imitated."""

import errno
import os
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from workbench import atomic


@contextmanager
def held_open(path, patience=0.05):
    """Gives the open file. Until it is closed, nothing can rename, replace or delete it."""
    with ExitStack() as stack:
        file, patch = stack.enter_context(path.open("rb")), stack.enter_context(pytest.MonkeyPatch.context())
        patch.setattr(atomic, "PATIENCE_SECONDS", patience)
        patch.setattr(atomic, "GLANCE_SECONDS", patience)
        if os.name != "nt":
            patch.setattr(atomic, "LOCKS_OPEN_FILES", True)
            for name in ("rename", "replace", "unlink"):
                patch.setattr(Path, name, _refusing(getattr(Path, name), path, file))
        yield file


def _refusing(act, path, file):
    def refuse(*paths, **options):
        if not file.closed and path.absolute() in [Path(each).absolute() for each in paths]:
            raise PermissionError(errno.EACCES, "Access is denied")
        return act(*paths, **options)

    return refuse
