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
    from workbench.data.files.workbook import CODEBOOK_SHEET

    sheets = {"Patients": dataset.frame}
    if _described(dataset):
        from workbench.data.labelling.tables import codebook_frame, descriptions

        sheets[CODEBOOK_SHEET] = codebook_frame(descriptions(dataset))
    return [excel_bytes(sheets)]


def _described(dataset: Dataset) -> list[str]:
    book = dataset.codebook
    worded = {*book.value_labels, *(name for name, entry in book.entries.items() if entry.label or entry.unit)}
    return [name for name in dataset.frame.columns.tolist() if name in worded]


WRITERS: dict[str, Callable[[Dataset], Iterable[bytes]]] = {
    ".arff": arff_pieces,
    ".csv": lambda dataset: [csv_bytes(dataset.frame)],
    ".xlsx": _excel_pieces,
}


SAVE_THEM = "To use them again, save the codebook, and give it with the new file."
WHERE_LABELS_ARE = {
    ".arff": f"Labels and units stand in comments above the columns. {SAVE_THEM}",
    ".csv": SAVE_THEM,
    ".xlsx": "They are on its sheet Codebook. To use them again, give the workbook as its own codebook.",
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
    if described := _described(dataset):
        seen = f"The new file's columns do not hold the labels, units or codes of {listing(described, 5)}."
        lost.append(Finding("codebook-apart", "note", seen, WHERE_LABELS_ARE[known_ending(ending)], tuple(described)))
    return tuple(lost)
