"""Deriving the training table's columns for new patients, or for a test file."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from workbench.data.conventions import Conventions
from workbench.data.dataset import Dataset, kind_of
from workbench.data.labelling.value_labels import labelled_like
from workbench.data.matching import as_days, as_numbers, coded, find_columns, positions, recode
from workbench.data.prepare.derive import SORTS, columns_of, worked_out
from workbench.data.prepare.evaluation import Evaluation
from workbench.data.prepare.formula import parse_formula
from workbench.data.prepare.pieces import Piece, from_pieces, with_pieces
from workbench.data.prepare.recipe import Ingredient, Recipe
from workbench.data.prepare.values import DAY, Value, moments
from workbench.data.sample import Column
from workbench.errors import Finding, WorkbenchError, counted, listing

MOSTLY_KNOWN = 0.8  # of a column whose rare labels were not kept
ROUNDED_BY = 0.05


def derived_like(dataset: Dataset, conventions: Conventions, needed: Sequence[str] = ()) -> Dataset:
    """The table with each derived column whose raw ones it has. It must then have those that are `needed`.

    A derived column that it has already is taken as it is, wherever the raw ones give no value.
    """
    recipe = conventions.recipe
    dataset = _without_later(dataset, conventions, recipe.raw(needed)) if recipe.one_row or recipe.joins else dataset
    found = _present(dataset, recipe.columns)
    made: list[str] = []
    for name, each in recipe.columns.items():
        if each.formula and all(source in found or source in made for source in each.sources):
            made.append(name)
    _check_needs(dataset, recipe, needed, [*filter(recipe.is_derived, found), *made])
    findings, pieces = [*dataset.findings, *_unfolded(dataset, recipe)], {}
    if made:
        used = {*made, *(source for name in made for source in recipe.columns[name].sources)}
        table = _as_in_training(dataset, conventions, {name: found[name] for name in found if name in used})
        for name in made:
            table = _with_derived(table, recipe, name)
        pieces = {found.get(name, name): Piece.of(table, name) for name in made}
        findings = [*table.findings, *findings[len(dataset.findings) :]]
    return replace(with_pieces(dataset, pieces) if pieces else dataset, findings=tuple(dict.fromkeys(findings)))


def _without_later(dataset: Dataset, conventions: Conventions, names: Iterable[str]) -> Dataset:
    """Where no new patient has a field at baseline, a later event's value has taken its name."""
    fair = [name for name in names if not (name in conventions.entries and conventions.entries[name].is_later)]
    if not (later := tuple(name for name in fair if dataset.codebook.entry(name).is_later)):
        return dataset
    gaps = {name: Piece.of(dataset, name).at(np.full(len(dataset.frame), -1)) for name in later}
    seen = f"Unlike in training, the values of {listing(later)} may have been recorded after the moment of prediction."
    finding = Finding("recorded-later", "warning", seen, "They are treated as missing.", later)
    return replace(with_pieces(dataset, gaps), findings=(*dataset.findings, finding))


def _present(dataset: Dataset, names: Iterable[str]) -> dict[str, str]:
    """The table's own spelling of those that it has."""
    names, found = list(names), {}
    for name in names:
        with suppress(WorkbenchError):
            [spelled] = find_columns(dataset, [name])
            if spelled == name or spelled not in names:
                found[name] = spelled
    return found


def _check_needs(dataset: Dataset, recipe: Recipe, needed: Sequence[str], at_hand: Sequence[str]) -> None:
    wanted = [name for name in recipe.raw(needed, at_hand) if name not in at_hand]
    try:
        find_columns(dataset, wanted)
    except WorkbenchError as error:
        asked = dataset.source.reading
        undone = recipe.changed(one_row=None, joins=recipe.joins[len(asked.join) :])
        if needs := undone.needs(name for name in needed if name not in at_hand):
            advice = " Add that file (--join)." if undone.joins else ""
            raise WorkbenchError(f"{error} {needs}{advice}") from None


def _unfolded(dataset: Dataset, recipe: Recipe) -> list[Finding]:
    key = list(_present(dataset, recipe.key).values())
    if not key or len(key) < len(recipe.key) or dataset.source.reading.one_row:
        return []
    keys = pd.DataFrame({name: dataset.written(name) for name in key}).dropna()
    if not (count := int(keys.duplicated(keep=False).sum())):
        return []
    seen = f"In training each patient had one row, but here {count:,} rows share their {listing(key)} with another."
    done = f'Each is taken by itself. To fold them as in training, use --one-row "{recipe.one_row}".'
    return [Finding("unfolded", "warning", seen, done)]


def _as_in_training(dataset: Dataset, conventions: Conventions, found: dict[str, str]) -> Dataset:
    """These columns alone, with their training names, types and labels. Another unit is refused."""
    recipe, rows = conventions.recipe, np.arange(len(dataset.frame))
    table = from_pieces(dataset, {name: Piece.of(dataset, spelled) for name, spelled in found.items()}, rows)
    kinds = {name: recipe.columns[name].kind for name in found}
    measured = [Column(name, date=kind == "date") for name, kind in kinds.items() if kind in ("number", "date")]
    conformed = conventions.conformed(table, measured)
    table, pieces = labelled_like(conformed.dataset, recipe.value_labels), {}
    unread = dict(zip((each.name for each in measured), conformed.unread.sum(axis=0).tolist(), strict=True))
    findings = []
    for name, kind in kinds.items():
        piece, file = Piece.of(table, name), dataset.source.name
        if kind == "number":
            pieces[name] = replace(piece, values=pd.Series(as_numbers(piece.values, file)))
        elif kind != "date":
            values, strange = _labels(table, name, recipe.columns[name])
            pieces[name] = Piece(values, piece.entry, recipe.value_labels.get(name))
            findings += strange
        elif kind_of(piece.values.dtype) != "date":
            pieces[name] = Piece(pd.Series(moments(as_days(piece.values, file) * DAY)))
        if count := unread.get(name):
            seen = f"{name} is not a {kind} in {counted(count, 'row')}."
            findings.append(Finding("derived-missing", "warning", seen, "It is treated as missing there.", (name,)))
    return replace(with_pieces(table, pieces), findings=(*table.findings, *findings))


def _labels(table: Dataset, name: str, known: Ingredient) -> tuple[pd.Series, list[Finding]]:
    """Otherwise `Mann` would be no `male`, and would count as a woman."""
    column = table.frame[name]
    if kind_of(column.dtype) in ("number", "date"):
        column = table.written(name)
    if not known.labels:
        return column, []
    rows, labels = coded(column)
    places = positions(labels, known.labels)
    strange = int(((recode(rows, places) < 0) & (rows >= 0)).sum())
    named = [
        known.labels[at] if at >= 0 else label if known.has_others else None
        for label, at in zip(labels, places, strict=True)
    ]
    values = Value.of_text(rows, named).as_column()
    if strange <= ((1 - MOSTLY_KNOWN) * column.count() if known.has_others else 0):
        return values, []
    seen = f"In {counted(strange, 'row')}, {name} is none of its training labels, {listing(known.labels)}."
    done = "Formulas take it as it stands." if known.has_others else "Formulas treat it as missing."
    return values, [Finding("unseen-labels", "warning", seen, done, (name,))]


def _with_derived(table: Dataset, recipe: Recipe, name: str) -> Dataset:
    known, given = recipe.columns[name], table.frame.get(name)
    formula = parse_formula(known.formula)
    work = Evaluation(formula, table, columns_of(formula, table), is_new=True)
    piece, _, findings = worked_out(work, SORTS[known.kind])
    table = with_pieces(table, {name: piece.without(recipe.missing_codes.get(name, ()))})
    if name in recipe.value_labels:
        table = labelled_like(table, {name: recipe.value_labels[name]})
    if given is not None:
        values, differing = _beside_given(table.frame[name], given)
        table = with_pieces(table, {name: replace(Piece.of(table, name), values=values, spell=None)})
        if differing:
            seen = f"In {counted(differing, 'row')}, the file's {name} is not what its formula gives."
            findings.append(Finding("derived-differs", "warning", seen, "The formula's value was used.", (name,)))
    return replace(table, findings=(*table.findings, *findings))


def _beside_given(made: pd.Series, given: pd.Series) -> tuple[pd.Series, int]:
    """The made values with their gaps filled, and how many of the given ones differ by more than rounding."""
    both, kind = made.notna() & given.notna(), kind_of(made.dtype)
    if kind == "number":
        differs = (made - given).abs() > np.maximum(ROUNDED_BY * made.abs(), 0.05)
        return made.fillna(given), int((both & differs).sum())
    if kind == "date":
        return made.fillna(given), int((both & (made != given)).sum())
    (rows, labels), (their_rows, theirs) = coded(made), coded(given)
    places = positions(theirs, labels)
    their_rows = recode(their_rows, np.where(places < 0, len(labels) + np.arange(len(theirs)), places))
    filled = Value.of_text(np.where(rows < 0, their_rows, rows), [*labels, *theirs]).as_column()
    return filled, int((both & (rows != their_rows)).sum())
