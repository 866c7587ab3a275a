"""Whether this computer has the memory for a table, asked before the memory is."""

import os

from workbench.errors import WorkbenchError

GB = 1024**3
SETTING = "WORKBENCH_FREE_GB"
# Peaks, from benchmarks/corners.py. Opening a table, auditing it and fitting one fold each add about so much.
BYTES_A_CELL = 40
BYTES_A_CELL_AND_THREAD = 75  # of the default learners, on a wide table
TAKEN_FOR_GRANTED = GB // 4


def free_bytes() -> int:
    """What can be had without swapping, unless the analyst has said otherwise."""
    if said := os.environ.get(SETTING):
        try:
            return int(float(said) * GB)
        except (ValueError, OverflowError):
            raise WorkbenchError(f"{SETTING} is '{said}', but it must be a number of gigabytes, such as 12.") from None
    import psutil

    return int(psutil.virtual_memory().available)


def check_memory(rows: int, columns: int, work: str, free: int | None = None) -> None:
    """`work` starts the message, as in "opening it"."""
    needed = rows * columns * BYTES_A_CELL
    if needed <= TAKEN_FOR_GRANTED:
        return
    free = free_bytes() if free is None else free
    if needed > free:
        raise WorkbenchError(
            f"{work} needs about {needed / GB:.1f} GB of memory, and this computer has {free / GB:.1f} GB free. "
            "Close other programs, or use a file with fewer rows or columns."
        )


def most_cells(free: int) -> int:
    """The largest table that `check_memory` lets through."""
    return max(free, TAKEN_FOR_GRANTED) // BYTES_A_CELL


def threads_with_room(cells: int, wanted: int) -> int:
    each = cells * BYTES_A_CELL_AND_THREAD
    return wanted if wanted * each <= TAKEN_FOR_GRANTED else max(1, min(wanted, free_bytes() // each))
