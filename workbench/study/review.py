"""The findings that only the analyst can judge, given what the Study already does about them."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile

import numpy as np

from workbench.data.audit.censoring import censored_early, in_outcome, set_aside, with_horizon
from workbench.data.audit.concern import judged
from workbench.data.audit.giveaways import find_giveaways, strongest, weka_filters
from workbench.data.audit.sizes import few_events, rare_classes
from workbench.data.audit.survey import Survey, take_survey
from workbench.data.audit.values import find_coded_categories, find_odd_values
from workbench.data.coding import OutcomeCoding
from workbench.data.dataset import Dataset
from workbench.data.positive import default_positive, why_guessed
from workbench.data.sample import Sample
from workbench.errors import Finding, unknown
from workbench.steps.impute import Impute
from workbench.steps.missing import Missing
from workbench.steps.step import fit_steps
from workbench.study.cohort import Cohort
from workbench.study.study import Study

REDUCING_STEPS = {"select", "pca", "umap", "attributeselection"}
VALUE_KEEPING_STEPS = {"missing", "select", "balance"}
LEVELS = ("inflates", "warning", "acted", "note")
# What `accept` may name, besides a column.
CODES = (
    *("give-away", "follow-up", "recorded-later", "missingness", "uneven-missing", "weka-filter"),
    *("zeros", "missing-codes", "impossible", "outliers", "coded-categories", "rare-classes", "few-events"),
    *("identifier", "free-text", "date", "patients", "copies", "test-patients", "test-rows", "unseen-labels"),
    *("one-sided", "formula", "guessed-outcome", "guessed-positive", "unknown-outcome", "test-values"),
    *("unmatched-filter", "smote-gaps", "score", "score-codes", "no-score", "derivable", "derived-first"),
    *("censoring", "censored-early", "long-horizon", "no-time", "time-codes", "several-follow-ups"),
    "competing-column",
    *("beside-images", "blank-images", "class-folders", "copies-differ", "test-images"),
)


def review(survey: Survey, dataset: Dataset, study: Study, coding: OutcomeCoding) -> list[Finding]:
    """`survey` is of the predictors, with the rows' groups."""
    on_raw_values = takewhile(lambda line: _step_name(line) in VALUE_KEEPING_STEPS, study.steps)
    blanking = [Missing.parse(line) for line in on_raw_values if _step_name(line) == Missing.name]
    if blanking:
        # These steps learn nothing from the rows, so the audit can look at what they leave.
        survey = take_survey(fit_steps(blanking, survey.sample, study.seed)[1])
    imputing = [Impute.parse(line) for line in study.steps if _step_name(line) == Impute.name]
    imputed = {name for step in imputing for name in step.columns or survey.names}
    target = str(study.target)
    concerns = [
        *find_giveaways(survey, target, coding.labels, _calm_class(survey.sample, target, coding), imputed),
        *find_odd_values(survey),
        find_coded_categories(survey),
    ]
    return [
        *(finding for concern in concerns for finding in concern.findings(study.accept)),
        *strongest(survey),
        *weka_filters(dataset.relation),
        *review_sizes(survey.sample, study, coding),
    ]


def review_sizes(sample: Sample, study: Study, coding: OutcomeCoding) -> list[Finding]:
    follow_up = sample.follow_up
    by_horizon = sample if follow_up is None else replace(sample, y=1 * follow_up.case).as_classes()
    reduced = any(_step_name(line).rpartition(".")[2] in REDUCING_STEPS for line in study.steps)
    return [
        *rare_classes(sample, coding.labels, str(study.target), dict(coding.renamed)),
        *few_events(by_horizon, coding.labels, reduced),
    ]


def with_unused_follow_up(findings: list[Finding], whole: Sample, cohort: Cohort) -> list[Finding]:
    """For an outcome that has no follow-up, in a table that has. `whole` is of every column but the outcome."""
    study, dataset, target = cohort.study, cohort.dataset, cohort.study.target
    if target is None or study.timing:
        return findings
    if unused := in_outcome(dataset, np.union1d(cohort.rows, cohort.unlabelled), target, study.cut):
        return [*findings, *censored_early(unused, study.ignore, target)]
    if study.cut is not None:
        return findings
    calm = _calm_class(whole, target, cohort.coding)
    if not any(each.code == "follow-up" and each.level == "inflates" for each in findings):
        unused = set_aside(whole, {*cohort.sample.predictors.names, *cohort.identifiers}, dataset, target, calm)
    return [
        *(with_horizon(each, whole, dataset, target, calm) for each in findings),
        *censored_early(unused, study.ignore, target),
    ]


def settled(findings: Iterable[Finding], study: Study) -> tuple[Finding, ...]:
    """The findings with the accepted ones turned into notes, the gravest first."""
    judgements = (judged(finding, study.accept) for finding in findings)
    return tuple(sorted(judgements, key=lambda each: LEVELS.index(each.level)))


def check_accepted(dataset: Dataset, study: Study) -> None:
    codes = [*CODES, *(finding.code for finding in dataset.findings)]
    for name in study.accept:
        if name not in codes and name not in dataset.frame.columns:
            raise unknown("column or finding to accept called", name, [*dataset.frame.columns, *codes])


def _calm_class(sample: Sample, target: str, coding: OutcomeCoding) -> int | None:
    """The class that is free of the condition, where the labels say so. It may be the positive one."""
    counts = np.bincount(sample.y) if coding.labels else np.zeros(0)
    used = [coding.labels[at] for at in np.flatnonzero(counts)]
    if len(used) != 2:
        return None
    ill = default_positive(used, counts[counts > 0].tolist(), coding.codes_of(used))
    well = used[1 - used.index(ill)]
    return None if why_guessed(target, ill, well, coding.codes_of([ill, well])) else coding.labels.index(well)


def _step_name(line: str) -> str:
    return "".join(line.split()[:1]).casefold()
