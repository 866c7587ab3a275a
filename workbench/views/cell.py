"""The rows behind one cell of a confusion matrix."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from workbench.outcomes.classes import Classes
from workbench.study.report import ViewTable
from workbench.study.result import Result
from workbench.study.winner import leader
from workbench.views.result_view import ResultView, Subject, learner_names
from workbench.views.view import Offer

Class = Annotated[str, Offer(lambda on: on.result.labels)]


class Cell(ResultView):
    name = "cell"
    title = "Rows in a cell"
    help = "The rows of the file behind one cell of a confusion matrix, surest first."
    tab = "Confusion"
    outcomes = (Classes,)
    shows_patients = True

    learner: Annotated[str, Offer(learner_names, lambda on: leader(on.result))]
    actual: Class = Field(title="Actual class")
    called: Class = Field(title="Predicted class")

    def table(self, result: Result) -> pd.DataFrame:
        """Columns: row (the file's, from 1), repeats, probability.

        `repeats` counts those in which the row fell in this cell, and `probability` is that of the predicted class,
        averaged over them.
        """
        scored, held_out = result.scored(result.run(self.learner)), result.held_out
        actual, called = map(result.outcome.class_of, (self.actual, self.called))
        inside = (held_out.y == actual) & (scored.called == called)
        rows, position, repeats = np.unique(held_out.row[inside], return_inverse=True, return_counts=True)
        probability = np.bincount(position, scored.values[inside, called]) / repeats
        table = pd.DataFrame({"row": rows, "repeats": repeats, "probability": probability})
        return table.sort_values(["repeats", "probability"], ascending=False, kind="stable", ignore_index=True)

    def compute(self, on: Subject) -> ViewTable:
        table = self.table(on.result)
        whom = f"{len(table):,} rows of class {self.actual} that {self.learner} called {self.called}"
        return ViewTable(table, f"{whom} in at least one repeat.")
