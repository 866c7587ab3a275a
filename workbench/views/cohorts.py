"""A validation's cohort beside the one that its model was developed in."""

from collections.abc import Iterator
from math import isnan, nan
from typing import Any, Self

import pandas as pd

from workbench.errors import WorkbenchError
from workbench.measures.patients import patients_of
from workbench.measures.standardised import of_moments
from workbench.numerals import figure
from workbench.study.development import KEYS
from workbench.study.report import ViewTable
from workbench.study.result import Result
from workbench.views.kit import profile
from workbench.views.kit.blocks import Block, Table
from workbench.views.kit.printed import Printed
from workbench.views.kit.wording import sentences
from workbench.views.result_view import ResultView, SmallCounts, Subject

THEN = "development_"
DIFFERENCES = (
    "SMD, standardised mean difference: the validation cohort's mean or share less the development cohort's, in "
    "standard deviations (Austin, 2009)"
)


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
        """A row a characteristic and level: its figures here, those that start `development_`, and `difference`."""
        development, cohort = on.result.development, on.plan.cohort
        if development is None or development.profile is None:
            raise WorkbenchError(
                "The model was saved by an earlier release, which did not keep its cohort's characteristics. Train it "
                "again to have the two cohorts side by side."
            )
        then = development.profile
        now = profile.profile(cohort, cohort.sample.predictors, then, on.own_screen or self.small_counts)
        order = {name: at for at, name in enumerate(then["characteristic"].unique())}
        sides = then.set_index(KEYS).add_prefix(THEN), now.set_index(KEYS)
        keys = sides[0].index.union(sides[1].index, sort=False)
        # A level that one cohort lacks has a count of 0 there, which is not the NaN of a hidden one.
        table = pd.concat([side.reindex(keys, fill_value=0) for side in sides], axis=1).reset_index()
        table = table.sort_values("characteristic", key=lambda names: names.map(order), kind="stable")
        table = table.assign(
            difference=[_difference(row) for row in table.to_dict("records")],
            development_patients=development.patients,
            patients=patients_of(cohort.sample).count,
        )
        hides = table.loc[table["kind"] == "count", ["count", f"{THEN}count"]].isna().any(axis=None)
        repeats = development.patients != development.rows or table["patients"].iloc[0] != len(cohort.sample)
        note = sentences(profile.NOTE, DIFFERENCES, profile.HIDING if hides else "", profile.ONCE if repeats else "")
        return ViewTable(table.reset_index(drop=True), note)

    def printed(self, result: Result, table: pd.DataFrame) -> Printed:
        rows = [
            (name, profile.cell(row, THEN), profile.cell(row), figure(row["difference"], 2) if row else "")
            for name, row in profile.lines(table, result.titles)
        ]
        then, now = table[[f"{THEN}patients", "patients"]].iloc[0]
        header = [
            "Characteristic",
            f"Development (n = {then:,})",
            f"Validation (n = {now:,})",
            "SMD",
        ]
        return Printed(pd.DataFrame(rows, columns=header), ())

    def caption(self, result: Result) -> str:
        return "Characteristics of the development and validation cohorts."

    def blocks(self, result: Result, found: ViewTable) -> Iterator[Block]:
        cells = self.printed(result, found.frame).cells
        header = [each.replace(" (n = ", "\n(n = ") for each in cells]
        yield Table(self.name, self.caption(result), header, cells.to_numpy().tolist(), found.frame, found.note)


def _difference(row: dict[str, Any]) -> float:
    if row["kind"] != "count":
        return of_moments(row["mean"], row["sd"] ** 2, row[f"{THEN}mean"], row[f"{THEN}sd"] ** 2)
    now, then = row["share"], row[f"{THEN}share"]
    return nan if isnan(now + then) else of_moments(now, now * (1 - now), then, then * (1 - then))
