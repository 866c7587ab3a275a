"""Whether inner loops are being compiled, and a stopwatch that leaves that out. It does not import numba."""

import threading
import time
from collections.abc import Callable

COMPILING = "Compiling the calculations for this computer. This is needed once, and takes some seconds."

_watchers: list[Callable[[bool], None]] = []


def on_compiling(watcher: Callable[[bool], None]) -> None:
    """From now on, `watcher` is told when compiling starts and when it ends, on whichever thread that happens."""
    _watchers.append(watcher)


class _Thread(threading.local):
    depth = 0
    entered = 0.0
    spent = 0.0  # processor time


class _Compiler:
    """It is busy while any thread compiles, loads compiled code, or waits its turn to."""

    def __init__(self) -> None:
        self._lock, self._thread = threading.Lock(), _Thread()
        self._threads, self._since, self._busy = 0, 0.0, 0.0
        self._announced = False

    def enter(self) -> None:
        self._thread.depth += 1
        if self._thread.depth == 1:
            self._thread.entered = time.thread_time()
            with self._lock:
                self._threads += 1
                if self._threads == 1:
                    self._since = time.perf_counter()

    def leave(self) -> None:
        if not self._thread.depth:
            return  # another library's compiling, which began before ours was imported
        self._thread.depth -= 1
        if not self._thread.depth:
            self._thread.spent += time.thread_time() - self._thread.entered
            with self._lock:
                self._threads -= 1
                if not self._threads:
                    self._busy += time.perf_counter() - self._since
                    self._announce(False)

    def start_compiling(self) -> None:
        with self._lock:
            self._announce(True)

    def clocks(self) -> tuple[float, float]:
        """The wall clock, which stands while the compiler is busy, and this thread's processor time outside it."""
        with self._lock:
            wall = (self._since if self._threads else time.perf_counter()) - self._busy
        return wall, time.thread_time() - self._thread.spent

    def _announce(self, is_compiling: bool) -> None:
        if is_compiling != self._announced:
            self._announced = is_compiling
            for watcher in _watchers:
                watcher(is_compiling)


COMPILER = _Compiler()


class Stopwatch:
    """Times one thread's work.

    The compiler holds Python's lock, and so delays even the threads that do not wait for it. None is charged for that
    time, unless its own processor time shows that it was at work.
    """

    def __init__(self) -> None:
        self._start = COMPILER.clocks()

    def seconds(self) -> float:
        return max(now - then for now, then in zip(COMPILER.clocks(), self._start, strict=True))
