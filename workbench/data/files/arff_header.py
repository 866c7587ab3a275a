"""The top of an ARFF file: the relation and its attributes."""

import io
import re
from collections import Counter
from dataclasses import dataclass

from workbench.data.dataset import Kind
from workbench.data.files import limits
from workbench.data.files.arff_syntax import QUOTES, tokens, unquoted
from workbench.data.files.java_dates import DEFAULT_PATTERN, JavaDates
from workbench.data.files.opened import Mend, Mends, PlacedError, excerpt
from workbench.errors import WorkbenchError

STARTS_LIKE_ARFF = re.compile(rb"(?:\s++|%[^\n]*+)*+@(?:relation|attribute)\b", re.IGNORECASE)
KEYWORD = re.compile(rb"[\x00- ,]*(?:@([a-z]+)|%|$)", re.IGNORECASE)
NUMERIC = re.compile(r"(?:numeric|real|integer)(?: ?[\[(].*[\])])?")  # with or without a range such as [1,10]
WEIGHT = re.compile(r"(?:\d++\.?\d*|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)

COLUMN_WEIGHTS = Mend(
    "column-weights", "note", "The file gives a weight to {columns}", "No learner here uses weights of columns."
)


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: Kind
    labels: tuple[str, ...] = ()
    dates: JavaDates | None = None


@dataclass(frozen=True)
class ArffHeader:
    """`start` is where the rows begin, just after the word @data, which stands on `line`."""

    relation: str
    attributes: list[Attribute]
    start: int
    line: int


def read_header(content: bytes, mends: Mends) -> ArffHeader:
    attributes: list[Attribute] = []
    relation, start = "", 0
    for number, line in enumerate(io.BytesIO(content), 1):
        found = KEYWORD.match(line)
        keyword = (found[1] or b"").lower() if found else None
        if found and keyword == b"data":
            if not attributes:
                raise PlacedError(number, "@data comes before any @attribute. Declare each column first.")
            return ArffHeader(relation, attributes, start + found.end(), number)
        if found and keyword == b"relation":
            relation = " ".join(map(unquoted, tokens(line[found.end() :].decode().rstrip("\n"))))
        elif found and keyword == b"attribute":
            attributes.append(_attribute(line[found.end() :].decode().strip(" \t\n"), number, mends))
            limits.check_shape(1, len(attributes))
        elif keyword != b"":
            raise PlacedError(
                number,
                f"expected @relation, @attribute or @data, but found {excerpt(line.decode())}. "
                "Start a comment with %, and keep each attribute on one line.",
            )
        limits.check_lines(number - len(attributes), 1)
        start += len(line)
    raise WorkbenchError("it has no @data line, so it is cut short or is not ARFF. Save it again.")


def _attribute(line: str, number: int, mends: Mends) -> Attribute:
    words = tokens(line)
    if any(word in QUOTES for word in words):
        raise PlacedError(number, f"a quotation mark in {excerpt(line)} is not closed. Close it.")
    if len(words) < 2 or words[0] in "{}":
        raise PlacedError(number, f"the attribute {excerpt(line)} needs a name and a type, such as numeric or {{a,b}}.")
    name, words = unquoted(words[0]), words[1:]
    if len(words) > 3 and words[-3] == "{" and words[-1] == "}" and WEIGHT.fullmatch(words[-2]):
        mends.add(COLUMN_WEIGHTS, name)
        words = words[:-3]
    if words[0] == "{":
        return Attribute(name, "category", _labels(name, words, number))
    declared = " ".join(words).lower()
    if NUMERIC.fullmatch(declared):
        return Attribute(name, "number")
    if declared == "string":
        return Attribute(name, "text")
    if words[0].lower() == "date":
        pattern = " ".join(map(unquoted, words[1:])) or DEFAULT_PATTERN
        try:
            return Attribute(name, "date", dates=JavaDates(pattern))
        except ValueError as error:
            cause = f"cannot use the date pattern {excerpt(pattern)} of {excerpt(name)}: {error}. Use yyyy-MM-dd."
            raise PlacedError(number, cause) from None
    if words[0].lower() == "relational":
        raise PlacedError(
            number,
            f"{excerpt(name)} is a relational attribute, a table within each row, which cannot be used. "
            "Flatten it first, as with Weka's MultiInstanceToPropositional filter.",
        )
    raise PlacedError(
        number,
        f"{excerpt(name)} has the unknown type {excerpt(' '.join(words))}. Use numeric, string, date or {{a,b}}, "
        "and quote a name that holds a space.",
    )


def _labels(name: str, words: list[str], number: int) -> tuple[str, ...]:
    if words[-1] != "}" or "{" in words[1:] or "}" in words[:-1]:
        raise PlacedError(
            number, f"the labels of {excerpt(name)} must stand in one pair of braces. Quote a label that holds % or {{."
        )
    labels = tuple(map(unquoted, words[1:-1]))
    if len(set(labels)) < len(labels):
        twice = excerpt(Counter(labels).most_common(1)[0][0])
        raise PlacedError(
            number,
            f"{excerpt(name)} declares the label {twice} twice. Remove one, or quote a label that holds a space.",
        )
    return labels
