"""What a reader knows the columns as."""

from collections import Counter
from typing import Self

from pydantic import Field

from workbench.data.dataset import Dataset
from workbench.data.units import same_unit, unit_in
from workbench.options import Record


class Titles(Record):
    """The Codebook's labels and units, as a Result or a model keeps them. A column with neither goes by its name."""

    labels: dict[str, str] = Field({}, description="No two columns have the same one.")
    units: dict[str, str] = Field({}, description="Those that are known.")

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        entries = dataset.codebook.entries
        said = {name: " ".join(entry.label.split()) for name, entry in entries.items() if entry.label.strip()}
        uses = Counter(said.get(name, name) for name in dataset.frame.columns.tolist()) if said else Counter()
        labels = {name: label if uses[label] == 1 else f"{label} [{name}]" for name, label in said.items()}
        return cls(labels=labels, units={name: entry.unit for name, entry in entries.items() if entry.unit})

    def label(self, name: str) -> str:
        """For a sentence, or beside one of the column's categories: Body weight."""
        return self.labels.get(name, name)

    def title(self, name: str) -> str:
        """For wherever the column's numbers stand: Body weight (kg)."""
        label, unit = self.label(name), self.units.get(name)
        shown = unit_in(label)
        return label if not unit or (shown and same_unit(shown, unit)) else f"{label} ({unit})"
