"""What a codebook says of one column, and how that is written: `sex label='Sex at birth' values='1=male|2=female'`."""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, Self

from pydantic import Field, field_validator

from workbench.data.codebook import Role
from workbench.data.files.opened import excerpt
from workbench.data.spelling import code_key
from workbench.errors import WorkbenchError
from workbench.options import Record, settings

Type = Literal["number", "category", "day-first", "month-first"]

# Between pairs, the surest first. Only one of them counts in a cell, so a label may hold the others.
SEPARATORS = (r"[|\n]", ";", ",", r"\s(?=-?\d)")
EQUALS, OTHER_MARKS = r"(?<![<>!])=", (",", ":", r"\s[-–]\s")
# Before a comma or a colon, only a number or a short word is a code: `Years, at entry` lists nothing.
ANY_CODE, SHORT_CODE = r"[^=|\n]{1,80}?", r"-?[\d.]+|\w{1,3}"
ESCAPED = re.compile(r"\\([\\|=,])")
SHIFT = 0xF0000  # while a cell is split, an escaped sign stands in a private plane of Unicode
SHIFTED = {SHIFT + ord(sign): sign for sign in "\\|=,"}


class Description(Record):
    """What is None is not said, and so stays as the file has it. What is empty is taken away."""

    label: str | None = Field(None, description="What the column is called in words.")
    unit: str | None = Field(None, description="The unit of its numbers.")
    values: dict[str, str] | None = Field(None, description="The label of each code.")
    type: Type | None = Field(None, description="Whether its codes are categories, or the order within its dates.")
    role: Role | Literal[""] | None = Field(None, description="What it is for, where it is no predictor.")

    @field_validator("label", "unit")
    @classmethod
    def _on_one_line(cls, text: str | None) -> str | None:
        return text and " ".join(text.split())

    @classmethod
    def parse(cls, line: str) -> tuple[str, Self]:
        """The column that a line names, and what it says of it."""
        said: dict[str, object] = {key.casefold(): text for key, text in settings(line).items()}
        if not said:
            raise WorkbenchError(f"'{line}' describes nothing. Write a column and more, as in \"wt label='Weight'\".")
        name = shlex.split(line)[0]
        if "values" in said:
            said["values"] = checked_values(str(said["values"]), name)
        return name, cls.checked(said, f"the description of {name}")

    def line(self, name: str) -> str:
        return " ".join([shlex.quote(name), *(f"{key}={shlex.quote(text)}" for key, text in self.texts().items())])

    def texts(self) -> dict[str, str]:
        """What is said, as it is typed."""
        return {key: values_text(said) if key == "values" else said for key, said in self if said is not None}

    def then(self, later: "Description") -> "Description":
        update = {key: said for key, said in vars(later).items() if said is not None}
        return self.model_copy(update=update) if update else self


@dataclass(frozen=True)
class Described:
    """A codebook's descriptions by column. The `optional` are of columns that a table may lack without a word.

    `unread` and `barred` name the entries whose values list no codes, or have a bar inside a label.
    """

    columns: dict[str, Description] = field(default_factory=dict)
    optional: frozenset[str] = frozenset()
    unread: tuple[str, ...] = ()
    barred: tuple[str, ...] = ()


def by_column(lines: Iterable[str]) -> dict[str, Description]:
    """What lines say of each column. A later one counts first."""
    found: dict[str, Description] = {}
    for name, said in map(Description.parse, lines):
        found[name] = found.get(name, Description()).then(said)
    return found


def values_text(values: Mapping[str, str]) -> str:
    """As `parse_values` reads it back."""
    pairs = [
        (re.sub(r"[\\|=,]", r"\\\g<0>", code), re.sub(r"[\\|]", r"\\\g<0>", label)) for code, label in values.items()
    ]
    # A single pair has no bar to show that the commas in its label part nothing.
    lone = "|" if len(pairs) == 1 and "=" in pairs[0][1] else ""
    return "|".join(f"{code}={label}" for code, label in pairs) + lone


def checked_values(text: str, name: str) -> dict[str, str]:
    values = parse_values(text, name)
    if text.strip() and not values:
        raise WorkbenchError(f"The values of {name} are {excerpt(text)}. Write codes and labels: 1=male|2=female.")
    return values


def parse_values(text: str, name: str, by_comma: bool = False) -> dict[str, str]:
    """The pairs in `1=male|2=female`, `1, male | 2, female` and their kin. Any other text has none.

    Where the format settles that a comma follows each code, only bars and line ends part the pairs.
    """
    return with_pairs({}, list(_all_pairs(text, by_comma)), name)


@lru_cache(maxsize=256)  # the items of a questionnaire share their answers
def _all_pairs(text: str, by_comma: bool) -> tuple[tuple[str, str], ...]:
    text = ESCAPED.sub(lambda sign: chr(SHIFT + ord(sign[1])), text).strip()
    if by_comma:
        pairs = _pairs(text, r"[^\s,|]+", ",", SEPARATORS[:1])
    else:
        ways = [_pairs(text, SHORT_CODE, mark, SEPARATORS) for mark in OTHER_MARKS]
        # `18 - 90` and `M, F` are no pair.
        ways = [way for way in ways if way[1:] or (way and re.match(r"-?\d+\W+[^\W\d]", text))]
        ways.insert(len(ways) if re.match(r"-?\d+, ", text) else 0, _pairs(text, ANY_CODE, EQUALS, SEPARATORS))
        pairs = max(ways, key=len)
    return tuple((code.translate(SHIFTED), label.translate(SHIFTED)) for code, label in pairs)


def _pairs(text: str, code: str, mark: str, separators: Sequence[str]) -> list[list[str]]:
    pair = re.compile(rf"\s*({code})[ \t]*{mark}(.*)", re.DOTALL)
    separator = separators[0]
    if not re.search(separator, text):
        usable = (each for each in separators if mark == EQUALS or each not in separators[2:])
        separator = next((each for each in usable if any(map(pair.match, re.split(each, text)[1:]))), separator)
    pairs: list[list[str]] = []
    pieces = re.split(f"({separator})", text)
    for before, piece in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        if found := pair.match(piece):
            pairs.append([found[1], found[2]])
        elif piece.strip():
            if not pairs:
                return []
            pairs[-1][1] += before + piece
    return pairs


def with_pairs(values: Mapping[str, str], pairs: list[tuple[str, str]], name: str) -> dict[str, str]:
    """More codes with their labels. One that has no label is passed over, and one that has two is refused."""
    grown, known = dict(values), {code_key(code): label for code, label in values.items()}
    cased = len({code.strip() for code, _ in pairs}) > len({code.strip().casefold() for code, _ in pairs})
    for code, label in ((_bare(code), _bare(label)) for code, label in pairs):
        key = code if cased else code_key(code)
        if not (code and label) or known.get(key) == label:
            continue
        if key in known:
            raise WorkbenchError(
                f"The code {excerpt(code)} of {name} has two labels, {excerpt(known[key])} and {excerpt(label)}. "
                "Keep one."
            )
        grown[code] = known[key] = label
    return grown


def _bare(text: str) -> str:
    text = " ".join(text.split())
    quoted = re.fullmatch(r""""([^"]*)"|'([^']*)'|“([^“”]*)”""", text)
    return "".join(quoted.groups("")).strip() if quoted else text
