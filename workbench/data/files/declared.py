"""Giving a table's columns what its header says of them: units, labels, types and roles."""

from dataclasses import replace
from typing import Any

import pandas as pd

from workbench.data.dataset import kind_of
from workbench.data.files.cells import Cells, Distinct, as_cells
from workbench.data.files.header import Header
from workbench.data.files.layout import ROW_NAME, Body
from workbench.data.files.opened import Mends, Opened, unique_names
from workbench.data.files.orange import Declared
from workbench.data.files.plain_numbers import floats


def follow_header(opened: Opened, header: Header, body: Body) -> Opened:
    if header.unjoined and header.unjoined != header.names:
        earlier = (name if name == ROW_NAME else header.unjoined[at] for at, name in body.names.items())
        opened.earlier_names = dict(zip(body.names.values(), unique_names(earlier, Mends()), strict=True))
    for at, name in body.names.items():
        if at in header.units and name not in opened.entries:
            opened.note(name, unit=header.units[at])
        if at in header.labels:
            opened.note(name, label=header.labels[at])
        if at in body.asides:
            opened.note(name, role="ignored")
        if at in header.declared:
            _follow(opened, name, header.declared[at])
    return opened


def _follow(opened: Opened, name: str, declared: Declared) -> None:
    column = opened.columns[name]
    cells = as_cells(column)
    if declared.role == "weight" and opened.weights is None and ((weights := floats(cells.text)) >= 0).all():
        opened.weights = weights
    if declared.role:
        # A second class is not the outcome, but is no predictor either.
        is_first = declared.role == "outcome" and all(entry.role != "outcome" for entry in opened.entries.values())
        opened.note(name, role="outcome" if is_first else "ignored")
    if declared.kind and (isinstance(column, Cells) or kind_of(column.dtype) != declared.kind):
        opened.columns[name] = _typed(cells, declared)


def _typed(cells: Cells, declared: Declared) -> Any:
    if not declared.labels:
        return replace(cells, kind=declared.kind)
    found = Distinct.of(cells.text)
    labels = pd.Index(list(dict.fromkeys([*declared.labels, *found.words])), dtype="str")
    return pd.Categorical.from_codes(found.spread(labels.get_indexer(found.words), -1), labels)
