"""The files of a folder or a zip, by their paths within it. A zip is never unpacked onto the disk."""

import io
import os
import zipfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from workbench.data.files.packing import ZIP_FAULTS
from workbench.data.images import limits
from workbench.errors import WorkbenchError

IMAGE_ENDINGS = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp")
LITTER = ("__macosx", "thumbs.db", "desktop.ini", "@eadir", "$recycle.bin")
UTF8_NAME = 0x800


class UnreadableError(Exception):
    """Why one file cannot be used, in a few words that follow its name."""


@dataclass(frozen=True, eq=False)
class FileSet:
    """`paths` are sorted, have / between their parts, and leave out what operating systems leave lying about."""

    paths: list[str]
    read: Callable[[str], bytes]

    @classmethod
    def of_folder(cls, folder: Path, depth: int | None = None) -> Self:
        """With a `depth`, only so many levels of subfolders are looked into."""

        def read(path: str) -> bytes:
            try:
                with open(f"{folder}/{path}", "rb", buffering=0) as file:  # noqa: PTH123 - a Path costs more
                    _check_size(os.fstat(file.fileno()).st_size)
                    return file.read()
            except OSError as error:
                raise UnreadableError((error.strerror or "cannot be opened").lower()) from None

        return cls(_in_order(_walk(folder, depth)), read)

    @classmethod
    def of_zip(cls, archive: zipfile.ZipFile) -> Self:
        """Reading an entry stops at the size that it declares, so the limits can be checked on those."""
        listed = archive.infolist()
        limits.check_zip(len(listed), sum(entry.file_size for entry in listed))
        named = ((_entry_name(entry), entry) for entry in listed)
        entries = {name: entry for name, entry in named if not any(map(_is_litter, name.split("/")))}
        if any(entry.flag_bits & 1 for entry in entries.values()):
            raise WorkbenchError("it is locked by a password. Unpack it, and open the folder or a new zip.")

        def read(path: str) -> bytes:
            _check_size(entries[path].file_size)
            try:
                with archive.open(entries[path]) as file:
                    return file.read(entries[path].file_size + 1)
            except ZIP_FAULTS:
                raise UnreadableError("cannot be unpacked") from None

        return cls(_in_order(entries), read)

    @property
    def images(self) -> list[str]:
        return [path for path in self.paths if path.lower().endswith(IMAGE_ENDINGS)]

    def content(self, path: str) -> bytes:
        """For a file that cannot be done without."""
        try:
            return self.read(path)
        except UnreadableError as error:
            raise WorkbenchError(f"{path} cannot be read: {error}.") from None


def zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    """Several files as one zip, whose bytes depend on nothing else."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in sorted(dict(files).items()):
            archive.writestr(zipfile.ZipInfo(name), content)
    return out.getvalue()


def _check_size(size: int) -> None:
    if size > limits.MAX_FILE_BYTES:
        raise UnreadableError(f"over the limit of {limits.MAX_FILE_BYTES // 1024**2} MB")


def _in_order(paths: Iterable[str]) -> list[str]:
    return sorted(paths, key=lambda path: path.split("/"))


def _is_litter(name: str) -> bool:
    """The entry of a zip's folder ends in an empty name."""
    return not name or name.startswith((".", "~$")) or name.lower() in LITTER


def _entry_name(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not (name.isascii() or entry.flag_bits & UTF8_NAME):
        try:
            name = name.encode("cp437").decode()  # macOS writes UTF-8 without saying so
        except UnicodeError:
            name = entry.filename
    return name.replace("\\", "/").removeprefix("./").lstrip("/")


def _walk(folder: Path, depth: int | None) -> Iterator[str]:
    """Links are followed, but never into a folder that holds them."""
    waiting, seen = deque([("", [os.path.realpath(folder)])]), 0
    while waiting:
        prefix, above = waiting.popleft()
        try:
            entries = [each for each in os.scandir(above[-1]) if not _is_litter(each.name)]
        except OSError as error:
            if depth is not None:
                continue
            raise WorkbenchError(f"the folder {prefix or folder.name} cannot be read ({error.strerror}).") from None
        if (seen := seen + len(entries)) > limits.MAX_ENTRIES:
            if depth is not None:
                return
            raise WorkbenchError(
                f"it holds more than the limit of {limits.MAX_ENTRIES:,} files. Give the folder of the images alone."
            )
        for entry in entries:
            if not os.path.isdir(entry) if entry.is_symlink() else not entry.is_dir():  # noqa: PTH112 - never raises
                if entry.is_symlink() or entry.is_file():
                    yield prefix + entry.name
            elif depth is None or len(above) <= depth:
                real = os.path.realpath(entry)
                if not any(Path(each).is_relative_to(real) for each in above):
                    waiting.append((f"{prefix}{entry.name}/", [*above, real]))
