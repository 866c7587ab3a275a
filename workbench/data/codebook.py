"""What is known of a table's columns, beyond their values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from pydantic import Field

from workbench.options import Record

if TYPE_CHECKING:
    from workbench.data.labelling.description import Description

# What keeps the books tells of the record and not of the patient, as the state of a form does.
Role = Literal["outcome", "ignored", "identifier", "bookkeeping"]


class Entry(Record):
    """What is known of one column. It tells of no single patient, so a model can keep it.

    An empty `unit` means that the cells showed none, not that there is none.
    """

    label: str = Field("", description="What the column is called in words.")
    unit: str = Field("", description="The unit of its numbers, such as mg/L or %.")
    stored_as_fraction: bool = Field(False, description="Whether the sheet stored as 0.1 what is read as 10%.")
    stored_bytes: int | None = Field(None, description="To how many bytes, of 8, SAS cut its numbers short.")
    sas_format: str = Field("", description="Its format, under which a SAS catalogue has its value labels.")
    role: Role | None = Field(None, description="What the file or its codebook says it is for.")
    is_later: bool = Field(False, description="Whether it may have been recorded after the moment of prediction.")


@dataclass(frozen=True, eq=False)
class Beyond:
    """Each row's number as written, and its `side`: -1 for `<5`, 1 for `>5`, else 0. `≤5` and `90+` are `inclusive`."""

    limit: np.ndarray
    side: np.ndarray
    inclusive: np.ndarray

    def read(self, rule: str | None) -> np.ndarray:
        """The values under one of the choices of `Reading.beyond_limits`."""
        if rule == "missing":
            return np.where(self.side == 0, self.limit, np.nan)
        return np.where((self.side < 0) & (self.limit > 0) & (rule == "half"), self.limit / 2, self.limit)

    def nudged(self, values: np.ndarray) -> np.ndarray:
        """With `<5` just under 5 and `>5` just over it, wherever such a cell was read as its limit."""
        strict, moved = (self.side != 0) & ~self.inclusive & (values == self.limit), values.copy()
        moved[strict] = np.nextafter(values[strict], self.side[strict] * np.inf)
        return moved


@dataclass(frozen=True, eq=False)
class Codebook:
    """Readers fill it. A column of which nothing more is known has no entry.

    Only `entries` may be saved; the rest tells of single patients. `value_labels` gives each code's label, `spelled`
    serves `Dataset.written`, and `beyond` serves `Dataset.compared`. `described` is what a codebook's file and the
    analyst said of each column. `missing_codes` are the numbers that stand for a gap in a measurement, which may be a
    test in a long table; they may be saved too.

    Studies and models of format 1 were made under the first edition of the rules for reading, in which a sheet's 10%
    was 0.1, `pos` and `+` were two labels, and fewer dates were dates. `earlier` holds the columns that those rules
    read otherwise, as they read them. Before such a study or model meets a table, call
    `dataset.as_read_for(study.source)`: it restores all of these, and does nothing for a later study or model.
    """

    entries: Mapping[str, Entry] = field(default_factory=dict)
    value_labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict, repr=False)
    spelled: Mapping[str, Any] = field(default_factory=dict, repr=False)
    beyond: Mapping[str, Beyond] = field(default_factory=dict, repr=False)
    earlier: Mapping[str, Any] = field(default_factory=dict, repr=False)
    earlier_names: Mapping[str, str] = field(default_factory=dict, repr=False)  # where a header has several rows
    described: Mapping[str, "Description"] = field(default_factory=dict, repr=False)
    missing_codes: Mapping[str, tuple[float, ...]] = field(default_factory=dict, repr=False)

    def renamed(self, names: Mapping[str, str]) -> "Codebook":
        parts = (self.entries, self.value_labels, self.spelled, self.beyond)
        moved: list[Any] = [{names.get(name, name): each for name, each in part.items()} for part in parts]
        return Codebook(*moved)

    def entry(self, name: str) -> Entry:
        return self.entries.get(name) or Entry()
