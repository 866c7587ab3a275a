"""What a form for a join, or for one row a patient, can offer and should assume."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from workbench.data.audit.names import names_patient
from workbench.data.dataset import Dataset
from workbench.data.prepare.as_trained import join_as_trained
from workbench.data.prepare.dictionary import read_dictionary
from workbench.data.prepare.entries import Entries
from workbench.data.prepare.join_options import Join as Join
from workbench.data.prepare.key_matching import likely_keys
from workbench.data.prepare.keys import LOOSENINGS as LOOSENINGS
from workbench.data.prepare.keys import Key
from workbench.data.prepare.long_tables import LongForm, long_form, test_names
from workbench.data.prepare.one_row import OneRow as OneRow
from workbench.data.prepare.one_row import likely_order
from workbench.data.prepare.other_files import Files, file_and_options, with_file
from workbench.data.prepare.recipe import Recipe
from workbench.data.prepare.redcap_layout import EVERY_ROW as EVERY_ROW
from workbench.data.prepare.redcap_layout import Layout
from workbench.data.prepare.redcap_rows import event_names, form_names
from workbench.data.prepare.taking import NONE as NONE
from workbench.data.prepare.taking import TAKES as TAKES
from workbench.data.prepare.window import date_columns
from workbench.options import spell

EARLY = 0.02  # a date before all but so few of the rows, as that of birth is, cannot be the moment of prediction


@dataclass(frozen=True)
class Guess:
    """The likeliest options for a table whose rows are to be reduced. `names` has its tests, and then its columns."""

    order: str | None = None
    until: str | None = None
    form: LongForm | None = None
    names: list[str] = field(default_factory=list)
    repeats: bool = False

    @classmethod
    def of(cls, table: Dataset, key: str, joined_to: Dataset | None = None) -> Self:
        if joined_to and Layout.of(table):  # it is folded by its events
            return cls(names=[name for name in table.frame.columns.tolist() if name != key])
        patients = Key.of(table, key).codes
        rows = np.flatnonzero(patients >= 0)
        entries = Entries(rows, patients[rows], None, np.ones(patients.max() + 1, dtype=bool))
        order = likely_order(table, key)
        names = [name for name in table.frame.columns.tolist() if name != key]
        form = long_form(table, [name for name in names if name != order], entries, None, None, None)
        until = None
        if joined_to and order in date_columns(table):
            start = table.frame[order].quantile(EARLY)
            medians = {name: joined_to.frame[name].median() for name in date_columns(joined_to)}
            until = min((name for name in medians if medians[name] >= start), key=medians.__getitem__, default=None)
        tests = test_names(table, form.tests) if form else []
        return cls(order, until, form, list(dict.fromkeys([*tests, *names])), bool(entries.counts.max(initial=0) > 1))


def other_table(dataset: Dataset, line: str, own: bytes, uploads: Mapping[str, bytes]) -> Dataset:
    """The table that a join's line names, among uploads, labelled as it will be for the join."""
    files, reading = Files(uploads, on_disk=False, own=own).for_table(dataset.source), dataset.source.reading
    if reading.codebook or reading.describe:
        files = replace(files, labelling=read_dictionary(reading, files).applied)
    return Join.parse(line).opened(dataset, files)


def likely_key(dataset: Dataset, other: Dataset) -> tuple[str | None, str | None]:
    return next(iter(likely_keys(dataset, other)), (None, None))


def likely_patient(dataset: Dataset) -> str | None:
    if layout := Layout.of(dataset):
        return layout.record
    return next((name for name in dataset.frame.columns.tolist() if names_patient(name)), None)


def redcap_parts(dataset: Dataset) -> tuple[list[str], list[str]] | None:
    """The events and the repeating forms of a REDCap export, or None for any other table."""
    layout = Layout.of(dataset)
    return (event_names(dataset, layout), form_names(dataset, layout)) if layout else None


def line_of(words: Mapping[str, object], more: str = "", file: str = "") -> str:
    """The line with those of these options that are set, and then some that were typed."""
    values = {key: tuple(value) if isinstance(value, list) else value for key, value in words.items()}
    spelled = [f"{key}={shlex.quote(spell(value))}" for key, value in values.items() if value not in (None, "", ())]
    return with_file(file, " ".join([*spelled, more.strip()]))


def joined_as_trained(recipe: Recipe, files: Sequence[str | None]) -> list[str]:
    """A model's joins, for those of its files that are given. The name '' is the new table's own."""
    pairs = zip(recipe.joins, files, strict=True)
    return [join_as_trained(line, with_file(file, "")) for line, file in pairs if file is not None]


def joins_own_sheet(line: str) -> bool:
    return not file_and_options(line)[0]
