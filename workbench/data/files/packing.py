"""Taking a table out of a gzip or zip file, without being flooded by one that unpacks to too much."""

import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

from workbench.data.files.limits import check_bytes
from workbench.errors import WorkbenchError, listing

GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
ZIP_FAULTS = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
CHUNK = 1 << 22
KEPT_ON_TRUST = 1 << 28
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def unpacked(name: str, content: bytes) -> tuple[str, bytes]:
    """The name and bytes of what a gzip or zip file holds. Any other file, a workbook too, comes back as it is."""
    if content.startswith(GZIP):
        return PurePosixPath(name).stem if name.lower().endswith(".gz") else name, _gunzipped(content)
    if not content.startswith(ZIP):
        return name, content
    with _archive(content) as packed:
        if WORKBOOK_PARTS & set(packed.namelist()):
            return name, content
        files = [entry for entry in packed.namelist() if not entry.endswith("/") and not entry.startswith("__MACOSX")]
        if len(files) != 1:
            raise WorkbenchError(
                f"it is a zip file of {len(files)} files ({listing(files, 4)}), not a table. Unpack the one you want."
            )
        with packed.open(files[0]) as file:
            return files[0], file.read(packed.getinfo(files[0]).file_size + 1)


def check_entries(content: bytes) -> list[str]:
    """For a zip file that a library will unpack on trust: every entry is as small as it says. Gives their names."""
    with _archive(content) as packed:
        if packed.testzip() is not None:
            raise zipfile.BadZipFile
        return packed.namelist()


@contextmanager
def _archive(content: bytes) -> Iterator[zipfile.ZipFile]:
    """A zip file whose declared sizes are within the limit. Reading an entry that understates its size fails."""
    with _whole(), zipfile.ZipFile(io.BytesIO(content)) as packed:
        check_bytes(sum(entry.file_size for entry in packed.infolist()))
        yield packed


def _gunzipped(content: bytes) -> bytes:
    with _whole(), gzip.open(io.BytesIO(content)) as file:
        start = file.read(KEPT_ON_TRUST)
        size = len(start)
        # The size in a gzip trailer wraps at 4 GB, so the rest is measured before any of it is kept.
        while chunk := file.read(CHUNK):
            size += len(chunk)
            check_bytes(size)
        check_bytes(size)
        if size == len(start):
            return start
        file.seek(0)
        return file.read(size)


@contextmanager
def _whole() -> Iterator[None]:
    try:
        yield
    except ZIP_FAULTS:
        raise WorkbenchError(
            "it is a compressed file that is damaged, cut short or locked by a password. Copy or save it again."
        ) from None
