"""Setting a comparison up a choice at a time: what can be chosen, what is assumed, and what would then be done."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from textwrap import shorten
from typing import Any, Literal

from workbench.choices import OUTCOME_CHOICES
from workbench.data.coding import MOST_CLASSES, default_task
from workbench.data.dataset import Dataset, Kind, kind_of
from workbench.data.filters import filter_line
from workbench.data.matching import coded
from workbench.data.pixels import predictors_in_words
from workbench.data.target import ANSWERS, default_target, outcome_candidates
from workbench.data.timing import Timing
from workbench.data.titles import Titles
from workbench.errors import Question, Remedy, WorkbenchError, listing
from workbench.learners.learner import Learner
from workbench.options import Record
from workbench.outcomes.outcome import FOLLOW_UP as FOLLOW_UP
from workbench.outcomes.outcome import Outcome
from workbench.registry import LEARNERS, OUTCOMES, PRESET_LEARNERS, SCHEMES
from workbench.study.cohort import Cohort
from workbench.study.gather import gather, gather_without_outcome
from workbench.study.lines import LONGEST_NAME, parse_candidate, parse_design, parse_step, with_name, without_name
from workbench.study.plan import Plan
from workbench.study.planning import for_images, make_plan, make_study, usual_design
from workbench.study.review import CODES
from workbench.study.study import Study
from workbench.views.kit.wording import filters_in_words

Role = Literal["predictor", "outcome", "left out", "patient", "follow-up", "score"]

LONGEST_LIST = 200
COLUMN_FIELDS = ("column", "columns", "range", "invert")  # the last two are Weka's, which go by position
TIMING = ("follow_up", "follow_up_from", "horizon", "competing", "censored")
GIVEN_UP = ""  # as the target: the outcome was given another role, and none may be guessed in its place
ABOUT_FLAGS = re.compile(r" \(--[a-z-]+\)| (?:To|If) [^.]*, use --[a-z].*", re.DOTALL)


@dataclass(frozen=True, eq=False)
class Setup:
    """A table with the choices so far, as keywords of `compare`. They need not yet spell a study that can run."""

    dataset: Dataset
    choices: Mapping[str, Any]
    test: Dataset | None = None

    def usual_design(self) -> str:
        return usual_design(self.dataset, self.choices.get("preset"))

    def study(self) -> Study:
        self.check_outcome()
        return self.as_given()

    def as_given(self) -> Study:
        """The choices as a Study, though its outcome may still have to be asked for."""
        given = {key: value for key, value in self.choices.items() if value not in ("", [], ())}
        return make_study(self.dataset, self.test, **given)

    def plan(self) -> Plan:
        """What would be run. Raises a WorkbenchError if that cannot work."""
        return make_plan(self.dataset, self.study(), self.test)

    def target(self) -> str | None:
        """The outcome: the chosen one or, where none was ever chosen, the guess. It is never a second guess."""
        if (chosen := self.choices.get("target")) is not None:
            return chosen or None
        guess = self._guess(self._taken)
        return guess if not self._taken or guess == self._guess(()) else None

    def check_outcome(self) -> None:
        """Ask for the outcome where the library would put another column in the place of one that was given up."""
        chosen = self.choices.get("target")
        if chosen == GIVEN_UP or (chosen is None and self._taken and self._guess(self._taken) != self.target()):
            offered = outcome_candidates(self.dataset, self._taken)[:ANSWERS]
            raise Question(
                "No column is the outcome. Choose the one to predict, under Outcome on the Data page.",
                [Remedy(f"Predict {name}", target=name) for name in offered],
            )

    def cohort(self) -> Cohort | None:
        """The rows and the columns' roles, as far as they can be told while there is no plan."""
        study = self.as_given()
        reserved: Sequence[str] = ()
        with suppress(WorkbenchError):
            reserved = parse_design(study.design, study.preset).columns()
        with suppress(WorkbenchError):
            return gather(self.dataset, self.study(), reserved, asking=False)
        with suppress(WorkbenchError):
            return gather_without_outcome(self.dataset, study, reserved)
        return None

    def predictors(self) -> list[str]:
        """The columns that learners would be given, as far as can be told."""
        roles = cohort.roles if (cohort := self.cohort()) else {}
        return [name for name in self.dataset.frame.columns if roles.get(name, "predictor") == "predictor"]

    def outdated(self) -> dict[str, Any]:
        """New values for the choices that name what the table has lost by being read in another way."""
        columns = set(self.dataset.frame.columns.tolist())
        codes = {*CODES, *(finding.code for finding in self.dataset.findings)}
        known = {"ignore": columns, "keep": columns, "categories": columns, "accept": columns | codes}
        lists = {key: self.choices.get(key) or () for key in known}
        left = {key: [each for each in lists[key] if each in known[key]] for key in known}
        changes: dict[str, Any] = {key: left[key] for key in known if len(left[key]) < len(lists[key])}
        if (group := self.choices.get("group")) and group not in columns:
            changes["group"] = None
        if (target := self.choices.get("target")) and target not in columns:
            changes |= self.with_outcome(GIVEN_UP)
        if any(name and name not in columns for name in map(self.choices.get, ("follow_up", "follow_up_from"))):
            changes |= dict.fromkeys(TIMING)
        return changes

    def with_outcome(self, name: str) -> dict[str, Any]:
        """The choices that change when a column becomes the outcome. What was chosen for another does not fit it."""
        if name == self.target():
            return {"target": name}
        return dict.fromkeys(OUTCOME_CHOICES) | self._freeing(name) | {"target": name, "accept": []}

    def with_follow_up(self, name: str | None) -> dict[str, Any]:
        """The choices that change when a column gives the follow-up time, or none does. A horizon has its unit."""
        if name is None:
            return dict.fromkeys(TIMING)
        target = self.target()
        changes = self.with_outcome(GIVEN_UP) if name == target else {"target": target}
        keep = [each for each in self.choices.get("keep") or () if each != name]
        unset = dict.fromkeys(("cut", "task", "follow_up_from", "horizon"))
        return changes | self._freeing(name) | unset | {"follow_up": name, "keep": keep}

    def time_columns(self) -> set[str]:
        """Those that could give a follow-up time."""
        return {str(name) for name, dtype in self.dataset.frame.dtypes.items() if kind_of(dtype) in ("number", "date")}

    def follow_up_unit(self) -> str:
        column = self.choices["follow_up"]
        return "days" if self.kind(column) == "date" else Timing(column).unit(Titles.of(self.dataset))

    def with_role(self, names: Sequence[str], role: Role, unused: Collection[str] = ()) -> dict[str, Any]:
        """The choices that change when columns take a role. The `unused` are those that are no predictors now."""
        if role == "outcome":
            return self.with_outcome(names[0])
        if role == "follow-up":
            return self.with_follow_up(names[0])
        target = self.target()
        changes = (self.with_outcome(GIVEN_UP) if target in names else {}) | self._freeing(*names)
        changes |= dict.fromkeys(TIMING) if self.choices.get("follow_up") in names else {}
        if role == "left out":
            changes["ignore"] += names
        elif role == "patient":
            changes["group"] = names[0]
        else:  # only what the audit set aside unasked has to be kept against it
            by_audit = sorted(set(names).intersection(unused).difference(self._taken, [target]))
            changes["keep"] = list(dict.fromkeys([*(self.choices.get("keep") or ()), *by_audit]))
        return changes

    def _freeing(self, *names: str) -> dict[str, Any]:
        freed, group = set(names), self.choices.get("group")
        ignore = [each for each in self.choices.get("ignore") or () if each not in freed]
        return {"ignore": ignore, "group": None if group in freed else group}

    @property
    def _taken(self) -> set[str]:
        return set(filter(None, [*(self.choices.get("ignore") or ()), *map(self.choices.get, ("group", "follow_up"))]))

    def _guess(self, taken: Collection[str]) -> str | None:
        with suppress(WorkbenchError):
            return default_target(self.dataset, taken)
        return None

    def likely_task(self, target: str) -> str:
        """Whether a column is taken as classes or a number, where that is not said."""
        return default_task(self.dataset.frame[target])

    def kind(self, column: str) -> Kind:
        return kind_of(self.dataset.frame[column].dtype)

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


def learners_for(task: str, weka: bool = False, images: bool = False) -> dict[str, type[Learner]]:
    """Our learners that can predict such an outcome and, with `weka`, Weka's after them. A key starts its line."""
    kinds = {outcome.kind for outcome in _outcomes(task)}
    schemes = {scheme.short_name(): scheme for scheme in SCHEMES.classes().values()} if weka else {}
    known = LEARNERS.classes() | dict(sorted(schemes.items(), key=lambda pair: pair[0].casefold()))
    offered = {name: learner for name, learner in known.items() if learner.abilities.suit(images)}
    return {name: learner for name, learner in offered.items() if learner.abilities.outcomes & kinds}


def flags_of(kind: Any) -> dict[str, str] | None:
    """What each flag of one of Weka's schemes or filters does. Ours have options instead, and give None."""
    if not hasattr(kind, "java_class"):
        return None
    return {flag: kind.model_fields[field].description or "" for flag, field in kind.flags.items()}


def short_line(line: str) -> str | None:
    """A learner's line under its name in `learners_for`, or None if it has steps of its own or cannot be read."""
    with suppress(WorkbenchError):
        candidate = parse_candidate(line)
        if not (candidate.steps or candidate.columns):
            short = candidate.learner.label()
            return short if parse_candidate(short).line == candidate.line else None
    return None


def tasks_anywhere(line: str) -> set[str]:
    """The tasks that a learner's line suits on any table. It suits none if it names columns or cannot be read."""
    with suppress(WorkbenchError):
        candidate = parse_candidate(line)
        if not candidate.columns and not _names_columns((*candidate.steps, candidate.learner)):
            return {
                each.task for each in OUTCOMES.classes().values() if each.kind in candidate.learner.abilities.outcomes
            }
    return set()


def _names_columns(part: object) -> bool:
    if isinstance(part, Record):
        fields = type(part).model_fields
        return any(
            value != fields[key].default if key in COLUMN_FIELDS else _names_columns(value) for key, value in part
        )
    return isinstance(part, tuple) and any(map(_names_columns, part))


def usual_learners(task: str, preset: str | None = None, dataset: Dataset | None = None) -> tuple[str, ...]:
    """Those that run where none are named."""
    return PRESET_LEARNERS[preset] if preset else for_images(dataset, _outcomes(task)[0].learners)


def with_and_without(learners: Sequence[str], steps: Sequence[str]) -> list[str]:
    """Each learner's line, and then the same behind the steps, unless it is a score or ignores the predictors."""
    behind = []
    for line in learners if steps else ():
        candidate, (unnamed, name) = parse_candidate(line), without_name(line)
        if not (candidate.is_score or candidate.learner.abilities.ignores_predictors):
            after = " after the steps" if steps[1:] else " after the step"
            behind.append(with_name(" | ".join([*steps, unnamed]), name and name[: LONGEST_NAME - len(after)] + after))
    return [*learners, *behind]


def outline(plan: Plan) -> str:
    """What running a plan will do, in a few sentences."""
    study, sample = plan.study, plan.cohort.sample
    states, labels = plan.cohort.states
    sizes = [(int((states == at).sum()), label) for at, label in enumerate(labels)]
    counts = [f"{size:,} '{label}'" for size, label in sizes if size or label in plan.cohort.labels]
    by_when = plan.cohort.outcome.by_when and f",{plan.cohort.outcome.by_when}"
    filters, dropped = filters_in_words(study.filters)
    predictors = [name for name, role in plan.cohort.roles.items() if role == "predictor"]
    steps = [parse_step(line).label() for line in study.steps]
    given = predictors_in_words(predictors, study.source)
    classes = f" ({listing(counts, 5)}{by_when})" if counts else ""
    chosen = {"Left out": [*study.ignore, *dropped], "Only rows where": filters, "Steps": steps}
    return " ".join(
        [
            f"{len(sample):,} {given}{classes}" if plan.cohort.pixels else f"{len(sample):,} rows{classes} and {given}",
            f"go to {listing(each.title for each in plan.candidates)}.",
            *(f"{title}: {shorten(listing(lines), LONGEST_LIST)}." for title, lines in chosen.items() if lines),
            f"{plan.design.title}: {len(plan.folds):,} {'fit' if len(plan.folds) == 1 else 'fits'} each.",
        ]
    )


def without_flags(message: str) -> str:
    """A message for a screen, where buttons and boxes stand in for the options of a command."""
    return ABOUT_FLAGS.sub("", message)


def _outcomes(task: str) -> list[type[Outcome]]:
    return [outcome for outcome in OUTCOMES.classes().values() if outcome.task == task]
