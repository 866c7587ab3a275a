"""The rows behind one cell of a confusion matrix."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from workbench.errors import counted
from workbench.outcomes.classes import Classes
from workbench.study.report import ViewTable
from workbench.study.result import Result
from workbench.views.kit.wording import censoring, sentences
from workbench.views.result_view import ResultView, Subject, best_learner, learner_names
from workbench.views.view import Offer

STANDING_IN = "The matrix may count more, since these also stand for the rows that were censored, which no cell lists"
Class = Annotated[str, Offer(lambda on: on.result.labels)]


class Cell(ResultView):
    name = "cell"
    title = "Rows in a cell"
    help = "The rows of the file behind one cell of a confusion matrix, surest first."
    tab = "Details"
    outcomes = (Classes,)
    shows_patients = True

    learner: Annotated[str, Offer(learner_names, best_learner)]
    actual: Class = Field(title="Actual class")
    called: Class = Field(title="Predicted class")

    def table(self, result: Result) -> pd.DataFrame:
        """Columns: row (the file's, from 1), repeats, probability, risk.

        `repeats` counts those in which the row fell in this cell. `probability` is that of the predicted class, and
        `risk` that of the positive class or, of many, the actual one. Both are averaged over those repeats.
        """
        run, held_out = result.run(self.learner), result.held_out
        actual, called = map(result.outcome.class_of, (self.actual, self.called))
        inside = held_out.in_class(actual) & (result.scored(run).called == called)
        rows, position, repeats = np.unique(held_out.row[inside], return_inverse=True, return_counts=True)
        columns = {"probability": called, "risk": actual if result.positive is None else result.positive}
        means = {name: np.bincount(position, run.risks[inside, at]) / repeats for name, at in columns.items()}
        table = pd.DataFrame({"row": rows, "repeats": repeats, **means})
        return table.sort_values(["repeats", "probability"], ascending=False, kind="stable", ignore_index=True)

    def compute(self, on: Subject) -> ViewTable:
        table = self.table(on.result)
        result, learner = on.result, on.result.run(self.learner).called
        whom = f"{counted(len(table), 'row')} of class '{self.actual}' that {learner} called '{self.called}'"
        often = " in at least one repeat" if result.held_out.repeats > 1 else ""
        risk = f"The risk is that of '{result.study.positive or self.actual}'{result.outcome.by_when}"
        return ViewTable(table, sentences(whom + often, risk, STANDING_IN if censoring(result) else ""))
