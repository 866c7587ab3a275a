"""The careful path through an ARFF file's rows: every form that Weka reads, and the line of every fault."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import isfinite

from workbench.data.files import limits
from workbench.data.files.arff_header import WEIGHT, ArffHeader, Attribute
from workbench.data.files.arff_syntax import QUOTES, TOKEN, quoted, tokens
from workbench.data.files.opened import PlacedError, excerpt
from workbench.errors import counted

SPECIAL = re.compile(r"""[\x00- {}%'"]""")
EXTRA_COMMA = re.compile(r"^\s*,|,\s*,|,\s*$")
DAY_ZERO = "{}"  # stands for a date that a sparse row leaves out; no token can be spelled so


@dataclass
class Rows:
    """Gives each row's tokens, and notes its line and weight as it goes."""

    header: ArffHeader
    places: list[int] = field(default_factory=list)
    weights: dict[int, float] = field(default_factory=dict)
    extra_commas: list[int] = field(default_factory=list)

    def read(self, content: bytes) -> Iterator[list[str]]:
        width = len(self.header.attributes)
        omitted = [_omitted(attribute) for attribute in self.header.attributes]
        stream = io.BytesIO(content)
        stream.seek(self.header.start)
        for number, ended in enumerate(io.TextIOWrapper(stream, "utf-8", newline="\n"), self.header.line):
            line = ended.rstrip("\n")
            if SPECIAL.search(line) or len(row := line.split(",")) != width or "" in row:
                if not (row := tokens(line)):
                    continue
                row = self._checked(row, line, number, omitted)
            self.places.append(number)
            yield row

    def _checked(self, row: list[str], line: str, number: int, omitted: list[str]) -> list[str]:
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
            limits.check_shape(len(self.places) + 1, len(omitted))
            return _filled_in(inner, omitted, number)
        if len(row) != len(omitted):
            advice = "Quote a value that holds a space or comma." if len(row) > len(omitted) else "Write ? for a gap."
            counts = f"{counted(len(row), 'value')}, but {len(omitted)} attributes are declared"
            raise PlacedError(number, f"{excerpt(line)} has {counts}. {advice}")
        if EXTRA_COMMA.search(line) and EXTRA_COMMA.search(TOKEN.sub("x", line)):
            self.extra_commas.append(number)
        return row


def _omitted(attribute: Attribute) -> str:
    """What a sparse row means by silence: zero, which for a category is its first label."""
    if attribute.kind == "category" and attribute.labels:
        return quoted(attribute.labels[0])
    return {"number": "0", "date": DAY_ZERO}.get(attribute.kind, "?")


def _filled_in(pairs: list[str], omitted: list[str], number: int) -> list[str]:
    if len(pairs) % 2:
        raise PlacedError(number, f"the sparse row {excerpt(' '.join(pairs))} needs an index before each value.")
    row, last = omitted.copy(), -1
    for word, value in zip(pairs[::2], pairs[1::2], strict=True):
        index = int(word) if word.isdecimal() and len(word) < 10 else -1
        if not last < index < len(row):
            cause = f"the sparse index {excerpt(word)} is out of order. Indices must rise, from 0 to {len(row) - 1}."
            raise PlacedError(number, cause)
        row[index], last = value, index
    return row
