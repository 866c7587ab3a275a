"""The base of everything that is learned from data and can be saved without pickling."""

from collections.abc import Iterator
from dataclasses import fields
from typing import ClassVar


class Fitted:
    """A frozen dataclass whose fields are numbers, strings, None, arrays, tuples, dicts and other Fitted objects.

    `kind` and the field names are what a saved model holds, so changing either changes the file format.
    """

    kind: ClassVar[str]
    kinds: ClassVar[dict[str, type["Fitted"]]] = {}

    def __init_subclass__(cls, kind: str | None = None) -> None:
        if kind is not None:
            cls.kind = kind
            Fitted.kinds[kind] = cls


def parts(value: object) -> Iterator[Fitted]:
    """Every Fitted object in a value, outermost first."""
    if isinstance(value, Fitted):
        yield value
        value = [getattr(value, each.name) for each in fields(value)]  # type: ignore[arg-type]
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, tuple | list) else ():
        if isinstance(item, (Fitted, dict, tuple, list)):
            yield from parts(item)
