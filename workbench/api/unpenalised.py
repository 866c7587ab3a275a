"""A comparison's regressions again with no penalty, which is what gives their effects intervals."""

from dataclasses import replace

from workbench.api.comparison import Comparison
from workbench.api.models import TrainedModel
from workbench.api.training import fitted_model, saveable_learners
from workbench.learners.linear import Regression
from workbench.study.lines import split_line, without_name
from workbench.study.plan import Candidate
from workbench.study.refitting import candidate_in, candidate_of
from workbench.study.result import Result
from workbench.study.runner import run_plan


def unpenalised_twins(result: Result) -> dict[str, Candidate]:
    """By the name of each penalised regression. The result may have the twin already."""
    twins = {}
    for name in saveable_learners(result):
        candidate = candidate_in(result, name)
        if isinstance(learner := candidate.learner, Regression) and learner.penalty != 0:
            kept = {key: value for key, value in learner if key not in ("penalty", "shrinkage", "mix")}
            steps = split_line(without_name(candidate.line)[0])[:-1]
            line = " | ".join([*steps, type(learner)(penalty=0, **kept).line()])
            twins[name] = candidate_of(line, result.study.steps).labelled(result.titles)
    return twins


def train_unpenalised(comparison: Comparison, learner: str) -> TrainedModel:
    """It is first scored on the comparison's own folds, since a model carries its own scores."""
    plan, result = comparison.plan, comparison.result
    assert plan
    twin = replace(unpenalised_twins(result)[learner], hidden=plan.candidates[0].hidden)
    scored = run_plan(
        replace(plan, study=plan.study.changed(learners=(twin.line,), reference=None), candidates=(twin,))
    )
    return fitted_model(scored.at_threshold(result.moved_threshold), plan.cohort, twin)
