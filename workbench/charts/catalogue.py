"""Every table of a Result by name, with its chart. The app, the command line, Python and reports read this list."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from workbench.errors import WorkbenchError, unknown
from workbench.evaluation.comparative import Printed, printed_scores
from workbench.study.plan import Plan
from workbench.study.result import Result

SUPPLIED = ("result", "plan", "jobs", "progress")


@dataclass(frozen=True)
class View:
    """`table` and `printer` are functions of `evaluation`, and `chart` one of `charts`.

    A view's options are its table's parameters. `scores_by` names the rows of a table that has the form of `scores`.
    """

    title: str
    help: str
    table: str
    chart: str | None = None
    printer: str | None = None
    scores_by: tuple[str, ...] = ()

    @property
    def function(self) -> Callable[..., pd.DataFrame]:
        return resolve_name(f"workbench.evaluation.{self.table}")

    @property
    def parameters(self) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(self.function).parameters

    @property
    def needs_data(self) -> bool:
        """Whether it needs the patients' table. Such a view is kept with the Result once it has been made."""
        return "plan" in self.parameters

    def compute(
        self,
        result: Result,
        plan: Plan | None,
        options: Mapping[str, Any],
        jobs: int | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> pd.DataFrame:
        supplied = dict(zip(SUPPLIED, (result, plan, jobs, progress), strict=True))
        return self.function(**{key: value for key, value in supplied.items() if key in self.parameters}, **options)

    def drawn(self, *arguments: Any, **options: Any) -> Any:
        """Its Altair chart, which is given those of the `options` that it takes. Altair is not imported until now."""
        if self.chart is None:
            raise WorkbenchError(f"The view '{self.title}' is a table, and has no chart.")
        chart = resolve_name(f"workbench.charts.{self.chart}")
        taken = inspect.signature(chart).parameters
        return chart(*arguments, **{key: value for key, value in options.items() if key in taken})

    def printed(self, table: pd.DataFrame) -> Printed:
        """The table as it is shown to a reader, with its notes."""
        if self.printer:
            shown = resolve_name(f"workbench.evaluation.{self.printer}")(table)
        else:
            shown = printed_scores(table, self.scores_by) if self.scores_by else Printed(table, ())
        return Printed(shown.cells, tuple(dict.fromkeys(filter(None, [table.attrs.get("note"), *shown.notes]))))


VIEWS = {
    "scores": View(
        "Scores",
        "A bar is a 95% interval: the scores that the data cannot rule out.",
        "scores:scores",
        "forest:forest_chart",
        scores_by=("learner",),
    ),
    "differences": View(
        "Paired differences",
        "Where a bar crosses zero, the data cannot tell the two learners apart.",
        "differences:differences",
        "forest:differences_chart",
    ),
    "classes": View(
        "Each class against the rest",
        "How well each class is told from all the others together.",
        "scores:class_scores",
        "forest:grouped_chart",
        scores_by=("label", "learner"),
    ),
    "confusion": View(
        "Confusion matrix",
        "Patients by their actual class (down) and their predicted class (across), averaged over the repeats.",
        "confusion:confusion",
        "confusion:confusion_chart",
    ),
    "cell": View(
        "Rows in a cell", "The rows of the file behind one cell of a confusion matrix.", "confusion:cell_rows"
    ),
    "folds": View("Scores by fold", "What each learner scored in each held-out part.", "by_fold:fold_scores"),
    "chosen": View("Chosen options", "What was tuned or searched inside the training folds.", "by_fold:chosen_options"),
    "roc": View(
        "ROC curves",
        "Cases found against false alarms, over every threshold. The diagonal is guessing.",
        "roc:roc",
        "curves:roc_chart",
    ),
    "precision-recall": View(
        "Precision-recall curves",
        "How many positive calls are right, as more of the cases are found. The grey line is guessing.",
        "roc:precision_recall",
        "curves:precision_recall_chart",
    ),
    "calibration": View(
        "Calibration",
        "Of the patients given a risk of 20%, about 20% should have the outcome. The diagonal is ideal.",
        "calibration:calibration",
        "panels:calibration_chart",
    ),
    "calibration-scores": View(
        "Calibration intercept and slope",
        "At best 0 and 1. A slope under 1 means that the risks are too extreme.",
        "calibration:calibration_scores",
        scores_by=("learner",),
    ),
    "risks": View(
        "Risks by outcome",
        "The less the two shapes overlap, the better the learner tells the outcomes apart.",
        "risks:risks_by_outcome",
        "panels:risks_chart",
    ),
    "decision": View(
        "Decision curves",
        "A learner is of use at the thresholds where it lies above both treating all and treating none.",
        "decision_curve:decision_curve",
        "curves:decision_chart",
    ),
    "threshold": View(
        "At a threshold",
        "The measures that depend on the risk from which a patient is called positive.",
        "threshold:threshold_scores",
        scores_by=("learner",),
    ),
    "prevalence": View(
        "At another prevalence",
        "PPV and NPV depend on how common the outcome is where the model would be used.",
        "threshold:at_prevalence",
        scores_by=("learner",),
    ),
    "observed": View(
        "Observed against predicted",
        "Each point is a band of patients with similar predictions. They should follow the diagonal.",
        "residuals:predicted_against_observed",
        "panels:observed_chart",
    ),
    "residuals": View(
        "Residuals",
        "Observed minus predicted. They should lie level around zero.",
        "residuals:residuals",
        "panels:residuals_chart",
    ),
    "subgroups": View(
        "Subgroups",
        "The same held-out predictions, scored within each group of patients.",
        "subgroups:subgroups",
        "forest:grouped_chart",
        "subgroups:subgroups_table",
    ),
    "importance": View(
        "Which predictors matter",
        "How much the held-out score suffers when one predictor is shuffled among the patients. It shows no cause.",
        "importance:importance",
        "forest:importance_chart",
    ),
    "dependence": View(
        "How the prediction moves with one predictor",
        "The mean prediction if every patient had this value, with all else unchanged.",
        "dependence:dependence",
        "dependence:dependence_chart",
    ),
    "learning-curve": View(
        "Learning curve",
        "The score with fewer training patients. Where it still climbs, more patients would help.",
        "learning_curve:learning_curve",
        "curves:learning_curve_chart",
    ),
    "sample-size": View(
        "Are there enough patients?",
        "What a regression model with so many predictors needs, by the criteria of Riley and others.",
        "sample_size:sample_size",
    ),
    "characteristics": View(
        "Characteristics of the patients",
        "The first table of a paper: each predictor by outcome.",
        "characteristics:characteristics",
        printer="characteristics:characteristics_table",
    ),
}


def view_called(name: str) -> View:
    if name not in VIEWS:
        raise unknown("view called", name, VIEWS)
    return VIEWS[name]
