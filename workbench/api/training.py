"""Training one model on all rows, with all that is to travel with it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import compress
from typing import Unpack

import numpy as np

from workbench.api.keywords import StudyChoices, spelled_out
from workbench.api.models import TrainedModel
from workbench.api.tables import Table, as_studied, with_test
from workbench.data.labelling.value_labels import value_labels_of
from workbench.errors import Finding, WorkbenchError, listing
from workbench.explain.background import background_of
from workbench.steps.missing import Blanking
from workbench.study.average_risk import off_on_average
from workbench.study.cohort import Cohort
from workbench.study.gather import deciding_columns
from workbench.study.lines import LearnerChoice
from workbench.study.overlap import run_checksums
from workbench.study.own_columns import bearing_on, given_to
from workbench.study.plan import Candidate
from workbench.study.planning import plan_for
from workbench.study.reference import Reference
from workbench.study.refitting import candidate_in, cohort_of, refit, threshold_of
from workbench.study.result import Result
from workbench.study.row_numbers import without_identifiers
from workbench.study.runner import Watcher, run_plan
from workbench.study.separation import SEPARATION, separation_of
from workbench.study.trained import FIXED, MOVED, Trained
from workbench.study.winner import contenders
from workbench.study.withholding import Withheld, secrets, withheld


@spelled_out
def train(
    data: Table,
    learner: LearnerChoice,
    *,
    test: Table | None = None,
    jobs: int | None = None,
    watch: Watcher | None = None,
    **choices: Unpack[StudyChoices],
) -> TrainedModel:
    """Cross-validate one learner, and then fit it on all rows.

    data: A Dataset, a DataFrame or a file.
    learner: A line such as 'mlp hidden=16', or one from Weka.
    test: A second table to score on, in place of cross-validation.
    jobs: How many cores to use. By default, all.
    watch: Called as folds finish.
    """
    if not (isinstance(learner, str) or hasattr(learner, "fit")) or "learners" in choices:
        raise WorkbenchError("A model has one learner. Give its line, such as 'svm' or 'mlp hidden=16'.")
    dataset, test_set = with_test(data, test)
    plan = plan_for(dataset, test_set, learners=learner, **choices)
    _require_saveable(plan.candidates[0])
    return fitted_model(run_plan(plan, jobs, watch=watch), plan.cohort, plan.candidates[0])


def train_from(result: Result, data: Table, learner: str) -> TrainedModel:
    """Fit one learner of a finished comparison on all rows. Its scores and threshold are taken from the result.

    result: The comparison's `result`.
    data: The table that it was made from.
    learner: The learner's name in it.
    """
    if result.partial:
        raise WorkbenchError("This comparison has not finished. Wait for its last repeat.")
    candidate = candidate_in(result, learner)
    _require_saveable(candidate)
    return fitted_model(result, cohort_of(result, as_studied(data, result.study.source)), candidate)


def saveable_learners(result: Result) -> list[str]:
    """The best first. A validation fits nothing, and has none."""
    if result.development:
        return []
    names = dict.fromkeys(run.name for run in (*contenders(result), *result.runs))
    return [name for name in names if not _unsaveable(candidate_in(result, name))]


def first_to_save(result: Result) -> str:
    """The best or, for image files, a network: some others turn out to hold images, and then cannot be saved."""
    names = saveable_learners(result)
    networks = [name for name in names if candidate_in(result, name).learner.abilities.needs_images]
    return networks[0] if networks and result.study.source.images else names[0]


def _unsaveable(candidate: Candidate) -> list[str]:
    learner = [] if candidate.learner.abilities.saveable else [candidate.learner.label()]
    return [step.name for step in candidate.steps if not step.saveable] + learner


def _require_saveable(candidate: Candidate) -> None:
    if candidate.is_score:
        raise WorkbenchError(
            "An existing score is a column of the table, so it has no model to save. For one that turns it into a "
            f"risk, train: {candidate.only[0].line()} | logistic"
        )
    if names := _unsaveable(candidate):
        raise WorkbenchError(
            f"A model with {listing(names)} cannot be saved, because it would need another library's objects or a "
            "copy of the whole table. It can still be compared. To save a model, choose another learner or step."
        )


def fitted_model(result: Result, cohort: Cohort, candidate: Candidate) -> TrainedModel:
    from workbench.explain.equation.reading import fit_findings
    from workbench.report.model.account import account_of, held_out_scores

    whole, cohort = cohort, given_to(cohort, candidate.columns)
    study, run = result.study.changed(ignore=cohort.study.ignore, reference=None), result.run(candidate.name)
    safe = withheld(cohort, Blanking.fitted(candidate.steps, cohort.sample, study.seed))
    fit = refit(safe.cohort, safe.to_fit(candidate))
    reference = Reference.of(cohort.dataset, safe.cohort.sample.predictors, Blanking.of(fit.training.prepared()[0]))
    told, model = _retelling(candidate, safe), candidate.learner.examined(fit.model, fit.training).for_new_patients()
    if study.source.images and model.holds_patients():
        raise WorkbenchError(
            f"{candidate.title} keeps single training images, or values from them, so its model cannot be saved. "
            "It can still be compared. To save a model, choose another learner, such as cnn, mlp or logistic."
        )
    measured = reference.blanking.apply(safe.cohort.sample.predictors)
    account = account_of(result, run, safe.cohort, measured, model)
    trained = Trained(
        name=told(candidate.name),
        study=study.changed(
            # A model travels, and a path can name the analyst or the ward.
            source=study.source.without_paths(),
            test=study.test and study.test.without_paths(),
            learners=(told(candidate.line),),
            steps=tuple(map(told, study.steps)),
            filters=without_identifiers(cohort).study.filters,
        ),
        model=model,
        columns=reference.columns,
        ranges=reference.ranges.without(np.isin(safe.cohort.sample.predictors.names, cohort.identifiers)),
        labels=cohort.labels,
        identifiers=cohort.identifiers,
        threshold=threshold_of(fit, result.moved_threshold),
        threshold_basis=_threshold_basis(result, candidate),
        rows=len(cohort.sample),
        scores=held_out_scores(result, run),
        findings=(
            *_travelling(bearing_on(result.findings, whole, cohort)),
            *safe.findings,
            *off_on_average(result, run),
        ),
        methods=tuple(map(told, (*result.methods, run.methods))),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        versions=result.versions,
        conventions=reference.conventions,
        blanking=reference.blanking,
        titles=result.titles,
        codes=_deciding_codes(cohort),
        account=replace(account, preprocessing=told(account.preprocessing)),
        background=background_of(model, safe.cohort.sample, measured, study.seed),
        checksums=run_checksums(replace(safe.cohort.sample, predictors=measured), cohort.identifiers),
    )
    of_fit = fit_findings(trained) or separation_of(run.called, result.findings)
    trained = replace(trained, findings=(*trained.findings, *of_fit))
    return TrainedModel(trained, cohort.dataset.source.path)


def _deciding_codes(cohort: Cohort) -> dict[str, dict[str, str]]:
    """So that a new cohort's bare codes mean what they meant here. No label of a single patient is kept."""
    found = value_labels_of(cohort.dataset, sorted(deciding_columns(cohort).difference(cohort.identifiers)))
    return {
        name: dict(compress(meanings.items(), ~secrets(cohort, name, tuple(meanings.values()))))
        for name, meanings in found.items()
    }


def _retelling(candidate: Candidate, safe: Withheld) -> Callable[[str], str]:
    """Words a line or a methods text anew, where a step in it names what a model may not hold."""
    pairs = [(step, safe.step_to_tell(step)) for step in candidate.steps]

    def told(text: str) -> str:
        for step, other in sorted(pairs, key=lambda pair: -len(pair[0].line())):
            text = text.replace(step.line(), other.line()).replace(step.describe(), other.describe())
        return text

    return told


def _travelling(findings: Sequence[Finding]) -> list[Finding]:
    """A remedy may name values, and nothing can apply it to a finished model."""
    return [each.offering() for each in findings if each.level in ("inflates", "warning") and each.code != SEPARATION]


def _threshold_basis(result: Result, candidate: Candidate) -> str:
    if result.moved_threshold is not None:
        return MOVED
    rule = result.study.rule
    if not rule.varies(candidate.learner) or rule.kind == "fixed":
        return FIXED
    if rule.kind == "prevalence":
        share = "observed risk in" if result.study.timing else "outcome's share of"
        return f"which was the {share} the training data"
    return f"which was chosen to {rule.aim}"
