"""The one way in which inner loops are compiled."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(**flags: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Compile a loop, keep it on disk, and let threads run it side by side."""
    return numba.njit(cache=True, nogil=True, error_model="numpy", **flags)
