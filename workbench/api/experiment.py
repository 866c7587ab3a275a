"""The same learners on several tables."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import pandas as pd

from workbench.api.compare import Learners, carry_out
from workbench.api.comparison import Comparison, ReportSettings
from workbench.api.keywords import StudyChoices, spelled_out
from workbench.api.tables import Table, as_dataset
from workbench.disk.outputs import DOCUMENT
from workbench.errors import WorkbenchError
from workbench.measures.measure import Measure
from workbench.numerals import figure
from workbench.report.experiment_table import experiment_table
from workbench.study import experiment as tables
from workbench.study.plan import Plan
from workbench.study.planning import plan_for
from workbench.study.report import Report
from workbench.study.result import Result
from workbench.study.runner import Progress
from workbench.views.kit.grouped import grouped_chart
from workbench.views.kit.printed import Printed

if TYPE_CHECKING:
    from workbench.charts.theme import Chart


class Experiment:
    """A comparison a table, by the table's name. `baseline` is the learner that the others are set against."""

    def __init__(self, results: Mapping[str, Result]) -> None:
        self.results = dict(results)

    def __repr__(self) -> str:
        table = self.printed()
        return "\n".join([table.cells.to_string(index=False), *table.notes])

    @cached_property
    def titled(self) -> "Experiment":
        """The same with each learner under its proper name."""
        return Experiment({name: result.titled for name, result in self.results.items()})

    def rivals(self) -> list[str]:
        """The learners that the others can be set against."""
        return tables.rivals(self.results)

    def comparison(self, name: str) -> Comparison:
        return Comparison(self.results[name])

    def scores(self, measure: str | None = None, baseline: str | None = None) -> pd.DataFrame:
        return tables.experiment(self.results, measure, baseline)

    def ranking(self, measure: str | None = None) -> pd.DataFrame:
        """Mean ranks, and wins, ties and losses."""
        return tables.ranking(self.results, measure)

    def measures(self) -> list[Measure]:
        """Those that can be compared on all the tables."""
        return tables.shared_measures(list(self.results.values()))

    def chart(self, measure: str | None = None) -> "Chart":
        """Each learner's score on each table."""
        scores = self.scores(measure)
        drawn = scores[scores["learner"].isin(self.rivals())]
        return grouped_chart(drawn.assign(learner=drawn["learner"].cat.remove_unused_categories()), "dataset")

    def printed(self, measure: str | None = None, baseline: str | None = None) -> Printed:
        return experiment_table(self.results, measure, baseline)

    def printed_ranking(self, measure: str | None = None) -> pd.DataFrame:
        ranked = self.ranking(measure)
        ranked["mean_rank"] = [figure(rank, 2) for rank in ranked["mean_rank"]]
        return ranked.set_axis(["Learner", "Mean rank", "Wins", "Ties", "Losses"], axis=1).astype("str")

    def cautions(self) -> list[str]:
        """What may inflate a table's scores."""
        found = [(name, each) for name, result in self.results.items() for each in result.inflating]
        return [f"The scores on {name} may be inflated. {each.seen}" for name, each in found]

    def report_bytes(
        self, ending: str, measure: str | None = None, baseline: str | None = None, **settings: Unpack[ReportSettings]
    ) -> bytes:
        from workbench.report.write import experiment_bytes

        return experiment_bytes(self.results, ending, Report.checked(settings, "the report"), measure, baseline)

    def report(
        self,
        path: str | Path,
        *,
        measure: str | None = None,
        baseline: str | None = None,
        overwrite: bool = False,
        **settings: Unpack[ReportSettings],
    ) -> None:
        """Write the report in the path's format. `settings` are those of a comparison's report."""
        from workbench.report.write import check_ending

        inputs = [path for result in self.results.values() for path in result.study.source.paths]
        ending = check_ending(DOCUMENT.check(path, inputs, overwrite))
        DOCUMENT.write(path, self.report_bytes(ending, measure, baseline, **settings), inputs, overwrite)


@spelled_out
def experiment(
    data: Iterable[Table],
    *,
    learners: Learners = None,
    each: Sequence[StudyChoices] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
    **choices: Unpack[StudyChoices],
) -> Experiment:
    """Compare the same learners on each of several tables. All are checked before any is fitted.

    data: Two tables or more.
    learners: Lines such as 'svm C=1', lines from Weka, or scikit-learn estimators.
    each: For each table in turn, choices of its own, such as its target. They replace those made for all.
    jobs: How many cores to use. By default, all.
    scheduler: The address of a Dask cluster for the folds.
    progress: Called with the work done and the work in all.
    """
    plans = _plans(data, {"learners": learners, **choices}, each)
    results: dict[str, Result] = {}

    def watch(now: Progress) -> None:
        if progress:
            progress(100 * len(results) + 100 * now.done // now.total, 100 * len(plans))

    for name, plan in plans.items():
        results[name] = carry_out(plan, jobs, scheduler, watch=watch).result
    return Experiment(results)


def _plans(data: Iterable[Table], choices: Mapping[str, Any], each: Sequence[StudyChoices] | None) -> dict[str, Plan]:
    datasets = list(map(as_dataset, data))
    if each is not None and len(each) != len(datasets):
        raise WorkbenchError(
            f"There are {len(datasets)} tables, but each has choices for {len(each)}. Give {{}} for a table with none."
        )
    plans, seen = {}, Counter[str]()
    for at, dataset in enumerate(datasets):
        name = dataset.source.name
        seen[name] += 1
        try:
            plan = plan_for(dataset, **{**choices, **(each[at] if each else {})})
        except WorkbenchError as error:
            raise WorkbenchError(f"{name}: {error}") from error
        plans[name if seen[name] == 1 else f"{name} ({seen[name]})"] = plan
    if len(plans) < 2:
        raise WorkbenchError("An experiment needs two tables or more. For one, make a comparison.")
    tasks = {plan.cohort.outcome.task for plan in plans.values()}
    if tasks == {"classes", "number"}:
        raise WorkbenchError("Some of these tables have classes as their outcome and some a number. Take one kind.")
    if len(tasks) > 1:
        raise WorkbenchError("Some of these tables have an outcome with follow-up, and some do not. Take one kind.")
    return plans
