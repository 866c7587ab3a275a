"""Every score, interval and test of a comparison, beside scikit-learn's metrics for the bare scores alone.

python benchmarks/scoring.py
"""

from dataclasses import replace

from sklearn import metrics
from tables import patients
from timing import seconds, show

import workbench as wb
from workbench.report.summary import summary
from workbench.study.result import Result

TABLES = ((768, 2), (70_000, 2), (5_000, 20))
LEARNERS = 5


def unscored(result: Result) -> Result:
    """New objects with the same predictions, so that nothing is remembered from an earlier try."""
    runs = tuple(replace(result.runs[0], name=f"learner {number}") for number in range(LEARNERS))
    return replace(result, runs=runs, held_out=replace(result.held_out))


def with_scikit_learn(result: Result) -> None:
    y = result.held_out.y
    for run in result.runs:
        risks, called = run.values if result.positive is None else run.values[:, 1], run.values.argmax(axis=1)
        for span in result.held_out.slices:
            metrics.roc_auc_score(y[span], risks[span], multi_class="ovr")
        for score in (metrics.confusion_matrix, metrics.cohen_kappa_score, metrics.matthews_corrcoef):
            score(y, called)
        metrics.precision_recall_fscore_support(y, called, zero_division=0)
        metrics.brier_score_loss(y, risks)
        metrics.log_loss(y, risks)


def measure(rows: int, classes: int) -> None:
    result = wb.compare(patients(rows, classes=classes), learners="logistic").result
    ours = seconds(lambda: summary(unscored(result)), tries=3)
    theirs = seconds(lambda: with_scikit_learn(unscored(result)), tries=3)
    show(f"scoring {LEARNERS} learners on {rows:,} rows, {classes} classes", ours, "sklearn.metrics", theirs)


if __name__ == "__main__":
    for table in TABLES:
        measure(*table)
