"""Saving a table as ARFF, CSV or Excel."""

from collections.abc import Callable, Iterable
from pathlib import Path

from workbench.atomic import replacing
from workbench.data.dataset import Dataset
from workbench.data.files.arff_writer import arff_pieces
from workbench.data.result_csv import csv_bytes
from workbench.errors import Finding, WorkbenchError, listing


def _excel_pieces(dataset: Dataset) -> list[bytes]:
    from workbench.data.files.excel_writer import excel_bytes

    return [excel_bytes(dataset.frame)]


WRITERS: dict[str, Callable[[Dataset], Iterable[bytes]]] = {
    ".arff": arff_pieces,
    ".csv": lambda dataset: [csv_bytes(dataset.frame)],
    ".xlsx": _excel_pieces,
}


def table_bytes(dataset: Dataset, ending: str) -> bytes:
    """The table in the format of a file ending: `.arff`, `.csv` or `.xlsx`."""
    return b"".join(WRITERS[known_ending(ending)](dataset))


def write_table(dataset: Dataset, path: str | Path) -> None:
    """Write the whole file or nothing, and never over the file that the table came from."""
    writer = WRITERS[known_ending(Path(path).name)]
    with replacing(path, [dataset.source.path]) as file:
        file.writelines(writer(dataset))


def known_ending(name: str) -> str:
    ending = f".{name.rpartition('.')[2].lower()}"
    if ending not in WRITERS:
        raise WorkbenchError(f"Cannot write '{name}': the endings that can be written are {listing(WRITERS)}.")
    return ending


def losses(dataset: Dataset, ending: str) -> tuple[Finding, ...]:
    """What the format cannot hold."""
    lost = []
    if dataset.weights is not None and known_ending(ending) != ".arff":
        lost.append(
            Finding("weights-lost", "warning", "The rows have weights, which only ARFF holds.", "They were left out.")
        )
    if bounded := tuple(dataset.codebook.beyond):
        seen = f"The new file does not say which values of {listing(bounded)} lay beyond a limit."
        lost.append(
            Finding("limits-lost", "warning", seen, "Cut or filter those columns in the original file.", bounded)
        )
    return tuple(lost)
