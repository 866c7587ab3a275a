"""Sharing a compiled loop's rows between threads."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

# Under this many rows a thread, waking it costs more than it saves.
ROWS_A_THREAD = 2_000

Share = Callable[..., None]


@contextmanager
def sharing(rows: int) -> Iterator[Share]:
    """Gives `share(loop, count, *arguments)`, which calls `loop(start, stop, *arguments)` over 0 to `count`.

    Each loop writes only its own rows and reads none that another writes, so the cores never change the answer.
    """
    threads = max(min(os.cpu_count() or 1, rows // ROWS_A_THREAD, 8), 1)
    with ThreadPoolExecutor(threads) as pool:

        def share(loop: Callable[..., None], count: int, *arguments: Any) -> None:
            cuts = [count * part // threads for part in range(threads + 1)]
            others = [pool.submit(loop, cuts[part], cuts[part + 1], *arguments) for part in range(1, threads)]
            loop(0, cuts[1], *arguments)
            for other in others:
                other.result()

        yield share
