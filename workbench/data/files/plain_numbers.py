"""The quick way through columns that hold nothing but ordinary numbers, which is most columns of most tables."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.files.cells import EXACT_BELOW, MISSING, TEXT, batches

NUMBER = r"^[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?$"
POINT, COMMA, ZERO, NINE = b".,09"


class Plain(NamedTuple):
    """A column read with `mark` as its decimal mark.

    It is `sure` where some value, such as 36.6, shows that the mark is no thousands mark, and `doubtful` where
    values such as 1.234 are all that there is to go by. It is `respelled` where a number may have two spellings, as
    with 12.10 or 1E5, and `counts_on` where, besides, every value has digits after the mark that do not start with 0.
    """

    values: np.ndarray
    mark: str
    sure: bool
    doubtful: bool
    respelled: bool
    counts_on: bool


def floats(text: pa.Array) -> np.ndarray:
    """Each cell's number; NaN for a null and for anything else."""
    values = _cast(text)
    if values is None:
        values = pc.if_else(pc.match_substring_regex(text, NUMBER), text, None).cast(pa.float64())
    return values.to_numpy(zero_copy_only=False)


def plain_numbers(columns: Mapping[str, pa.Array], height: int) -> dict[str, Plain]:
    """The columns that need no closer look."""
    found: dict[str, Plain] = {}
    for batch in batches([name for name, column in columns.items() if _starts_well(column)], height):
        tried = zip(batch, _plain([columns[name] for name in batch]), strict=True)
        found |= {name: plain for name, plain in tried if plain}
    return found


def _starts_well(column: pa.Array) -> bool:
    first = column[0].as_py() or ""
    return first in MISSING or not (
        first[0].isalpha() or first[-1].isalpha() or ":" in first or first[1:].count("-") > 1
    )


def _cast(text: pa.Array) -> pa.Array | None:
    # A cast that fails is slow, for it words an error for every cell; so a sample goes first.
    with suppress(pa.ArrowInvalid):
        text[:: max(len(text) // 997, 1)].cast(pa.float64())
        return text.cast(pa.float64())
    return None


def _plain(batch: Sequence[pa.Array]) -> list[Plain | None]:
    def any_in_column(cells: np.ndarray) -> np.ndarray:
        return np.asarray(cells.reshape(len(batch), -1).any(axis=1))

    text = pa.concat_arrays(list(batch))
    if (cast := _cast(_with_points(text))) is not None:
        values = cast.to_numpy(zero_copy_only=False)
    else:
        text = pc.ascii_trim_whitespace(text)
        text = pc.if_else(pc.is_in(text, pa.array(MISSING, TEXT)), None, text)
        values = floats(_with_points(text))
    filled = text.is_valid().to_numpy(zero_copy_only=False)
    size = np.abs(values)

    # Single bytes of each cell say what its number cannot: whether it began with 0, and where its mark stood.
    letters, offsets = _bytes(text), np.frombuffer(text.buffers()[1], np.int64)[text.offset :][: len(text) + 1]
    starts, ends, lengths = offsets[:-1], offsets[1:], np.diff(offsets)
    by_column = np.split(letters[: offsets[-1]], offsets[:: len(text) // len(batch)])[1:-1]
    commas, points = (np.array([mark in column for column in by_column]) for mark in (COMMA, POINT))

    def marked(decimals: int) -> np.ndarray:
        letter = letters.take(ends - decimals - 1, mode="clip")
        return ((letter == POINT) | (letter == COMMA)) & (lengths > decimals) & filled

    second = letters.take(starts + 1, mode="clip")
    padded = (letters.take(starts, mode="clip") == ZERO) & (lengths > 1) & (second >= ZERO) & (second <= NINE)
    odd = any_in_column(filled & (padded | ~(size < EXACT_BELOW))) | (commas & points)
    like_thousands = marked(3) & (size >= 1) & (size < 1000)
    whole = np.floor(values)
    sure = any_in_column((values > whole) & ~like_thousands)
    # Only an exponent's E comes after the digits, among the bytes of a number.
    respelled = [commas[at] or points[at] or column.max(initial=0) > NINE for at, column in enumerate(by_column)]
    counts_on = commas | points
    if counts_on.any():
        counts_on &= ~any_in_column(values < whole + 0.099)
    if counts_on.any():
        counts_on &= any_in_column(filled & (letters.take(ends - 1, mode="clip") == ZERO))
    doubtful = any_in_column(like_thousands) & ~sure
    if doubtful.any():
        sure |= any_in_column(marked(1) | marked(2))
    return [
        None
        if odd[index]
        else Plain(
            column,
            ".,"[int(commas[index])],
            sure[index],
            doubtful[index] and not sure[index],
            respelled[index],
            counts_on[index],
        )
        for index, column in enumerate(values.reshape(len(batch), -1))
    ]


def _bytes(text: pa.Array) -> np.ndarray:
    return np.frombuffer(text.buffers()[2] or b" ", np.uint8)


def _with_points(text: pa.Array) -> pa.Array:
    letters = _bytes(text)
    commas = letters == COMMA
    if not commas.any():
        return text
    validity, offsets, _ = text.buffers()
    pointed = pa.py_buffer(letters + commas * np.uint8(POINT - COMMA))
    return pa.Array.from_buffers(TEXT, len(text), [validity, offsets, pointed], offset=text.offset)
