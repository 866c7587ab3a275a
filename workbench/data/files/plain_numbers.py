"""The quick way through columns that hold nothing but ordinary numbers, which is most columns of most tables."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.files.cells import EXACT_BELOW, MISSING, TEXT, batches
from workbench.data.files.text_bytes import letters_of, with_letters

NUMBER = r"^[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?$"
LONG, JUDGED = 2_000, 20
POINT, COMMA, ZERO, NINE, PLUS, SLASH, LETTER_E = b".,09+/e"


class Plain(NamedTuple):
    """A column read with `mark` as its decimal mark.

    It is `sure` where some value, such as 36.6, shows that the mark is no thousands mark, and `doubtful` where
    values such as 1.234 are all that there is to go by. It is `respelled` where a number may have two spellings, as
    with 12.10 or 1E5, and `counts_on` where, besides, every value has digits after the mark that do not start with 0.
    `others` are the rows, fewer than half, that hold something else, such as <5. Their values are NaN.
    """

    values: np.ndarray
    mark: str
    sure: bool
    doubtful: bool
    respelled: bool
    counts_on: bool
    others: np.ndarray


def floats(text: pa.Array) -> np.ndarray:
    """Each cell's number; NaN for a null and for anything else."""
    values = _cast(text)
    if values is None:
        values = pc.if_else(pc.match_substring_regex(text, NUMBER), text, None).cast(pa.float64())
    return values.to_numpy(zero_copy_only=False)


def plain_numbers(columns: Mapping[str, pa.Array], height: int) -> dict[str, Plain]:
    """The columns that need no closer look, but for their `others`."""
    found: dict[str, Plain] = {}
    for batch in batches([name for name, column in columns.items() if _starts_well(column)], height):
        tried = zip(batch, _plain([columns[name] for name in batch]), strict=True)
        found |= {name: plain for name, plain in tried if plain}
    return found


def _starts_well(column: pa.Array) -> bool:
    """A long column is judged by many cells, since its first may be one of the few that are no number."""
    if len(column) < LONG:
        return (first := column[0].as_py() or "") in MISSING or _may_be_number(first)
    cells = [cell for cell in column[:: len(column) // JUDGED].to_pylist() if cell and cell not in MISSING]
    return 2 * sum(map(_may_be_number, cells)) >= len(cells)


def _may_be_number(cell: str) -> bool:
    return not (cell[0].isalpha() or cell[-1].isalpha() or ":" in cell or "/" in cell or cell[1:].count("-") > 1)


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
    text, values, others = _sifted(text)
    filled = text.is_valid().to_numpy(zero_copy_only=False)
    size = np.abs(values)

    # Single bytes of each cell say what its number cannot: whether it began with 0, and where its mark stood.
    letters, offsets = letters_of(text)
    starts, ends, lengths = offsets[:-1], offsets[1:], np.diff(offsets)
    by_column = np.split(letters[: offsets[-1]], offsets[:: len(text) // len(batch)])[1:-1]
    commas, points = (np.array([mark in column for column in by_column]) for mark in (COMMA, POINT))

    def marked(decimals: int) -> np.ndarray:
        letter = letters.take(ends - decimals - 1, mode="clip")
        return ((letter == POINT) | (letter == COMMA)) & (lengths > decimals) & filled

    second = letters.take(starts + 1, mode="clip")
    padded = (letters.take(starts, mode="clip") == ZERO) & (lengths > 1) & (second >= ZERO) & (second <= NINE)
    odd = any_in_column(filled & (padded | ~(size < EXACT_BELOW))) | (commas & points)
    odd |= others.reshape(len(batch), -1).sum(axis=1) > filled.reshape(len(batch), -1).sum(axis=1)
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
    doubtful &= ~sure
    numbers, others = values.reshape(len(batch), -1), others.reshape(len(batch), -1)

    def plain(at: int) -> Plain:
        mark, rows = "," if commas[at] else ".", np.flatnonzero(others[at])
        return Plain(numbers[at], mark, sure[at], doubtful[at], respelled[at], counts_on[at], rows)

    return [None if odd[at] else plain(at) for at in range(len(batch))]


def _sifted(text: pa.Array) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """The cells with nulls for all but numbers, the numbers, and which cells are neither numbers nor missing."""
    others = np.zeros(len(text), dtype=bool)
    if not len(unlike := _unlike_numbers(text)):
        return text, floats(_with_points(text)), others
    if pc.any(pc.match_substring_regex(text.take(unlike), r"^[\s\v]|[\s\v]$")).as_py():
        text = pc.ascii_trim_whitespace(text)
        unlike = _unlike_numbers(text)
    words = text.take(unlike)
    others[unlike] = True
    kept = pc.if_else(pa.array(others), None, text)
    others[unlike] = words.is_valid().to_numpy(zero_copy_only=False)
    others[unlike] &= ~pc.is_in(words, pa.array(MISSING, TEXT)).to_numpy(zero_copy_only=False)
    return kept, floats(_with_points(kept)), others


def _unlike_numbers(text: pa.Array) -> np.ndarray:
    """The cells that have a byte which no number has, or that do not end as one does."""
    letters, offsets = letters_of(text)
    letters = letters[: offsets[-1]]
    # From + to 9, only / is in no number. Bytes under + wrap round to large ones.
    found = np.flatnonzero((letters - np.uint8(PLUS) > NINE - PLUS) | (letters == SLASH))
    found = found[(found >= offsets[0]) & (letters[found] | 32 != LETTER_E)]
    lengths = np.diff(offsets)
    unlike = lengths == 0
    if len(letters):
        ends = np.flatnonzero(letters.take(offsets[1:] - 1, mode="clip") - np.uint8(ZERO) > 9)
        ends_in_mark = pc.match_substring_regex(text.take(ends), r"\d[.,]$").fill_null(False)
        unlike[ends] |= ~ends_in_mark.to_numpy(zero_copy_only=False)
    unlike[np.searchsorted(offsets, found, "right") - 1] = True
    return np.flatnonzero(unlike)


def _with_points(text: pa.Array) -> pa.Array:
    letters = letters_of(text)[0]
    commas = letters == COMMA
    if not commas.any():
        return text
    return with_letters(text, letters + commas * np.uint8(POINT - COMMA))
