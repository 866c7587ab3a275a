"""What is known of a table's columns, beyond their values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field

from workbench.options import Record


class Entry(Record):
    """What is known of one column. It tells of no single patient, so a model can keep it.

    An empty `unit` means that the cells showed none, not that there is none. A model that has no entries was fitted to
    percentages as the sheet stored them, so it needs each column that is `stored_as_fraction` divided by 100.
    """

    label: str = Field("", description="What the column is called in words.")
    unit: str = Field("", description="The unit of its numbers, such as mg/L or %.")
    stored_as_fraction: bool = Field(False, description="Whether the sheet stored as 0.1 what is read as 10%.")
    role: Literal["outcome", "ignored"] | None = Field(None, description="What the file itself says it is for.")


@dataclass(frozen=True, eq=False)
class Codebook:
    """Readers fill it. A column of which nothing more is known has no entry."""

    entries: Mapping[str, Entry] = field(default_factory=dict)

    def entry(self, name: str) -> Entry:
        return self.entries.get(name) or Entry()
