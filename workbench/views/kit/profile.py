"""A cohort in a few figures for each column: enough to set it beside another, and too few to tell of one patient."""

from collections.abc import Iterator
from math import floor, isnan, log10, nan
from typing import Any

import numpy as np
import pandas as pd

from workbench.data.sample import MISSING, OTHER, Column, Predictors
from workbench.data.titles import Titles
from workbench.measures.patients import FEWEST_SHOWN, Patients, patients_of
from workbench.numerals import plain
from workbench.study.cohort import Cohort
from workbench.study.development import FIGURES, FOLLOWED, KEYS, QUARTILES
from workbench.views.kit.blocks import INDENT
from workbench.views.kit.levels import POOLED, Levels, categories, hidden, value_text
from workbench.views.kit.names import yes_or_no

MOST_COLUMNS, MOST_CATEGORIES = 60, 12
NOTE = "Values are medians (lower to upper quartile) or counts (percentage of all in the column)."
ONCE = "Each participant counts once, by the first record."
HIDING = f"What rests on under {FEWEST_SHOWN} participants is hidden, with any count that would give it away."


def profile(
    cohort: Cohort, recorded: Predictors, like: pd.DataFrame | None = None, small_counts: bool = False
) -> pd.DataFrame:
    """A row a characteristic and level, the outcome first. What is hidden is NaN.

    `recorded` has the cohort's predictors in the file's units. Levels follow those of the profile that it is to be
    `like`. A patient with several rows counts once, by the first.
    """
    firsts = np.unique(cohort.sample.individuals, return_index=True)[1]
    people = patients_of(cohort.sample.take(firsts)).seen(small_counts)
    states, labels = cohort.states
    described = [(Column(cohort.outcome.column, labels or None), states.astype(float))]
    described += [(Column(FOLLOWED), follow_up.time)] if (follow_up := cohort.sample.follow_up) else []
    named = [at for at, name in enumerate(recorded.names) if name not in cohort.identifiers]
    described += [(recorded.columns[at], recorded.values[:, at]) for at in named[:MOST_COLUMNS]]
    rows = []
    for column, every in described:
        values, theirs = every[firsts], None if like is None else like[like["characteristic"] == column.name]
        if theirs is None:
            levels = categories(values, column, people, MOST_CATEGORIES)
        elif theirs.empty:
            continue
        else:
            levels = _among(values, column, list(theirs["level"])) if (theirs["kind"] == "count").all() else None
        found = _measured(values, column, people) if levels is None else _counted(levels, people)
        rows += [{"characteristic": column.name, **each} for each in found]
    return pd.DataFrame(rows, columns=[*KEYS, *FIGURES]).astype(dict.fromkeys(FIGURES, float))


def lines(table: pd.DataFrame, titles: Titles) -> Iterator[tuple[str, dict[str, Any] | None]]:
    """The rows that a paper prints, each by its name. A yes-or-no variable has one, and a category a bare heading."""
    for name, rows in table.groupby("characteristic", sort=False):
        records, title = {each["level"]: each for each in rows.to_dict("records")}, titles.title(str(name))
        answers = yes_or_no(records.keys() - {MISSING}, title)
        own = next((level for level, answer in answers.items() if answer == "Yes"), "")
        yield f"{title} = {own}" if own.startswith("1") else title, records.get(own)
        for level, each in records.items():
            if level and not (own and level in answers):
                yield INDENT + (POOLED | answers).get(level, level), each


def cell(row: dict[str, Any] | None, prefix: str = "") -> str:
    """A row's figures as text. `prefix` starts the names of their fields."""
    if row is None:
        return ""
    count, share, *quartiles = (row[prefix + key] for key in ("count", "share", *QUARTILES))
    if row["kind"] == "count":
        return "hidden" if isnan(count) else f"{count:,.0f} ({share:.1%})"
    if isnan(quartiles[1]):
        return "hidden"
    # Each was kept to three digits, so the largest has no more decimals to give.
    decimals, date = max(len(plain(each).partition(".")[2]) for each in quartiles), Column("", date=True)
    if (largest := max(map(abs, quartiles))) > 0:
        decimals = min(decimals, max(0, 2 - floor(log10(largest))))
    low, middle, high = (value_text(x, date) if row["kind"] == "date" else f"{x:z,.{decimals}f}" for x in quartiles)
    return f"{middle} ({low} to {high})"


def _among(values: np.ndarray, column: Column, names: list[str]) -> Levels:
    """Each value's place among these levels. Those that they lack are pooled."""
    names = [*(name for name in names if name not in (OTHER, MISSING)), OTHER, MISSING]
    codes, distinct = pd.factorize(values)
    texts = [column.labels[int(each)] if column.labels else value_text(each, column, 12) for each in distinct]
    places = [names.index(text if text in names else OTHER) for text in texts]
    return Levels(np.array([*places, len(names) - 1])[codes], tuple(names))


def _counted(levels: Levels, people: Patients) -> list[dict[str, Any]]:
    counts = np.bincount(levels.codes, minlength=len(levels.names)).astype(float)
    used = np.flatnonzero(counts)
    shown = np.where(hidden(counts[used], counts[used] < people.fewest), nan, counts[used])
    return [
        {"level": levels.names[at], "kind": "count", "count": count, "share": count / people.count}
        for at, count in zip(used, shown, strict=True)
    ]


def _measured(values: np.ndarray, column: Column, people: Patients) -> list[dict[str, Any]]:
    gaps = np.isnan(values)
    known, row = values[~gaps], dict[str, Any](level="", kind="date" if column.date else "number")
    # Among fewer, a quartile is next to the least or the greatest value.
    if len(known) >= 2 * FEWEST_SHOWN:
        mean, spread = known.mean(), known.std(ddof=1)
        decimals = 3 - floor(log10(spread)) if 0 < spread < np.inf else 3
        row |= {"mean": round(mean, decimals), "sd": round(spread, decimals)}
        quartiles = np.quantile(known, [0.25, 0.5, 0.75])
        row |= {key: float(plain(each)) for key, each in zip(QUARTILES, quartiles, strict=True)}
    missing = _counted(Levels(gaps.astype(np.intp), ("", MISSING)), people)[-1:] if gaps.any() else []
    return [row, *missing]
