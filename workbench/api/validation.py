"""Scoring a saved model on a new cohort, and recalibrating it there."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import compress
from pathlib import Path

import numpy as np

from workbench.api.comparison import Comparison
from workbench.api.models import TrainedModel, open_model
from workbench.api.tables import Table, Upload, as_studied, new_dataset
from workbench.data.dataset import Reading
from workbench.data.matching import coded_in_use, positions
from workbench.errors import Finding, WorkbenchError
from workbench.measures.patients import FEWEST_SHOWN, patients_of
from workbench.report.model.account import dependence
from workbench.report.model.contents import methods_paragraphs
from workbench.report.model.wording import learner_title
from workbench.store.new_patients import predicted_values
from workbench.study.average_risk import OFF_ON_AVERAGE
from workbench.study.cohort import Cohort
from workbench.study.development import Development, Recalibration, ValidationChoices
from workbench.study.follow_up_checks import check_new_follow_up
from workbench.study.new_cohort import OTHER_ENDINGS, filter_column, known_labels, new_cohort, titles_for
from workbench.study.overlap import UNCHECKED as UNCHECKED
from workbench.study.overlap import known_runs, run_checksums, shared_with
from workbench.study.recalibration import for_classes, for_number, recalibrated
from workbench.study.threshold import Rule, default_rule
from workbench.study.trained import FIXED, Trained
from workbench.study.validation import validation_plan, validation_result
from workbench.study.validation_checks import (
    ENOUGH,
    about_scores,
    check_other_patients,
    check_same_measures,
    fewest_in_a_class,
)
from workbench.views.kit.profile import profile

FEWEST_TO_RECALIBRATE = 10
MOST_LABELS_ASKED = 20
OF_NEW_COHORT = "which is the outcome's share of the cohort that it was recalibrated to"
SAME_PATIENTS = "which calls the same patients positive as before it was recalibrated"


def validate(
    model: TrainedModel | str | Path,
    data: Table | Upload,
    *,
    target: str | None = None,
    follow_up: str | None = None,
    follow_up_from: str | None = None,
    use: Mapping[str, str] | None = None,
    merge: Mapping[str, str] | None = None,
    filters: str | Iterable[str] = (),
    lift: str | Iterable[str] = (),
    group: str | None = None,
    accept: str | Iterable[str] = (),
    developed_on: Table | None = None,
    reading: Reading | None = None,
) -> Comparison:
    """Score a saved model on a new cohort. Nothing is refitted, and the development table is not needed.

    model: A model, or a .wbmodel file.
    data: The new cohort, with its outcome: a Dataset, a DataFrame or a file.
    target: The outcome's column, if it has another name here.
    follow_up: The follow-up time or its last date, if it has another name here.
    follow_up_from: The date on which follow-up began, likewise.
    use: For a predictor, the column that stands for it here: one with another name, or a derived one.
    merge: The model's class for each label that is spelled otherwise here.
    filters: Conditions that rows must meet, besides the model's own.
    lift: Columns whose filters from development are not to apply.
    group: The column that tells which rows are one patient's.
    accept: Columns that are right, however unlike development they are.
    developed_on: The model's own table, to make sure that none of its patients is in the new cohort.
    reading: How to read the file.
    """
    start, opened = time.perf_counter(), model if isinstance(model, TrainedModel) else open_model(model)
    lists = {"filters": filters, "lift": lift, "accept": accept}
    given = {key: (each,) if isinstance(each, str) else tuple(each or ()) for key, each in lists.items()}
    merged = {str(own): str(name) for own, name in (merge or {}).items()}
    columns = {"target": target, "follow_up": follow_up, "follow_up_from": follow_up_from, "group": group}
    asked = ValidationChoices.checked({**columns, "use": dict(use or {}), "merge": merged, **given}, "the validation")
    trained = opened.trained
    development = _development(trained, asked, opened.path)
    new = new_cohort(development, new_dataset(data, trained.reference, reading, asked.use))
    cohort, unit = new.cohort, trained.study.time_unit(trained.titles)
    check_new_follow_up(cohort.study, unit, cohort.dataset, cohort.sample.follow_up)
    described = profile(cohort, cohort.sample.predictors, development.profile)
    findings = check_other_patients(development, cohort, described)
    findings += [*_overlap(trained, cohort, developed_on), *cohort.findings]
    check_same_measures(development, new, described, trained.titles.units.get(cohort.outcome.column, ""))
    # A filter that names patients has become row numbers.
    own = tuple(line for line in cohort.study.filters if line not in trained.study.filters)
    development = replace(development, asked=asked.changed(filters=own))
    plan, titles = validation_plan(development, cohort, trained.model), titles_for(trained.titles, cohort.dataset)
    if (column := cohort.study.follow_up) and unit and not cohort.unit:
        titles = titles.changed(units=titles.units | {column: unit})
    result = validation_result(development, plan, predicted_values(trained, new.given), findings, titles, start)
    return Comparison.finished(replace(result, findings=(*result.findings, *about_scores(result))), plan)


def recalibrate(model: TrainedModel, validation: Comparison, *, slope: bool | None = None) -> TrainedModel:
    """A new model whose predictions are right on average in a validation's cohort. It is not itself validated.

    model: The model that was validated.
    validation: What `validate` gave for it.
    slope: Whether to fit the slope as well as the intercept. By default, where there are 100 patients in each class.
    """
    trained, result = model.trained, validation.result
    known = result.development
    is_own = known and trained.descends_from(known) and len(known.recalibrations) == len(trained.recalibrations)
    if not is_own or validation.plan is None:
        raise WorkbenchError(
            "A model is recalibrated from its own validation, with the table at hand. Validate it first."
        )
    cohort, values, y = validation.plan.cohort, result.runs[0].values, result.held_out.y
    if (fewest := fewest_in_a_class(cohort)) < FEWEST_TO_RECALIBRATE:
        whose = " in each of two classes" if cohort.labels else ""
        raise WorkbenchError(
            f"Recalibrating takes at least {FEWEST_TO_RECALIBRATE} patients{whose}, and {cohort.study.source.name} "
            f"has {fewest}. Gather more patients."
        )
    with_slope = fewest >= ENOUGH and not result.runs[0].ignores_predictors if slope is None else slope
    if cohort.labels:
        weights = result.held_out.weighing.weights
        steepness, intercepts = for_classes(trained.model, values, y, _classes_to_move(cohort), with_slope, weights)
    else:
        steepness, intercepts = for_number(values[:, 0], y, with_slope)
    fitted, focus = recalibrated(trained.model, steepness, intercepts), result.positive
    done = Recalibration(
        study=cohort.study.changed(source=cohort.study.source.without_paths()),
        profile=profile(cohort, cohort.sample.predictors, trained.account.profile if trained.account else None),
        rows=len(y),
        intercepts=tuple((intercepts if focus is None else intercepts[[focus]]).tolist()),
        slope=steepness if with_slope else None,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
    )
    threshold, basis = _threshold(trained, cohort, steepness, done.intercepts[0])
    account = trained.account and replace(
        trained.account, dependence=dependence(cohort, cohort.sample.predictors, fitted)
    )
    updated = replace(
        trained,
        model=fitted,
        threshold=threshold,
        threshold_basis=basis,
        findings=tuple(each for each in trained.findings if each.code != OFF_ON_AVERAGE),
        account=account,
        recalibrations=(*trained.recalibrations, done),
        checksums=(*trained.checksums, *run_checksums(cohort.sample, trained.identifiers)),
    )
    return TrainedModel(updated, cohort.dataset.source.path)


@dataclass(frozen=True)
class NewTableChoices:
    """For a form: each column of a new table, with its labels if it has few."""

    labels: Mapping[str, tuple[str, ...]]

    def strange(self, model: TrainedModel, target: str | None) -> list[str]:
        """The labels of the outcome's column that are none of the model's.

        With follow-up, all are in doubt where one of the model's is lacking too, as when 0 and 1 have become 1 and 2.
        """
        trained = model.trained
        if not trained.labels or trained.study.cut is not None:
            return []
        at = positions([target or trained.outcome.column], list(self.labels))[0]
        given = list(self.labels.values())[at] if at >= 0 else ()
        strange = list(compress(given, positions(given, [*endings(model), *trained.study.merge]) < 0))
        own = [each for each in endings(model) if each not in OTHER_ENDINGS]
        return list(given) if strange and trained.study.timing and (positions(own, given) < 0).any() else strange


def endings(model: TrainedModel) -> tuple[str, ...]:
    """What `merge` may count a label as."""
    return known_labels(model.trained.study, model.trained.labels)


def choices_in(model: TrainedModel, data: Table | Upload, reading: Reading | None = None) -> NewTableChoices:
    reference = model.trained.reference
    frame = new_dataset(data, reference, reading, [column.name for column in reference.columns]).frame
    few = frame.nunique() <= MOST_LABELS_ASKED
    return NewTableChoices({name: coded_in_use(frame[name])[1] if few[name] else () for name in frame.columns})


def filtered_columns(model: TrainedModel) -> list[str]:
    """The columns that `lift` may name."""
    names = [column.name for column in model.trained.columns]
    return list(dict.fromkeys(filter_column(line, names) for line in model.trained.study.filters))


def _development(trained: Trained, asked: ValidationChoices, path: str | None) -> Development:
    account = trained.account
    return Development(
        name=trained.name,
        title=learner_title(trained),
        study=trained.study,
        reference=trained.reference,
        codes=trained.codes,
        labels=trained.labels,
        rows=trained.rows,
        patients=account.patients if account else None,
        profile=account.profile if account else None,
        scores=trained.scores,
        threshold=trained.threshold,
        threshold_basis=trained.threshold_basis,
        findings=trained.findings,
        methods=tuple(methods_paragraphs(trained)),
        design=trained.methods[0],
        created=trained.created,
        recalibrations=trained.recalibrations,
        asked=asked,
        path=path,
    )


def _overlap(trained: Trained, cohort: Cohort, table: Table | None) -> list[Finding]:
    in_order, source = known_runs(trained.checksums, cohort, trained.identifiers), trained.study.source
    if table is None:
        return in_order or [UNCHECKED]
    dataset = as_studied(table, source)
    if dataset.source.digests != source.digests:
        raise WorkbenchError(
            f"The model was developed on {source.name}, and the table given for that differs from it. "
            "Give that very file, or none."
        )
    accepted = ValidationChoices(accept=(*trained.study.accept, "patients"))
    try:
        developed = new_cohort(_development(trained, accepted, None), dataset).cohort
    except WorkbenchError:  # which is no fault of the new cohort
        return in_order or [replace(UNCHECKED, done=f"{source.name} could not be read as it was in development.")]
    found = shared_with(developed, cohort)
    if in_order and not any(each.level == "inflates" for each in found):
        return [*in_order, *(each for each in found if each.code != UNCHECKED.code)]
    return found


def _classes_to_move(cohort: Cohort) -> np.ndarray:
    """The positive class or, of many, each with enough patients, against the commonest."""
    if (focus := cohort.outcome.focus) is not None:
        return np.array([focus])
    sizes = patients_of(cohort.sample).in_each(cohort.sample.y, len(cohort.labels))
    return np.setdiff1d(np.flatnonzero(sizes >= FEWEST_SHOWN), [sizes.argmax()])


def _threshold(trained: Trained, cohort: Cohort, slope: float, intercept: float) -> tuple[float | None, str]:
    """What was chosen as a risk stays that risk. What a rule chose keeps doing what the rule was for."""
    from scipy.special import expit, logit

    rule, threshold, basis = trained.study.rule, trained.threshold, trained.threshold_basis
    if threshold is None or trained.was_moved:
        return threshold, basis
    if rule.kind == "prevalence" or (rule == Rule("fixed") and default_rule(cohort.sample) != rule):
        return replace(cohort.sample, weights=None).share(cohort.outcome.class_of(None)), OF_NEW_COHORT
    if rule.kind == "fixed":
        return rule.value, FIXED
    return float(expit(slope * logit(threshold) + intercept)), SAME_PATIENTS
