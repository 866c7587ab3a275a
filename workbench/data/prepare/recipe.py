"""What a model keeps of its table's preparation. It holds no path, and tells of no single patient."""

from collections.abc import Iterable
from typing import Self

from pydantic import Field

from workbench.choices import Kind
from workbench.data.dataset import Dataset, kind_of
from workbench.data.labelling.value_labels import value_labels_of
from workbench.data.prepare.other_files import file_and_options
from workbench.errors import listing
from workbench.options import Record, settings, split_list

MOST_LABELS = 30
FEWEST_WITH_A_LABEL = 5


class Ingredient(Record):
    """A column that a formula uses or makes, as the training table had it."""

    kind: Kind
    labels: tuple[str, ...] = Field((), description="Those of a category that enough patients share.")
    has_others: bool = Field(False, description="Whether it had rarer labels too.")
    formula: str = Field("", description="Empty for a column of the file.")
    sources: tuple[str, ...] = ()


class Recipe(Record):
    """`columns` are in an order in which each can be made from those before it."""

    columns: dict[str, Ingredient] = Field({})
    value_labels: dict[str, dict[str, str]] = Field({})
    one_row: str | None = None
    joins: tuple[str, ...] = ()
    missing_codes: dict[str, tuple[float, ...]] = Field({}, description="The numbers that were read as gaps.")

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        reading, derived = dataset.source.reading, dataset.source.derived
        columns: dict[str, Ingredient] = {}
        if derived:
            compared = {name for line in reading.derive for name in _used_whole(line, dataset)}
            for (name, sources), line in zip(derived.items(), reading.derive, strict=True):
                for source in (source for source in sources if source not in columns):
                    columns[source] = _ingredient(dataset, source, source in compared)
                columns[name] = Ingredient(kind=kind_of(dataset.frame[name].dtype), formula=line, sources=sources)
        folded = reading.one_row if any(each.option == "one_row" for each in dataset.source.changes) else None
        labels = value_labels_of(dataset, columns)
        codes = dict(dataset.codebook.missing_codes)
        return cls(columns=columns, value_labels=labels, one_row=folded, joins=reading.join, missing_codes=codes)

    @property
    def prepares(self) -> bool:
        return bool(self.columns or self.one_row or self.joins)

    def is_derived(self, name: str) -> bool:
        return name in self.columns and bool(self.columns[name].formula)

    def raw(self, names: Iterable[str], given: Iterable[str] = ()) -> list[str]:
        """The columns that these are made from, however indirectly. One that is `given` need not be made."""
        wanted, given = dict.fromkeys(names), set(given)
        for name in reversed(self.columns):
            if name in wanted and self.is_derived(name) and name not in given:
                del wanted[name]
                wanted |= dict.fromkeys(self.columns[name].sources)
        return list(wanted)

    @property
    def key(self) -> list[str]:
        """The columns by which rows were folded, where the line names them."""
        words = settings(f"one-row {self.one_row or ''}")
        return split_list(next((text for key, text in words.items() if key.casefold() == "on"), ""))

    def needs(self, predictors: Iterable[str]) -> str:
        """What new patients' table must have, or have done to it, in a sentence or two."""
        made = [name for name in predictors if self.is_derived(name)]
        derives = f"The model works out {listing(made)} from {listing(self.raw(made))}." if made else ""
        folds = "It folds a patient's rows into one, as in training." if self.one_row else ""
        joins = (
            f"Its table was joined to {listing(self.joined)}, so new patients need such a file of their own, "
            "or a table that has those columns already."
        )
        return " ".join(filter(None, [derives, folds, joins if self.joins else ""]))

    @property
    def joined(self) -> list[str]:
        """What each join's file or sheet was called."""
        return [file_and_options(line)[0] or "another sheet of its workbook" for line in self.joins]


def _used_whole(line: str, dataset: Dataset) -> list[str]:
    """The columns of which a formula takes more than a part. Other labels, such as record numbers, are not kept."""
    from workbench.data.prepare.derive import columns_of
    from workbench.data.prepare.formula import parse_formula
    from workbench.data.prepare.functions import FUNCTIONS

    formula = parse_formula(line)
    nodes, spelled = list(formula.root.walk()), columns_of(formula, dataset)
    calls = (node for node in nodes if node.form == "call" and node.word in FUNCTIONS)
    in_part = {node.parts[0] for node in calls if FUNCTIONS[node.word].takes[0] in ("text", "any")}
    return [spelled[node.word] for node in nodes if node.form == "column" and node not in in_part]


def _ingredient(dataset: Dataset, name: str, is_compared: bool) -> Ingredient:
    column = dataset.frame[name]
    kind = kind_of(column.dtype)
    if kind in ("number", "date"):
        return Ingredient(kind=kind)
    counts, declared = column.value_counts(sort=False), dataset.codes(name)
    if not declared and (not is_compared or len(counts) > MOST_LABELS):
        return Ingredient(kind="text")
    shared = [
        label
        for label, count in counts.items()
        if not 0 < count < FEWEST_WITH_A_LABEL or declared.get(label, label) != label
    ]
    return Ingredient(kind="category", labels=tuple(shared), has_others=len(shared) < len(counts))
