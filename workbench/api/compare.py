"""The main verb."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias, Unpack

from workbench.api.comparison import Comparison
from workbench.api.keywords import StudyChoices, spelled_out
from workbench.api.tables import Table, with_test
from workbench.learners.headway import listening as listening
from workbench.study.lines import LearnerChoice
from workbench.study.plan import Plan
from workbench.study.planning import plan_for
from workbench.study.result import Result
from workbench.study.runner import Watcher, run_plan

Learners: TypeAlias = LearnerChoice | Iterable[LearnerChoice] | Mapping[str, LearnerChoice] | None


@spelled_out
def compare(
    data: Table,
    *,
    learners: Learners = None,
    test: Table | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    reuse: Comparison | None = None,
    watch: Watcher | None = None,
    **choices: Unpack[StudyChoices],
) -> Comparison:
    """Compare learners on a table of patients. What is left out is decided from the data.

    data: A Dataset, a DataFrame or a file.
    learners: Lines such as 'svm C=1', lines from Weka, or scikit-learn estimators. A dict gives them names.
    test: A second table to score on, in place of cross-validation.
    jobs: How many cores to use. By default, all.
    scheduler: The address of a Dask cluster for the folds.
    reuse: An earlier comparison. Learners that it ran on the same folds are not fitted again.
    watch: Called as folds finish.
    """
    plan = plan_for(*with_test(data, test), learners=learners, **choices)
    return carry_out(plan, jobs, scheduler, reuse.result if reuse else None, watch)


def carry_out(
    plan: Plan,
    jobs: int | None = None,
    scheduler: str | None = None,
    reuse: Result | None = None,
    watch: Watcher | None = None,
) -> Comparison:
    """Run a comparison that has been planned."""
    return Comparison.finished(run_plan(plan, jobs, scheduler, reuse, watch), plan)
