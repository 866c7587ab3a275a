"""How the default comparison's time and memory grow with the rows."""

import subprocess
import sys
import time
from contextlib import suppress

import psutil
from tables import patients
from timing import SCRATCH, show


def measured(rows: int) -> tuple[float, float]:
    """Seconds, and the most memory that was seen in use, in GiB."""
    patients(rows, 30).to_csv(SCRATCH / "table.csv", index=False)
    start, most = time.perf_counter(), 0
    command = [sys.executable, "-m", "workbench", "compare", SCRATCH / "table.csv", "--json"]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            most = max(most, process.memory_info().rss)
        time.sleep(0.02)
    assert process.returncode == 0
    return time.perf_counter() - start, most / 2**30


def main() -> None:
    (small, _), (large, memory) = measured(100_000), measured(1_000_000)
    show(
        "1,000,000 × 30",
        large,
        "ten times 100,000 × 30",
        10 * small,
        f"{large / small:.1f}x the time; {memory:.1f} GiB",
    )


if __name__ == "__main__":
    main()
