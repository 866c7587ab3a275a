"""What a reader knows the columns as."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Self

import pandas as pd
from pydantic import Field

from workbench.data.dataset import Dataset
from workbench.data.units import same_unit, unit_in
from workbench.errors import Finding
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

    def term(self, name: str) -> str:
        """For a column, or for a mark that was made of one: Sex at birth = male, or Body weight is missing."""
        if name in self.labels or name in self.units:
            return self.title(name)
        ends = (mark.start() for mark in re.finditer(r" = | is (?:missing|known)$", name))
        return next((self.labels[name[:end]] + name[end:] for end in ends if name[:end] in self.labels), name)

    def worded(self, table: pd.DataFrame, key: str) -> pd.DataFrame:
        """A table whose column `key` names columns or their marks, with those in words."""
        if not (self.labels or self.units):
            return table
        return table.assign(**{key: table[key].map({name: self.term(name) for name in table[key].unique()})})

    def in_sentence(self, text: str, columns: Iterable[str], named: bool = False) -> str:
        """A sentence of ours that names these columns, with their labels. `the time` is a word, and no column."""
        labels = {
            name: self.with_name(name) if named else self.labels[name]
            for name in columns
            if name in self.labels and name in text
        }
        names = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
        not_after = "".join(f"(?<!\\b{word} )" for word in ("a", "the", "The", "each", "its", "--group", "--ignore"))
        return re.sub(rf"(?<![\w-]){not_after}(?:{names})(?![\w-])", lambda at: labels[at[0]], text) if names else text

    def on_screen(self, findings: Iterable[Finding]) -> list[Finding]:
        """With each column's label and its name, which is what the remedies go by."""
        return [replace(each, seen=self.in_sentence(each.seen, each.columns, named=True)) for each in findings]

    def with_name(self, name: str) -> str:
        """For a list to pick from, where the column must also be found by its name: Body weight (kg) [wt]."""
        title = self.title(name)
        return title if self.label(name) == name or f" [{name}]" in title else f"{title} [{name}]"
