"""How the default comparison's time and memory grow with the rows."""

import subprocess
import sys
import time
from contextlib import suppress

import psutil
from tables import patients
from timing import SCRATCH, show


def measured(*arguments: object) -> tuple[float, int]:
    """A command's seconds, and the most bytes that were seen in use."""
    start, most = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", "workbench", *map(str, arguments)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            most = max(most, process.memory_info().rss)
        time.sleep(0.02)
    assert process.returncode == 0
    return time.perf_counter() - start, most


def compared(rows: int) -> tuple[float, int]:
    patients(rows, 30).to_csv(SCRATCH / "table.csv", index=False)
    return measured("compare", SCRATCH / "table.csv", "--json")


def main() -> None:
    (small, _), (large, memory) = compared(100_000), compared(1_000_000)
    show(
        "1,000,000 × 30",
        large,
        "ten times 100,000 × 30",
        10 * small,
        f"{large / small:.1f}x the time; {memory / 2**30:.1f} GiB",
    )


if __name__ == "__main__":
    main()
