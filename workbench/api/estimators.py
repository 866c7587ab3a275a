"""Learners as scikit-learn estimators."""

from typing import Literal

from workbench.errors import WorkbenchError, unknown
from workbench.learners.abilities import CLASSES, NUMBER
from workbench.learners.estimator import LearnerEstimator, estimator_class
from workbench.study.lines import parse_candidate

TASKS = ("classes", "number")


def estimator(line: str, task: Literal["classes", "number"] | None = None, seed: int = 1) -> LearnerEstimator:
    """The unfitted estimator for a learner's line, such as `svm kernel=linear` or `select k=20 | mlp`.

    line: The learner, behind any steps.
    task: It is a classifier unless this is "number", or the learner predicts only numbers.
    seed: Its `random_state`.
    """
    if task is not None and task not in TASKS:
        raise unknown("task called", task, TASKS)
    candidate = parse_candidate(line)
    if candidate.is_score:
        raise WorkbenchError("An existing score is a column of the table, and no estimator. Give its line to compare.")
    learner = candidate.learner
    numeric = not learner.abilities.outcomes & CLASSES if task is None else task == "number"
    if not learner.abilities.outcomes & (NUMBER if numeric else CLASSES):
        raise WorkbenchError(f"{learner.name} cannot predict {'a number' if numeric else 'classes'}. Choose another.")
    return estimator_class(type(learner), numeric)(
        **dict(learner), preprocessing=(*candidate.only, *candidate.steps), random_state=seed
    )
