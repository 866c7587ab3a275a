"""One learner of a finished comparison, fitted again on all of the study's rows."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.data.dataset import Dataset
from workbench.errors import WorkbenchError
from workbench.learners.learner import Model
from workbench.learners.training import Training
from workbench.study.cohort import Cohort, classless_of
from workbench.study.gather import gather
from workbench.study.lines import parse_candidate, parse_design, parse_step
from workbench.study.own_columns import given_to
from workbench.study.plan import Candidate, fold_seed
from workbench.study.result import Result
from workbench.study.threshold import choose_threshold
from workbench.threads import one_blas_thread

ROWS_TRIED = 200


@dataclass(frozen=True, eq=False)
class Refit:
    cohort: Cohort
    candidate: Candidate
    training: Training
    model: Model


def candidate_of(line: str, steps: tuple[str, ...]) -> Candidate:
    return parse_candidate(line, tuple(map(parse_step, steps)))


def candidate_in(result: Result, name: str) -> Candidate:
    return replace(candidate_of(result.run(name).line, result.study.steps), name=name)


def cohort_of(result: Result, dataset: Dataset) -> Cohort:
    """A result's patients, from the very table that it was made on."""
    study = result.study
    if dataset.source.digests != study.source.digests:
        raise WorkbenchError(
            f"This result was made from {study.source.name}, and the table given differs from it. "
            "Open that table, or compare again on this one."
        )
    dataset = dataset.as_read_for(study.source)
    cohort = gather(dataset, study, parse_design(study.design, study.preset).columns(), asking=False)
    if dataset.source.reading != study.source.reading or dict(cohort.roles) != dict(result.roles):
        raise WorkbenchError(f"{study.source.name} is now read differently than for this result. Compare again.")
    return cohort


def refit(cohort: Cohort, candidate: Candidate) -> Refit:
    """The Refit's cohort has only the columns that the candidate is given."""
    if candidate.is_score:
        raise WorkbenchError(f"{candidate.title} is a column of the table, so it has no model to fit or open.")
    cohort = given_to(cohort, candidate.columns)
    # A test file's scores are of a fit on all rows, so this must be that very fit.
    seed = fold_seed(cohort.study.seed) if cohort.study.test else cohort.study.seed
    training = Training(cohort.sample, candidate.steps, seed, classless_of(cohort))
    with one_blas_thread():
        model = candidate.learner.fit(training)
    tried = model.predict(cohort.sample.predictors.take(np.arange(min(ROWS_TRIED, len(cohort.sample)))))
    if not np.isfinite(tried).all():
        raise WorkbenchError(f"{candidate.name} diverged when it was trained on all rows. Try its default options.")
    return Refit(cohort, candidate, training, model)


def threshold_of(fit: Refit, moved: float | None) -> float | None:
    """The threshold that the analyst moved to, or else the study's. A rule is applied anew, to all rows."""
    study = fit.cohort.study
    if study.positive is None or moved is not None:
        return moved
    return choose_threshold(study.rule, fit.candidate.learner, fit.training, fit.cohort.labels.index(study.positive))
