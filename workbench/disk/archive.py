"""The container of saved studies and models: an uncompressed zip of JSON and plain arrays."""

import io
import json
import math
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy
from pydantic import ValidationError

from workbench.atomic import GLANCE_SECONDS, patiently
from workbench.errors import WorkbenchError

MOST_BYTES = 4 * 2**30
MOST_JSON_BYTES = 64 * 2**20
HEADER = "header.json"
CONTENT = "content.json"
# Booleans, integers, floats, dates and durations. Objects would need pickling.
PLAIN_KINDS = "biufMm"

Saved = str | Path | bytes


@dataclass(frozen=True)
class Format:
    """A kind of saved file, and the newest version of it that this release writes and reads."""

    noun: str
    version: int

    @property
    def name(self) -> str:
        return f"workbench-{self.noun}"


class DamageError(Exception):
    """A file's contents contradict each other. The message says how, as a clause."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise DamageError(otherwise)


def write_archive(
    file: BinaryIO, form: Format, about: object, content: object, arrays: Mapping[str, np.ndarray]
) -> None:
    header = {"format": form.name, "version": form.version, "about": about}
    texts = {
        name: json.dumps(value, allow_nan=False, ensure_ascii=False).encode("utf-8", "replace")
        for name, value in ((HEADER, header), (CONTENT, content))
    }
    size = sum(array.nbytes + 512 for array in arrays.values()) + sum(map(len, texts.values()))
    if size > MOST_BYTES or max(map(len, texts.values())) > MOST_JSON_BYTES:
        raise WorkbenchError(f"This {form.noun} is too large to save: {_limits()}")
    with zipfile.ZipFile(file, "w") as archive:
        # A bare ZipInfo has a fixed date, so that equal contents give equal files.
        for name, text in texts.items():
            archive.writestr(zipfile.ZipInfo(name), text)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(name), "w", force_zip64=array.nbytes > 2**30) as member:
                npy.write_array(member, array, version=(1, 0), allow_pickle=False)


class Archive:
    """An open file. Nothing read from it can be larger than the file itself."""

    def __init__(self, members: zipfile.ZipFile, size: int) -> None:
        self._members = members
        self._names = set(members.namelist())
        self._unread = size

    def _read(self, name: str, most: int) -> bytes:
        require(name in self._names, f"its part {name[:60]} is missing")
        member = self._members.getinfo(name)
        require(member.compress_type == zipfile.ZIP_STORED, "it has been unpacked and compressed again")
        self._unread -= max(member.file_size, member.compress_size)
        require(self._unread >= 0 and member.file_size <= most, f"its part {name[:60]} has an impossible size")
        return self._members.read(member)

    def json(self, name: str, **hooks: Any) -> Any:
        text = self._read(name, MOST_JSON_BYTES).decode("utf-8")
        if "\\ud" in text or "\\uD" in text:
            # JSON can spell half of a letter, which nothing could then print or save.
            json.dumps(json.loads(text), ensure_ascii=False).encode("utf-8")
        return json.loads(text, **hooks)

    def array(self, name: str) -> np.ndarray:
        # numpy's own reader reserves whatever memory the header asks for, before it sees the data.
        content = self._read(name, MOST_BYTES)
        stream = io.BytesIO(content)
        require(npy.read_magic(stream) == (1, 0), "an array has an unknown layout")
        shape, fortran, dtype = npy.read_array_header_1_0(stream)
        require(dtype.kind in PLAIN_KINDS and dtype.itemsize <= 8, "an array holds something other than numbers")
        require(all(0 <= side <= max(len(content), 2**24) for side in shape), "an array has an impossible shape")
        values = np.frombuffer(content, dtype, offset=stream.tell())
        require(values.size == math.prod(shape), "an array is not as long as it says")
        return values.reshape(shape, order="F" if fortran else "C").astype(dtype.newbyteorder("="))


@contextmanager
def reading(saved: Saved, form: Format) -> Iterator[tuple[Archive, Any]]:
    """The archive and what its header says about it. Any failure inside the block is reported as damage."""
    name = "This file" if isinstance(saved, bytes) else str(saved)
    try:
        file = io.BytesIO(saved) if isinstance(saved, bytes) else _opened(Path(saved))
    except (OSError, ValueError) as error:
        raise WorkbenchError(f"Cannot open {name}: {getattr(error, 'strerror', None) or error}.") from None
    with file:
        try:
            yield _identified(file, name, form)
        except WorkbenchError:
            raise
        except Exception as error:  # zipfile, json, numpy and pandas each fail in many ways on broken bytes
            raise WorkbenchError(
                f"{name} is damaged: {_cause(error)}. Use another copy, or save the {form.noun} again."
            ) from error


def _opened(path: Path) -> BinaryIO:
    """Windows refuses a reader at the moment when another tab replaces the file."""
    return patiently(lambda: path.open("rb"), GLANCE_SECONDS)


def _identified(file: BinaryIO, name: str, form: Format) -> tuple[Archive, Any]:
    other = WorkbenchError(f"{name} is not a saved {form.noun}. Choose a .wb{form.noun} file.")
    size = file.seek(0, io.SEEK_END)
    if size > MOST_BYTES:
        raise WorkbenchError(f"{name} is too large to be a saved {form.noun}: {_limits()}")
    file.seek(0)
    if file.read(2) != b"PK":
        raise other
    members = zipfile.ZipFile(file)
    if HEADER not in members.namelist():
        raise other
    archive = Archive(members, size)
    header = archive.json(HEADER)
    if header["format"] != form.name:
        raise other
    require(type(header["version"]) is int and header["version"] >= 1, "it has no version number")
    if header["version"] > form.version:
        raise WorkbenchError(
            f"{name} was saved by a newer release, in format {header['version']}. This one reads formats up to "
            f"{form.version}. Upgrade the workbench to open it."
        )
    return archive, header["about"]


def _limits() -> str:
    return f"the limit is {MOST_BYTES // 2**30} GiB, with {MOST_JSON_BYTES // 2**20} MiB of text."


def _cause(error: Exception) -> str:
    if isinstance(error, DamageError):
        return str(error)
    if isinstance(error, ValidationError):
        place = ".".join(part for part in error.errors()[0]["loc"] if isinstance(part, str))
        return f"its entry '{place[:80]}' is missing or of the wrong type"
    if isinstance(error, zipfile.BadZipFile | EOFError):
        return "it is cut short, or some of its bytes have changed"
    return "its contents do not fit together"
