"""What some steps would do to a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

import numpy as np
import pandas as pd

from workbench.api.keywords import ScoringChoices, spelled_out
from workbench.api.tables import Table, as_dataset
from workbench.data.audit.distributions import Strata, describe_columns, distribution
from workbench.data.sample import Sample
from workbench.steps.step import fit_steps
from workbench.study.cohort import Cohort
from workbench.study.gather import gather
from workbench.study.lines import parse_design, parse_step
from workbench.study.planning import make_study

if TYPE_CHECKING:
    from workbench.charts.theme import Chart

ROWS_SHOWN = 100


@dataclass(frozen=True, eq=False)
class Preview:
    """The steps are fitted on all included rows here, for show. A comparison fits them afresh in each fold."""

    cohort: Cohort
    stepped: Sample
    methods: tuple[str, ...]

    def before(self, rows: int = ROWS_SHOWN) -> pd.DataFrame:
        """The first rows' predictors, under the file's row numbers."""
        return self._first(self.cohort.sample, rows)

    def after(self, rows: int = ROWS_SHOWN) -> pd.DataFrame:
        return self._first(self.stepped, rows)

    def changes(self) -> pd.DataFrame:
        """A row a column: whether it is changed, new, dropped or the same, and its values and gaps before and after."""
        old, new = self.cohort.sample.predictors, self.stepped.predictors
        place = {name: index for index, name in enumerate(old.names)}
        change = dict.fromkeys(old.names, "dropped")
        for index, name in enumerate(new.names):
            same = name in place and np.array_equal(old.values[:, place[name]], new.values[:, index], equal_nan=True)
            change[name] = "same" if same else "changed" if name in place else "new"
        table = pd.DataFrame({"column": list(change), "change": list(change.values())})
        for stage, predictors in (("before", old), ("after", new)):
            described = describe_columns(predictors).astype({"missing": "Int64"})
            named = described.rename(columns={"values": stage, "missing": f"missing {stage}"})
            table = table.merge(named, on="column", how="left")
        order = np.argsort(table["change"].map(["changed", "new", "same", "dropped"].index), kind="stable")
        return table.iloc[order][["column", "change", "before", "after", "missing before", "missing after"]]

    def classes(self) -> pd.DataFrame:
        """class, and its total weight in training before and after. It is empty for a numeric outcome."""
        labels, stages = self.cohort.labels, (("before", self.cohort.sample), ("after", self.stepped))
        totals = {
            stage: np.bincount(each.y, each.known_weights, len(labels)) if labels else () for stage, each in stages
        }
        return pd.DataFrame({"class": labels, **totals})

    def distribution(self, column: str, after: bool = True) -> pd.DataFrame:
        sample = self.stepped if after else self.cohort.sample
        return distribution(
            sample.predictors, Strata.of(*self.cohort.outcome.states(sample.y, sample.follow_up)), column
        )

    def distribution_chart(self, column: str, after: bool = True) -> "Chart":
        from workbench.charts.columns import distribution_chart

        return distribution_chart(self.distribution(column, after), column)

    def _first(self, sample: Sample, rows: int) -> pd.DataFrame:
        first = np.arange(len(sample))[:rows]
        numbers = self.cohort.rows[first if sample.origins is None else sample.origins[first]] + 1
        return sample.predictors.take(first).frame().set_axis(pd.Index(numbers, name="row"))


@spelled_out
def preview(data: Table, steps: str | Sequence[str], **choices: Unpack[ScoringChoices]) -> Preview:
    """Fit steps on a table, to see what they do.

    data: A Dataset, a DataFrame or a file.
    steps: Lines such as 'select k=20'.
    """
    dataset = as_dataset(data)
    study = make_study(dataset, steps=steps, **choices)
    parsed = [parse_step(line) for line in study.steps]
    cohort = gather(dataset, study, parse_design(study.design, study.preset).columns(), asking=False)
    return Preview(cohort, fit_steps(parsed, cohort.sample, study.seed)[1], tuple(step.describe() for step in parsed))
