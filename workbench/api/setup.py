"""Setting a comparison up a choice at a time: what can be chosen, what is assumed, and what would then be done."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from textwrap import shorten
from typing import Any

from workbench.data.coding import MOST_CLASSES, default_task
from workbench.data.dataset import Dataset, Kind, kind_of
from workbench.data.filters import filter_line
from workbench.data.matching import coded
from workbench.data.target import default_target
from workbench.errors import WorkbenchError, listing
from workbench.learners.learner import Learner
from workbench.outcomes.outcome import Outcome
from workbench.registry import LEARNERS, OUTCOMES, PRESET_LEARNERS
from workbench.study.lines import parse_candidate
from workbench.study.plan import Plan
from workbench.study.planning import make_plan, make_study
from workbench.study.study import Study

LONGEST_LIST = 200


@dataclass(frozen=True, eq=False)
class Setup:
    """A table with the choices so far, as keywords of `compare`. They need not yet spell a study that can run."""

    dataset: Dataset
    choices: Mapping[str, Any]
    test: Dataset | None = None

    def study(self) -> Study:
        given = {key: value for key, value in self.choices.items() if value not in ("", [], ())}
        return make_study(self.dataset, self.test, **given)

    def plan(self) -> Plan:
        """What would be run. Raises a WorkbenchError if that cannot work."""
        return make_plan(self.dataset, self.study(), self.test)

    def likely_target(self) -> str | None:
        """The outcome that is taken where none is named. There is none where it would have to be asked for."""
        with suppress(WorkbenchError):
            return default_target(self.dataset, {*(self.choices.get("ignore") or ()), self.choices.get("group") or ""})
        return None

    def likely_task(self, target: str) -> str:
        """Whether a column is taken as classes or a number, where that is not said."""
        return default_task(self.dataset.frame[target])

    def kind(self, column: str) -> Kind:
        return kind_of(self.dataset.frame[column].dtype)

    def kinds(self) -> dict[str, Kind]:
        return {name: kind_of(dtype) for name, dtype in self.dataset.frame.dtypes.items()}

    def labels(self, column: str) -> tuple[str, ...]:
        """A column's distinct values, as text."""
        return coded(self.dataset.frame[column])[1]

    def classes(self, target: str) -> list[str]:
        """An outcome's classes, after any merging."""
        merge = self.choices.get("merge") or {}
        return list(dict.fromkeys(merge.get(each, each) for each in self.labels(target)[:MOST_CLASSES]))

    def with_filter(self, column: str, operator: str, value: str | list[str] | None) -> list[str]:
        """The filters and one more, quoted as it needs to be."""
        return [*(self.choices.get("filters") or ()), filter_line(column, operator, value)]


def learners_for(task: str) -> dict[str, type[Learner]]:
    """Our learners that can predict such an outcome."""
    kinds = {outcome.kind for outcome in _outcomes(task)}
    return {name: learner for name, learner in LEARNERS.classes().items() if learner.abilities.outcomes & kinds}


def usual_learners(task: str, preset: str | None = None) -> tuple[str, ...]:
    """Those that run where none are named."""
    return PRESET_LEARNERS[preset] if preset else _outcomes(task)[0].learners


def with_and_without(learners: Sequence[str], steps: Sequence[str]) -> list[str]:
    """Each learner's line, and then the same behind the steps, unless it ignores the predictors."""
    changed = [line for line in learners if steps and not parse_candidate(line).learner.abilities.ignores_predictors]
    return [*learners, *(" | ".join([*steps, line]) for line in changed)]


def outline(plan: Plan) -> str:
    """What running a plan will do, in a few sentences."""
    study, sample = plan.study, plan.cohort.sample
    counts = [f"{int((sample.y == index).sum()):,} '{label}'" for index, label in enumerate(plan.cohort.labels)]
    chosen = {"Left out": study.ignore, "Only rows where": study.filters, "Steps": study.steps}
    return " ".join(
        [
            f"{len(sample):,} rows{f' ({listing(counts, 5)})' if counts else ''} and",
            f"{len(sample.predictors.columns):,} predictors go to {listing(each.name for each in plan.candidates)}.",
            *(f"{title}: {shorten(listing(lines), LONGEST_LIST)}." for title, lines in chosen.items() if lines),
            f"{plan.design.title}: {len(plan.folds):,} {'fit' if len(plan.folds) == 1 else 'fits'} each.",
        ]
    )


def _outcomes(task: str) -> list[type[Outcome]]:
    return [outcome for outcome in OUTCOMES.classes().values() if outcome.task == task]
