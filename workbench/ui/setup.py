"""From the choices in a workspace to a Plan, and from a Plan to a running comparison."""

from collections.abc import Callable
from typing import Any

from workbench import History, Plan, Result, Study
from workbench.api.compare import carry_out
from workbench.api.comparison import Comparison
from workbench.api.keywords import STUDY_OPTIONS
from workbench.errors import Finding, WorkbenchError
from workbench.ui.background import start_job
from workbench.ui.workspace import Workspace


def current_plan(space: Workspace) -> Plan:
    """What pressing Compare would run now. Raises a WorkbenchError if that cannot work."""
    if space.problem:
        raise WorkbenchError(space.problem)
    return space.memo("plan", space.setup.study(), space.setup.plan)


def start_comparison(space: Workspace, plan: Plan) -> None:
    def finish(result: Result) -> None:
        try:
            run, space.history_problem = History().add(result), ""
        except WorkbenchError as error:
            run, space.history_problem = None, str(error)
        space.show(Comparison(result, plan), run)

    start_job(
        "compare",
        f"Comparing on {plan.study.source.name}",
        plan.study,
        _run,
        plan,
        space.choices.get("jobs"),
        space.choices.get("scheduler", "").strip(),
        space.comparison and space.comparison.result,
        then=finish,
    )


def _run(plan: Plan, jobs: int | None, scheduler: str, reuse: Result | None, progress: Callable[..., None]) -> Result:
    return carry_out(plan, jobs, scheduler, reuse, lambda now: progress(now.done, now.total, now.first_repeat)).result


def apply_remedy(space: Workspace, finding: Finding) -> None:
    assert finding.remedy
    _take(
        space, space.setup.study().remedied(finding.remedy), "ignore", "keep", "categories", "filters", "steps", "merge"
    )


def accept(space: Workspace, finding: Finding) -> None:
    space.asked["accept"] = [*space.asked.get("accept", ()), *(finding.columns or [finding.code])]


def adopt(space: Workspace, study: Study) -> None:
    """Set every choice as a saved study has it."""
    _take(space, study, *STUDY_OPTIONS)
    space.choices["reading"] = dict(study.source.reading)
    space.choices |= {"adopt-learners": True, "adopt-design": True, "trial-steps": []}
    space.choices |= {"rule": study.rule.kind, f"rule:{study.rule.kind}": study.rule.value}
    space.problem, space.test = "", space.test if study.test else None


def _take(space: Workspace, study: Study, *keys: str) -> None:
    for key in keys:
        value: Any = getattr(study, key)
        space.asked[key] = list(value) if isinstance(value, tuple) else value
