"""The one way in which inner loops are compiled.

numba keeps compiled code beside the source or, where the install is read-only, in the user's cache folder. It looks
only at a kernel's own file to tell whether that code is stale, so a kernel calls only kernels of its own file.
"""

from collections.abc import Callable
from contextlib import suppress
from pickle import UnpicklingError
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class _Cache(FunctionCache):
    """numba's cache, made quick to open, and never a reason for a run to fail."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba would first import its whole compiler and scipy.linalg, a fifth of a small run. Loops over numbers
        # need only its allocator; one that hashes text would need more.
        rtsys.initialize(target_context)
        try:
            return self._load_overload(sig, target_context)
        except (OSError, EOFError, UnpicklingError):  # cut short by a crash
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError, EOFError, UnpicklingError):  # a full disk
            super().save_overload(sig, data)


def kernel(**flags: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Compile a loop over numbers and arrays, keep it on disk, and let threads run it side by side."""

    def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
        dispatcher = numba.njit(nogil=True, error_model="numpy", **flags)(function)
        with suppress(RuntimeError):  # no folder can be written, so each process compiles afresh
            dispatcher._cache = _Cache(function)
        return dispatcher

    return compiled
