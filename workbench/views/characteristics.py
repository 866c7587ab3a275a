"""The table of the patients' characteristics by outcome, which holds quartiles and no small counts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from math import isnan, nan
from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field

from workbench.data.folds import patients_by_stratum
from workbench.data.sample import MISSING, Column
from workbench.errors import WorkbenchError, listing
from workbench.measures import standardised
from workbench.measures.patients import FEWEST_SHOWN, Patients, patients_of
from workbench.numerals import predictor_value
from workbench.study.cohort import Cohort
from workbench.study.development import QUARTILES
from workbench.study.images import BESIDE
from workbench.study.plan import Plan
from workbench.study.report import ViewTable
from workbench.study.result import Result
from workbench.views.kit import profile
from workbench.views.kit.blocks import Block
from workbench.views.kit.levels import (
    FEW_VALUES,
    Levels,
    bands,
    categories,
    commonest,
    hidden,
    round_quantiles,
)
from workbench.views.kit.names import classes_called, outcome_called, outcome_in_sentence
from workbench.views.kit.printed import Printed
from workbench.views.kit.profile import HIDING, MOST_CATEGORIES, MOST_COLUMNS, NOTE
from workbench.views.kit.wording import sentences
from workbench.views.result_view import ResultView, SmallCounts, Subject
from workbench.views.view import Offer

MOST_CLASSES, FEWEST_CLASSES = 6, 2
HIDDEN_SHARE = 0.15  # past this, a table with fewer and larger groups says more
ALL, OTHER_CLASSES = "(all)", "(other classes)"
COLUMNS = ["characteristic", "level", "kind", "group", "group_rows", "count", "share", *QUARTILES, "smd", "decimals"]
HIDING_LATER = f"In the report, what rests on under {FEWEST_SHOWN} patients is hidden."
ONE_ROW_EACH = "A patient with several rows counts once, with the values of the first, and under"

# A group, its count, and three quartiles.
Cell = tuple[str, float, float, float, float]
Line = tuple[str, str, list[Cell]]  # a level, its kind, and its cells
Described = tuple[Column, np.ndarray]


class Characteristics(ResultView):
    name = "characteristics"
    title = "Characteristics of the patients"
    help = "The first table of a paper: each predictor by outcome."
    tab, section = "Sample", "data"
    needs = "table"

    columns: Annotated[
        tuple[str, ...] | None,
        Offer(lambda on: [name for name in on.result.columns if name not in on.result.identifiers]),
    ] = Field(None, description=f"By default, the first {MOST_COLUMNS} predictors.")
    test_file: Annotated[bool, Offer(lambda on: ["no", "yes"] if on.result.study.test else [], lambda _: "no")] = Field(
        False, title="Of the test file"
    )
    small_counts: SmallCounts = False

    @classmethod
    def applies(cls, result: Result) -> bool:
        return super().applies(result) and (not result.pixels or bool(_beside_images(result)))

    @classmethod
    def routine(cls, result: Result) -> list[Self]:
        if not cls.applies(result):
            return []
        # A test folder need not have the columns that came beside the training images.
        usual = [cls(), cls(test_file=True)] if result.study.test and not result.study.source.images else [cls()]
        return [each for each in usual if each.changed(small_counts=True).line() not in result.report.views]

    def in_appendix(self, result: Result) -> bool:
        return result.development is not None and result.development.profile is not None

    def reported(self, result: Result) -> Self:
        return self if result.study.test else self.changed(test_file=False)

    def compute(self, on: Subject) -> ViewTable:
        """A row a characteristic, level and outcome group, with the fields of `COLUMNS`. What is hidden is NaN.

        `kind` is count, number or date (in days since 1970). By default it has the first 60 predictors of the table.
        `smd` is the characteristic's, between the groups, and its quartiles are printed with `decimals`. A test file's
        table also has `smd_from_development`.
        """
        result, plan = on.result, on.plan
        whole = plan.scored if self.test_file else plan.cohort
        cohort = _one_row_each(whole)
        people = patients_of(cohort.sample).seen(on.own_screen or self.small_counts)
        fewest = 1 if on.own_screen else FEWEST_SHOWN  # the quartiles of fewer are their own values
        if people.count < FEWEST_SHOWN:
            raise WorkbenchError(f"A table of characteristics needs at least {FEWEST_SHOWN} patients.")
        described, width = list(_columns(result, plan, cohort, self.columns)), len(cohort.sample.predictors.columns)
        table = _table(cohort, described, people, fewest)
        if self.test_file:
            earlier = _one_row_each(plan.cohort)
            old = list(_columns(result, plan, earlier, self.columns))
            # With the other file's counts, a difference would give a hidden one away.
            both = pd.concat(
                [table, _table(earlier, old, replace(patients_of(earlier.sample), fewest=people.fewest), fewest)]
            )
            withheld = set(both["characteristic"][_unseen(both) & (both["level"] != MISSING)])
            shifts = {new[0].name: abs(_shift(before, new)) for before, new in zip(old, described, strict=True)}
            table["smd_from_development"] = table["characteristic"].map(shifts | dict.fromkeys(withheld, nan))
        hiding = HIDING_LATER if on.own_screen and not self.small_counts else HIDING if _unseen(table).any() else ""
        note = sentences(NOTE, "Small counts are shown" if self.small_counts else "", hiding)
        if OTHER_CLASSES in set(table["group"]):
            note += " The smaller classes are pooled."
        if cohort is not whole:
            under = "the event if any of them had it" if result.study.timing else "the rarest class of any of them"
            note += f" {ONE_ROW_EACH} {under}."
        if not (self.columns or result.pixels) and width > MOST_COLUMNS:
            note += f" The first {MOST_COLUMNS} of {width:,} predictors are shown."
        return ViewTable(table, note)

    def printed(self, result: Result, table: pd.DataFrame) -> Printed:
        """As a paper prints it, with a column an outcome group. A yes-or-no variable has one row."""
        sizes = dict(zip(table["group"], table["group_rows"], strict=True))
        groups = [(_group_called(result, group), size) for group, size in sizes.items()]
        titles = {"smd": "SMD" if len(sizes) <= 3 else "Largest SMD", "smd_from_development": "SMD from development"}
        titles = {key: title for key, title in titles.items() if key in table and (key != "smd" or len(sizes) > 1)}
        return profile.printed(table, result.titles, groups, lambda row: [profile.cell(row)], titles)

    def caption(self, result: Result) -> str:
        where = "" if not result.study.test else " in the test set" if self.test_file else " in the development set"
        some = f": {listing(map(result.titles.label, self.columns))}" if self.columns else ""
        when = result.outcome.by_when and f" ({result.outcome.by_when.strip()})"
        return f"Characteristics of the patients{where}, by {outcome_in_sentence(result)}{when}{some}."

    def blocks(self, result: Result, found: ViewTable) -> Iterator[Block]:
        key = "test-characteristics" if self.test_file else self.name
        yield profile.as_table(key, self.caption(result), self.printed(result, found.frame), found.frame, found.note)


def _group_called(result: Result, group: str) -> str:
    if not result.labels and group not in (ALL, OTHER_CLASSES):
        return group.removeprefix(f"{result.study.target} ").capitalize()
    shown = ({ALL: "All", OTHER_CLASSES: "Other classes"} | classes_called(result)).get(group, group)
    return f"{outcome_called(result)} = {group}" if shown == group and not any(map(str.isalpha, group)) else shown


def _one_row_each(cohort: Cohort) -> Cohort:
    sample = cohort.sample
    patient, strata = patients_by_stratum(sample)
    if len(strata) == len(sample):
        return cohort
    firsts = np.unique(patient, return_index=True)[1]
    first = sample.take(firsts)
    if not sample.response.numeric:
        deciding = np.lexsort((sample.strata, patient))[np.cumsum(np.bincount(patient)) - np.bincount(patient)]
        first = replace(first, y=sample.y[deciding], follow_up=sample.take(deciding).follow_up)
    return replace(cohort, sample=first, rows=cohort.rows[firsts])


def _table(cohort: Cohort, described: list[Described], people: Patients, fewest: int) -> pd.DataFrame:
    """By as many classes as leave little hidden."""
    split = [(column, values, categories(values, column, people, MOST_CATEGORIES)) for column, values in described]
    for most in range(MOST_CLASSES, FEWEST_CLASSES - 1, -1):
        groups = _outcome_groups(cohort, replace(people, fewest=fewest), most)
        lines = [list(_describe(*each, groups, people, fewest)) for each in split]
        unseen = [isnan(cell[1]) and isnan(cell[3]) for each in lines for _, _, cells in each for cell in cells]
        if len(groups.names) <= FEWEST_CLASSES + 1 or (unseen and np.mean(unseen) <= HIDDEN_SHARE):
            break
    return _by_group(described, lines, groups)


def _unseen(table: pd.DataFrame) -> pd.Series:
    return table["count"].isna() & table["median"].isna()


def _by_group(described: list[Described], every_line: list[list[Line]], groups: Levels) -> pd.DataFrame:
    sizes = dict(zip(groups.names, np.bincount(groups.codes).tolist(), strict=True)) | {ALL: len(groups.codes)}
    rows = []
    for (column, values), lines in zip(described, every_line, strict=True):
        smd, decimals = _largest_difference(lines, values, groups), profile.decimals_of(values)
        rows += [
            (column.name, level, kind, group, sizes[group], count, count / sizes[group], *quartiles, smd, decimals)
            for level, kind, cells in lines
            for group, count, *quartiles in cells
        ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _largest_difference(lines: list[Line], values: np.ndarray, groups: Levels) -> float:
    """Of any two groups. It rests only on what the table shows."""
    known = [(kind, cells[1:]) for level, kind, cells in lines if level != MISSING]
    pairs = list(combinations(range(len(groups.names)), 2))
    if not known or not pairs:
        return nan
    if known[0][0] == "count":
        counts = np.array([[cell[1] for cell in cells] for _, cells in known]).T
        found = [nan] if np.isnan(counts).any() else [standardised.of_counts(counts[b], counts[a]) for a, b in pairs]
    else:
        shown = [values[(groups.codes == at) & (not isnan(cell[3]))] for at, cell in enumerate(known[0][1])]
        found = [standardised.of_numbers(shown[b], shown[a]) for a, b in pairs]
    return max((abs(each) for each in found if not isnan(each)), default=nan)


def _shift(old: Described, new: Described) -> float:
    """The standardised difference between the two files, whose categories are matched by name."""
    if (
        old[0].labels is None
        and new[0].labels is None
        and max(pd.Series(each[1]).nunique() for each in (old, new)) > FEW_VALUES
    ):
        return standardised.of_numbers(new[1], old[1])
    tallies = [
        pd.Series(values).dropna().value_counts().rename(partial(predictor_value, column))
        for column, values in (new, old)
    ]
    return standardised.of_counts(*pd.concat(tallies, axis=1).fillna(0).to_numpy().T)


def _beside_images(result: Result) -> list[str]:
    """Any other predictors, and the columns that would have been predictors but for the images."""
    named = {*result.predictors, *(name for each in result.findings if each.code == BESIDE for name in each.columns)}
    return [name for name in result.columns if name in named - result.identifiers][:MOST_COLUMNS]


def _columns(result: Result, plan: Plan, cohort: Cohort, names: Sequence[str] | None) -> Iterator[Described]:
    if result.pixels and not (names := names or _beside_images(result)):
        raise WorkbenchError("Nothing but their images is known of these patients, so they have no characteristics.")
    for name in result.identifiers.intersection(names or ()):
        raise WorkbenchError(f"'{name}' tells single patients apart, so it is no characteristic.")
    predictors = plan.as_recorded(cohort, names or None)
    for index, column in enumerate(predictors.columns[: len(names) if names else MOST_COLUMNS]):
        yield column, np.ascontiguousarray(predictors.held[:, index], float)


def _outcome_groups(cohort: Cohort, people: Patients, most: int) -> Levels:
    """The classes, with the rarest pooled until each group can be shown. A numeric outcome is cut near its median."""
    sample = cohort.sample
    if not sample.response.numeric:
        groups = Levels(*cohort.states)
    else:
        halves = bands(sample.y, Column(""), round_quantiles(sample.y, np.array([0.5])).tolist())
        groups = Levels(halves.codes, tuple(f"{cohort.study.target} {name}" for name in halves.names))
    sizes = people.in_each(groups.codes, len(groups.names))
    kept, focus = commonest(sizes, len(sizes), people.fewest).tolist(), cohort.outcome.focus
    kept = sorted(kept, key=lambda each: each != focus)[:most]
    while 0 < people.among(~np.isin(groups.codes, kept)) < people.fewest:
        kept.pop()
    kept.sort()
    places = np.full(len(sizes), len(kept))
    places[kept] = np.arange(len(kept))
    codes = places[groups.codes]
    rest = " or ".join(groups.names[each] for each in np.flatnonzero(sizes) if each not in kept)
    pooled = rest if kept and focus is not None else OTHER_CLASSES
    return Levels(codes, (*(groups.names[each] for each in kept), pooled)[: codes.max() + 1])


def _describe(
    column: Column, values: np.ndarray, levels: Levels | None, groups: Levels, people: Patients, fewest: int
) -> Iterator[Line]:
    if levels is not None:
        for name, cells in zip(levels.names, _counts(levels, groups, people), strict=True):
            yield name, "count", cells
        return
    known = ~np.isnan(values)
    members = {ALL: known} | {name: known & (groups.codes == code) for code, name in enumerate(groups.names)}
    cells = []
    for name, rows in members.items():
        shown = people.among(rows) >= fewest
        low, middle, high = np.quantile(values[rows], [0.25, 0.5, 0.75]) if shown else (nan, nan, nan)
        cells.append((name, nan, low, middle, high))
    yield "", "date" if column.date else "number", cells if len(groups.names) > 1 else cells[:1]
    if not known.all():
        yield MISSING, "count", _counts(Levels((~known).astype(np.intp), ("", MISSING)), groups, people)[1]


def _counts(levels: Levels, groups: Levels, people: Patients) -> list[list[Cell]]:
    """Each level's cells. Its total is given only where no part of it is hidden, so that it gives nothing away.

    Where that would hide most of them, the totals are given in place of all the parts.
    """
    shape = len(levels.names), len(groups.names)
    cell = levels.codes * shape[1] + groups.codes
    counts = np.bincount(cell, minlength=shape[0] * shape[1]).reshape(shape).astype(float)
    small = (people.in_each(cell, counts.size).reshape(shape) < people.fewest) & (counts > 0)
    totals = counts.sum(axis=1)
    for group in range(shape[1]):
        counts[hidden(counts[:, group], small[:, group], totals), group] = nan
    names = (ALL, *groups.names) if shape[1] > 1 else (ALL,)
    cells = np.column_stack([counts.sum(axis=1), counts])
    if np.isnan(counts).mean() > 0.5:
        rare = (people.in_each(levels.codes, shape[0]) < people.fewest) & (totals > 0)
        cells[:, 0], cells[:, 1:] = np.where(hidden(totals, rare), nan, totals), nan
    return [[(name, count, nan, nan, nan) for name, count in zip(names, row, strict=False)] for row in cells.tolist()]
