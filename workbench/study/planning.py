"""From an analyst's choices to a Study, and from a Study to a Plan. Whatever cannot work is refused here."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, get_origin

import numpy as np

from workbench.choices import READING_OPTIONS
from workbench.data.dataset import Dataset
from workbench.data.images.limits import USUAL_VALUES, check_as_numbers
from workbench.data.titles import Titles
from workbench.errors import Finding, WorkbenchError, listing, unknown
from workbench.learners.abilities import CLASSES, FOLLOW_UP
from workbench.learners.score import EnteredScore, Score
from workbench.learners.solvers.convnet import has_torch
from workbench.registry import PRESET_LEARNERS
from workbench.steps.step import Step, check_step
from workbench.study.cohort import Cohort
from workbench.study.designs import External, GivenSplit, KFold
from workbench.study.existing_scores import check_values, entered
from workbench.study.gather import gather, gather_test
from workbench.study.images import given_test_part
from workbench.study.lines import LearnerChoice, as_candidate, as_line_if_one, parse_design, parse_step
from workbench.study.own_columns import scores_of
from workbench.study.plan import Candidate, Plan
from workbench.study.review import settled
from workbench.study.row_numbers import without_identifiers
from workbench.study.step_findings import step_findings
from workbench.study.study import Study
from workbench.study.threshold import USUAL_THRESHOLD, Rule, default_rule

MOST_LEARNERS = 50


def make_study(
    dataset: Dataset, test: Dataset | None = None, folds: int | None = None, repeats: int | None = None, **choices: Any
) -> Study:
    """A Study from keyword choices. None leaves one open, and one string may stand for a list of one."""
    given = {key: _as_field(key, value) for key, value in choices.items() if value is not None}
    for key in sorted(given.keys() & READING_OPTIONS.keys()):
        raise WorkbenchError(f"'{key}' says how the table is read, so give it to load: wb.load(table, {key}=…).")
    if "learners" in given:
        given["learners"] = [each if isinstance(each, str) else as_candidate(each).line for each in given["learners"]]
    if test is not None:
        given.setdefault("design", External.name)
    elif folds is None and repeats is None:
        given.setdefault("design", usual_design(dataset, given.get("preset")))
    study = Study.checked({**given, "source": dataset.source, "test": test and test.source}, "the study")
    counts = {key: value for key, value in (("folds", folds), ("repeats", repeats)) if value is not None}
    if not counts:
        return study
    design = parse_design(study.design, study.preset)
    if not isinstance(design, KFold):
        raise WorkbenchError(f"Folds and repeats belong to cross-validation, but the design is '{design.name}'.")
    return study.changed(design=design.changed(**counts).line())


def usual_design(dataset: Dataset, preset: str | None = None) -> str:
    """Whoever split images knew which belong together, as their names may no longer show."""
    return GivenSplit.name if not preset and given_test_part(dataset) else KFold.name


def _as_field(key: str, value: Any) -> Any:
    field = Study.model_fields.get(key)
    if field and get_origin(field.annotation) is tuple:
        value = value.items() if key == "learners" and isinstance(value, Mapping) else value
        each = (value,) if isinstance(value, str) or hasattr(value, "fit") or not np.iterable(value) else tuple(value)
        if key == "learners":
            return tuple(map(as_line_if_one, each))
        return tuple(map(str, each)) if key in ("competing", "censored") else each
    return str(value) if key in ("positive", "threshold") else value


def plan_for(dataset: Dataset, test: Dataset | None = None, **choices: Any) -> Plan:
    """A Plan from the keyword choices of `make_study`. Its learners may be estimators, which a Study only names."""
    learners = () if (given := choices.pop("learners", None)) is None else _as_field("learners", given)
    return make_plan(dataset, make_study(dataset, test, learners=learners, **choices), test, learners)


def make_plan(
    dataset: Dataset, study: Study, test: Dataset | None = None, learners: Sequence[LearnerChoice] = ()
) -> Plan:
    design = parse_design(study.design, study.preset)
    if isinstance(design, External) and test is None:
        raise WorkbenchError("The design 'external' needs a test file.")
    if test is not None and not isinstance(design, External):
        raise WorkbenchError(f"A test file takes the place of the design '{design.name}'. Give one or the other.")
    steps = tuple(map(parse_step, study.steps))
    rule = study.rule
    for column in design.columns():
        dataset.column(column)
    cohort = gather(dataset, study, design.columns(), asking=study.source.edition > 1)  # a saved one cannot answer
    if cohort.study.target in design.columns():
        raise WorkbenchError(f"'{cohort.study.target}' is the outcome, so the design cannot split by it.")
    for name in set(design.columns()).intersection(scores_of(cohort)):
        raise WorkbenchError(f"The design splits the patients by {name}, so it cannot also be an existing score.")
    if cohort.study.positive is None and rule != Rule("fixed", USUAL_THRESHOLD):
        raise WorkbenchError(
            "A threshold needs an outcome with two classes. Merge classes, or leave the threshold out."
        )
    if study.threshold is None and cohort.study.positive is not None and not study.preset:
        rule = default_rule(cohort.sample)
    cohort = without_identifiers(cohort, test)
    steps = tuple(map(parse_step, cohort.study.steps))
    reworded = dict(zip(study.learners, cohort.study.learners, strict=True))
    chosen = [reworded.get(each, each) if isinstance(each, str) else each for each in learners or study.learners]
    usual = PRESET_LEARNERS[study.preset] if study.preset else for_images(dataset, cohort.outcome.learners)
    candidates, of_scores = _with_scores_entered(_candidates(chosen or usual, steps, cohort), steps, cohort)
    design = design.settled(cohort)
    study = cohort.study.changed(
        learners=tuple(candidate.line for candidate in candidates),
        steps=tuple(step.line() for step in steps),
        design=design.line(),
        threshold=rule.line(),
        reference=study.reference and _reference(study.reference, candidates),
    )
    of_steps = step_findings(candidates, cohort.sample, study.seed)
    cohort = replace(cohort, study=study, findings=settled([*cohort.findings, *of_scores, *of_steps], study))
    folds = design.split(cohort)
    cohort = scored = replace(cohort, findings=settled([*cohort.findings, *design.findings(cohort, folds)], study))
    if test is not None:
        scored = gather_test(cohort, test, steps)
        for each in candidates:
            if isinstance(each.learner, EnteredScore):
                check_values(each.learner, scored)
        folds = [replace(fold, test=np.arange(len(scored.sample))) for fold in folds]
    return Plan(study, cohort, scored, design, tuple(folds), candidates, steps)


def for_images(dataset: Dataset | None, usual: tuple[str, ...]) -> tuple[str, ...]:
    """For image files, the network joins an outcome's usual learners. For many, only the last stays: the baseline.

    A table of pixels gets it only by asking.
    """
    if not (dataset and dataset.source.images and has_torch()):
        return usual
    return ("cnn", *(usual if dataset.frame.size <= USUAL_VALUES else usual[-1:]))


def _candidates(learners: Iterable[LearnerChoice], steps: tuple[Step, ...], cohort: Cohort) -> tuple[Candidate, ...]:
    candidates: list[Candidate] = []
    scores, titles = scores_of(cohort), Titles.of(cohort.dataset)
    for choice in learners:
        if len(candidates) == MOST_LEARNERS:
            raise WorkbenchError(f"A comparison takes at most {MOST_LEARNERS} learners.")
        candidate = replace(as_candidate(choice, steps), hidden=scores).labelled(titles)
        # A study of format 1 may hold such twins, and keeps them.
        twin = any(candidate.line == each.line for each in candidates) and cohort.study.source.edition > 1
        if twin and candidate.learner.abilities.repeatable:
            continue
        _check_suits(candidate, cohort)
        candidates.append(candidate)
    return _told_apart(candidates)


def _told_apart(candidates: Sequence[Candidate]) -> tuple[Candidate, ...]:
    """Like learners are numbered. A name that the analyst gave must be nobody else's, in any letter case."""
    names, titles, numbered = Counter[str](), Counter[str](), []
    for each in candidates:
        names[each.name] += 1
        titles[each.title] += 1
        name, title = (
            text if n == 1 else f"{text} ({n})"
            for text, n in [(each.name, names[each.name]), (each.title, titles[each.title])]
        )
        numbered.append(each if each.is_named else replace(each, name=name, title=title))
    taken = Counter(text for each in numbered for text in {each.name.casefold(), each.title.casefold()})
    for each in numbered:
        if each.is_named and taken[each.name.casefold()] > 1:
            raise WorkbenchError(f"Two learners are called '{each.name}'. Give each a name of its own.")
    return tuple(numbered)


def _reference(asked: str, candidates: Sequence[Candidate]) -> str:
    """The name of the learner that is meant, which may be given by its title, its line or a score's column."""
    able = [each for each in candidates if not each.learner.abilities.ignores_predictors]
    names = {each.columns[0]: each.name for each in reversed(able) if each.is_score}
    names |= {text: each.name for each in able for text in (each.line, each.title)}
    names |= {each.name: each.name for each in able}
    if asked not in names:
        raise unknown("learner to be the reference called", asked, [each.name for each in able])
    return names[asked]


def _with_scores_entered(
    candidates: Sequence[Candidate], steps: tuple[Step, ...], cohort: Cohort
) -> tuple[tuple[Candidate, ...], list[Finding]]:
    settled_ones, findings = list(candidates), []
    for at, each in enumerate(candidates):
        if isinstance(each.learner, Score):
            score, found = entered(each.learner, cohort, steps)
            settled_ones[at] = replace(each, learner=score)
            findings += found
    return tuple(settled_ones), list(dict.fromkeys(findings))


def _check_suits(candidate: Candidate, cohort: Cohort) -> None:
    learner, sample, target = candidate.learner, candidate.given(cohort.sample)[1], cohort.study.target
    able = learner.abilities.outcomes
    if sample.response.name not in able:
        if sample.follow_up is not None:
            raise WorkbenchError(
                f"{learner.label()} does not allow for censoring, so it cannot predict an event by a horizon. "
                f"Use another learner, such as {listing(cohort.outcome.learners)}."
            )
        if able == FOLLOW_UP:
            raise WorkbenchError(
                f"{learner.label()} predicts an event by a horizon. Name the follow-up time (--follow-up) and the "
                "horizon (--horizon), or use another learner."
            )
        if sample.response.numeric:
            raise WorkbenchError(
                f"{learner.label()} predicts classes, but '{target}' is a number. Cut it, or use another learner."
            )
        if not able & CLASSES:
            raise WorkbenchError(f"{learner.label()} predicts a number, but '{target}' holds classes.")
        raise WorkbenchError(
            f"{learner.label()} predicts {listing(sorted(able & CLASSES))}, but '{target}' has {sample.classes} "
            "classes. Merge classes, or use another learner."
        )
    if not (sample.predictors.columns or learner.abilities.ignores_predictors):
        raise WorkbenchError(f"{candidate.title} has no predictor that varies. Give it other predictors.")
    takes_bytes = (learner.abilities.needs_images or learner.abilities.ignores_predictors) and not candidate.steps
    if cohort.dataset.source.images and not takes_bytes:
        check_as_numbers(sample.predictors.held.size, candidate.title)
    for step in candidate.steps:
        check_step(step, sample)
        sample = replace(sample, weights=step.weigh(sample, cohort.study.seed))
    try:
        learner.check(sample)
    except WorkbenchError:
        _check_named(candidate, cohort, sample.predictors.names)
        raise


def _check_named(candidate: Candidate, cohort: Cohort, given: Sequence[str]) -> None:
    """A column of the table is no slip of spelling."""
    for name in candidate.learner.named_predictors():
        if name in cohort.roles and name not in given:
            why = "is left out. Make it a predictor"
            if name == cohort.study.target:
                why = "is the outcome. Name a predictor"
            elif candidate.columns:
                why = "is not among its own predictors. Add it to them"
            elif name in candidate.hidden:
                why = "is an existing score. Give the learner its own predictors, with that among them"
            raise WorkbenchError(f"{candidate.title} names {name}, which {why}, or take it out of the options.")
