"""A table's codebook: seeing it, editing it an entry at a time, and saving it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from workbench.api.tables import Table, as_dataset
from workbench.data.dataset import Dataset, kind_of
from workbench.data.filters import filter_line, parse_filter
from workbench.data.labelling.description import Description, by_column, checked_values
from workbench.data.labelling.tables import codebook_frame, descriptions
from workbench.data.pixels import beside_pixels
from workbench.data.result_csv import csv_bytes
from workbench.data.titles import Titles as Titles
from workbench.disk.outputs import Output
from workbench.options import spell
from workbench.study.inclusion import DroppedRows

CODEBOOK = Output("a codebook", (".csv", ".xlsx"))
MOST_CODES_SHOWN = 12


@dataclass(frozen=True, eq=False)
class TableCodebook:
    """All that is known of a table's columns: from its own file, from its codebook's, and from `describe`."""

    dataset: Dataset

    def __repr__(self) -> str:
        return self.table().to_string(index=False)

    def table(self) -> pd.DataFrame:
        """name, label, unit and values for every column, and type and role where some column has one."""
        return codebook_frame(descriptions(self.dataset))

    def to_bytes(self, ending: str = ".csv") -> bytes:
        """The file that `codebook=` reads back."""
        if ending.lower() != ".xlsx":
            return csv_bytes(self.table())
        from workbench.data.files.excel_writer import excel_bytes

        return excel_bytes({"Codebook": self.table()})

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        CODEBOOK.write(path, self.to_bytes(Path(path).suffix), self.dataset.source.paths, overwrite)

    def texts(self, name: str) -> dict[str, str]:
        """A column's label, unit, values and role, as they are typed."""
        return dict.fromkeys(("label", "unit", "values", "role"), "") | descriptions(self.dataset, [name])[name].texts()

    def found_codes(self, name: str) -> list[str]:
        """The values that a column has, if they are few enough to be codes."""
        column = self.dataset.frame[name]
        found = column.dropna().unique()
        if kind_of(column.dtype) == "date" or len(found) > MOST_CODES_SHOWN:
            return []
        codes = self.dataset.codes(name)
        return [codes.get(each, each) for each in map(spell, sorted(found.tolist()))]

    def edited(self, name: str, **typed: str) -> tuple[str, ...]:
        """The lines for `describe`, once these parts of a column's entry have been typed. A column has one line."""
        said: dict[str, Any] = dict(typed)
        if "values" in typed:
            said["values"] = checked_values(typed["values"], name)
        edits = by_column(self.dataset.source.reading.describe)
        edits[name] = edits.get(name, Description()).then(Description.checked(said, f"the description of {name}"))
        return tuple(each.line(column) for column, each in edits.items())


def codebook(data: Table) -> TableCodebook:
    """A table's labels, units and value labels, to look at or to save.

    data: A Dataset, a DataFrame or a file.
    """
    return TableCodebook(as_dataset(data))


def column_titles(dataset: Dataset) -> dict[str, str]:
    """Each column's label and unit, with its name, for a list to pick from. Pixels are not offered."""
    titles = Titles.of(dataset)
    return {name: titles.with_name(name) for name in beside_pixels(dataset)}


def reworded(choices: Mapping[str, Any], target: str | None, before: Dataset, after: Dataset) -> dict[str, Any]:
    """New values for a study's choices that name classes and categories, where the same codes now have other labels."""

    def now(name: str | None, value: str) -> str:
        if name not in before.frame.columns or name not in after.frame.columns:
            return value
        code = before.codes(str(name)).get(value, value)
        return next((label for label, own in after.codes(str(name)).items() if own == code), code)

    def filter_now(line: str) -> str:
        if DroppedRows.parse(line):
            return line
        rule = parse_filter(line, before.frame.columns.tolist())
        values = tuple(now(rule.column, each) for each in rule.values)
        return line if values == rule.values else filter_line(rule.column, rule.operator, values)

    merge, positive = choices.get("merge") or {}, choices.get("positive")
    changes = {
        "positive": positive if positive is None or positive in merge.values() else now(target, positive),
        "merge": {now(target, old): new for old, new in merge.items()},
        "filters": list(map(filter_now, choices.get("filters") or ())),
    }
    return {key: value for key, value in changes.items() if choices.get(key)}
