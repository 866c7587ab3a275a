"""Running independent pieces of work on this machine's cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from typing import TypeVar

from threadpoolctl import threadpool_limits

from workbench.errors import WorkbenchError

Item = TypeVar("Item")
Answer = TypeVar("Answer")

WAIT_SECONDS = 0.2


def thread_count(jobs: int | None) -> int:
    """The threads to use: as many as asked for, or one for each core that this process may use."""
    if jobs is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if jobs < 1:
        raise WorkbenchError(f"jobs is {jobs}, but it must be 1 or more. Leave it out to use every core.")
    return jobs


def one_blas_thread() -> AbstractContextManager[object]:
    """Keeps the cores from being oversubscribed, and makes sums the same on a machine of any size."""
    return threadpool_limits(1, "blas")


def as_ready(function: Callable[[Item], Answer], items: Iterable[Item], jobs: int | None = None) -> Iterator[Answer]:
    """Each item's answer, in the items' order, as soon as it is ready."""
    pool = ThreadPoolExecutor(thread_count(jobs))
    try:
        with one_blas_thread():
            pending = deque(pool.submit(function, item) for item in items)
            while pending:
                # Windows lets Ctrl-C through only between waits.
                if wait([pending[0]], WAIT_SECONDS).done:
                    yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def in_threads(function: Callable[[Item], Answer], items: Iterable[Item], jobs: int | None = None) -> list[Answer]:
    return list(as_ready(function, items, jobs))
