"""What is known of a table's columns, beyond their values."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pydantic import Field

from workbench.options import Record


class Entry(Record):
    """What is known of one column. It tells of no single patient, so a model can keep it."""

    label: str = Field("", description="What the column is called in words.")
    unit: str = Field("", description="The unit of its numbers, such as mg/L or %.")


@dataclass(frozen=True, eq=False)
class Codebook:
    """Readers fill it. A column of which nothing more is known has no entry."""

    entries: Mapping[str, Entry] = field(default_factory=dict)

    def entry(self, name: str) -> Entry:
        return self.entries.get(name) or Entry()
