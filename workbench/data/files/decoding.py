"""Bytes in any common encoding, as UTF-8 with one kind of line end."""

import codecs
import io
from itertools import chain, islice

from workbench.data.files import limits
from workbench.data.files.opened import Mend, Mends, PlacedError
from workbench.errors import WorkbenchError

ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1253", "iso8859-7", "cp1251"),
)
MARKS, MARK_BYTES = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), 100
TELLING_LINES = 2_000
LETTERS_ALONE = bytes(code if code > 127 or chr(code).isalpha() else 32 for code in range(256))
NOT_A_TABLE = "it is not text, nor a kind of table that can be opened. Save it as CSV, Excel or ARFF."


def as_utf8(content: bytes, asked: str | None, mends: Mends) -> tuple[bytes, str]:
    """The text, and the encoding that it was in."""
    if asked is None and content.isascii() and b"\0" not in content:  # spares most files the detector's start-up
        encoding = "utf-8"
    else:
        encoding = asked or _detected(content, mends)
        content = _decoded(content, encoding).removeprefix("\ufeff").replace("\0", "").encode(errors="replace")
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    content = content.removesuffix(b"\x1a")  # the end-of-file mark of DOS
    _check_line_lengths(content)
    return content, encoding


def _detected(content: bytes, mends: Mends) -> str:
    import chardet

    found = chardet.detect(_telling_part(content), include_encodings=ENCODINGS)["encoding"]
    if found is None:
        raise WorkbenchError(NOT_A_TABLE)
    encoding = codecs.lookup(found).name
    if not encoding.startswith("utf") and not content.isascii():
        advice = f"It was read as {encoding}. If letters look wrong, choose another encoding."
        mends.add(Mend("encoding", "note", "The file does not say how its letters are encoded", advice))
    return encoding


def _telling_part(content: bytes) -> bytes:
    """The words that are not ASCII. Among a table's numbers and English names, Spanish is taken for Greek."""
    if b"\0" in content[:MARK_BYTES] or content.startswith(MARKS) or content.isascii():
        return content
    lines = islice((line for line in io.BytesIO(content) if not line.isascii()), TELLING_LINES)
    words = chain.from_iterable(line.translate(LETTERS_ALONE).split() for line in lines)
    return b" ".join(dict.fromkeys(word for word in words if not word.isascii()))


def _decoded(content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise PlacedError(line, f"this is not {encoding} text. Choose another encoding, or save it as UTF-8.") from None
    except (LookupError, ValueError):
        raise WorkbenchError(f"there is no encoding '{encoding}'. Try utf-8, cp1252 or cp1253.") from None


def _check_line_lengths(text: bytes) -> None:
    start = 0
    while start + limits.MAX_LINE_BYTES < len(text):
        end = text.rfind(b"\n", start, start + limits.MAX_LINE_BYTES + 1)
        if end < 0:
            raise PlacedError(
                text.count(b"\n", 0, start) + 1,
                f"the line is longer than the limit of {limits.MAX_LINE_BYTES >> 20} MB. Put each patient on a line.",
            )
        start = end + 1
