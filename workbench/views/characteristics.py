"""The table of the patients' characteristics by outcome, which holds quartiles and no small counts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isnan, nan
from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field

from workbench.data.folds import patients_by_stratum
from workbench.data.sample import MISSING, Column
from workbench.errors import WorkbenchError, listing
from workbench.measures.patients import FEWEST_SHOWN, Patients, patients_of
from workbench.outcomes.classes import is_bare
from workbench.study.cohort import Cohort
from workbench.study.plan import Plan
from workbench.study.report import ViewTable
from workbench.study.result import Result
from workbench.views.kit.blocks import Block, Table
from workbench.views.kit.levels import Levels, bands, categories, commonest, hidden, round_quantiles, value_text
from workbench.views.kit.printed import Printed
from workbench.views.result_view import ResultView, Subject
from workbench.views.view import Offer

MOST_COLUMNS = 60
MOST_CATEGORIES = 12
MOST_CLASSES, FEWEST_CLASSES = 6, 2
HIDDEN_SHARE = 0.15  # past this, a table with fewer and larger groups says more
ALL, OTHER_CLASSES = "(all)", "(other classes)"
QUARTILES = ["lower_quartile", "median", "upper_quartile"]
COLUMNS = ["characteristic", "level", "kind", "group", "group_rows", "count", "share", *QUARTILES]
NOTE = "Numbers are medians with quartiles, and categories are counts of patients."
HIDING = f"What rests on under {FEWEST_SHOWN} patients is hidden, with any other count that would give it away."
HIDING_LATER = f"In the report, what rests on under {FEWEST_SHOWN} patients is hidden."
ONE_ROW_EACH = (
    "A patient with several rows counts once, with the values of the first, and under the rarest class of any of them."
)

# A group, its count, and three quartiles.
Cell = tuple[str, float, float, float, float]


class Characteristics(ResultView):
    name = "characteristics"
    title = "Characteristics of the patients"
    help = "The first table of a paper: each predictor by outcome."
    tab, section = "Sample", "data"
    needs = "table"

    columns: Annotated[
        tuple[str, ...] | None,
        Offer(lambda on: [name for name in on.result.roles if name not in on.result.identifiers]),
    ] = Field(None, description=f"By default, the first {MOST_COLUMNS} predictors.")
    test_file: Annotated[bool, Offer(lambda on: ["no", "yes"] if on.result.study.test else [], lambda _: "no")] = Field(
        False, title="Of the test file"
    )

    @classmethod
    def routine(cls, result: Result) -> list[Self]:
        return [cls(), cls(test_file=True)] if result.study.test else [cls()]

    def reported(self, result: Result) -> Self:
        return self if result.study.test else self.changed(test_file=False)

    def compute(self, on: Subject) -> ViewTable:
        """A row a characteristic, level and outcome group, with the fields of `COLUMNS`. What is hidden is NaN.

        `kind` is count, number or date (in days since 1970). By default it has the first 60 predictors of the table.
        """
        result, plan = on.result, on.plan
        whole = plan.scored if self.test_file else plan.cohort
        cohort = _one_row_each(whole)
        people = patients_of(cohort.sample).seen(on.own_screen)
        if people.count < FEWEST_SHOWN:
            raise WorkbenchError(f"A table of characteristics needs at least {FEWEST_SHOWN} patients.")
        described, width = list(_columns(result, plan, cohort, self.columns)), len(cohort.sample.predictors.columns)
        for most in range(MOST_CLASSES, FEWEST_CLASSES - 1, -1):
            groups = _outcome_groups(cohort, people, most)
            table = _by_group(described, groups, people)
            unseen = table["count"].isna() & table["median"].isna()
            if len(groups.names) <= FEWEST_CLASSES + 1 or unseen.mean() <= HIDDEN_SHARE:
                break
        note = f"{NOTE} {HIDING_LATER if on.own_screen else HIDING}"
        if OTHER_CLASSES in groups.names:
            note += " The smaller classes are pooled."
        if cohort is not whole:
            note += f" {ONE_ROW_EACH}"
        if not self.columns and width > MOST_COLUMNS:
            note += f" The first {MOST_COLUMNS} of {width:,} predictors are shown."
        return ViewTable(table, note)

    def printed(self, result: Result, table: pd.DataFrame) -> Printed:
        """As a paper prints it, with a column an outcome group."""
        rows: dict[str, dict[str, str]] = {}
        for row in table.to_dict("records"):
            if row["kind"] == "count":
                text = "hidden" if isnan(row["count"]) else f"{row['count']:,.0f} ({row['share']:.1%})"
            elif isnan(row["median"]):
                text = "hidden"
            else:
                low, middle, high = (value_text(row[key], Column("", date=row["kind"] == "date")) for key in QUARTILES)
                text = f"{middle} ({low} to {high})"
            name = f"{row['characteristic']}: {row['level']}" if row["level"] else row["characteristic"]
            group = {ALL: "All", OTHER_CLASSES: "Other classes"}.get(row["group"], row["group"])
            if is_bare(group):
                group = f"{result.outcome.column} = {group}"
            rows.setdefault(name, {"Characteristic": name})[f"{group} (n = {row['group_rows']:,})"] = text
        return Printed(pd.DataFrame(list(rows.values())), ())

    def caption(self, result: Result) -> str:
        where = "" if not result.study.test else " in the test file" if self.test_file else " in the training table"
        return f"Characteristics of the patients{where}{f': {listing(self.columns)}' if self.columns else ''}."

    def blocks(self, result: Result, found: ViewTable) -> Iterator[Block]:
        cells = self.printed(result, found.frame).cells
        key = "test-characteristics" if self.test_file else self.name
        header = [each.replace(" (n = ", "\n(n = ") for each in cells]
        yield Table(key, self.caption(result), header, cells.to_numpy().tolist(), found.frame, found.note)


def _one_row_each(cohort: Cohort) -> Cohort:
    sample = cohort.sample
    patient, strata = patients_by_stratum(sample)
    if len(strata) == len(sample):
        return cohort
    firsts = np.unique(patient, return_index=True)[1]
    first = sample.take(firsts)
    if not sample.response.numeric:
        first = replace(first, y=np.argsort(np.bincount(sample.y), kind="stable")[strata])
    return replace(cohort, sample=first, rows=cohort.rows[firsts])


def _by_group(described: list[tuple[Column, np.ndarray]], groups: Levels, people: Patients) -> pd.DataFrame:
    sizes = dict(zip(groups.names, np.bincount(groups.codes).tolist(), strict=True)) | {ALL: len(groups.codes)}
    rows = [
        (column.name, level, kind, group, sizes[group], count, count / sizes[group], *quartiles)
        for column, values in described
        for level, kind, cells in _describe(column, values, groups, people)
        for group, count, *quartiles in cells
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _columns(
    result: Result, plan: Plan, cohort: Cohort, names: Sequence[str] | None
) -> Iterator[tuple[Column, np.ndarray]]:
    for name in result.identifiers.intersection(names or ()):
        raise WorkbenchError(f"'{name}' tells single patients apart, so it is no characteristic.")
    predictors = plan.as_recorded(cohort, names or None)
    for index, column in enumerate(predictors.columns[: len(names) if names else MOST_COLUMNS]):
        yield column, np.ascontiguousarray(predictors.values[:, index])


def _outcome_groups(cohort: Cohort, people: Patients, most: int) -> Levels:
    """The classes, with the rarest pooled until each group can be shown. A numeric outcome is cut near its median."""
    sample = cohort.sample
    if not sample.response.numeric:
        groups = Levels(sample.y, cohort.labels)
    else:
        halves = bands(sample.y, Column(""), round_quantiles(sample.y, np.array([0.5])).tolist())
        groups = Levels(halves.codes, tuple(f"{cohort.study.target} {name}" for name in halves.names))
    sizes = people.in_each(groups.codes, len(groups.names))
    kept = commonest(sizes, most, people.fewest).tolist()
    while 0 < people.among(~np.isin(groups.codes, kept)) < people.fewest:
        kept.pop()
    kept.sort()
    places = np.full(len(sizes), len(kept))
    places[kept] = np.arange(len(kept))
    codes = places[groups.codes]
    return Levels(codes, (*(groups.names[each] for each in kept), OTHER_CLASSES)[: codes.max() + 1])


def _describe(
    column: Column, values: np.ndarray, groups: Levels, people: Patients
) -> Iterator[tuple[str, str, list[Cell]]]:
    levels = categories(values, column, people, MOST_CATEGORIES)
    if levels is not None:
        for name, cells in zip(levels.names, _counts(levels, groups, people), strict=True):
            yield name, "count", cells
        return
    known = ~np.isnan(values)
    members = {ALL: known} | {name: known & (groups.codes == code) for code, name in enumerate(groups.names)}
    cells = []
    for name, rows in members.items():
        shown = people.among(rows) >= people.fewest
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
    return [[(name, count, nan, nan, nan) for name, count in zip(names, row, strict=False)] for row in cells]
