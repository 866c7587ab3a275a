"""Matching two tables by their keys, and what to offer where no key is named or too few match."""

from itertools import combinations, product

import numpy as np
import pandas as pd

from workbench.data.audit.names import names_identifier
from workbench.data.dataset import Dataset
from workbench.data.prepare.join_options import Join
from workbench.data.prepare.keys import LOOSENINGS, Key, numbered, present
from workbench.data.prepare.window import date_columns
from workbench.errors import Finding, Question, WorkbenchError, counted, listing

KEYS_TRIED, KEYS_OFFERED = 12, 3


def likely_keys(dataset: Dataset, other: Dataset) -> list[tuple[str, str]]:
    """Pairs of columns that share many values, the likeliest key first."""

    def candidates(table: Dataset) -> dict[str, set[str]]:
        names = sorted(
            table.frame.columns.difference(date_columns(table), sort=False), key=lambda n: not names_identifier(n)
        )
        keys = {name: Key.of(table, name) for name in names[:KEYS_TRIED] if not _has_fractions(table.frame[name])}
        return {name: set(key.loosened(LOOSENINGS).dropna()) for name, key in keys.items()}

    ours, theirs, scores = candidates(dataset), candidates(other), {}
    for (name, own), (key, its) in product(ours.items(), theirs.items()):
        if shared := len(own & its):
            by_name = (name.casefold() == key.casefold()) + names_identifier(name) + names_identifier(key)
            scores[name, key] = shared / len(dataset.frame) * shared / len(its) * (1 + by_name)
    return sorted(scores, key=lambda pair: -scores[pair])[:KEYS_OFFERED]


def _has_fractions(column: pd.Series) -> bool:
    return column.dtype.kind == "f" and bool((column.iloc[:1000] % 1 > 0).any())


def match_keys(dataset: Dataset, other: Dataset, join: Join) -> tuple[np.ndarray, np.ndarray, list[Finding]]:
    """The patient of each row of either table."""
    table, file = dataset.source.name, other.source.name
    if not join.on:
        pairs = likely_keys(dataset, other)
        on, key = pairs[0] if pairs else ("id", "id")
        example = f"on={on}" if on == key else f"on={on} key={key}"
        raise Question(
            f"Which column holds the patient's number in {table} and {file}? Add it, as in {example} ({join.name}).",
            [join.remedy(f"Match {on} with {key}", on=(on,), key=() if on == key else (key,)) for on, key in pairs],
        )
    if len(join.key) not in (0, len(join.on)):
        raise WorkbenchError(f"{join.name}: on names {counted(len(join.on), 'column')}, so key must name as many.")
    keys = [[Key.of(dataset, name) for name in join.on]]
    try:
        keys.append([Key.of(other, name) for name in join.their_keys(other)])
    except WorkbenchError as error:
        raise WorkbenchError(f"{error} Where the two names differ, write on={join.on[0]} key=COL.") from None
    ours, theirs = numbered(keys, join.loose)
    matches = int(present(ours, theirs).sum())
    near = _near_misses(keys, matches, join) if matches < np.count_nonzero(ours >= 0) else None
    if not matches:
        seen = f"No {listing(join.on)} of {table} is in {listing(join.key or join.on)} of {file}."
        if near:
            raise Question(f"{seen} {near.text}", near.remedies)
        raise WorkbenchError(f"{seen} Check that both hold the patient's number, written the same way.")
    return ours, theirs, [near] if near else []


def _near_misses(keys: list[list[Key]], matches: int, join: Join) -> Finding | None:
    if len(keys[1]) == 1:  # each spelling once is enough, however many rows have it
        keys = [keys[0], [Key(np.arange(len(keys[1][0].words)), keys[1][0].words)]]

    def gain(loose: tuple[str, ...]) -> int:
        ours, theirs = numbered(keys, {*join.loose, *loose})
        return int(present(ours, theirs).sum()) - matches

    if (most := gain(tuple(LOOSENINGS))) <= 0:
        return None
    loose = next(each for size in (1, 2) for each in combinations(LOOSENINGS, size) if gain(each) == most)
    cause, wider = listing(LOOSENINGS[each] for each in loose), (*join.loose, *loose)
    example = "0007 and 7" if "zeros" in loose else "AB12 and ab12"
    seen = f"But for {cause}, as in {example}, {most:,} more of the table's rows would match."
    done = f"Keys match only as they are written. If those are the same patients, add loose={','.join(wider)}."
    return Finding("near-keys", "warning", seen, done, remedy=join.remedy(f"Disregard {cause}", loose=wider))
