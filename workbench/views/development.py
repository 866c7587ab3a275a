"""A validation's scores beside those that its model had in development."""

import pandas as pd

from workbench.measures.measure import MEASURES
from workbench.numerals import with_interval
from workbench.study.result import Result
from workbench.views.kit.printed import Notes, Printed
from workbench.views.kit.tables import classes_to_pick
from workbench.views.kit.wording import INTERVALS, positive_class, sentences, threshold
from workbench.views.result_view import ResultView
from workbench.views.scores import MEANS

SHOWN = ("auc", "c_index", "oe_ratio", "intercept", "slope", "brier", "rmse", "mae", "r2", "mean_error", "line_slope")
AT_THRESHOLD = ("accuracy", "sensitivity", "specificity", "ppv", "npv", "lr_positive", "lr_negative")


class BesideDevelopment(ResultView):
    name = "development"
    title = "Beside its development"
    help = "The model's scores here, and those of held-out patients of the cohort that it was developed in."
    tab, section = "Scores", "scores"
    is_routine = True
    suits = ("validation",)

    def table(self, result: Result) -> pd.DataFrame:
        """A row a measure: value, low, high and reason here, and the first three again for `development_`."""
        assert result.development
        found = result.estimates(result.runs[0], calibration=True)
        rows = [(key, *found[key].cells()) for key in (*SHOWN, *AT_THRESHOLD) if key in found]
        now = pd.DataFrame(rows, columns=["measure", "value", "low", "high", "reason"])
        return now.join(result.development.scores.set_index("measure").add_prefix("development_"), on="measure")

    def printed(self, result: Result, table: pd.DataFrame) -> Printed:
        notes, rows = Notes(), []
        for key, value, low, high, reason, then, lower, upper in table.itertuples(index=False):
            now = notes.marked(with_interval(value, low, high, MEASURES[key]), reason)
            rows.append((MEASURES[key].title, with_interval(then, lower, upper, MEASURES[key]), now))
        was_changed = result.development is not None and result.development.recalibrations
        cells = pd.DataFrame(rows, columns=["Measure", "Development", "Validation"])
        return Printed(cells, notes.lines()).noting(
            INTERVALS,
            MEANS if classes_to_pick(result) else "",
            positive_class(result),
            threshold(result),
            "The development scores are of the model before it was recalibrated." if was_changed else "",
        )

    def caption(self, result: Result) -> str:
        return "Performance in development and in validation."

    def legend(self, result: Result) -> str:
        assert result.development
        design, keys = result.development.design, self.table(result)["measure"]
        glossary = "; ".join(filter(None, (MEASURES[key].spelled_out for key in keys)))
        return sentences(f"In development: {design[:1].lower()}{design[1:]}", glossary)
