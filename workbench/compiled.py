"""The one way in which inner loops are compiled.

Compiled code is kept beside the source or, on Windows and where the install is read-only, in the user's cache folder.
numba has no public way to change its cache, so this file uses private parts, and pyproject.toml bounds its version.
"""

import hashlib
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, cast

import numba
import numpy as np
from numba.core import caching, event
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

from workbench.compiling import COMPILER

# For a kernel that allocates nothing and that only other kernels call. It compiles in about half the time.
INNER = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
# In a kernel, this keeps a constant or a narrower number from having each callee compiled a second time.
as_int = cast(Callable[[Any], int], np.int64)


class _Listener(event.Listener):
    def __init__(self, start: Callable[[], None], end: Callable[[], None] = lambda: None) -> None:
        self._start, self._end = start, end

    def on_start(self, _: event.Event) -> None:
        self._start()

    def on_end(self, _: event.Event) -> None:
        self._end()


# The first starts before a thread waits for the lock. The second does not happen for code that is found on the disk.
event.register("numba:compiler_lock", _Listener(COMPILER.enter, COMPILER.leave))
event.register("numba:compile", _Listener(COMPILER.start_compiling))


class _Folder:
    """numba tries a folder with tempfile, which on Windows takes a refusal for a clash of names and tries for ever."""

    get_cache_path: Callable[[], str]

    def ensure_cache_path(self) -> None:
        Path(self.get_cache_path()).mkdir(parents=True, exist_ok=True)
        if not os.access(self.get_cache_path(), os.W_OK):
            raise PermissionError


class _Chosen(_Folder, caching.UserProvidedCacheLocator):
    """Where NUMBA_CACHE_DIR says."""


class _BesideSource(_Folder, caching.InTreeCacheLocator):
    def ensure_cache_path(self) -> None:
        if sys.platform == "win32":  # where os.access calls every folder writable
            raise PermissionError
        super().ensure_cache_path()


class _UsersOwn(_Folder, caching.UserWideCacheLocator):
    """In the user's cache folder."""


class _Places(caching.CompileResultCacheImpl):
    _locator_classes = [_Chosen, _BesideSource, _UsersOwn]  # noqa: RUF012 - as numba declares it


class _Files(IndexDataCacheFile):
    """Compiled code that says what it was compiled from.

    numba writes its index first and reuses the names of data files. After a failed save, a kill or a race between two
    processes, the index therefore points at other code.
    """

    def save(self, key: Any, data: Any) -> None:
        super().save(key, (self._label(key), data))

    def load(self, key: Any) -> Any:
        stored = super().load(key)
        return stored[1] if stored and stored[0] == self._label(key) else None

    def _label(self, key: Any) -> tuple[Any, ...]:
        return self._version, self._source_stamp, key


class _Cache(FunctionCache):
    """numba's cache, made quick to open, never stale, and never a reason for a run to fail."""

    _impl_class = _Places

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _Files(self.cache_path, self._impl.filename_base, self._impl.locator.get_source_stamp())

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba would first import its whole compiler and scipy.linalg, a fifth of a small run. Loops over numbers
        # need only its allocator; one that hashes text would need more.
        rtsys.initialize(target_context)
        try:
            return self._load_overload(sig, target_context)
        except Exception:  # a file that was cut short, or that another numba left, fails to unpickle in many ways
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError, EOFError, UnpicklingError):  # a full disk, or an index that a crash cut short
            super().save_overload(sig, data)

    def _index_key(self, sig: Any, codegen: Any) -> tuple[Any, ...]:
        # numba watches the kernel's own file alone, so an upgrade could leave it calling another file's old code.
        own = self._py_func.__globals__
        others = sorted(_kernel_files(own, {own["__file__"]}) - {own["__file__"]})
        digests = (hashlib.sha256(Path(file).read_bytes()).hexdigest() for file in others)
        return (*super()._index_key(sig, codegen), *digests)


def _kernel_files(module: dict[str, Any], found: set[str]) -> set[str]:
    """The files found so far, and those whose kernels and intrinsics a module imports, however indirectly."""
    for value in list(module.values()):
        if type(value).__module__.startswith("numba.") and hasattr(value, "__wrapped__"):
            home = value.__wrapped__.__globals__
            if home["__file__"] not in found:
                found = _kernel_files(home, found | {home["__file__"]})
    return found


def kernel(**flags: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Compile a loop over numbers and arrays, keep it on disk, and let threads run it side by side."""

    def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
        dispatcher = numba.njit(nogil=True, error_model="numpy", **flags)(function)
        with suppress(RuntimeError):  # no folder can be written, so each process compiles afresh
            dispatcher._cache = _Cache(function)
        return dispatcher

    return compiled
