"""Frozen dataclasses as JSON and plain arrays, and back. A file can name a registered kind, but never a module."""

import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from pydantic import BaseModel

from workbench.disk.archive import CONTENT, PLAIN_KINDS, Archive, require
from workbench.errors import WorkbenchError
from workbench.fitted import Fitted
from workbench.registry import STEPS
from workbench.store.plain_tables import table_from_parts, table_parts

T = TypeVar("T")


def flattened(value: object) -> tuple[Any, dict[str, np.ndarray]]:
    """What JSON can hold of a value, and the arrays that this refers to by name."""
    arrays: dict[str, np.ndarray] = {}

    def plain(value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"$number": str(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, tuple | list):
            return [plain(item) for item in value]
        if isinstance(value, np.ndarray) and value.dtype.kind in PLAIN_KINDS:
            name = f"arrays/{len(arrays)}.npy"
            arrays[name] = value
            return {"$array": name}
        if isinstance(value, pd.DataFrame):
            return {"$table": plain(table_parts(value))}
        if isinstance(value, BaseModel):
            return plain(dict(value))
        if isinstance(value, Mapping):
            if all(isinstance(key, str) and not key.startswith("$") for key in value):
                return {key: plain(item) for key, item in value.items()}
            return {"$pairs": plain(list(value.items()))}
        if is_dataclass(value) and (not isinstance(value, Fitted) or _is_registered(type(value))):
            kind: dict[str, Any] = {"$kind": value.kind} if isinstance(value, Fitted) else {}
            return kind | {each.name: plain(getattr(value, each.name)) for each in fields(value) if each.init}
        raise WorkbenchError(f"A {type(value).__name__} cannot be saved, since it is not plain numbers and text.")

    return plain(value), arrays


def revived(archive: Archive) -> Any:
    """An archive's content, with its arrays, tables and fitted parts. The rest is still to be `checked`."""

    def revive(entry: dict[str, Any]) -> Any:
        if "$array" in entry:
            return archive.array(entry["$array"])
        if "$number" in entry:
            return float(entry["$number"])
        if "$pairs" in entry:
            return dict(entry["$pairs"])
        if "$table" in entry:
            return table_from_parts(entry["$table"])
        if "$kind" in entry:
            kind = entry.pop("$kind")
            if kind not in Fitted.kinds:
                STEPS.classes()  # a validation keeps some of its model's steps, and names none
            require(kind in Fitted.kinds, f"it has a part of an unknown kind, '{str(kind)[:60]}'")
            return checked(Fitted.kinds[kind], entry)
        return entry

    return archive.json(CONTENT, object_hook=revive)


def checked(shape: type[T], value: object) -> T:
    """A dataclass from its fields. One that is unknown is refused, as leaving it out could change the meaning."""
    return _adapter(shape).validate_python([value])[0]  # type: ignore[arg-type]


@cache
def _adapter(shape: type) -> Any:
    from pydantic import ConfigDict, TypeAdapter

    # pydantic takes a config for a standard dataclass only when that is inside another type.
    config = ConfigDict(arbitrary_types_allowed=True, extra="forbid")
    return TypeAdapter(tuple[shape], config=config)  # type: ignore[valid-type]


def _is_registered(cls: type) -> bool:
    return Fitted.kinds.get(getattr(cls, "kind", "")) is cls
