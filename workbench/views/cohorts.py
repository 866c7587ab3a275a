"""A validation's cohort beside the one that its model was developed in."""

from collections.abc import Iterator
from math import nan
from typing import Any, Self

import numpy as np
import pandas as pd

from workbench.data.sample import MISSING, OTHER
from workbench.errors import WorkbenchError
from workbench.measures.patients import patients_of
from workbench.measures.standardised import of_counts, of_moments
from workbench.study.development import KEYS
from workbench.study.report import ViewTable
from workbench.study.result import Result
from workbench.views.kit import profile
from workbench.views.kit.blocks import Block
from workbench.views.kit.printed import Printed
from workbench.views.kit.wording import sentences
from workbench.views.result_view import ResultView, SmallCounts, Subject

THEN = "development_"


class Cohorts(ResultView):
    name = "cohorts"
    title = "The two cohorts"
    help = "How the validation cohort differs from the one that the model was developed in."
    tab, section = "Sample", "data"
    needs = "table"
    suits = ("validation",)

    small_counts: SmallCounts = False

    @classmethod
    def routine(cls, result: Result) -> list[Self]:
        return [] if cls(small_counts=True).line() in result.report.views else [cls()]

    def compute(self, on: Subject) -> ViewTable:
        """A row a characteristic and level: its figures here, those that start `development_`, and its `smd`."""
        development, cohort = on.result.development, on.plan.cohort
        if development is None or development.profile is None:
            raise WorkbenchError(
                "The model was saved by an earlier release, which did not keep its cohort's characteristics. Train it "
                "again to have the two cohorts side by side."
            )
        then = development.profile
        now = profile.profile(cohort, cohort.sample.predictors, then, on.own_screen or self.small_counts)
        sides = then.set_index(KEYS).add_prefix(THEN), now.set_index(KEYS)
        keys = sides[0].index.union(sides[1].index, sort=False)
        # A level that one cohort lacks has a count of 0 there, which is not the NaN of a hidden one.
        table = pd.concat([side.reindex(keys, fill_value=0) for side in sides], axis=1).reset_index()
        each = [_in_order(rows) for _, rows in table.groupby("characteristic", sort=False)]
        table = pd.concat(rows.assign(smd=_difference(rows)) for rows in each).assign(
            development_patients=development.patients,
            patients=patients_of(cohort.sample).count,
        )
        hides = table.loc[table["kind"] == "count", ["count", f"{THEN}count"]].isna().any(axis=None)
        repeats = development.patients != development.rows or table["patients"].iloc[0] != len(cohort.sample)
        when = profile.at_horizon(on.result.outcome)
        note = sentences(profile.NOTE, when, profile.HIDING if hides else "", profile.ONCE if repeats else "")
        return ViewTable(table.reset_index(drop=True), note)

    def printed(self, result: Result, table: pd.DataFrame) -> Printed:
        then, now = table[[f"{THEN}patients", "patients"]].iloc[0]
        sizes = [("Development", then), ("Validation", now)]
        return profile.printed(
            table, profile.titles_with_time(result.study, result.titles), sizes, _cells, {"smd": "SMD"}
        )

    def caption(self, result: Result) -> str:
        return "Characteristics of the development and validation cohorts."

    def blocks(self, result: Result, found: ViewTable) -> Iterator[Block]:
        printed = self.printed(result, found.frame)
        yield profile.as_table(self.name, self.caption(result), printed, found.frame, found.note)


def _cells(row: dict[str, Any]) -> list[str]:
    return [profile.cell(row, THEN), profile.cell(row)]


def _in_order(rows: pd.DataFrame) -> pd.DataFrame:
    """So that a level which only the validation has stands in its place."""
    last = rows["level"].map({OTHER: 1, MISSING: 2}).fillna(0)
    numbers = pd.to_numeric(rows["level"], errors="coerce")
    return rows.iloc[np.lexsort((numbers, last) if numbers[last == 0].notna().all() else (last,))]


def _difference(rows: pd.DataFrame) -> float:
    known = rows[rows["level"] != MISSING]
    if (known["kind"] != "count").any():
        row = known.iloc[0]
        return abs(of_moments(row["mean"], row["sd"] ** 2, row[f"{THEN}mean"], row[f"{THEN}sd"] ** 2))
    counts = known[["count", f"{THEN}count"]].to_numpy().T
    return nan if np.isnan(counts).any() else abs(of_counts(*counts))
