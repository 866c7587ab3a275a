"""A comparison as many papers make it, with its steps applied to the whole table before the folds.

Its scores are inflated. Only the view `published` asks for them, and it keeps nothing else.
"""

from dataclasses import replace

from workbench.data.filters import filter_line
from workbench.study.gather import gather
from workbench.study.own_columns import given_to, scores_of
from workbench.study.plan import Candidate, Plan
from workbench.study.whole_table import stepped_table


def inflated_plan(plan: Plan, candidates: list[Candidate]) -> Plan:
    """For candidates that have the same columns and steps."""
    cohort = given_to(plan.cohort, candidates[0].columns)
    unseen = set(cohort.roles).difference(cohort.sample.predictors.names, [cohort.study.target])
    study = cohort.study.changed(
        learners=(),
        ignore=tuple(sorted(unseen)) if candidates[0].columns else cohort.study.ignore,
        filters=(*plan.study.filters, *(filter_line(name, "is not missing", None) for name in scores_of(plan.cohort))),
    )
    table = stepped_table(cohort.dataset, study.changed(steps=tuple(step.line() for step in candidates[0].steps)))
    roles = {name: cohort.roles.get(name, "predictor") for name in table.frame.columns}
    # The audit has had its say, and must not now set aside a column that a step made, or join a row to its copies.
    bare = study.changed(
        source=table.source,
        steps=(),
        filters=(),
        accept=(),
        keep=tuple(name for name, role in roles.items() if role == "predictor"),
        ignore=tuple(name for name in study.ignore if name in roles),
        categories=tuple(name for name in study.categories if name in roles),
    )
    stepped = gather(table, bare, plan.design.columns(), asking=False)
    if cohort.sample.groups is None:
        stepped = replace(stepped, sample=replace(stepped.sample, groups=None))
    learners = tuple(replace(each, steps=(), columns=(), hidden=()) for each in candidates)
    return Plan(stepped.study, stepped, stepped, plan.design, tuple(plan.design.split(stepped)), learners)
