"""The careful path through an ARFF file's rows: every form that Weka reads, and the line of every fault."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import isfinite

from workbench.data.files import limits
from workbench.data.files.arff_header import WEIGHT, ArffHeader, Attribute
from workbench.data.files.arff_syntax import QUOTES, TOKEN, quoted, tokens
from workbench.data.files.opened import PlacedError, excerpt
from workbench.errors import counted

SPECIAL = re.compile(r"""[\x00- {}%'"]""")
EXTRA_COMMA = re.compile(r"^\s*,|,\s*,|,\s*$")
DAY_ZERO = "{}"  # stands for a date that a sparse row leaves out; no token can be spelled so
Given = tuple[Sequence[int], list[str]]  # which attributes a row gives, and their tokens


@dataclass
class Rows:
    """Gives each row's tokens, and notes its line and weight as it goes."""

    header: ArffHeader
    places: list[int] = field(default_factory=list)
    weights: dict[int, float] = field(default_factory=dict)
    extra_commas: list[int] = field(default_factory=list)

    @cached_property
    def omitted(self) -> list[str]:
        return [_omitted(attribute) for attribute in self.header.attributes]

    def filled_in(self, content: bytes) -> Iterator[list[str]]:
        """With a token for every attribute."""
        for indices, words in self.read(content):
            row = words
            if len(words) < len(self.omitted):
                row = self.omitted.copy()
                for index, word in zip(indices, words, strict=True):
                    row[index] = word
            yield row

    def read(self, content: bytes) -> Iterator[Given]:
        width = len(self.header.attributes)
        every = range(width)
        stream = io.BytesIO(content)
        stream.seek(self.header.start)
        for number, ended in enumerate(io.TextIOWrapper(stream, "utf-8", newline="\n"), self.header.line):
            line = ended.rstrip("\n")
            if SPECIAL.search(line) or len(row := line.split(",")) != width or "" in row:
                if not (row := tokens(line)):
                    continue
                given = self._checked(row, line, number, width)
            else:
                given = every, row
            self.places.append(number)
            yield given

    def _checked(self, row: list[str], line: str, number: int, width: int) -> Given:
        if QUOTES[0] in row or QUOTES[1] in row:
            raise PlacedError(number, f"a quotation mark in {excerpt(line)} is not closed. Close it.")
        if len(row) > 3 and row[-3] == "{" and row[-1] == "}":
            if not WEIGHT.fullmatch(row[-2]) or not isfinite(float(row[-2])):
                raise PlacedError(number, f"the row's weight {excerpt(row[-2])} must be a number, 0 or more.")
            self.weights[len(self.places)] = float(row[-2])
            row = row[:-3]
        is_sparse = row[0] == "{" and row[-1] == "}"
        inner = row[1:-1] if is_sparse else row
        if "{" in inner or "}" in inner:
            raise PlacedError(number, f"a brace is out of place in {excerpt(line)}. Quote a value that holds one.")
        if is_sparse:
            limits.check_shape(len(self.places) + 1, width)
            return _indices(inner, width, number), inner[1::2]
        if len(row) != width:
            advice = "Quote a value that holds a space or comma." if len(row) > width else "Write ? for a gap."
            counts = f"{counted(len(row), 'value')}, but {width} attributes are declared"
            raise PlacedError(number, f"{excerpt(line)} has {counts}. {advice}")
        if EXTRA_COMMA.search(line) and EXTRA_COMMA.search(TOKEN.sub("x", line)):
            self.extra_commas.append(number)
        return range(width), row


def _omitted(attribute: Attribute) -> str:
    """What a sparse row means by silence: zero, which for a category is its first label."""
    if attribute.kind == "category" and attribute.labels:
        return quoted(attribute.labels[0])
    return {"number": "0", "date": DAY_ZERO}.get(attribute.kind, "?")


def _indices(pairs: list[str], width: int, number: int) -> list[int]:
    if len(pairs) % 2:
        raise PlacedError(number, f"the sparse row {excerpt(' '.join(pairs))} needs an index before each value.")
    indices = [-1]
    for word in pairs[::2]:
        index = int(word) if word.isdecimal() and len(word) < 10 else -1
        if not indices[-1] < index < width:
            cause = f"the sparse index {excerpt(word)} is out of order. Indices must rise, from 0 to {width - 1}."
            raise PlacedError(number, cause)
        indices.append(index)
    return indices[1:]
