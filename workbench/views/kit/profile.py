"""A cohort in a few figures for each column: enough to set it beside another, and too few to tell of one patient."""

from collections.abc import Callable, Mapping, Sequence
from math import floor, isnan, log10, nan
from typing import Any

import numpy as np
import pandas as pd

from workbench.data.sample import MISSING, OTHER, Column, Predictors
from workbench.data.titles import Titles
from workbench.measures.patients import FEWEST_SHOWN, Patients, patients_of
from workbench.numerals import figure, plain
from workbench.outcomes.outcome import Outcome
from workbench.study.cohort import Cohort
from workbench.study.development import FIGURES, FOLLOWED, KEYS, QUARTILES
from workbench.study.study import Study
from workbench.views.kit.blocks import INDENT, Table
from workbench.views.kit.levels import POOLED, Levels, categories, hidden, level_name, value_text
from workbench.views.kit.names import yes_or_no
from workbench.views.kit.printed import Printed
from workbench.views.kit.wording import sentences

MOST_COLUMNS, MOST_CATEGORIES, MOST_DECIMALS = 60, 12, 30
NOTE = "Values are medians (lower to upper quartile) or counts (percentage of all in the column)."
ONCE = "Each participant counts once, by the first record."
HIDING = f"What rests on under {FEWEST_SHOWN} patients is hidden, with any other count that would give it away."
CODED = "A variable that is coded 0 and 1 is counted where it is 1."
SMD = (
    "SMD, absolute standardised mean difference between groups (Austin, 2009; Yang and Dalton, 2012), of known values."
)
NO_SMD = "A dash stands for an SMD that is undefined, or would give a hidden count away."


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
    hidden_columns = {*cohort.identifiers, *(cohort.pixels.columns if cohort.pixels else ())}
    named = [at for at, name in enumerate(recorded.names) if name not in hidden_columns]
    described += [(recorded.columns[at], recorded.values[:, at]) for at in named[:MOST_COLUMNS]]
    rows = []
    for column, every in described:
        values, theirs = every[firsts], None if like is None else like[like["characteristic"] == column.name]
        if theirs is None:
            levels = categories(values, column, people, MOST_CATEGORIES)
        elif theirs.empty:
            continue
        else:
            are_counts = (theirs["kind"] == "count").all()
            levels = _among(values, column, list(theirs["level"]), people) if are_counts else None
        found = _measured(values, column, people) if levels is None else _counted(levels, people)
        rows += [{"characteristic": column.name, **each} for each in found]
    return pd.DataFrame(rows, columns=[*KEYS, *FIGURES]).astype(dict.fromkeys(FIGURES, float))


def titles_with_time(study: Study, titles: Titles) -> Titles:
    """With the unit of a profile's follow-up time, where that is known."""
    unit = study.time_unit(titles)
    return titles.changed(units=titles.units | {FOLLOWED: unit}) if unit else titles


def at_horizon(outcome: Outcome) -> str:
    return outcome.by_when and f"The outcome is counted as it stood{outcome.by_when}, with no weights."


def printed(
    table: pd.DataFrame,
    titles: Titles,
    sizes: Sequence[tuple[str, int]],
    cells: Callable[[dict[str, Any]], list[str]],
    differences: Mapping[str, str],
) -> Printed:
    """Characteristics as a paper prints them. A yes-or-no variable has one row, and a category a heading.

    `sizes` has each group's name and size. A level's rows give `cells` in that order. `differences` has the fields
    that hold a characteristic's SMDs, with their headings.
    """
    rows, coded = [], False
    for name, lines in table.groupby("characteristic", sort=False):
        title, texts = titles.title(str(name)), dict[str, list[str]]()
        for row in lines.to_dict("records"):
            texts.setdefault(row["level"], []).extend(cells(row))
        answers = yes_or_no(texts.keys() - {MISSING}, title)
        own = next((level for level, answer in answers.items() if answer == "Yes"), "")
        coded |= own.startswith("1")
        rows.append([title, *texts.get(own, [""] * len(sizes)), *(figure(lines[at].iloc[0], 2) for at in differences)])
        rows += [
            [INDENT + (POOLED | answers).get(level, level), *each, *[""] * len(differences)]
            for level, each in texts.items()
            if level and not (own and level in answers)
        ]
    notes = {CODED: coded, SMD: bool(differences), NO_SMD: table[list(differences)].isna().any(axis=None)}
    header = ["Characteristic", *(f"{group} (n = {size:,})" for group, size in sizes), *differences.values()]
    return Printed(pd.DataFrame(rows, columns=header), tuple(note for note, applies in notes.items() if applies))


def as_table(key: str, caption: str, shown: Printed, data: pd.DataFrame, note: str) -> Table:
    header = [each.replace(" (n = ", "\n(n = ") for each in shown.cells]
    return Table(key, caption, header, shown.cells.to_numpy().tolist(), data, sentences(note, *shown.notes))


def cell(row: dict[str, Any], prefix: str = "") -> str:
    """A row's figures as text. `prefix` starts the names of their fields."""
    count, share, *quartiles = (row[prefix + key] for key in ("count", "share", *QUARTILES))
    if row["kind"] == "count":
        return "hidden" if isnan(count) else f"{count:,.0f} ({share:.1%})"
    if isnan(quartiles[1]):
        return "hidden"
    # A table that an earlier release saved does not say.
    said = row.get(f"{prefix}decimals", max(len(plain(each).partition(".")[2]) for each in quartiles))
    decimals, date = int(max(0, min(MOST_DECIMALS, said))), Column("", date=True)
    style = f"z{',' if max(map(abs, quartiles)) >= 1e4 else ''}.{decimals}f"  # four digits may be a year
    low, middle, high = (value_text(x, date) if row["kind"] == "date" else format(x, style) for x in quartiles)
    return f"{middle} ({low} to {high})"


def decimals_of(values: np.ndarray) -> int:
    """For a column's quartiles: enough for three digits of the median, and no more than its values have."""
    known = values[np.isfinite(values)]
    low, middle, high = np.quantile(known, [0.25, 0.5, 0.75]) if len(known) else (0, 0, 0)
    most = max(0, 2 - floor(log10(max(abs(middle), (high - low) / 10) or 1)))
    return next((each for each in range(most) if np.allclose(known.round(each), known, 1e-6, 0)), most)


def _among(values: np.ndarray, column: Column, names: list[str], people: Patients) -> Levels:
    """Each value's place among these levels. A new one is named, unless it is rare or may be among their pooled."""
    own = None if OTHER in names else categories(values, column, people, MOST_CATEGORIES)
    named = dict.fromkeys([*names, *(own.names if own else ())])
    names = [*(name for name in named if name not in (OTHER, MISSING)), OTHER, MISSING]
    codes, distinct = pd.factorize(values)
    texts = [level_name(each, column) for each in distinct]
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
        row["decimals"] = decimals_of(known)
        row |= {key: round(float(each), row["decimals"]) for key, each in zip(QUARTILES, quartiles, strict=True)}
    missing = _counted(Levels(gaps.astype(np.intp), ("", MISSING)), people)[-1:] if gaps.any() else []
    return [row, *missing]
