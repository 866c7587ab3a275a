"""Reading ARFF. Regular rows go through pyarrow; anything else, and every fault, takes the careful path."""

import re
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.dataset import Reading
from workbench.data.files import labels, limits
from workbench.data.files.arff_header import WEIGHT, ArffHeader, Attribute, read_header
from workbench.data.files.arff_rows import DAY_ZERO, Rows
from workbench.data.files.arff_syntax import QUOTES, TOKEN, quoted, tokens, unquoted
from workbench.data.files.arrow_csv import is_wide, read_columns
from workbench.data.files.cells import TEXT, Cells, Distinct, batches, by_column, encoded, flattened
from workbench.data.files.dates import as_datetimes
from workbench.data.files.header import NO_ROWS
from workbench.data.files.kinds import asked_kinds
from workbench.data.files.opened import Mend, Mends, Opened, PlacedError, excerpt, unique_names
from workbench.data.files.plain_numbers import floats
from workbench.errors import WorkbenchError, listing

WORDS = pa.dictionary(pa.int32(), pa.string())
NOTHING = re.compile(rb"(?:[\t\n ]++|%[^\n]*+)*+")
NO_ROW = re.compile(rb"\n[\t ]*+(?:%[^\n]*+)?(?=\n)")
STRAY_TAB = re.compile(rb"\t(?:(?<=,\t)|(?=,))")
SPARSE = ord("{")
MOST_COMMA_LABELS = 30
NOT_FINITE = re.compile(r"[+-]?(?:inf(?:inity)?|nan)", re.ASCII | re.IGNORECASE)

EXTRA_COMMAS = Mend("extra-commas", "acted", "Some rows have a comma too many", "It was skipped, as Weka skips it.")
STRAY_TABS = Mend(
    "stray-tabs", "acted", "Some values have a stray tab beside them", "It was skipped, as Weka skips it."
)


@dataclass(frozen=True, eq=False)
class Tokens:
    """A column's different tokens, still in their quotes, and each row's position among them."""

    words: list[str]
    codes: np.ndarray


@dataclass(frozen=True, eq=False)
class Parsed:
    """Each column as numbers or Tokens."""

    columns: list[Any]
    places: np.ndarray
    weights: np.ndarray | None


def read_arff(content: bytes, reading: Reading, mends: Mends) -> Opened:
    header = read_header(content, mends)
    names = unique_names((attribute.name for attribute in header.attributes), mends)
    limits.check_lines(content.count(b"\n", header.start), len(names))
    asked = asked_kinds(reading, names)
    # A number that is wanted as a label keeps the file's spelling.
    numeric = [
        attribute.kind == "number" and asked.get(name) not in ("category", "text")
        for name, attribute in zip(names, header.attributes, strict=True)
    ]
    parsed = fast_rows(content, header, numeric) or _careful_rows(content, header, numeric, mends)
    if b"\t" in content and STRAY_TAB.search(content, header.start):
        mends.add(STRAY_TABS)
    columns = {
        name: _column(attribute, found, parsed.places) if isinstance(found, Tokens) else found
        for name, attribute, found in zip(names, header.attributes, parsed.columns, strict=True)
    }
    weights = None if parsed.weights is None or (parsed.weights == 1).all() else parsed.weights
    spelled = {
        name: _spelled(found)
        for name, attribute, found in zip(names, header.attributes, parsed.columns, strict=True)
        if attribute.dates and asked.get(name) == "text"
    }
    return Opened(columns, parsed.places, mends, weights=weights, relation=header.relation, spelled=spelled)


def _spelled(found: Tokens) -> Cells:
    words = ["" if word in ("?", DAY_ZERO) else unquoted(word) for word in found.words]
    return Cells(pa.array(words, TEXT).take(found.codes))


def fast_rows(content: bytes, header: ArffHeader, numeric: Sequence[bool]) -> Parsed | None:
    """The rows, where each is a line with one token between commas; else None."""
    start, end = _extent(content, header.start)
    if start >= end or content[start] == SPARSE or is_wide(content.count(b"\n", start, end), len(numeric)):
        return None
    body, skipped = _without_comments(content, start, end)
    # pyarrow is not told of quotes, for it does not know ARFF's. So a comma in a label goes in as an escape.
    hidden = {label for attribute in header.attributes for label in attribute.labels if "," in label}
    for label in hidden if len(hidden) <= MOST_COMMA_LABELS else ():
        spelled = quoted(label).encode()
        body = bytes(body).replace(spelled, spelled.replace(b",", rb"\054"))
    weighted = content[end - 1 : end] == b"}"
    found = read_columns(body, [pa.float64() if number else WORDS for number in [*numeric, *[False] * weighted]])
    if found is None:
        return None
    columns = [
        _fast_numbers(column) if number else _fast_tokens(column)
        for number, column in zip(numeric, found, strict=False)
    ]
    weights = _fast_weights(found[-1]) if weighted else None
    if any(column is None for column in columns) or (weighted and weights is None):
        return None
    lines = np.delete(np.arange(len(found[0]) + len(skipped)), skipped)
    return Parsed(columns, lines + header.line + content.count(b"\n", header.start, start), weights)


def _without_comments(content: bytes, start: int, end: int) -> tuple[Any, np.ndarray]:
    """The rows alone, and which of the lines were comments or empty."""
    edges = [start, *(edge for found in NO_ROW.finditer(content, start, end) for edge in found.span()), end]
    spans = list(zip(edges[::2], edges[1::2], strict=True))
    pieces = [memoryview(content)[first:last] for first, last in spans]
    skipped = np.cumsum([content.count(b"\n", *span) + 1 for span in spans[:-1]], dtype=np.intp)
    return b"".join(pieces) if len(skipped) else pieces[0], skipped


def _extent(content: bytes, start: int) -> tuple[int, int]:
    """Where the rows start and end, without the comments and empty lines around them."""
    nothing = NOTHING.match(content, start)
    start, end = nothing.end() if nothing else start, len(content)
    while end > start and NOTHING.fullmatch(content, line := max(content.rfind(b"\n", start, end), start), end):
        end = line
    return start, end


def _fast_numbers(column: pa.Array) -> np.ndarray | None:
    values = column.to_numpy(zero_copy_only=False)
    return values if np.count_nonzero(np.isfinite(values)) + column.null_count == len(values) else None


def _fast_tokens(column: pa.Array) -> Tokens | None:
    fields, codes = encoded(column)
    words = [field.strip(" \t") for field in fields]
    single = all(TOKEN.fullmatch(word) and word[0] not in "%{}" and word not in QUOTES for word in words)
    return Tokens(words, codes) if single else None


def _fast_weights(column: pa.Array) -> np.ndarray | None:
    fields, codes = encoded(column)
    found = [tokens(field) for field in fields if "%" not in field]
    weights = np.array(
        [float(word[1]) for word in found if word[::2] == ["{", "}"] and len(word) == 3 and WEIGHT.fullmatch(word[1])]
    )
    return weights[codes] if np.isfinite(weights).sum() == len(fields) else None


def _careful_rows(content: bytes, header: ArffHeader, numeric: Sequence[bool], mends: Mends) -> Parsed:
    rows = Rows(header)
    start, end = _extent(content, header.start)
    if start >= end:
        raise WorkbenchError(NO_ROWS)
    columns = (_sparse_columns if content[start] == SPARSE else _dense_columns)(rows, content, numeric)
    if not rows.places:
        raise WorkbenchError(NO_ROWS)
    if rows.extra_commas:
        mends.add(EXTRA_COMMAS, places=rows.extra_commas)
    weights = np.ones(len(rows.places))
    weights[list(rows.weights)] = list(rows.weights.values())
    return Parsed(columns, np.array(rows.places), weights)


def _dense_columns(rows: Rows, content: bytes, numeric: Sequence[bool]) -> list[Any]:
    columns: list[Any] = by_column(rows.filled_in(content), len(numeric))
    height = len(rows.places)

    def located(batch: Sequence[int], cell: int) -> tuple[int, int]:
        return cell % height, batch[cell // height]

    for batch in batches(np.flatnonzero(numeric).tolist(), height):
        values = _numbers(pa.concat_arrays([columns[at] for at in batch]), rows, partial(located, batch))
        for at, column in zip(batch, values.reshape(len(batch), height), strict=True):
            columns[at] = column
    return [column if number else Tokens(*encoded(column)) for number, column in zip(numeric, columns, strict=True)]


def _sparse_columns(rows: Rows, content: bytes, numeric: Sequence[bool]) -> list[Any]:
    """Only the values that the file gives are ever text."""
    indices, sizes = array("q"), []

    def given() -> Iterator[list[str]]:
        for own, words in rows.read(content):
            indices.extend(own)
            sizes.append(len(own))
            yield words

    text = flattened(given())
    order = np.argsort(indices, kind="stable")
    text, column, row = text.take(order), np.array(indices)[order], np.repeat(np.arange(len(sizes)), sizes)[order]
    numbers, cells = np.zeros((sum(numeric), len(sizes))), np.flatnonzero(np.array(numeric)[column])
    values = _numbers(text.take(cells), rows, lambda cell: (row[cells[cell]], column[cells[cell]]))
    numbers[np.cumsum(numeric)[column[cells]] - 1, row[cells]] = values
    edges = np.searchsorted(column, np.arange(len(numeric) + 1)).tolist()

    def as_tokens(at: int) -> Tokens:
        words, positions = encoded(text[edges[at] : edges[at + 1]])
        codes = np.full(len(sizes), len(words), np.min_scalar_type(-len(words) - 1))
        codes[row[edges[at] : edges[at + 1]]] = positions
        return Tokens([*words, rows.omitted[at]], codes)

    of_numbers = iter(numbers)
    return [next(of_numbers) if number else as_tokens(at) for at, number in enumerate(numeric)]


def _numbers(text: pa.Array, rows: Rows, located: Callable[[int], tuple[int, int]]) -> np.ndarray:
    """`located` gives a cell's row and column."""
    text = pc.if_else(pc.equal(text, pa.scalar("?", TEXT)), None, text)
    values = floats(text)
    odd = np.flatnonzero(~np.isfinite(values) & text.is_valid().to_numpy(zero_copy_only=False))
    if not len(odd):
        return values
    words, codes = encoded(text.take(odd))
    retried = floats(pa.array([unquoted(word).strip() for word in words], TEXT)).copy()
    for index, word in enumerate(words):
        if NOT_FINITE.fullmatch(plain := unquoted(word).strip()):
            retried[index] = float(plain)
        elif np.isnan(retried[index]):
            row, column = located(int(odd[np.argmax(codes == index)]))
            name = rows.header.attributes[column].name
            raise PlacedError(
                rows.places[row],
                f"{excerpt(unquoted(word))} is not a number, but {excerpt(name)} is numeric. "
                "Write a number, or ? for a missing value.",
            )
    values = values.copy()
    values[odd] = retried[codes]
    return values


def _column(attribute: Attribute, found: Tokens, places: np.ndarray) -> Any:
    words = [unquoted(word) for word in found.words]
    missing = [word == "?" for word in found.words]

    def refuse(unfit: Sequence[bool] | np.ndarray, cause: str) -> PlacedError:
        row = np.asarray(unfit)[found.codes].argmax()
        return PlacedError(places[row], f"{excerpt(words[found.codes[row]])} {cause}")

    if attribute.kind == "category":
        position = {label: index for index, label in enumerate(attribute.labels)}
        codes = [-1 if gap else position.get(word, -2) for word, gap in zip(words, missing, strict=True)]
        if -2 in codes:
            raise refuse(
                np.array(codes) == -2,
                f"is not a label of {excerpt(attribute.name)}, which declares {listing(attribute.labels) or 'none'}. "
                "Correct it, or add it to the @attribute line.",
            )
        return labels.categories(
            np.array(codes, np.min_scalar_type(-len(position) - 1)).take(found.codes), attribute.labels
        )
    if attribute.dates:
        left_out = np.array([token == DAY_ZERO for token in found.words])
        moments = np.where(left_out, 0.0, attribute.dates.moments(words))
        if (unfit := np.isnan(moments) & ~np.array(missing)).any():
            pattern = attribute.dates.pattern
            raise refuse(unfit, f"is not a date like {pattern}, as {excerpt(attribute.name)} declares. Correct either.")
        return as_datetimes(moments[found.codes])
    column = Distinct(words, np.where(np.array(missing)[found.codes], -1, found.codes))
    strings = labels.as_strings(column)
    return strings if attribute.kind == "text" else Cells(pa.array(strings, TEXT))
