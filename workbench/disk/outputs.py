"""Files that the user names as outputs: which endings they may have, and what they may replace.

Nothing inside a CSV file or a workbook can prove that it is still as we wrote it, since a header or a mark survives the
analyst's edits. So each output leaves a receipt: an empty file, named after the digest of its bytes. Any edit changes
the digest, while moving or renaming the output does not.
"""

import hashlib
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from workbench.atomic import check_free, check_writable, write_bytes
from workbench.disk.home import home
from workbench.errors import WorkbenchError

Inputs = Iterable[str | Path | None]
MOST_RECEIPTS = 10_000
# A folder with one of these endings was meant as a file.
FILE_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx", ".docx", ".html", ".pdf", ".png", ".svg", ".zip")


@dataclass(frozen=True)
class Output:
    """A kind of output. Without `endings`, its writer picks a format by the ending and refuses those that it lacks."""

    noun: str
    endings: tuple[str, ...] = ()
    # The kind of archive that it is. Nobody edits one, so its header is proof enough, whoever saved it.
    archive: str | None = None
    # A converted table may be the only copy of the data, so only another conversion replaces it.
    is_data: bool = False

    def check(self, path: str | Path, inputs: Inputs = (), overwrite: bool = False) -> Path:
        """Refuse a destination that cannot work or would lose something. Call it before any work is done."""
        path = check_writable(path, inputs)
        if self.endings and path.suffix.lower() not in ("", *self.endings):
            raise WorkbenchError(
                f"Cannot write {path}: it would hold {self.noun}, so its name must end in {self.endings[0]}."
            )
        check_free(path)
        if not overwrite and (loss := self._loss(path)):
            raise WorkbenchError(
                f"Cannot write {path}: {loss}. Choose another name, "
                "or replace it with --overwrite (in Python, overwrite=True)."
            )
        return path

    @contextmanager
    def guarding(self, path: str | Path, inputs: Inputs = (), overwrite: bool = False) -> Iterator[Path]:
        """For a block that writes `path`: checks before it, and keeps the receipt after it."""
        path = self.check(path, inputs, overwrite)
        yield path
        with suppress(OSError):  # without a receipt, the next run merely asks for --overwrite
            _keep(_receipt(path).with_suffix(".table" if self.is_data else ""))

    def write(self, path: str | Path, content: bytes, inputs: Inputs = (), overwrite: bool = False) -> None:
        with self.guarding(path, inputs, overwrite):
            write_bytes(path, content)

    def _loss(self, path: Path) -> str | None:
        """Why the file that is there must stay, as a clause."""
        try:
            if not path.exists():
                return None
            if not path.is_file():
                return "it is not an ordinary file"
            if not path.stat().st_size or self.is_archive(path):
                return None
            receipt = _receipt(path)
        except OSError as error:
            return f"the file that is there cannot be read ({error.strerror})"
        if os.path.exists(receipt.with_suffix(".table")):  # noqa: PTH110 - unlike Path.exists, it never raises
            return None if self.is_data else "it is a converted table of patients"
        if os.path.exists(receipt):  # noqa: PTH110
            return None
        return "a file is there that the workbench has no record of writing, or that has been changed since"

    def is_archive(self, path: Path) -> bool:
        if self.archive:
            from workbench.disk.archive import Format, reading

            with suppress(WorkbenchError), reading(path, Format(self.archive, version=sys.maxsize)):
                return True
        return False


CSV = Output("CSV", (".csv",))
TEXT = Output("plain text", (".txt", ".log", ".out"))
SCRIPT = Output("a Python script", (".py",))
STUDY = Output("a saved study", (".wbstudy",), archive="study")
MODEL = Output("a saved model", (".wbmodel",), archive="model")
WORKBOOK = Output("an Excel workbook", (".xlsx",))
DOCUMENT = Output("a report, a figure or the projector's files")
TABLE = Output("a table of patients", is_data=True)


def check_outputs(outputs: Iterable[tuple[Output, Path | None]], inputs: Inputs, overwrite: bool) -> None:
    """Check all that a command will write, so that it writes none of them if one would be refused."""
    inputs = list(inputs)
    # Windows and macOS take names that differ only in case for one file.
    names = [str(kind.check(path, inputs, overwrite).resolve()).casefold() for kind, path in outputs if path]
    if len(set(names)) < len(names):
        raise WorkbenchError("Two outputs have the same name, so one would replace the other.")


def check_folder(folder: Path, names: Iterable[str], inputs: Inputs, overwrite: bool) -> None:
    """Check a folder, which need not exist yet, and the files that may be written into it."""
    if os.path.isdir(folder):  # noqa: PTH112 - unlike Path.is_dir, it never raises
        check_outputs([(DOCUMENT, folder / name) for name in names], inputs, overwrite)
    elif os.path.lexists(folder) or folder.suffix.lower() in FILE_ENDINGS:
        raise WorkbenchError(f"Cannot make the folder {folder}: that is a file's name. Give a folder's.")
    elif not os.path.isdir(folder.parent):  # noqa: PTH112
        raise WorkbenchError(f"Cannot make the folder {folder}: there is no folder {folder.parent}.")


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise WorkbenchError(f"Cannot make the folder {folder}: {error.strerror or error}.") from error


def _receipt(path: Path) -> Path:
    with path.open("rb") as file:
        return home() / "receipts" / hashlib.file_digest(file, "sha256").hexdigest()


def _keep(receipt: Path) -> None:
    receipt.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    receipt.touch(mode=0o600)
    kept = list(os.scandir(receipt.parent))
    if len(kept) > MOST_RECEIPTS:
        for old in sorted(kept, key=lambda each: each.stat().st_mtime_ns)[: len(kept) // 2]:
            Path(old).unlink()
