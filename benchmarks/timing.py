"""Timing whole processes and calls, and printing ratios."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

_scratch = tempfile.TemporaryDirectory()
SCRATCH = Path(_scratch.name)
os.environ["WORKBENCH_HOME"] = str(SCRATCH / "home")


def seconds(call: Callable[[], object], tries: int = 1) -> float:
    """The shortest wall time of a call."""
    times = []
    for _ in range(tries):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def process_seconds(*command: object, tries: int = 1) -> float:
    """The shortest wall time of a command, from its start to its exit."""
    words = [str(word) for word in command]
    return seconds(lambda: subprocess.run(words, check=True, stdout=subprocess.DEVNULL), tries)


def workbench_seconds(*arguments: object, tries: int = 1) -> float:
    return process_seconds(sys.executable, "-m", "workbench", *arguments, tries=tries)


def show(work: str, ours: float, peer: str, theirs: float, remark: str = "") -> None:
    """One row of a Markdown table: the work, our time, the peer and its time, and how many times as fast we are."""
    print(f"| {work} | {ours:.3g} s | {peer} | {theirs:.3g} s | {theirs / ours:.1f}x | {remark} |", flush=True)
