"""From the choices in a workspace to a Plan, and from a Study, a remedy or a changed column back to the choices."""

from typing import Any

from workbench import Plan, Study
from workbench.api.keywords import OUTCOME_CHOICES, STUDY_OPTIONS, Kind
from workbench.errors import Remedy
from workbench.ui.inputs import forget
from workbench.ui.opening import read_again
from workbench.ui.workspace import Workspace


def current_plan(space: Workspace) -> Plan:
    """What pressing Compare would run now. Raises a WorkbenchError if that cannot work."""
    space.check("data")
    return space.memo("plan", space.setup.study(), space.setup.plan)


def apply_remedy(space: Workspace, remedy: Remedy) -> None:
    if remedy.target is not None:
        change_outcome(space, space.setup.with_outcome(remedy.target))
        if remedy.follow_up is None:
            return
    before = space.setup.as_given()
    after = before.remedied(remedy)
    _take(space, after, *(key for key in STUDY_OPTIONS if getattr(before, key) != getattr(after, key)))
    if before.preset != after.preset and after.learners:  # the folds change, and the learners stay
        space.choices |= {"adopt-learners": True, "trial-steps": []}
    if remedy.kinds or remedy.reading:
        read_again(space, **dict(before.source.reading.remedied(remedy)))


def change_outcome(space: Workspace, changes: dict[str, Any]) -> None:
    """Take choices that may name another outcome, and then drop what was half typed for the last one."""
    space.asked.update(changes)
    if "horizon" in changes:
        space.typed.pop("horizon", None)
    if "cut" in changes:
        space.typed.pop("cut", None)
        forget(space, "merge:")


def change_type(space: Workspace, name: str, kind: Kind) -> None:
    """Numbers become categories in the Study. Any other change reads the file again."""
    setup, is_outcome = space.setup, name == space.setup.target()
    kinds = dict(setup.dataset.source.reading.kinds)
    if name not in kinds:
        space.choices[f"guessed-type:{name}"] = setup.kind(name)
    guessed = space.choices.get(f"guessed-type:{name}")
    are_codes = (guessed, kind) == ("number", "category")
    kinds.pop(name, None)
    read_again(space, kinds=kinds if are_codes or kind == guessed else kinds | {name: kind})
    others = [each for each in space.asked.get("categories") or () if each != name]
    space.asked["categories"] = [*others, name] if are_codes else others
    if is_outcome:  # it stays the outcome, though it might not be guessed with its new type
        change_outcome(space, dict.fromkeys(OUTCOME_CHOICES) | {"target": name})


def adopt(space: Workspace, study: Study) -> None:
    """Set every choice as a saved study has it."""
    _take(space, study, *STUDY_OPTIONS)
    for half_made in ("step:", "filter:", "merge:", "column-wish"):
        forget(space, half_made)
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
