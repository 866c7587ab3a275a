"""From the choices in a workspace to a Plan, and from a Study back to the choices."""

from typing import Any

from workbench import Plan, Study
from workbench.api.keywords import STUDY_OPTIONS
from workbench.errors import Finding
from workbench.ui.workspace import Workspace


def current_plan(space: Workspace) -> Plan:
    """What pressing Compare would run now. Raises a WorkbenchError if that cannot work."""
    space.check("data")
    return space.memo("plan", space.setup.study(), space.setup.plan)


def apply_remedy(space: Workspace, finding: Finding) -> None:
    assert finding.remedy
    _take(
        space, space.setup.study().remedied(finding.remedy), "ignore", "keep", "categories", "filters", "steps", "merge"
    )


def accept(space: Workspace, finding: Finding) -> None:
    space.asked["accept"] = list(dict.fromkeys([*space.asked.get("accept", ()), *(finding.columns or [finding.code])]))


def adopt(space: Workspace, study: Study) -> None:
    """Set every choice as a saved study has it."""
    _take(space, study, *STUDY_OPTIONS)
    space.choices["reading"] = dict(study.source.reading)
    space.choices |= {"adopt-learners": True, "adopt-design": True, "trial-steps": []}
    space.choices |= {"rule": study.rule.kind, f"rule:{study.rule.kind}": study.rule.value}
    space.test = space.test if study.test else None
    space.typed.clear()
    space.mistakes.clear()


def _take(space: Workspace, study: Study, *keys: str) -> None:
    for key in keys:
        value: Any = getattr(study, key)
        space.asked[key] = list(value) if isinstance(value, tuple) else value
