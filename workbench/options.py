"""Typed options, declared once, and the line that spells them: `svm kernel=linear C=1`."""

import csv
import io
import shlex
from collections.abc import Mapping
from typing import Any, ClassVar, Self, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError

from workbench.choices import value_type
from workbench.errors import WorkbenchError, unknown

# pydantic's kinds of error and its phrases, in an analyst's words.
RULES = {
    "int_": "it must be a whole number",
    "float_": "it must be a number, with a point for decimals",
    "finite_": "it must be a number",
    "bool_": "it must be yes or no",
    "string_type": "it must be text",
    "tuple_": "it must be a list",
    "too_short": "it has too few values",
    "too_long": "it has too many values",
}
PHRASES = {
    "Input should": "it must",
    "String should": "it must",
    "greater than or equal to": "at least",
    "less than or equal to": "at most",
}


class Record(BaseModel):
    """Plain, immutable, validated data."""

    # Schemas are built on first use, which keeps them out of start-up.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    @classmethod
    def checked(cls, values: Mapping[str, Any], what: str) -> Self:
        """Build one from a user's values, wording any mistake from the declared constraint."""
        for key in values:
            if key not in cls.model_fields:
                raise unknown(f"option of {what} called", key, cls.model_fields)
        try:
            return cls(**values)
        except ValidationError as error:
            first = error.errors()[0]
            said = first["msg"].removeprefix("Value error, ").rstrip(".")
            rule = next((words for start, words in RULES.items() if first["type"].startswith(start)), said)
            for theirs, ours in PHRASES.items():
                rule = rule.replace(theirs, ours)
            if not first["loc"]:
                raise WorkbenchError(f"{what}: {rule}.") from None
            if first["type"] == "missing":
                raise WorkbenchError(f"{what} needs the option {first['loc'][0]}.") from None
            raise WorkbenchError(f"{what}: {first['loc'][0]} is '{first['input']}', but {rule}.") from None

    def changed(self, **values: Any) -> Self:
        """A validated copy with other values."""
        return self.checked({**dict(self), **values}, getattr(self, "name", type(self).__name__))


class Options(Record):
    """A learner, step, design or map. Its fields give the form, the line, the saved file and the methods text.

    Each field has a `description`, which is its help. A default of None means that the value is chosen from the data.
    """

    name: ClassVar[str]
    title: ClassVar[str]

    @classmethod
    def parse(cls, line: str) -> Self:
        return cls.from_words(settings(line))

    @classmethod
    def from_words(cls, words: Mapping[str, str]) -> Self:
        """Build one from each option's value as typed."""
        values: dict[str, Any] = {}
        for typed, text in words.items():
            key = cls.field_name(typed)
            field = cls.model_fields.get(key)
            values[key] = split_list(text) if field and get_origin(value_type(field.annotation)) is tuple else text
        return cls.checked(values, cls.name)

    @classmethod
    def field_name(cls, typed: str) -> str:
        """An option's own name, from one typed in any letter case and with - for _."""
        return {key.casefold(): key for key in cls.model_fields}.get(typed.casefold().replace("-", "_"), typed)

    def line(self) -> str:
        """The line that parses back to these options. Defaults are left out."""
        fields = type(self).model_fields
        words = [f"{key}={shlex.quote(spell(value))}" for key, value in self if value != fields[key].default]
        return " ".join([self.name, *words])

    def describe(self) -> str:
        """What is done, as whole sentences for the methods section of a paper."""
        raise NotImplementedError


def settings(line: str) -> dict[str, str]:
    """The `option=value` words that follow the name in a line."""
    try:
        words = shlex.split(line)[1:]
    except ValueError as error:
        raise WorkbenchError(f"Cannot read '{line}': {str(error).lower()}.") from None
    found: dict[str, str] = {}
    for word in words:
        key, equals, text = word.partition("=")
        if not equals:
            raise WorkbenchError(f"In '{line}', write '{word}' as option=value, with no spaces around the =.")
        if key.casefold() in map(str.casefold, found):
            raise WorkbenchError(f"In '{line}', {key} is set twice. Keep one.")
        found[key] = text
    return found


def split_list(text: str) -> list[str]:
    """Values with commas between them. One that holds a comma stands in double quotes."""
    try:
        return next(csv.reader([text]), [])
    except csv.Error as error:
        raise WorkbenchError(f"Cannot read the list '{text[:80]}': {error}.") from None


def spell(value: object) -> str:
    """An option's value as it is typed."""
    if isinstance(value, tuple):
        out = io.StringIO()
        csv.writer(out).writerow(map(spell, value))
        return out.getvalue().removesuffix("\r\n")
    if isinstance(value, bool):
        return "yes" if value else "no"
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
