"""Running independent pieces of work on this machine's cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from workbench.errors import WorkbenchError

Item = TypeVar("Item")
Answer = TypeVar("Answer")

Share = Callable[..., None]

WAIT_SECONDS = 0.2
# Under this many rows a thread, waking it costs more than it saves.
ROWS_A_THREAD = 2_000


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


@contextmanager
def _pool(threads: int) -> Iterator[ThreadPoolExecutor]:
    """Each job has its own, since a fold that waited for threads held by other folds would wait for ever."""
    pool = ThreadPoolExecutor(threads)
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def as_ready(
    function: Callable[[Item], Answer],
    items: Iterable[Item],
    jobs: int | None = None,
    waiting: Callable[[], None] | None = None,
) -> Iterator[Answer]:
    """Each item's answer, in the items' order, as soon as it is ready. `waiting` is called now and then meanwhile."""
    with _pool(thread_count(jobs)) as pool, one_blas_thread():
        pending = deque(pool.submit(function, item) for item in items)
        while pending:
            # Windows lets Ctrl-C through only between waits.
            if wait([pending[0]], WAIT_SECONDS).done:
                yield pending.popleft().result()
            elif waiting:
                waiting()


@contextmanager
def sharing(rows: int) -> Iterator[Share]:
    """Gives `share(loop, count, *arguments)`, which calls `loop(start, stop, *arguments)` over 0 to `count`.

    Each loop writes only its own rows and reads none that another writes, so the cores never change the answer.
    """
    threads = max(min(thread_count(None), rows // ROWS_A_THREAD, 8), 1)
    with _pool(threads) as pool:

        def share(loop: Callable[..., None], count: int, *arguments: Any) -> None:
            cuts = [count * part // threads for part in range(threads + 1)]
            others = [pool.submit(loop, cuts[part], cuts[part + 1], *arguments) for part in range(1, threads)]
            loop(0, cuts[1], *arguments)
            for other in others:
                other.result()

        yield share
