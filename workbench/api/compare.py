"""The main verb."""

from typing import Any

from workbench.api.comparison import Comparison
from workbench.api.tables import Table, with_test
from workbench.study.planning import plan_for
from workbench.study.runner import Watcher, run_plan


def compare(
    data: Table,
    *,
    test: Table | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    reuse: Comparison | None = None,
    watch: Watcher | None = None,
    **choices: Any,
) -> Comparison:
    """Compare learners on a Dataset, a DataFrame or a file.

    `choices` are `folds`, `repeats` and the fields of a Study, such as `target`, `learners` and `steps`. Learners
    that `reuse` already ran on the same folds are not fitted again. `watch` is called as folds finish.
    """
    dataset, test_set = with_test(data, test)
    plan = plan_for(dataset, test_set, **choices)
    return Comparison.finished(run_plan(plan, jobs, scheduler, reuse.result if reuse else None, watch), plan)
